"""A value that is computed from others in a way that no model describes."""

from detlint.domain import contents
from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, union
from detlint.domain.shapes import carried_labels
from detlint.domain.values import ANYTHING, Value, make
from detlint.heap import exits, places
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame


def is_own_partial(value: Value) -> bool:
    """What it binds is for the project's function, which is followed when it is called back."""
    wrapped = value.field(v.WRAPPED) if value.refs == ((v.PARTIAL, ""),) else None
    return wrapped is not None and is_own_function(wrapped)


def is_own_function(value: Value) -> bool:
    return 0 < len(value.refs) <= 2 and all(tag in (v.FUNCTION, v.METHOD) for tag, _ in value.refs)


def derive(
    frame: Frame, call: Call, receiver: Argument | None = None, paths: bool = False
) -> Value:
    """Something computed from the arguments. A temporary name stays only in other `paths`."""
    labels = carried_labels(receiver.value) if receiver else ()
    for argument in call.everything():
        if argument.value.unstable and not (
            argument is call.keywords.get("timeout") or is_own_partial(argument.value)
        ):
            labels = union(labels, carried_labels(argument.value))
        if argument.value.offers & v.KEPT:
            labels = union(labels, _called_back(frame, argument, call))
    if not labels:
        return ANYTHING
    kept = tuple([label for label in labels if paths or label.level != levels.SCRATCH])
    return make(v.UNKNOWN, labels=kept)


def _called_back(frame: Frame, function: Argument, call: Call) -> Labels:
    """A library that is handed a function is taken to call it, and to use what it returns."""
    if not (is_own_function(function.value) or is_own_partial(function.value)):
        return ()
    inner = call.passing()
    inner.star = call.made(v.sequence(ANYTHING))
    result = frame.call_value(function, inner)
    exits.hand_over(frame, result, function.node, f"is returned to {call.name}() by a callback")
    return frozen(carried_labels(result))


def absorb(frame: Frame, target: Argument, labels: Labels) -> None:
    """A document takes in something unstable. Its other attributes stay as they were."""
    if labels:
        content = make(v.UNKNOWN, labels=levels.of_content(labels))
        order = levels.of_order(labels)
        places.update(frame, target.node, lambda old: contents.with_element(old, content, order))
