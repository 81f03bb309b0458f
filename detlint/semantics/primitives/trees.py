"""Documents made of nodes."""

from detlint.domain.values import Value
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import derivation
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import primitive


@primitive("part")
def _part(frame: Frame, call: Call, model: Model) -> Value:
    """A node that stands for its document, so that changing one changes the other."""
    document = subject(call, model)
    frame.parents[call.node[1]] = document.node
    return document.value


@primitive("new-part")
def _new_part(frame: Frame, call: Call, model: Model) -> Value:
    """A node that a document makes but does not hold yet."""
    return derivation.derive(frame, call)
