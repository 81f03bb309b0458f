"""How far the calls below one root may branch.

Following every call of a framework with every mix of arguments does not end. So a call that is
evaluated for its arguments costs fuel, the more the more code it runs. But a plain value that is
simply handed on costs none: a chain of calls is followed to its end, however long it is.
"""

from collections.abc import Iterable
from typing import Final

from detlint.domain import values as v
from detlint.domain.retention import remembered
from detlint.domain.shapes import all_labels, has_one_shape
from detlint.domain.summary import LIGHT, MAX_WEIGHT, Summary
from detlint.domain.values import Value
from detlint.machine.arguments import Call, CallSite
from detlint.machine.frame import Frame
from detlint.rules.doubts import GUESSES, ONE_OVERRIDE, SHARED_ONCE

FULL: Final = 6
ON_A_CHAIN: Final = 256  # a bit beside the fuel: every call from the root to here only handed on
_AFTER_A_CHAIN: Final = 1
_LIGHT_LINKS: Final = 3


def limits(callee: Summary) -> tuple[int, int, int]:
    """The most that a call of it may be left with: for orders, other labels, and its wants."""
    writes = bool(callee.emits)
    if callee.weight <= LIGHT:
        return FULL, FULL - 2 * (not writes), 4
    if callee.weight < MAX_WEIGHT:
        return 3, 3 if writes else 2, 2 if writes else 1
    return 2, 2 if writes else 0, 0


def paid(frame: Frame, callee: Summary, site: CallSite, reach: int, told: list[Value]) -> int:
    """What the callee gets, or -1 if the call cannot be afforded."""
    is_inwards = site.identifier == frame.identifier and 0 < depth_of(told) < frame.depth_told
    if is_inwards and all(map(_is_plain, told)):
        return frame.fuel  # a recursion into the parts of a document ends by itself
    is_own = frame.fuel < reach and not callee.is_recursive and _owes_nothing_to_callers(told)
    left = (reach if is_own else min(reach, frame.fuel)) - 1
    if site.identifier == frame.identifier and frame.generic:
        return 0
    if site.identifier == frame.identifier or callee.is_recursive:
        return left - 2 if left > 2 else min(left, 0)
    return left


def _owes_nothing_to_callers(told: list[Value]) -> bool:
    """The generic evaluation followed such a call, and one that knows more must not find less."""
    slots = [label.slot for value in told if value.tainted for label in all_labels(value)]
    return max(slots) < 0 if slots else not any(value.parameters for value in told)


def depth_of(told: Iterable[Value | None]) -> int:
    return max([each.depth + 1 for each in told if each and each.tainted], default=0)


def along_a_chain(
    frame: Frame, callee: Summary, site: CallSite, left: int, told: list[Value]
) -> int:
    """More than is `left`, if the call only hands a plain value on."""
    if site.guess & GUESSES & ~ONE_OVERRIDE or not all(map(_is_plain, told)):
        return left
    if callee.is_recursive and not (frame.generic or all(each.depth <= 1 for each in told)):
        return left  # its arguments may grow with every call
    if (
        not callee.weight
        and not callee.is_recursive
        and not any(each.offers & v.KEPT for each in told)
    ):
        return max(left, 0)
    # Light callees, such as logging helpers, do not take the place of the next link.
    is_light = callee.weight <= LIGHT
    links = frame.free_calls.setdefault(is_light, [])
    if site.identifier not in links and len(links) < (_LIGHT_LINKS if is_light else 1):
        links.append(site.identifier)
    if frame.generic or site.identifier in links:
        return max(left, _AFTER_A_CHAIN * (not callee.is_recursive)) | ON_A_CHAIN
    return left


@remembered
def _is_plain(value: Value) -> bool:
    """Of one known shape all through, with labels that rest on no guess."""
    if any(label.doubts & GUESSES & ~SHARED_ONCE for label in all_labels(value)):
        return False
    return has_one_shape(value)


def has_plain_flow(frame: Frame, call: Call) -> bool:
    """Whether the call is worth following into any number of overrides."""
    given = [each.value for each in call.everything() if each.value.unstable]
    given += [v.make(v.LIST, labels=loop.labels) for loop in frame.unordered]
    is_sure = not any(label.doubts for value in given for label in all_labels(value))
    return bool(given) and is_sure and frame.fuel >= FULL - 1 and all(map(_is_plain, given))
