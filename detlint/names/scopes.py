"""What a module's global names stand for, through imports, aliases and re-exports."""

import builtins
from collections.abc import Mapping
from sys import intern
from typing import Any, Final

from detlint.ir.module import Binding, Outline
from detlint.ir.nodes import TypeRef
from detlint.names.modules import ModuleFinder

# ("function" | "decorated" | "class", id), ("module", path), ("external", dotted name),
# ("constant", value, its type's name) or ("variable", path, name). An id is "path::key".
Symbol = tuple[Any, ...]
Symbols = tuple[Symbol, ...]
# A TypeRef whose names are resolved: a dotted external name, a class's id, "|", "None" or "?".
Type = tuple[str, tuple[Any, ...]]
UNKNOWN_TYPE: Final[Type] = ("?", ())

_BUILTINS: Final = frozenset(dir(builtins)) | {"exit", "quit", "unicode", "xrange", "basestring"}
_MAX_ALIAS_DEPTH: Final = 8


def is_binding_decorator(name: str) -> bool:
    """One that only changes how the function is looked up."""
    last = name.rpartition(".")[2]
    return last in ("staticmethod", "classmethod", "abstractmethod") or is_property(name)


def is_property(decorator: str) -> bool:
    last = decorator.rpartition(".")[2].lower()
    return last.endswith("property") or last in ("reify", "lazy_attribute", "getter")


def function_symbol(path: str, binding: Binding) -> Symbol:
    plain = all(map(is_binding_decorator, binding[2]))
    return ("function" if plain else "decorated", intern(f"{path}::{binding[1]}"))


class Scopes:
    def __init__(self, outlines: Mapping[str, Outline], finder: ModuleFinder) -> None:
        self._outlines = outlines
        self._finder = finder
        self._globals: dict[tuple[str, str], Symbols] = {}
        self._imports: dict[tuple[str, int, str], str | None] = {}
        self._resolving: set[tuple[str, str]] = set()
        self._cycles = 0

    def lookup(self, path: str, name: str) -> Symbols:
        """A name as the code of this file sees it."""
        found = self._defined(path, name)
        if found:
            return found
        if name in _BUILTINS and not name.startswith("__"):
            return (("external", f"builtins.{name}"),)
        stars = self._outlines[path].star_imports if path in self._outlines else ()
        return tuple(
            ("external", f"{module}.{name}")
            for level, module in stars
            if not level and self.find(path, 0, module) is None
        )

    def attribute(self, module: str, name: str) -> Symbols:
        found = self._defined(module, name)
        submodule = None if found else self._finder.submodule(module, name)
        return (("module", submodule),) if submodule else found

    def imported(self, path: str, level: int, module: str, name: str | None) -> Symbols:
        found = self.find(path, level, module)
        if found is None:
            return () if level else (("external", f"{module}.{name}" if name else module),)
        if name is None:
            return (("module", found),)
        symbols = self.attribute(found, name)
        if not symbols and found.endswith("/") and not level:
            return (("external", f"{module}.{name}"),)
        return symbols

    def find(self, path: str, level: int, module: str) -> str | None:
        key = (path, level, module)
        if key not in self._imports:
            self._imports[key] = self._finder.find(path, level, module)
        return self._imports[key]

    def dotted(self, path: str, name: str) -> Symbols:
        first, *rest = name.split(".")
        symbols = self.lookup(path, first)
        for part in rest:
            symbols = tuple(found for symbol in symbols for found in self._step(symbol, part))
        return symbols

    def resolve_type(self, path: str, written: TypeRef, depth: int = 0) -> Type:
        name, arguments = written
        if depth > _MAX_ALIAS_DEPTH or name == "?":
            return UNKNOWN_TYPE
        resolved = tuple(self.resolve_type(path, argument, depth + 1) for argument in arguments)
        if name in ("|", "None", "..."):
            return name, resolved
        for symbol in self.dotted(path, name):
            if symbol[0] in ("class", "external"):
                return symbol[1], resolved
            if symbol[0] == "variable":
                for binding in self._outlines[symbol[1]].names.get(symbol[2], ()):
                    if binding[0] == "alias":
                        return self.resolve_type(symbol[1], binding[1], depth + 1)
        # Type comments often name what the file never imports.
        return (f"typing.{name}", resolved) if name.istitle() or resolved else UNKNOWN_TYPE

    def _step(self, symbol: Symbol, name: str) -> Symbols:
        if symbol[0] == "module":
            return self.attribute(symbol[1], name)
        if symbol[0] == "external":
            return (("external", f"{symbol[1]}.{name}"),)
        if symbol[0] == "class":
            path, _, key = symbol[1].rpartition("::")
            members = self._outlines[path].classes[key].members.get(name, ())
            return tuple(("class", f"{path}::{b[1]}") for b in members if b[0] == "class")
        return ()

    def _defined(self, path: str, name: str) -> Symbols:
        key = (path, name)
        if key in self._globals:
            return self._globals[key]
        if path not in self._outlines:
            return ()
        if key in self._resolving:
            self._cycles += 1
            return ()
        self._resolving.add(key)
        cycles = self._cycles
        symbols = self._bound(path, name)
        self._resolving.remove(key)
        # An answer that was cut short by a cycle depends on where the question started.
        if cycles == self._cycles:
            self._globals[key] = symbols
        return symbols

    def _bound(self, path: str, name: str) -> Symbols:
        outline = self._outlines[path]
        bindings = outline.names.get(name, ())
        if not bindings:
            return self._starred(path, name)
        found: list[Symbol] = []
        for binding in bindings:
            if binding[0] == "def":
                found.append(function_symbol(path, binding))
            elif binding[0] == "class":
                found.append(("class", intern(f"{path}::{binding[1]}")))
            elif binding[0] == "import":
                found += self.imported(path, *binding[1:])
            elif binding[0] == "constant" and len(bindings) == 1:
                found.append(("constant", binding[1], type(binding[1]).__name__))
            elif binding[0] == "alias" and (target := self._aliased(path, binding[1])):
                found += target
            else:
                found.append(("variable", path, name))
        return tuple(dict.fromkeys(found))

    def _aliased(self, path: str, written: TypeRef) -> Symbols:
        target = () if written[1] else self.dotted(path, written[0])
        static = all(symbol[0] not in ("variable", "constant") for symbol in target)
        return target if static else ()

    def _starred(self, path: str, name: str) -> Symbols:
        for level, module in reversed(self._outlines[path].star_imports):
            source = self.find(path, level, module)
            if source is None or source not in self._outlines:
                continue
            exports = self._outlines[source].exports
            visible = name in exports if exports else not name.startswith("_")
            if visible and (found := self._defined(source, name)):
                return found
        return ()
