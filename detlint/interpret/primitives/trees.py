"""Documents made of nodes."""

from detlint.interpret import library
from detlint.interpret.arguments import Call
from detlint.interpret.frame import Frame
from detlint.interpret.primitives import primitive
from detlint.interpret.primitives.general import subject
from detlint.models import Model
from detlint.taint.values import Value


@primitive("part")
def _part(frame: Frame, call: Call, model: Model) -> Value:
    """A node that stands for its document, so that changing one changes the other."""
    document = subject(call, model)
    frame.parents[call.node[1]] = document.node
    return document.value


@primitive("new-part")
def _new_part(frame: Frame, call: Call, model: Model) -> Value:
    """A node that a document makes but does not hold yet."""
    return library.derive(frame, call)
