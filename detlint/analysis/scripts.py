"""Which code a script runs, and which is a package's offer to others.

A script is taken for a step of a build or an analysis, all of whose output should repeat.
"""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from detlint.analysis.problem import Program
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY, Module, Outline, is_notebook, path_of, unpack_function
from detlint.ir.walk import walk


class Scripts:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.package_of = cache(self._package_of)

    def leave_alone(self, identifier: str) -> bool:
        """Whether the function is in a package that is a program, or that no script loads."""
        path = path_of(identifier)
        package = self.package_of(path)
        return bool(package) and (package in self._programs or path not in self._loaded)

    @cached_property
    def _programs(self) -> set[str]:
        """Packages that `python -m` runs. A script that borrows from one is not what it is for."""
        finder, paths = self._program.names.finder, self._program.modules
        mains = (path for path in paths if path.endswith("/__main__.py"))
        return {finder.dotted_name(path).removesuffix(".__main__") for path in mains}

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
        found = {_own_package(path, modules[path].outline) for path in self._loose_files}
        return sorted(found - {""})

    @cached_property
    def _loaded(self) -> set[str]:
        scripts = list(filter(self._is_script, self._loose_files))
        return self._program.names.imports.loaded_by(scripts)

    def _is_script(self, path: str) -> bool:
        if is_notebook(path):  # it mostly shows how a package is used, and builds nothing with it
            return False
        module = self._program.modules[path]
        if self.package_of(path):
            return b"__main__" in module.code[MODULE_BODY]
        return not self._only_reads_metadata(path, module)

    def _only_reads_metadata(self, path: str, module: Module) -> bool:
        """As `setup.py` and a `conf.py` do with `package.__version__`, which runs none of it."""
        if b"__version__" not in module.code[MODULE_BODY] or module.outline.star_imports:
            return False
        find = self._program.names.finder.find
        taken = {
            name
            for name, level, source, member in _imports(module.outline)
            if not _is_special(member or "") and find(path, level, source)
        }
        return all(taken.isdisjoint(_names_used(code)) for code in module.code.values())


def _imports(outline: Outline) -> Iterator[tuple[str, int, str, str | None]]:
    """The name that each binds, its level, its module, and the member that it takes."""
    for name, bindings in outline.names.items():
        yield from ((name, each[1], each[2], each[3]) for each in bindings if each[0] == "import")


def _own_package(path: str, outline: Outline) -> str:
    """The folder through which the file imports its neighbours, or nothing."""
    folders = path.split("/")[:-1]
    for _, level, source, member in _imports(outline):
        top, _, rest = source.partition(".")
        if level:
            return "/".join(folders)
        if top in folders and (rest or member):
            return "/".join(folders[: folders.index(top) + 1])
    return ""


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


@lru_cache(maxsize=256)
def _names_used(code: bytes) -> frozenset[str]:
    """The globals that a function does more with than bind by an import or ask for metadata."""
    nodes = list(walk(unpack_function(code).body))
    idle = [each[2] for each in nodes if each[0] == n.ATTRIBUTE and _is_special(each[3])]
    idle += [each[2][0] for each in nodes if each[0] == n.ASSIGN]
    sites = {each[1] for each in idle}
    return frozenset(each[2] for each in nodes if each[0] == n.GLOBAL and each[1] not in sites)
