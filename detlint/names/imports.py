"""Which files import which, by what their top levels say."""

import sys
from collections.abc import Collection, Mapping
from functools import cached_property

from detlint.ir.module import Outline
from detlint.names.modules import ModuleFinder


class Imports:
    def __init__(self, outlines: Mapping[str, Outline], finder: ModuleFinder) -> None:
        self._outlines = outlines
        self._finder = finder
        self._direct: dict[str, list[str]] = {}

    def loads(self, importer: str, path: str) -> bool:
        """Whether running one file runs the other."""
        return path in self.loaded_by([importer])

    def loaded_by(self, importers: Collection[str]) -> set[str]:
        queue, seen = list(importers), set(importers)
        for each in queue:
            fresh = [module for module in self._imported_by(each) if module not in seen]
            seen.update(fresh)
            queue += fresh
        return seen

    @property
    def paths(self) -> Collection[str]:
        return self._outlines.keys()

    def packages_of(self, path: str) -> tuple[str, ...]:
        """The third-party packages that a file imports."""
        outline = self._outlines[path]
        imports = [each[1:3] for bs in outline.names.values() for each in bs if each[0] == "import"]
        names = {name for level, name in (*imports, *outline.star_imports) if not level}
        tops = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
        return tuple(sorted(top for top in tops if self._finder.find(path, 0, top) is None))

    def packages(self, left_out: Collection[str]) -> tuple[str, ...]:
        paths = [path for path in self._outlines if path not in left_out]
        return tuple(sorted({top for path in paths for top in self.packages_of(path)}))

    def is_imported(self, path: str) -> bool:
        """By another file of its own package."""
        package = path.partition("/")[0] + "/"
        others = (each for each in self._outlines if each != path and each.startswith(package))
        return not path.endswith("__init__.py") and any(
            path in self._imported_by(each) for each in others
        )

    def island(self, path: str) -> str:
        """The first of the files that imports or a package tie to this one, in any direction."""
        return self._islands.get(path, path)

    @cached_property
    def _islands(self) -> dict[str, str]:
        neighbours: dict[str, list[str]] = {path: [] for path in self._outlines}
        for path in self._outlines:
            for module in self._imported_by(path):
                neighbours[path].append(module)
                neighbours[module].append(path)
        islands: dict[str, str] = {}
        for first in sorted(neighbours):
            queue = [first]
            for each in queue:
                if each not in islands:
                    islands[each] = first
                    queue += neighbours[each]
        return islands

    def _imported_by(self, path: str) -> list[str]:
        if path not in self._direct:
            outline, find = self._outlines[path], self._finder.find
            found = [find(path, level, module) for level, module in outline.star_imports]
            for bindings in outline.names.values():
                for _, level, module, name in (each for each in bindings if each[0] == "import"):
                    found.append(source := find(path, level, module))
                    found.append(source and name and self._finder.submodule(source, name))
            folder = path.removesuffix("/__init__.py").rpartition("/")[0]
            found.append(f"{folder}/__init__.py")
            self._direct[path] = [
                each for each in dict.fromkeys(found) if each in self._outlines and each
            ]
        return self._direct[path]
