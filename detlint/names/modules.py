"""Which file an import finds. A module is its file's path; a namespace package is "folder/"."""

import posixpath
import sys
from collections.abc import Collection

# Compiled into the interpreter or loaded before any script, so that no file can shadow them.
_PRELOADED = frozenset(
    {"abc", "builtins", "codecs", "errno", "gc", "io", "itertools", "os", "stat", "sys", "time"}
)


class ModuleFinder:
    def __init__(self, paths: Collection[str], roots: tuple[str, ...], root_name: str) -> None:
        self._paths = paths
        self._root_name = root_name if "__init__.py" in paths else ""
        self._in_package: dict[str, bool] = {}
        self._tops: dict[tuple[str, str], list[str]] = {}
        self._folders = {folder for path in paths for folder in _ancestors(path)}
        given = [posixpath.normpath(root).removeprefix(".") for root in roots]
        self._roots = [*given, *[self._import_root(f"{root}/x.py") for root in given], "", "src"]
        self._package_roots = sorted(
            {self._import_root(path) for path in paths if path.endswith("/__init__.py")}
        )

    def in_package(self, path: str) -> bool:
        if path not in self._in_package:
            self._in_package[path] = any(map(self._is_package, _ancestors(path)))
        return self._in_package[path]

    def dotted_name(self, path: str) -> str:
        root = self._import_root(path)
        name = (
            path[len(root) :]
            .lstrip("/")
            .removesuffix(".pyi")
            .removesuffix(".py")
            .removesuffix("__init__")
        )
        prefix = self._root_name if self._is_package(root) else ""
        return f"{prefix}/{name}".strip("/").replace("/", ".")

    def find(self, importer: str, level: int, name: str) -> str | None:
        """The project's module, or None if the import leaves the project."""
        if level:
            folders = _ancestors(importer)
            if level > len(folders):
                return None
            return self._descend(self._package(folders[level - 1]), name)
        top, _, rest = name.partition(".")
        if top in _PRELOADED:
            return None
        if top == self._root_name:
            return self._descend("__init__.py", rest)
        key = (importer.rpartition("/")[0], top)
        if key not in self._tops:
            self._tops[key] = self._candidates(importer, top)
        is_package = importer.endswith("__init__.py")  # which may import itself by its full name
        found = [module for module in self._tops[key] if module != importer or is_package]
        regular = [module for module in found if not module.endswith("/")]
        if regular or top in sys.stdlib_module_names:
            found = regular[:1]
        return next(filter(None, (self._descend(module, rest) for module in found)), None)

    def _candidates(self, importer: str, top: str) -> list[str]:
        # Two members of a workspace may each have a package of this name.
        nearest_first = sorted(self._roots, key=lambda root: -_shared_depth(root, importer))
        roots = [self._import_root(importer), *nearest_first]
        if top not in sys.stdlib_module_names:
            roots += _ancestors(importer) + self._package_roots
        roots = [root for root in dict.fromkeys(roots) if not self._is_package(root)]
        return list(filter(None, [self._child(root, top) for root in roots]))

    def submodule(self, module: str, name: str) -> str | None:
        if not module.endswith(("/", "/__init__.py")) and module != "__init__.py":
            return None
        return self._child(posixpath.dirname(module), name)

    def _descend(self, module: str, name: str) -> str | None:
        found: str | None = module
        for part in filter(None, name.split(".")):
            found = found and self.submodule(found, part)
        return found

    def _child(self, folder: str, name: str) -> str | None:
        stem = f"{folder.rstrip('/')}/{name}" if folder else name
        if name.endswith("_ipynb") and (notebook := f"{stem[:-6]}.ipynb") in self._paths:
            return notebook  # as `%run` is read
        for path in (f"{stem}/__init__.py", f"{stem}.py", f"{stem}.pyi"):
            if path in self._paths:
                return path
        return f"{stem}/" if stem in self._folders else None

    def _package(self, folder: str) -> str:
        return posixpath.join(folder, "__init__.py") if self._is_package(folder) else f"{folder}/"

    def _is_package(self, folder: str) -> bool:
        return (f"{folder}/__init__.py" if folder else "__init__.py") in self._paths

    def _import_root(self, path: str) -> str:
        """The folder above the outermost package, or a script's own."""
        folders = _ancestors(path)
        packages = [folder for folder in folders if self._is_package(folder)]
        return posixpath.dirname(packages[-1]) if packages else folders[0]


def _shared_depth(root: str, importer: str) -> int:
    project = root.removesuffix("/src")
    return len(project) if project != "src" and importer.startswith(project + "/") else 0


def _ancestors(path: str) -> list[str]:
    """The folders that hold a path, innermost first, ending with ""."""
    folders = []
    while path:
        path = path.rpartition("/")[0]
        folders.append(path)
    return folders
