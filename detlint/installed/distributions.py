"""The files of an installed package, and the distributions and versions that they came from."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from detlint.installed.editables import listing


class Installed(NamedTuple):
    top: str
    folders: tuple[str, ...]  # for a lone module, its path less the suffix
    has_stubs: bool
    releases: tuple[str, ...]  # "pandas-3.1.2"
    contents: tuple[object, ...]  # differs if the files do


class Sites:
    def __init__(self, folders: Sequence[str], editables: Iterable[tuple[str, str]] = ()) -> None:
        self._folders = folders
        self._editables = dict(editables)

    def find(self, top: str) -> Installed | None:
        names = (top, f"{top}-stubs")
        places = [os.path.join(site, name) for name in names for site in self._folders]
        places += [self._editables[top]] if top in self._editables else []
        suffixes = ("", ".py", ".pyi")
        folders = [p for p in places if any(os.path.exists(p + suffix) for suffix in suffixes)]
        if not folders:
            return None
        starts = tuple(os.fsencode(name + end) for name in names for end in ("/", ".py"))
        releases, contents = [], []
        for release, record in self._records.items():
            if any(start in record for start in starts):
                lines = [line for line in record.splitlines() if line.startswith(starts)]
                contents += sorted(line for line in lines if b".py," in line or b".pyi," in line)
                releases += [release] * bool(lines)
        if not releases or top in self._editables:  # no record says what its files hold
            contents = [os.fsencode(line) for folder in folders for line in listing(folder)]
        has_stubs = any(b".pyi," in line for line in contents)
        return Installed(top, tuple(folders), has_stubs, tuple(releases), tuple(contents))

    @cached_property
    def _records(self) -> dict[str, bytes]:
        found = {}
        for site in self._folders:
            with suppress(OSError):
                for name in sorted(os.listdir(site)):
                    path = os.path.join(site, name, "RECORD")
                    if name.endswith(".dist-info") and os.path.isfile(path):
                        with suppress(OSError), open(path, "rb") as stream:
                            found[name.removesuffix(".dist-info")] = stream.read()
        return found
