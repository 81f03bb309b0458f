"""Which projects are one program: members of a uv workspace, and those tied by path."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob
from typing import Any, Final

from detlint.config.files import PYPROJECT, find_repository, folders_upwards, is_home
from detlint.config.paths import is_within

_DEPTH: Final = 3  # of the search for projects that depend on this one
_MOST_FOLDERS: Final = 5_000
_NOT_SEARCHED: Final = frozenset({"node_modules", "site-packages", "__pycache__"})
_DEAD_ENDS: Final = frozenset({"__init__.py", "pyvenv.cfg", "conda-meta", ".git"})
_REQUIREMENTS: Final = "requirements.txt"
_OWN_FOLDER: Final = r"(?:file:/*)?(?:\$\{PROJECT_ROOT\}|\{root:uri\})/"
_BY_PATH: Final = re.compile(
    rf"(?:^|@ *|-e +|--editable +)(?:{_OWN_FOLDER}|(?:file:)?(?=\.\.?/)|file:)([^\s;#\[]+)"
)


class Links:
    """Remembers each search, so use one for one run."""

    def __init__(self) -> None:
        self._projects: dict[str, list[str]] = {}
        self._named: dict[str, list[str]] = {}

    def members(self, root: str) -> list[str]:
        """The roots that are tied to this one in either direction, itself among them, sorted."""
        top = _outer_limit(root)
        if top not in self._projects:
            self._projects[top] = list(_projects_under(top))
        above = [folder for folder in folders_upwards(root) if is_within(folder, top)]
        known = list(dict.fromkeys([*above, *self._projects[top]]))
        neighbours: dict[str, set[str]] = {}
        for each in known:
            for other in self._named_by(each, top):
                neighbours.setdefault(each, set()).add(other)
                neighbours.setdefault(other, set()).add(each)
                known += [other] * (other not in known)
        found = [root]
        for each in found:
            found += sorted(neighbours.get(each, set()).difference(found))
        return sorted(found)

    def _named_by(self, root: str, top: str) -> list[str]:
        if root not in self._named:
            is_project = os.path.isfile(os.path.join(root, PYPROJECT))
            self._named[root] = [
                folder
                for path in (_paths_in(root) if is_project else ())
                if (folder := os.path.normpath(os.path.join(root, path))) != root
                if os.path.isfile(os.path.join(folder, PYPROJECT))
            ]
        # Another repository has its own commits and hooks.
        own = find_repository(root) if self._named[root] else None
        return [f for f in self._named[root] if is_within(f, top) and find_repository(f) == own]


def _outer_limit(root: str) -> str:
    if repository := find_repository(root):
        return repository
    marked = [f for f in folders_upwards(root) if os.path.isfile(os.path.join(f, PYPROJECT))]
    top, working = marked[-1] if marked else root, os.getcwd()
    is_apt = not is_within(os.path.expanduser("~"), working) and not is_home(working)
    return working if is_apt and is_within(top, working) else top


def _projects_under(top: str) -> Iterator[str]:
    queue = [(top, 0)]
    for folder, depth in queue:
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
            if PYPROJECT in entries:
                yield folder
            if (
                depth < _DEPTH
                and len(queue) < _MOST_FOLDERS
                and (not depth or _DEAD_ENDS.isdisjoint(entries))
            ):
                names = sorted(
                    name for name in entries if name[0] != "." and name not in _NOT_SEARCHED
                )
                queue += [
                    (entries[n].path, depth + 1)
                    for n in names
                    if entries[n].is_dir(follow_symlinks=False)
                ]


def _paths_in(root: str) -> Iterator[str]:
    for line in _text(os.path.join(root, _REQUIREMENTS)).splitlines():
        yield from _BY_PATH.findall(line.strip())
    text = _text(os.path.join(root, PYPROJECT))
    if not re.search(r"workspace|\bpath *=|file:|root:uri", text):
        return
    import tomli

    try:
        document = tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError):  # it is another tool's to complain about
        return
    yield from _dependencies(document, is_inside=False)
    members, excluded = (_matching(root, document, key) for key in ("members", "exclude"))
    yield from sorted(members - excluded)


def _matching(root: str, document: Any, key: str) -> set[str]:
    for step in ("tool", "uv", "workspace", key):
        document = document.get(step) if isinstance(document, dict) else None
    patterns = [each for each in document if type(each) is str] if type(document) is list else []
    found = (glob(os.path.join(escape(root), each), recursive=True) for each in patterns)
    return {os.path.normpath(path) for paths in found for path in paths}


def _dependencies(value: object, is_inside: bool) -> Iterator[str]:
    """uv, Poetry, PDM and Hatch each keep them under another table, but spell them alike."""
    if isinstance(value, dict):
        for key, item in value.items():
            if is_inside and key == "path" and isinstance(item, str):
                yield item
            else:
                yield from _dependencies(item, is_inside or "dependenc" in key or key == "sources")
    elif isinstance(value, list):
        for item in value:
            yield from _dependencies(item, is_inside)
    elif is_inside and isinstance(value, str):
        yield from _BY_PATH.findall(value)


def _text(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, encoding="utf-8-sig", errors="replace") as stream:
                return stream.read()
    return ""
