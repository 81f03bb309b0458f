"""The folder from which the command's Python processes load the start-up code."""

import contextlib
import marshal
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Final

from detlint.verify import startup

_PACKAGE: Final = "_detlint_startup"
# Our own bytecode is kept, in our own folder, to spare every process the compiling.
_SITECUSTOMIZE: Final = f"""\
import sys
names = [name for name in ("dont_write_bytecode", "pycache_prefix") if hasattr(sys, name)]
usual = {{name: getattr(sys, name) for name in names}}
vars(sys).update(dict.fromkeys(usual))
try:
    import {_PACKAGE}
    {_PACKAGE}.prepare()
finally:
    vars(sys).update(usual)
{_PACKAGE}.run_users_sitecustomize()
"""


class Hook:
    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / "detlint-site"
        self.temporary = self.folder / "temporary"
        self._events = self.folder / "events"
        # With its bytecode, except what is being written just now.
        skipped = shutil.ignore_patterns("*.pyc.*")
        shutil.copytree(Path(startup.__file__).parent, self.folder / _PACKAGE, ignore=skipped)
        (self.folder / "sitecustomize.py").write_text(_SITECUSTOMIZE)

    def python_path(self, inherited: str | None) -> str:
        entries = inherited.split(os.pathsep) if inherited else []
        # The start-up code of an enclosing `detlint verify` gives way to ours.
        own = [entry for entry in entries if not os.path.isdir(Path(entry, _PACKAGE))]
        return os.pathsep.join([str(self.folder), *own])

    def arm(self, orders: Mapping[str, object]) -> None:
        for folder in (self._events, self.temporary):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
        # Version 2 is one that every Python reads.
        (self.folder / "orders").write_bytes(marshal.dumps(dict(orders), 2))

    def events(self, shut_out: Iterable[int]) -> frozenset[str]:
        """`shut_out` has the processes that looked as if they would not load the code."""
        events = set(os.listdir(self._events))
        reached = (self._events / "python").read_text().split() if "python" in events else []
        if len(reached) > 1:
            events.add("concurrent")
        if set(shut_out).difference(map(int, reached)):
            events.add("unreached")
        return frozenset(events)

    def rows(self, event: str) -> list[Any]:
        rows = []
        # A process that was killed may have left half a row.
        ending = contextlib.suppress(FileNotFoundError, EOFError, ValueError)
        with ending, (self._events / event).open("rb") as file:
            while True:
                rows.append(marshal.load(file))
        return rows
