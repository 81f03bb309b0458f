"""`operator.itemgetter` and `operator.attrgetter`, which take just the parts that they name."""

from detlint.domain import values as v
from detlint.domain.values import Value
from detlint.heap import attributes
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import containers, derivation
from detlint.semantics.registry import primitive


@primitive("getter", typed=True)
def _getter(frame: Frame, call: Call, model: Model) -> Value:
    names = [each.value for each in call.arguments]
    if not names or call.star or any(each.constant is v.VARIES for each in names):
        return derivation.derive(frame, call)
    return v.reference(v.TOOL, model.returns, v.record(*names).fields)


@primitive("get-parts")
def _get_parts(frame: Frame, call: Call, model: Model) -> Value:
    owner = call.get("0")
    names = (
        [part for name, part in call.receiver.value.fields if name[0] == "#"]
        if call.receiver
        else []
    )
    if owner is None or not names:
        return derivation.derive(frame, call)
    if model.option == "item":
        parts = [containers.item_at(frame, owner, name) for name in names]
    else:
        parts = [_attribute(frame, owner, str(name.constant), call) for name in names]
    return parts[0] if len(parts) == 1 else v.record(*parts)


def _attribute(frame: Frame, owner: Argument, dotted: str, call: Call) -> Value:
    for name in dotted.split("."):
        owner = call.made(attributes.load(frame, owner, name or "_", call.node))
    return owner.value
