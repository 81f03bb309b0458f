"""The interpreter for the functions of a test file, which also judges what they assert."""

from detlint.domain.values import Value
from detlint.engine.interpreter import Interpreter
from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.machine.arguments import Argument
from detlint.testrules import (
    equalities,
    errors,
    fixtures,
    json_text,
    live,
    relevance,
    repetition,
    surroundings,
    tables,
    unstable,
)
from detlint.testrules.script import Script, last_name


class AssertingInterpreter(Interpreter):
    __slots__ = ()

    def execute(self, body: Body) -> None:
        if body is self.function.body and (body := relevance.worth_evaluating(self._script())):
            fixtures.supply(self._script())
        for statement in body:
            if statement[0] == n.WITH:
                with errors.watching(self._script(), statement):
                    super().execute((statement,))
            else:
                super().execute((statement,))
            if self.dead:
                return

    def evaluate(self, node: Node) -> Value:
        if node[0] == n.CALL and (table := tables.given_to(node)):
            tables.check(self._script(), table)
        return super().evaluate(node)

    def check_assertion(self, test: Node) -> None:
        _evaluate_test(self._script(), test)

    def check_call(self, node: Node) -> bool:
        if node[0] != n.CALL or last_name(node[2]) not in equalities.FUNCTIONS:
            return False
        script = self._script()
        test = equalities.as_test(script, node)
        if test is not None:
            _evaluate_test(script, test)
        return test is not None

    def check_function(self) -> None:
        """Apply the rules that go by what is written."""
        script, codes = self._script(), self.world.options.codes
        surroundings.publish(script)
        if "DET301" in codes:
            json_text.publish(script)
            json_text.check(script)
        if "DET303" in codes:
            repetition.check(script)
        if "DET304" in codes:
            live.check(script)

    def _script(self) -> Script:
        return Script(self, self.identifier, self.function)


def _evaluate_test(script: Script, test: Node) -> None:
    frame = script.frame
    for part in equalities.conjuncts(test):
        pairs = equalities.of_comparison(part)
        if not pairs:
            frame.evaluate(part)
            continue
        left = Argument(frame.evaluate(pairs[0][0]), pairs[0][0])
        for _, operand in pairs:
            right = Argument(frame.evaluate(operand), operand)
            for actual, other in ((left, right), (right, left)):
                if actual.value.unstable:
                    unstable.check(script, actual, other.node)
            left = right
