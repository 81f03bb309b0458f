# mypy: allow-untyped-defs, allow-untyped-calls
"""Moves file times with the clock, except those that the command pinned.

On another day, a checkout and all that the command writes would bear that day's times, but a time
set to a constant would not. For times that other programs set, the value has to tell: the kernel
stamps odd nanoseconds, while constants (`touch -d`, `tar -x`) are round. Times on disk stay true,
so other programs and later builds see nothing of the shift.
"""

import os

from . import exchange
from .clock import BILLION
from .stamps import Stamps

_ROUND = 10**6
# Before 1990 a time is a placeholder, and moving it back would take it out of ZIP's range.
_OLDEST = 631152000 * BILLION
_INDEXES = {"st_atime": 7, "st_mtime": 8, "st_ctime": 9, "st_birthtime": None}


def install(patches, times, moving):
    """Where times are not `moving`, only keeps the ledger that later runs need."""

    def wrap_stat(stat):
        def call(*args, **kwargs):
            patches.note_use()
            return times.shown(stat(*args, **kwargs))

        return call

    patches.function(os, "utime", times.wrap_utime)
    if not moving:
        return
    for name in ("stat", "lstat", "fstat"):
        patches.function(os, name, wrap_stat)
    if hasattr(os, "DirEntry"):
        patches.method(os.DirEntry, "stat", wrap_stat(os.DirEntry.stat))
    if any(times.shifts):
        for name in ("remove", "unlink"):
            patches.function(os, name, times.wrap_unlink)


def _nanoseconds(status, name):
    exact = getattr(status, name + "_ns", None)
    return int(round(getattr(status, name) * 1e6)) * 1000 if exact is None else exact  # noqa: RUF046


class FileTimes:
    def __init__(self, shifts, shift_here, scripted, began, true_time):
        """`shift_here` gives one of the `shifts`, in nanoseconds."""
        self.shifts = shifts
        self._shift_here = shift_here
        self._scripted = scripted
        self._began = int(began * 1e6) * 1000
        self._stat, self._lstat = os.stat, os.lstat
        self._stamps = Stamps(shifts, true_time)

    def shown(self, status):
        make, (fields, named) = status.__reduce__()
        fields = list(fields)
        changed = _nanoseconds(status, "st_ctime")
        shift = self._shift_here()
        for name, index in _INDEXES.items():
            if name not in named:
                continue
            value = _nanoseconds(status, name)
            if self._is_pinned(status.st_ino, value, changed):
                continue
            value = (min(value, self._began) if self._scripted else value) + shift
            self._stamps.note_shown(value, shift)
            seconds, fraction = divmod(value, BILLION)
            named[name] = seconds + fraction * 1e-9
            if name + "_ns" in named:
                named[name + "_ns"] = value
            if index is not None:
                fields[index] = seconds
        return make(tuple(fields), named)

    def _is_pinned(self, inode, stored, changed):
        if stored < _OLDEST:
            return True
        if changed < self._began or stored == changed:
            return False
        known = self._stamps.is_constant(inode, stored)
        if known is not None:
            return known
        # A round time since verify began is the clock's: a coarse file system or tool cut it.
        return not stored % _ROUND and not self._began <= stored <= changed

    def wrap_utime(self, utime):
        def call(path, *args, **kwargs):
            # Python checks and rounds the arguments; we then correct what it stored.
            utime(path, *args, **kwargs)
            times, exact = args[0] if args else kwargs.pop("times", None), kwargs.pop("ns", None)
            if times is not None or exact is not None:
                self._correct(utime, path, kwargs)

        return call

    def _correct(self, utime, path, options):
        status = self._stat(path, **options)
        given = tuple(_nanoseconds(status, name) for name in ("st_atime", "st_mtime"))
        stored = tuple(self._stamps.to_store(status.st_ino, value) for value in given)
        if stored == given:
            return
        if hasattr(status, "st_mtime_ns"):
            utime(path, ns=stored, **options)
        else:
            utime(path, tuple((value + 500) / 1e9 for value in stored))

    def wrap_unlink(self, unlink):
        """Against a fixed date or another program's clock, a moved file time looks too old."""

        def call(path, **options):
            if self._outlived_the_true_clock(path, options):
                return exchange.report("file-spared")
            return unlink(path, **options)

        return call

    def _outlived_the_true_clock(self, path, options):
        try:
            status = self._lstat(path, **options)
        except (OSError, TypeError, ValueError):
            return False
        is_folder = status.st_mode & 0o170000 == 0o040000
        return not is_folder and _nanoseconds(status, "st_ctime") < self._began
