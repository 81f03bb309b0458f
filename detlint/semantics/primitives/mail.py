"""Multipart messages, whose boundary is drawn from `random` unless one is given."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.values import ANYTHING, Value
from detlint.heap import places
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import seeding
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import TABLE, primitive

_BOUNDARY: Final = "._boundary"


def _boundary(frame: Frame, call: Call, model: Model) -> Value:
    given = call.role(model, "boundary")
    if given is not None and given.value.kind != v.NONE:
        return v.make(v.TEXT, labels=given.value.labels)
    return v.make(v.TEXT, labels=seeding.draw_shared(frame, "random", call.node))


@primitive("multipart", typed=True)
def _multipart(frame: Frame, call: Call, model: Model) -> Value:
    return v.reference(v.LIBRARY, model.returns, ((_BOUNDARY, _boundary(frame, call, model)),))


@primitive("boundary")
def _set_boundary(frame: Frame, call: Call, model: Model) -> Value:
    """Sets the boundary, or with the option "part" adds a part that makes one necessary."""
    message = subject(call, model)
    if model.option != "part" or message.value.field(_BOUNDARY) is None:
        boundary = _boundary(frame, call, model)
        places.update(frame, message.node, lambda old: v.with_field(old, _BOUNDARY, boundary))
    return TABLE["add"](frame, call, model) if model.option == "part" else ANYTHING
