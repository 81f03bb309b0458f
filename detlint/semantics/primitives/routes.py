"""Decorators that make a function's result the body of an HTTP response."""

from detlint.domain import values as v
from detlint.domain.values import ANYTHING, Value
from detlint.ir.module import DECORATION
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import outputs, rendering
from detlint.semantics.registry import primitive


@primitive("route")
def _route(frame: Frame, call: Call, model: Model) -> Value:
    """`option` lists the habits of the framework's JSON encoder, as for `serialise`."""
    if not frame.identifier.endswith(DECORATION):
        return ANYTHING
    request = Call(call.node, frame.key.removesuffix(DECORATION).rpartition(".")[2], [])
    # A request may give any parameter, so no default can be relied on.
    request.star_keywords = call.made(v.make(v.DICT, item=ANYTHING))
    body = frame.invoke(frame.identifier.removesuffix(DECORATION), request, None)
    habits = model.option.split()
    style = rendering.Style((), "sorts-keys" in habits, "refuses-sets" in habits)
    labels = rendering.render(frame, Argument(body, call.node), style)
    phrase = f"is the response of {request.name}()"
    outputs.emit(frame, model.output, labels, call.node, phrase, ordered=False)
    return ANYTHING
