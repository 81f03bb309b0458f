# mypy: allow-untyped-calls
"""One scripted clock for all lines. A flipped line reads it on another day, at another speed."""

from __future__ import annotations

from .. import clock, filetimes
from .shelter import TRUE_BUILTINS
from .switchboard import CLOCK, FROZEN

__builtins__ = TRUE_BUILTINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Patches
    from .switchboard import Switchboard

_TICK = 1_000_000
# The marks: readings of one clock are compared with each other, and file times with the wall's.
_WALL, _TIMER = -1000, -2000
_TIMER_STEP = 1_234_567_891_234


def install(board: Switchboard, patches: Patches, began: float, plan: dict[str, Any]) -> None:
    shifts: list[int] = [seconds * clock.BILLION for seconds in plan["clock_shifts"]]
    rate: float = plan["clock_rate"]
    origin = int(began) * clock.BILLION

    def scaled(elapsed: int, variant: int) -> int:
        return 0 if variant == FROZEN else int(elapsed * rate) if variant else elapsed

    def shift_of(variant: int) -> int:
        return shifts[max(variant, 0) % len(shifts)]

    def timer(elapsed: int) -> int:
        variant = board.choose(CLOCK, _TIMER) or 0
        return (variant + 2) * _TIMER_STEP + scaled(elapsed, variant)

    def wall() -> int:
        variant = board.choose(CLOCK, _WALL) or 0
        return origin + shift_of(variant) + scaled(advance(), variant)

    true_time = clock.real_clock()
    advance = clock.script(patches, _TICK, timer if "timers" in plan["pinned"] else None)
    clock.install(patches, wall)
    times = filetimes.FileTimes(
        shifts, lambda: shift_of(board.choose(CLOCK, _WALL) or 0), True, began, true_time
    )
    filetimes.install(patches, times, True)
