"""The files of an installed package, and the distributions and versions that they came from."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple


class Installed(NamedTuple):
    top: str
    folders: tuple[str, ...]  # for a lone module, its path less the suffix
    has_stubs: bool
    releases: tuple[str, ...]  # "pandas-3.1.2"
    contents: tuple[object, ...]  # differs if the files do


class Sites:
    def __init__(self, folders: Sequence[str]) -> None:
        self._folders = folders

    def find(self, top: str) -> Installed | None:
        names = (top, f"{top}-stubs")
        places = [os.path.join(site, name) for name in names for site in self._folders]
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
        if not releases:  # put there by hand, or by a system's package manager
            contents = [os.fsencode(line) for folder in folders for line in _listing(folder)]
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


def _listing(top: str) -> Iterator[str]:
    paths = [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]
    for path in sorted([f"{top}.py", f"{top}.pyi", *paths]):
        if path.endswith((".py", ".pyi")):
            with suppress(OSError):
                status = os.stat(path)
                yield f"{path},{status.st_size},{status.st_mtime_ns}"
