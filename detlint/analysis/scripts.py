"""Which code a script runs, and which is a package's offer to others.

A script is taken for a step of a build or an analysis, all of whose output should repeat.
"""

import posixpath
from functools import cache, cached_property

from detlint.analysis.problem import Program
from detlint.ir.module import MODULE_BODY, Outline, path_of


class Scripts:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.package_of = cache(self._package_of)

    def leave_alone(self, identifier: str) -> bool:
        """Whether the function is in a package, and no script loads its file."""
        path = path_of(identifier)
        return bool(self.package_of(path)) and path not in self._loaded

    def _package_of(self, path: str) -> str:
        """The outermost one, or nothing."""
        finder = self._program.names.finder
        holders = (folder for folder in self._namespaces if path.startswith(folder + "/"))
        if folder := next(holders, ""):
            return folder
        return finder.dotted_name(path).partition(".")[0] or "." if finder.in_package(path) else ""

    @cached_property
    def _loose_files(self) -> list[str]:
        names, tests = self._program.names, self._program.tests
        return [p for p in names.imports.paths if p not in tests and not names.finder.in_package(p)]

    @cached_property
    def _namespaces(self) -> list[str]:
        """Folders with no `__init__.py` whose files import one another as parts of a package."""
        modules = self._program.modules
        paths = [p for p in self._loose_files if _imports_own_folder(p, modules[p].outline)]
        return sorted(set(map(posixpath.dirname, paths)))

    @cached_property
    def _loaded(self) -> set[str]:
        modules = self._program.modules
        return self._program.names.imports.loaded_by(
            [
                path
                for path in self._loose_files
                if not self.package_of(path) or b"__main__" in modules[path].code[MODULE_BODY]
            ]
        )


def _imports_own_folder(path: str, outline: Outline) -> bool:
    folder = posixpath.basename(posixpath.dirname(path))
    bindings = [each for bound in outline.names.values() for each in bound if each[0] == "import"]
    return bool(folder) and any(
        level or (module.partition(".")[0] == folder and ("." in module or name))
        for _, level, module, name in bindings
    )
