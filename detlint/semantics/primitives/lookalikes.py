"""Methods whose receiver is unknown, recognised by their keywords."""

from detlint.domain.values import Value
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import derivation, library
from detlint.semantics.primitives.orders import without_any_order
from detlint.semantics.registry import TABLE, primitive


@primitive("lookalike")
def _lookalike(frame: Frame, call: Call, model: Model) -> Value:
    """Acts as the call that `option` names if every role is given, and else as unmodelled code.

    Beside `**options`, one role will do.
    """
    given = [call.role(model, role) for role in model.roles]
    if not (any if call.star_keywords else all)(given):
        return library.call_unknown(frame, call, call.receiver)
    real = frame.models.function(model.option) or Model()
    return TABLE[real.does](frame, call, real)


@primitive("overlook")
def _overlook(frame: Frame, call: Call, model: Model) -> Value:
    """As unstable as its arguments, but for the order of its roles."""
    ignored = [call.role(model, role) for role in model.roles]
    rest = call.with_arguments(
        [without_any_order(a) if a in ignored else a for a in call.arguments]
    )
    rest.keywords = {
        k: without_any_order(a) if a in ignored else a for k, a in call.keywords.items()
    }
    return derivation.derive(frame, rest, call.receiver)


@primitive("lookup")
def _lookup(frame: Frame, call: Call, model: Model) -> Value:
    """Unmodelled code, but for its roles and `field__in=`, whose order does not matter."""
    ignored = [call.role(model, role) for role in model.roles]
    rest = call.with_arguments(call.arguments)
    rest.keywords = {
        name: without_any_order(each) if name.endswith("__in") or each in ignored else each
        for name, each in call.keywords.items()
    }
    return library.call_unknown(frame, rest, call.receiver)
