"""What a caller needs in order to bind its arguments."""

from detlint.domain.labels import NO_STEP
from detlint.domain.shapes import map_labels, portable
from detlint.domain.summary import MAX_WEIGHT, Signature, Summary, signature_from
from detlint.domain.values import Value
from detlint.ir.module import Function


def of_function(
    function: Function, defaults: list[Value | None], is_stub: bool, numbers: int
) -> Signature:
    names = tuple([parameter[0] for parameter in function.parameters])
    kinds = tuple([parameter[1] for parameter in function.parameters])
    return signature_from((names, kinds, tuple(defaults), function.free, is_stub, numbers))


def as_default(value: Value) -> Value:
    """Its steps mean nothing in a caller."""
    return map_labels(portable(value, True), lambda label: (label.moved(NO_STEP),))


def blank_summary(function: Function, is_stub: bool) -> Summary:
    """For a function that has not been evaluated: it is in a cycle with its caller, or failed."""
    signature = of_function(function, [None] * len(function.parameters), is_stub, numbers=0)
    return Summary(signature, weight=MAX_WEIGHT, is_recursive=True)
