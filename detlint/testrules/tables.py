"""DET302: a table of cases in a set's order, which each process collects differently."""

from detlint.domain import values as v
from detlint.domain.labels import TABLE
from detlint.domain.shapes import parts
from detlint.domain.summary import ASSERTION, Sink
from detlint.domain.values import Value
from detlint.ir.nodes import Node
from detlint.machine.arguments import Argument
from detlint.rules.doubts import MAYBE_INTS
from detlint.semantics import containers
from detlint.testrules import vetting
from detlint.testrules.script import Script, argument, last_name


def given_to(call: Node) -> Node | None:
    name = last_name(call[2])
    if name == "parametrize":
        return argument(call, 1, "argvalues")
    return dict(call[4]).get("params") if name == "fixture" else None


def check(script: Script, table: Node) -> None:
    frame = script.frame
    row, order = containers.iterate(frame, Argument(frame.evaluate(table), table))
    doubt = 0 if _is_salted(row) else MAYBE_INTS
    # A folder's order is left out: all workers on one machine see the same.
    labels = [each.doubted(doubt)._replace(detail=TABLE) for each in order if each.code == "DET101"]
    phrase = "follows a set's order, so pytest-xdist's workers collect different tests"
    frame.hit(tuple(labels), Sink(ASSERTION, frame.site(table), phrase, vetting.COLLECTED))


def _is_salted(row: Value) -> bool:
    """Whether its hash is known to come from a text, or from an address."""
    is_addressed = any(tag in (v.CLASS, v.FUNCTION) for tag, _ in row.refs)
    return bool(row.kind & v.TEXT) or is_addressed or any(map(_is_salted, parts(row)))
