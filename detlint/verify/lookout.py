"""Watches, on Linux, for Python processes of the command that shut the start-up code out.

A shell or `make` can start one, and neither tells us. So the process table is read every few
milliseconds, which is less than an interpreter takes to start.
"""

import contextlib
import os
from pathlib import Path

from detlint.verify.startup import launch


class Lookout:
    def __init__(self, site: Path) -> None:
        self.shut_out: set[int] = set()
        self._mark = b"/" + os.fsencode(site.name)
        self._strangers: set[str] = set()

    def look(self, session: int) -> None:
        with contextlib.suppress(OSError):
            present = set(os.listdir("/proc"))
            self._strangers &= present
            for name in present - self._strangers:
                with contextlib.suppress(OSError):
                    if not name.isdecimal() or os.getsid(int(name)) != session:
                        self._strangers.add(name)
                    elif self._shuts_out(Path("/proc", name)):
                        self.shut_out.add(int(name))

    def _shuts_out(self, process: Path) -> bool:
        command = (process / "cmdline").read_bytes()
        words = command.split(b"\0")
        if not launch.is_python(words[0]):  # type: ignore[no-untyped-call]
            return False
        entries = (process / "environ").read_bytes().split(b"\0")
        on_path = any(entry.startswith(b"PYTHONPATH=") and self._mark in entry for entry in entries)
        if on_path and not launch.shutting_out(words):  # type: ignore[no-untyped-call]
            return False
        # It may have ended, or become another program, between the two readings.
        return (process / "cmdline").read_bytes() == command
