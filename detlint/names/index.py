"""All questions about names, as plain tuples, so that the solver can record and re-ask them."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any, Final

from detlint.causes import Options
from detlint.ir.module import Outline
from detlint.names.classes import Classes
from detlint.names.imports import Imports
from detlint.names.modules import ModuleFinder
from detlint.names.scopes import Scopes, Type

Question = tuple[Any, ...]

GLOBAL_NAME: Final = "global name"  # path, name
MODULE_ATTRIBUTE: Final = "module attribute"  # module, name
IMPORTED: Final = "imported"  # path, level, module, name
IMPORTED_MODULE: Final = "imported module"  # path, level, module
TYPE: Final = "type"  # path, TypeRef
GLOBAL_TYPE: Final = "global type"  # path, name
CLASS_FACTS: Final = "class facts"  # class
ATTRIBUTE_NAMES: Final = "attribute names"  # class
OVERRIDES: Final = "overrides"  # class, name
ALWAYS_OVERRIDDEN: Final = "always overridden"  # class, name
IS_PROTOCOL: Final = "is protocol"  # class
ISLAND: Final = "island"  # path
MEMBER: Final = "member"  # class, name
LITERAL: Final = "literal"  # class, name
SETTER: Final = "setter"  # class, name
INHERITED: Final = "inherited"  # class, name, the instance's class
METHODS_NAMED: Final = "methods named"  # island, name
METHODS_STARTING: Final = "methods starting"  # class, prefix
METHODS_UNDER: Final = "methods under"  # class, decorator
OWNERS_OF: Final = "owners of"  # island, name
DECLARERS: Final = "declarers"  # island, name
DECLARED_INT: Final = "declared int"  # island, name
DOTTED_NAME: Final = "dotted name"  # path
REGISTERED: Final = "registered"  # function id
IN_PACKAGE: Final = "in package"  # path
DECLARED_AS: Final = "declared as"  # function or class id
PACKAGES_OF: Final = "packages of"  # path
PACKAGES: Final = "packages"  # nothing
BINDERS: Final = "binders"  # name
IS_TEST: Final = "is test"  # path
CODE: Final = "code"  # function id; answered by the owner of the modules


class NameIndex:
    def __init__(
        self, outlines: Mapping[str, Outline], tests: Collection[str], options: Options
    ) -> None:
        self._outlines = outlines
        self._tests = tests
        self._options = options
        self.finder = ModuleFinder(outlines, options.import_roots, options.root_name)
        self.imports = Imports(outlines, self.finder)
        self._scopes = scopes = Scopes(outlines, self.finder)
        self._classes = classes = Classes(outlines, tests, scopes, self.imports)
        self._answerers: dict[str, Callable[..., Any]] = {
            GLOBAL_NAME: scopes.lookup,
            MODULE_ATTRIBUTE: scopes.attribute,
            IMPORTED: scopes.imported,
            IMPORTED_MODULE: scopes.find,
            TYPE: scopes.resolve_type,
            GLOBAL_TYPE: self._global_type,
            CLASS_FACTS: classes.facts,
            ATTRIBUTE_NAMES: classes.attribute_names,
            OVERRIDES: classes.overrides,
            ALWAYS_OVERRIDDEN: classes.is_always_overridden,
            ISLAND: self.imports.island,
            IS_PROTOCOL: classes.is_protocol,
            MEMBER: classes.member,
            LITERAL: classes.literal,
            SETTER: classes.setter,
            INHERITED: classes.inherited,
            METHODS_NAMED: classes.methods_named,
            METHODS_STARTING: classes.methods_starting,
            METHODS_UNDER: classes.methods_under,
            OWNERS_OF: classes.owners_of,
            DECLARERS: classes.declarers,
            DECLARED_INT: classes.is_declared_int,
            DOTTED_NAME: self.finder.dotted_name,
            REGISTERED: self._registered,
            IN_PACKAGE: self.finder.in_package,
            DECLARED_AS: lambda identifier: self._declared.get(identifier),
            PACKAGES_OF: self.imports.packages_of,
            PACKAGES: lambda: self.imports.packages(tests),
            BINDERS: self._binders,
            IS_TEST: tests.__contains__,
        }

    def answer(self, question: Question) -> Any:
        return self._answerers[question[0]](*question[1:])

    def defines(self, owner: str, name: str) -> bool:
        return self._classes.defines(owner, name)

    def is_exported(self, path: str, key: str) -> bool:
        """Whether a function, a global, or a public method's class is offered to outside code."""
        top, _, member = key.partition("#")[0].partition(".")
        if not member:
            return f"{path}::{top}" in self._exported
        is_public = not member.startswith("_") or member.endswith("__")
        owner = f"{path}::{top}"
        is_method = top in self._outlines[path].classes and "." not in member
        return is_method and is_public and owner in self._exported

    @cached_property
    def _declared(self) -> dict[str, str]:
        """The definition that each name in the settings leads to, through any re-exports."""
        options = self._options
        sources = [name for name, _ in options.sources]
        found = {}
        for name in (*options.unordered_types, *sources, *options.outputs, *options.sanitizers):
            top, *steps = name.split(".")
            symbols = self._scopes.imported("<settings>", 0, top, None)
            while steps and symbols and symbols[0][0] == "module":
                symbols = self._scopes.attribute(symbols[0][1], steps.pop(0))
            for symbol in symbols:
                if symbol[0] in ("class", "function", "decorated"):
                    found[".".join([symbol[1].partition("#")[0], *steps])] = name
        return found

    @cached_property
    def _exported(self) -> set[str]:
        found: set[str] = set()
        for path, outline in self._outlines.items():
            if path in self._tests:
                continue
            for name in self._offered_names(path, outline, set()):
                for symbol in self._scopes.attribute(path, name):
                    if symbol[0] == "variable":
                        found.add(f"{symbol[1]}::{symbol[2]}")
                    elif symbol[0] == "class":
                        found.update(self._classes.ancestors(symbol[1]))
                    elif symbol[0] in ("function", "decorated"):
                        found.add(symbol[1].partition("#")[0])
        return found

    def _offered_names(self, path: str, outline: Outline, seen: set[str]) -> list[str]:
        if outline.exports:
            return list(outline.exports)
        if not seen and path.rpartition("/")[2] != "__init__.py":
            return []
        seen.add(path)
        names = [name for name in outline.names if not name.startswith("_")]
        if "__getattr__" not in outline.names:  # which would import them on demand
            names = [name for name in names if name not in outline.typing_only]
        for level, module in outline.star_imports:
            source = self._scopes.find(path, level, module)
            if source is not None and source in self._outlines and source not in seen:
                names += self._offered_names(source, self._outlines[source], seen)
        return names

    def _registered(self, identifier: str) -> tuple[str, ...]:
        """The functions beside this one that are decorated with its `register`."""
        path, _, key = identifier.rpartition("::")
        owner, _, name = key.rpartition(".")
        outline = self._outlines[path]
        scope = outline.classes[owner].members if owner in outline.classes else outline.names
        if "singledispatch" not in repr(scope.get(name)):
            return ()
        return tuple(
            f"{path}::{binding[1]}"
            for bindings in scope.values()
            for binding in bindings
            if binding[0] == "def" and f"{name}.register" in binding[2]
        )

    def _binders(self, name: str) -> tuple[str, ...]:
        """The files, other than tests, that have a global of this name."""
        found = [path for path, outline in self._outlines.items() if name in outline.names]
        return tuple(sorted(path for path in found if path not in self._tests))

    def _global_type(self, path: str, name: str) -> Type | None:
        written = self._outlines[path].annotations.get(name) if path in self._outlines else None
        return written and self._scopes.resolve_type(path, written)
