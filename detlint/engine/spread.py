"""How widely a parameter spreads: the distinct functions in which its way down the calls ends.

A chain of calls has one end however long it is. The `self` of a framework's core class has
hundreds, and following a label into it costs as much as the framework.
"""

from typing import Final

from detlint.domain import values as v
from detlint.domain.summary import Spread, Summary
from detlint.machine.frame import Frame

_MAX_ENDS: Final = 16
WIDE: Final[Spread] = ("*",)
IN_CYCLE: Final[tuple[Spread, ...]] = (("?",),)  # of a callee in a cycle with its caller


def of_entry(callee: Summary, position: int) -> Spread:
    if callee.spreads == IN_CYCLE:
        return WIDE
    return callee.spreads[position] if position < len(callee.spreads) else ()


def note_passing(
    frame: Frame, identifier: str, callee: Summary, position: int, parameters: int
) -> None:
    """Some of this function's parameters, or parts of them, are the callee's entry."""
    if callee.spreads == IN_CYCLE:  # noted already, in the same way in every round
        return
    frame.passed.setdefault(parameters, set()).update(of_entry(callee, position) or (identifier,))


def of_function(frame: Frame) -> tuple[Spread, ...]:
    if not frame.passed:
        return ()
    spreads = []
    for position in range(len(frame.entries) - 1):
        bit = 1 << position * v.WANT_BITS
        ends = {end for mask, found in frame.passed.items() if mask & bit for end in found}
        spreads.append(WIDE if len(ends) > _MAX_ENDS or WIDE[0] in ends else tuple(sorted(ends)))
    return tuple(spreads)
