"""The files that `--files` stands for, and whether a run wrote them."""

import glob
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

from detlint.verify.request import VerifyError

# The longest that a file system's clock stands still, where it has fractions and where it has none.
_FINE_TICK: Final = 0.012
_COARSE_TICK: Final = 2.0

Version = tuple[int, int, int]


def expand(folder: Path, pattern: str, leaving_out: Path) -> list[str]:
    """The files that a path, a folder or a glob stands for; a dangling link counts as a file."""
    literal = os.path.lexists(folder / pattern)
    names = [pattern] if literal else glob.glob(pattern, root_dir=folder, recursive=True)
    try:
        found = {name for top in names for name in _below(folder, top, frozenset([leaving_out]))}
    except OSError as error:
        raise VerifyError(f"--files: cannot read {error.filename}: {error.strerror}") from None
    return sorted(
        os.path.normpath(name)
        for name in found
        if not Path(os.path.realpath(folder / name)).is_relative_to(leaving_out)
    )


def _below(folder: Path, name: str, entered: frozenset[Path]) -> Iterator[str]:
    path = folder / name
    if not os.path.isdir(path):
        if os.path.isfile(path) or is_dangling(path):
            yield name
    elif (real := path.resolve()) not in entered:
        for child in os.listdir(path):
            yield from _below(folder, os.path.join(name, child), entered | {real})


def is_dangling(path: Path) -> bool:
    return os.path.islink(path) and not os.path.exists(path)


def versions(folder: Path, names: Iterable[str]) -> dict[str, Version]:
    """What changes when a file is written, even with the same bytes and the same time."""
    found = {}
    for name in names:
        try:
            status = os.stat(folder / name, follow_symlinks=not is_dangling(folder / name))
        except OSError:
            continue
        found[name] = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return found


def wait_until_writes_show(before: dict[str, Version]) -> None:
    if before:
        latest = max(changed for _, _, changed in before.values())
        tick = _FINE_TICK if latest % 10**9 else _COARSE_TICK
        time.sleep(min(tick, max(0, latest / 1e9 + tick - time.time())))
