"""A frame that can run code. This is the one place where the engine's recursion is tied."""

from collections.abc import Iterator
from typing import Final

from detlint.domain.values import Value
from detlint.engine import calls, expressions, invocation, methods, statements, templates
from detlint.ir.nodes import Body, Node
from detlint.ir.templates import is_template
from detlint.machine.arguments import Argument, Call
from detlint.machine.environments import LongEnvironment
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import (
    library,
    primitives,  # noqa: F401  (registers them)
)

_LONG_BODY: Final = 200  # statements


class Interpreter(Frame):
    __slots__ = ()

    def evaluate(self, node: Node) -> Value:
        return expressions.HANDLERS[node[0]](self, node)

    def execute(self, body: Body) -> None:
        self.steps += len(body)
        handlers = statements.HANDLERS
        for statement in body if len(body) < _LONG_BODY else self._settling(body):
            handlers[statement[0]](self, statement)
            if self.dead:
                return

    def _settling(self, body: Body) -> Iterator[Node]:
        for statement in body:
            if not isinstance(self.env, LongEnvironment):
                self.env = LongEnvironment({}, self.env.copy())
            self.env.settle()
            yield statement

    def call_value(self, function: Argument, call: Call) -> Value:
        return calls.call_value(self, function, call)

    def call_back(self, function: Argument, call: Call) -> Value:
        return calls.call_back(self, function, call)

    def call_method(self, receiver: Argument, name: str, call: Call) -> Value:
        return methods.call_method(self, receiver, name, call)

    def call_special(
        self, receiver: Argument, name: str, *arguments: Argument, call: Call | None = None
    ) -> Value | None:
        return methods.call_special(self, receiver, name, *arguments, call=call)

    def invoke(self, identifier: str, call: Call, receiver: Argument | None) -> Value:
        if is_template(identifier):
            return templates.run(self, identifier, call)
        return invocation.invoke(self, identifier, call, receiver)

    def apply_model(self, model: Model, call: Call) -> Value:
        return library.apply(self, model, call)
