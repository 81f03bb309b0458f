"""What IPython shows of a value."""

from typing import Final

from detlint.domain.labels import DEFAULT_REPR
from detlint.domain.values import NONE_VALUE, Value
from detlint.ir import nodes as n
from detlint.ir.walk import callee_name
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.names import index
from detlint.semantics import outputs, rendering
from detlint.semantics.registry import primitive

_PRETTY: Final = rendering.REPR._replace(sorts_sets=True)


@primitive("display")
def _display(frame: Frame, call: Call, model: Model) -> Value:
    shown = [each for each in call.positional() if not _is_a_fitted_model(frame, each.node)]
    labels = rendering.render_all(frame, shown, _PRETTY)
    phrase = f"reaches {call.name}()"
    if model.option == "result":  # where an object's address is an echo that nobody asked for
        labels = tuple([label for label in labels if label.detail != DEFAULT_REPR])
        phrase = "is the cell's output"
    outputs.emit(frame, model.output, labels, call.node, phrase)
    return NONE_VALUE


def _is_a_fitted_model(frame: Frame, node: n.Node) -> bool:
    """scikit-learn's `fit` gives the model back, which only shows its settings."""
    is_fitted = node[0] == n.CALL and callee_name(node) in ("fit", "partial_fit")
    return is_fitted and "sklearn" in (frame.ask((index.PACKAGES_OF, frame.path)) or ())
