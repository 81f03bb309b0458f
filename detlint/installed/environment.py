"""Where an environment keeps its packages, told from its folders alone: nothing in it is run."""

import os
import re
from contextlib import suppress
from glob import escape, glob
from typing import Final, NamedTuple

from detlint.installed.editables import editable_packages, listing

_SITES: Final = (
    "lib/python*/site-packages",
    "lib64/python*/site-packages",
    "lib/pypy*/site-packages",
    "Lib/site-packages",
    "local/lib/python*/dist-packages",
    "lib/python*/dist-packages",
)
_SITE_NAMES: Final = ("site-packages", "dist-packages")
_VERSIONED: Final = re.compile(r"python(\d+\.\d+t?)")


class Environment(NamedTuple):
    prefix: str
    sites: tuple[str, ...]
    editables: tuple[tuple[str, str], ...] = ()  # top-level names, and where they are kept

    def beside(self, root: str) -> "Environment":
        """With its editable installs, but for those of the project itself."""
        inside = os.path.join(os.path.realpath(root), "")
        found = [
            (top, path)
            for top, path in editable_packages(self.sites).items()
            if "\0" not in path and not os.path.join(os.path.realpath(path), "").startswith(inside)
        ]
        return self._replace(editables=tuple(found))

    def stamp(self) -> tuple[object, ...]:
        """Changes when anything is installed or removed, or an editable install is edited."""
        found = []
        for site in self.sites:
            with suppress(OSError), os.scandir(site) as entries:
                for entry in entries:
                    if entry.name != "__pycache__":
                        status = entry.stat(follow_symlinks=False)
                        found.append((entry.path, status.st_mtime_ns, status.st_size))
        return (*sorted(found), *[line for _, path in self.editables for line in listing(path)])


def environment_at(path: str) -> Environment | None:
    """`path` is an interpreter, the folder that holds it, or the environment's top folder."""
    if not os.path.exists(path):
        return None
    if os.path.basename(path) in _SITE_NAMES:
        return Environment(path, (path,))
    # A virtual environment's interpreter is a link to another's, so links come second.
    for spelling in (path, os.path.realpath(path)):
        folder = spelling if os.path.isdir(spelling) else os.path.dirname(spelling)
        is_scripts = os.path.basename(folder) in ("bin", "Scripts")
        prefix = os.path.dirname(folder) if is_scripts else folder
        if sites := _sites(prefix, os.path.basename(os.path.realpath(path))):
            return Environment(prefix, (*sites, *_inherited_sites(prefix)))
    return None


def _sites(prefix: str, interpreter: str) -> list[str]:
    found = [path for each in _SITES for path in sorted(glob(os.path.join(escape(prefix), each)))]
    if version := _VERSIONED.fullmatch(interpreter):  # a system may hold several Pythons
        own = (f"python{version[1]}", "python3")
        found = [path for path in found if os.path.basename(os.path.dirname(path)) in own] or found
    return list(dict.fromkeys(os.path.realpath(path) for path in found if os.path.isdir(path)))


def _inherited_sites(prefix: str) -> list[str]:
    with suppress(OSError), open(os.path.join(prefix, "pyvenv.cfg"), "rb") as stream:
        pairs = (os.fsdecode(line).partition("=") for line in stream)
        settings = {key.strip(): value.strip() for key, _, value in pairs}
        if settings.get("include-system-site-packages", "").lower() == "true":
            version = settings.get("version") or settings.get("version_info", "")
            interpreter = "python" + ".".join(version.split(".")[:2])
            return _sites(os.path.dirname(settings.get("home", "")), interpreter)
    return []
