# mypy: allow-untyped-defs, allow-untyped-calls
"""Tells whether a time that the command gives to `os.utime` is a constant or came from the clock.

The value alone cannot say. But the first run has the true clock, and a later run that gives the
same value gives a constant. All processes of all runs share one ledger for this.
"""

from . import exchange
from .clock import BILLION

_LEDGER = "stamps"
_DAY = 86400 * BILLION


class Stamps:
    """Times are in nanoseconds."""

    def __init__(self, shift, now):
        self._shift = shift
        self._now = now
        self._offset = 0
        self._is_constant = {}
        self._under_true_clock = set()
        self._days_under_true_clock = set()
        self._seconds_shown = set()

    def note_shown(self, value):
        self._seconds_shown.add(value // BILLION)

    def to_store(self, inode, value):
        """The true time for a value from the moved clock; a constant as it is."""
        self._catch_up()
        constant = not self._follows_clock(value)
        stored = value if constant else value - self._shift
        row = (inode, stored, int(constant), int(not self._shift))
        exchange.append(_LEDGER, (" ".join(map(str, row)) + "\n").encode())
        return stored

    def is_constant(self, inode, stored):
        """None for a time that no Python process of the command set."""
        self._catch_up()
        return self._is_constant.get((inode, stored))

    def _follows_clock(self, value):
        if self._shift and value in self._under_true_clock:
            return False
        day = (value - self._shift) // _DAY
        return (
            value // BILLION in self._seconds_shown
            or abs(value - self._now() * BILLION) < _DAY
            or bool(self._shift and self._days_under_true_clock & {day - 1, day, day + 1})
        )

    def _catch_up(self):
        rows = exchange.read(_LEDGER, self._offset)
        rows = rows[: rows.rfind(b"\n") + 1]
        self._offset += len(rows)
        for row in rows.splitlines():
            inode, stored, constant, true_clock = map(int, row.split())
            self._is_constant[inode, stored] = bool(constant)
            if true_clock:
                self._under_true_clock.add(stored)
                self._days_under_true_clock.add(stored // _DAY)
