"""The rules for test files, DET301 to DET304. docs/testing-rules.md says what each leaves alone."""

from detlint.interpret import expressions
from detlint.interpret.arguments import Argument
from detlint.interpret.assertions import (
    equalities,
    json_text,
    live,
    repetition,
    surroundings,
    unstable,
)
from detlint.interpret.assertions.script import Script, last_name
from detlint.interpret.frame import Frame
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.names import index


def check_statement(frame: Frame, test: Node) -> None:
    """Evaluate what is asserted."""
    if _judges_values(frame):
        _evaluate_test(_script(frame), test)
    else:
        expressions.evaluate(frame, test)


def check_call(frame: Frame, node: Node) -> bool:
    """Evaluate a statement such as `self.assertEqual(a, b)`. False if it is anything else."""
    if node[0] != n.CALL or last_name(node[2]) not in equalities.FUNCTIONS:
        return False
    if not _judges_values(frame):
        return False
    script = _script(frame)
    test = equalities.as_test(script, node)
    if test is not None:
        _evaluate_test(script, test)
    return test is not None


def check_function(frame: Frame) -> None:
    """Apply the rules that go by what is written."""
    if not frame.ask((index.IS_TEST, frame.path)):
        return
    script, codes = _script(frame), frame.world.options.codes
    surroundings.publish(script)
    if "DET301" in codes:
        json_text.publish(script)
        json_text.check(script)
    if "DET303" in codes:
        repetition.check(script)
    if "DET304" in codes:
        live.check(script)


def _script(frame: Frame) -> Script:
    return Script(frame, frame.identifier, frame.function)


def _judges_values(frame: Frame) -> bool:
    return frame.generic and bool(frame.ask((index.IS_TEST, frame.path)))


def _evaluate_test(script: Script, test: Node) -> None:
    frame = script.frame
    for part in equalities.conjuncts(test):
        pairs = equalities.of_comparison(part)
        if not pairs:
            expressions.evaluate(frame, part)
            continue
        left = Argument(expressions.evaluate(frame, pairs[0][0]), pairs[0][0])
        for _, operand in pairs:
            right = Argument(expressions.evaluate(frame, operand), operand)
            for actual, other in ((left, right), (right, left)):
                if actual.value.unstable:
                    unstable.check(script, actual, other.node)
            left = right
