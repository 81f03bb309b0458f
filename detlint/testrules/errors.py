"""DET302: an error whose text lists a set, matched against one order of its items."""

from collections.abc import Iterator
from contextlib import contextmanager

from detlint.domain.summary import ASSERTION, Sink
from detlint.engine import exceptions
from detlint.ir.nodes import Node
from detlint.testrules import patterns, unstable, vetting
from detlint.testrules.script import Script


@contextmanager
def watching(script: Script, block: Node) -> Iterator[None]:
    """Judge what is raised while this `with` statement runs."""
    frame = script.frame
    expected = [patterns.expected_by(manager) for manager, _ in block[2]]
    pattern = next((each for each in expected if each and patterns.pairs_in(script, each)), None)
    if pattern is None or unstable.may_fail(script, block):
        yield
        return
    outer, frame.raised = frame.raised, {}
    frame.tries += 1
    yield
    frame.tries -= 1
    thrown, frame.raised = frame.raised, outer
    manager = block[2][expected.index(pattern)][0]
    caught = exceptions.catch(frame, thrown, manager[3][0] if manager[3] else None)
    phrase = "expects one order in an error that follows a set's order"
    sink = Sink(ASSERTION, frame.site(pattern), phrase, vetting.MATCHED)
    frame.hit(tuple([label for label in caught if label.code == "DET101"]), sink)
