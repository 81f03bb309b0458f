# mypy: allow-untyped-defs, allow-untyped-calls
"""Moves file times with the clock, except those that the command pinned.

On another day, a checkout and all that the command writes would bear that day's times, but a time
set to a constant would not. The file system does not record which is which, so the value has to
tell: the kernel stamps odd nanoseconds, while constants (`touch -d`, `tar -x`, SOURCE_DATE_EPOCH)
are round. Times on disk stay true, so other programs and later builds see nothing of the shift.
"""

import os
import time

from .clock import BILLION

_ROUND = 10**6
# Added to a round time that came from the shifted clock, to store it as one that moves.
_MARK = 1
_NEAR = 180 * 86400 * BILLION
_INDEXES = {"st_atime": 7, "st_mtime": 8, "st_ctime": 9, "st_birthtime": None}


def install(patches, shift, scripted, began):
    times = _FileTimes(shift * BILLION, scripted, int(began * 1e6) * 1000)

    def wrap_stat(stat):
        def call(*args, **kwargs):
            patches.note_use()
            return times.shown(stat(*args, **kwargs))

        return call

    patches.function(os, "utime", times.wrap_utime)
    for name in ("stat", "lstat", "fstat"):
        patches.function(os, name, wrap_stat)
    if hasattr(os, "DirEntry"):
        patches.method(os.DirEntry, "stat", wrap_stat(os.DirEntry.stat))


def _nanoseconds(status, name):
    exact = getattr(status, name + "_ns", None)
    return int(round(getattr(status, name) * 1e6)) * 1000 if exact is None else exact  # noqa: RUF046


class _FileTimes:
    def __init__(self, shift, scripted, began):
        self._shift = shift
        self._scripted = scripted
        self._began = began
        self._stat = os.stat
        self._now = time.time
        self._round_times_shown = set()

    def shown(self, status):
        make, (fields, named) = status.__reduce__()
        fields = list(fields)
        changed = _nanoseconds(status, "st_ctime")
        for name, index in _INDEXES.items():
            if name not in named:
                continue
            stored = _nanoseconds(status, name)
            if self._is_pinned(stored, changed):
                continue
            value = self._moved(stored)
            seconds, fraction = divmod(value, BILLION)
            named[name] = seconds + fraction * 1e-9
            if name + "_ns" in named:
                named[name + "_ns"] = value
            if index is not None:
                fields[index] = seconds
        return make(tuple(fields), named)

    def _is_pinned(self, stored, changed):
        if stored % _ROUND or changed < self._began:
            return False
        # A round time since verify began is the clock's: a coarse file system or tool cut it.
        return not self._began <= stored <= changed

    def _moved(self, stored):
        if self._scripted and stored >= self._began:
            return self._began + self._shift
        if stored % _ROUND > _MARK:
            return stored + self._shift
        value = stored - stored % _ROUND + self._shift
        self._round_times_shown.add(value)
        return value

    def _to_store(self, value):
        if value % _ROUND:
            return value - self._shift
        if value in self._round_times_shown or abs(value - self._now() * BILLION) < _NEAR:
            return value - self._shift + _MARK
        return value

    def wrap_utime(self, utime):
        def call(path, *args, **kwargs):
            # Python checks and rounds the arguments; we then correct what it stored.
            utime(path, *args, **kwargs)
            times, exact = args[0] if args else kwargs.pop("times", None), kwargs.pop("ns", None)
            if self._shift and (times is not None or exact is not None):
                self._correct(utime, path, kwargs)

        return call

    def _correct(self, utime, path, options):
        status = self._stat(path, **options)
        given = tuple(_nanoseconds(status, name) for name in ("st_atime", "st_mtime"))
        if not hasattr(status, "st_mtime_ns"):
            # Python 2 cannot store the mark, so round times stay as given.
            moved = (value - self._shift if value % _ROUND else value for value in given)
            utime(path, tuple((value + 500) / 1e9 for value in moved))
            return
        stored = tuple(self._to_store(value) for value in given)
        if stored != given:
            utime(path, ns=stored, **options)
            if self._stat(path, **options).st_mtime_ns != stored[1]:
                utime(path, ns=given, **options)  # too coarse a file system for the mark
