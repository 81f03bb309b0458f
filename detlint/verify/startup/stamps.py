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

    def __init__(self, shifts, true_time):
        self._shifts = shifts
        self._true_time = true_time
        self._offset = 0
        self._is_constant = {}
        self._under_true_clock = set()
        self._days_under_true_clock = set()
        self._shift_by_second = {}

    def note_shown(self, value, shift):
        self._shift_by_second[value // BILLION] = shift

    def to_store(self, inode, value):
        """The true time for a value from the moved clock; a constant as it is."""
        self._catch_up()
        shift = self._shift_in(value)
        stored = value - (shift or 0)
        row = (inode, stored, int(shift is None), int(not any(self._shifts)))
        exchange.append(_LEDGER, (" ".join(map(str, row)) + "\n").encode())
        return stored

    def is_constant(self, inode, stored):
        """None for a time that no Python process of the command set."""
        self._catch_up()
        return self._is_constant.get((inode, stored))

    def _shift_in(self, value):
        """None for a constant."""
        if any(self._shifts) and value in self._under_true_clock:
            return None
        if value // BILLION in self._shift_by_second:
            return self._shift_by_second[value // BILLION]
        now = self._true_time()
        for shift in sorted(self._shifts, key=lambda shift: abs(value - shift - now)):
            day = (value - shift) // _DAY
            as_in_first_run = shift and self._days_under_true_clock & {day - 1, day, day + 1}
            if as_in_first_run or abs(value - shift - now) < _DAY:
                return shift
        return None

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
