"""What DET207 follows. A place on the machine, such as the working folder, is a token."""

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.shapes import keep_labels
from detlint.domain.values import ANYTHING, Value
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import derivation, sources
from detlint.semantics.registry import primitive


def without_places(path: Value) -> Value:
    return keep_labels(path, lambda label: (label.code, label.level) != ("DET207", levels.TOKEN))


@primitive("variable")
def _variable(frame: Frame, call: Call, model: Model) -> Value:
    """Reads the environment. SOURCE_DATE_EPOCH is there to be an input."""
    default = call.get("1|default")
    value = v.join(ANYTHING, default.value) if default else ANYTHING
    if call.value("0|key").constant == "SOURCE_DATE_EPOCH":
        return value
    return v.labelled(value, sources.source_labels(frame, "DET207", call.node))


@primitive("relative")
def _relative(frame: Frame, call: Call, model: Model) -> Value:
    return without_places(derivation.derive(frame, call, call.receiver))
