"""Packages that an environment only points to, as `pip install -e` leaves them."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Final

# setuptools writes an import hook, which is never run: its table is a literal.
_FINDER: Final = re.compile(r"__editable___\w+_finder\.py")
_MAPPING: Final = re.compile(r"^MAPPING\b[^=\n]*= *(\{.*\})\s*$", re.MULTILINE)


def editable_packages(sites: Iterable[str]) -> dict[str, str]:
    """The folder of each top-level package; for a lone module, its path less the suffix."""
    found: dict[str, str] = {}
    for site in sites:
        for name in _names_in(site):
            if name.endswith(".pth") or _FINDER.fullmatch(name):
                text = _text(os.path.join(site, name))
                for top, path in _of_paths(site, text) if name[-4:] == ".pth" else _of_hook(text):
                    found.setdefault(top, path)
    return found


def _of_paths(site: str, text: str) -> Iterator[tuple[str, str]]:
    for line in map(str.strip, text.splitlines()):
        if line and not line.startswith(("#", "import ", "import\t")):
            folder = os.path.normpath(os.path.join(site, line))
            for name in _names_in(folder):
                top, path = name.removesuffix(".py"), os.path.join(folder, name)
                is_package = os.path.isfile(os.path.join(path, "__init__.py"))
                if top.isidentifier() and (is_package or top != name):
                    yield top, os.path.join(folder, top)


def _of_hook(text: str) -> Iterator[tuple[str, str]]:
    written = _MAPPING.search(text)
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        table = ast.literal_eval(written[1]) if written else {}
        for top, path in table.items() if isinstance(table, dict) else ():
            if type(top) is str and type(path) is str and top.isidentifier():
                yield top, path.removesuffix(".py")


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def _text(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as stream:
            return stream.read().decode("utf-8-sig", "replace")
    return ""


def listing(top: str) -> Iterator[str]:
    """A line for each source file of a package, which changes with the file."""
    paths = [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]
    for path in sorted([f"{top}.py", f"{top}.pyi", *paths]):
        if path.endswith((".py", ".pyi")):
            with suppress(OSError, ValueError):
                status = os.stat(path)
                yield f"{path},{status.st_size},{status.st_mtime_ns}"
