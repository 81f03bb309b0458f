"""The definitions in one package's files, found through its imports. Files are parsed on demand.

The standard library's parser is ten times as quick as libcst, which only sees what is cut out.
"""

import ast
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

from detlint.names.scopes import is_property
from detlint.source import MAX_SOURCE_BYTES

Function = ast.FunctionDef | ast.AsyncFunctionDef
_MAX_HOPS: Final = 12
_STAR: Final = re.compile(rb"import +\*")
_NOT_SHIPPED_FOR_USE: Final = frozenset({"test", "tests", "testing", "__pycache__"})


@dataclass(eq=False)
class Definition:
    """A function, class or variable of a module or a class."""

    file: "File"
    name: str
    nodes: list[ast.stmt]  # several for overloads, and for a name that is assigned again
    owner: "Definition | None" = None
    members: dict[str, "Definition"] = field(default_factory=dict)

    @cached_property
    def node(self) -> ast.stmt:
        real = [each for each in self.nodes if not _is_side_definition(each)]
        return (real or self.nodes)[-1]

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def function(self) -> Function | None:
        return self.node if isinstance(self.node, Function) else None

    @property
    def is_property(self) -> bool:
        return any(map(is_property, decorators(self.node)))

    @cached_property
    def assigners(self) -> dict[str, list["Definition"]]:
        """The methods of a class that assign each attribute of their instance."""
        found: dict[str, list[Definition]] = {}
        for member in self.members.values():
            for name in dict.fromkeys(each.attr for each in own_stores(member.node)):
                found.setdefault(name, []).append(member)
        return found


class File:
    def __init__(self, module: str, path: str) -> None:
        self.module = module
        self.path = path
        self.is_package = os.path.basename(path).startswith("__init__.")

    @cached_property
    def data(self) -> bytes:
        return read(self.path)

    @cached_property
    def stub(self) -> "File":
        return File(self.module, self.path + "i")

    @cached_property
    def scope(self) -> tuple[dict[str, "Definition | str"], list[str]]:
        """Each global's definition, or the dotted name it is imported from; the starred modules."""
        names: dict[str, Definition | str] = {}
        stars = []
        for node in _flattened(_parsed(self.data)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name, target in self.imports(node):
                    if name == "*":
                        stars.append(target.removesuffix(".*"))
                    else:
                        names.setdefault(name, target)
            else:
                self._define(node, names, None)
        return names, stars

    def imports(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
        for alias in node.names:
            if isinstance(node, ast.Import):
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
                continue
            parts = self.module.split(".")
            base = parts[: len(parts) + self.is_package - node.level] if node.level else []
            yield (
                alias.asname or alias.name,
                ".".join(filter(None, [*base, node.module, alias.name])),
            )

    def _define(
        self, node: ast.stmt, names: "dict[str, Definition | str]", owner: Definition | None
    ) -> None:
        for name in _bound_names(node):
            known = names.get(name)
            if isinstance(known, Definition):
                is_rebinding = isinstance(node, ast.Assign) and not isinstance(
                    known.nodes[0], ast.Assign | ast.AnnAssign
                )
                if not is_rebinding:  # as in `f = decorator(f)`
                    known.nodes.append(node)
            elif known is None or not isinstance(node, ast.Assign):  # else a failed import's filler
                known = names[name] = Definition(self, name, [node], owner)
            if isinstance(node, ast.ClassDef) and isinstance(known, Definition):
                members: dict[str, Definition | str] = {}
                for inner in _flattened(node.body):
                    self._define(inner, members, known)
                known.members = {k: m for k, m in members.items() if isinstance(m, Definition)}


# What a name leads to: a definition, a module of this package, or a dotted name outside it.
Target = Definition | File | str


class Sources:
    """`folders` hold the package. Of a file's `suffixes`, the first that exists is read."""

    def __init__(self, top: str, folders: Sequence[str], suffixes: Sequence[str]) -> None:
        self.top = top
        self._folders = folders
        self._suffixes = suffixes
        self.has_source = ".py" in suffixes
        self._files: dict[str, File | None] = {}
        self._orders: dict[Definition, list[Definition]] = {}

    def file(self, module: str) -> File | None:
        if module not in self._files:
            stems = [os.path.join(each, *module.split(".")[1:]) for each in self._folders]
            paths = [
                stem + middle + suffix
                for suffix in self._suffixes
                for stem in stems
                for middle in (os.sep + "__init__", "")
            ]
            path = next(filter(os.path.isfile, paths), None)
            if path is None and any(map(os.path.isdir, stems)):
                path = os.path.join(stems[0], "__init__.py")  # a namespace, which reads as empty
            self._files[module] = File(module, path) if path else None
        return self._files[module]

    def modules(self, inside: str = "") -> list[str]:
        """All but its tests, the shallowest first."""
        found = {inside or self.top}
        for start in self._folders:
            for folder, below, names in os.walk(os.path.join(start, *inside.split(".")[1:])):
                below[:] = [n for n in below if n.isidentifier() and n not in _NOT_SHIPPED_FOR_USE]
                package = [self.top, *filter(None, folder[len(start) :].split(os.sep))]
                for stem, suffix in map(os.path.splitext, names):
                    if suffix in self._suffixes and stem.isidentifier() and stem[:4] != "test":
                        found.add(".".join(package if stem == "__init__" else [*package, stem]))
        return sorted(found, key=lambda module: (module.count("."), module))

    def classes_in(self, module: str) -> list[Definition]:
        file = self.file(module)
        found = file.scope[0].values() if file else ()
        return [each for each in found if isinstance(each, Definition) and each.is_class]

    def find(self, dotted: str, hops: int = 0) -> Target | None:
        top, *steps = dotted.split(".")
        if top != self.top:
            return dotted
        # A module's own name can be hidden by a function of that name in its package.
        inside = max(len(steps) - 1, 0)
        while inside and not self.file(".".join([top, *steps[:inside]])):
            inside -= 1
        return self.descend(self.file(".".join([top, *steps[:inside]])), steps[inside:], hops)

    def descend(self, target: Target | None, steps: Sequence[str], hops: int = 0) -> Target | None:
        for step in steps:
            if isinstance(target, File):
                found = self.lookup(target, step, hops) if self._may_have(target, step) else None
                target = found or (
                    self.file(f"{target.module}.{step}") if target.is_package else None
                )
            elif isinstance(target, Definition):
                owner = target if target.is_class else self._class_of(target, hops)
                target = owner and self.member(owner, step)
            elif target is not None:
                target = f"{target}.{step}"
        return target

    def lookup(self, file: File, name: str, hops: int = 0) -> Target | None:
        if hops > _MAX_HOPS:
            return None
        names, stars = file.scope
        found = names.get(name)
        if isinstance(found, str):
            is_submodule = found == f"{file.module}.{name}"
            return self.file(found) if is_submodule else self.find(found, hops + 1)
        if found is not None:
            alias = dotted_name(found.node.value) if isinstance(found.node, ast.Assign) else ""
            aliased = self.resolve(file, alias, hops + 1) if len(found.nodes) == 1 else None
            return aliased or found
        return self._starred(stars, name, hops, {file}) or self._lazy(file, name, hops)

    def resolve(self, file: File, dotted: str, hops: int = 0) -> Target | None:
        first, *steps = dotted.split(".")
        return self.descend(self.lookup(file, first, hops), steps, hops) if first else None

    def ancestors(self, owner: Definition) -> list[Definition]:
        """The class and its bases in this package, each after all of its subclasses."""
        finished: dict[Definition, None] = {}
        seen = set()

        def visit(each: Definition) -> None:
            if each not in seen:
                seen.add(each)
                for base in reversed(self._bases(each)):
                    visit(base)
                finished[each] = None

        if owner not in self._orders:
            visit(owner)
            self._orders[owner] = list(reversed(finished))
        return self._orders[owner]

    def member(self, owner: Definition, name: str) -> Definition | None:
        classes = self.ancestors(owner)
        return next((each.members[name] for each in classes if name in each.members), None)

    def public_name(self, target: Definition) -> str:
        """The shortest dotted name that leads to it."""
        if target.owner:
            return f"{self.public_name(target.owner)}.{target.name}"
        parts = target.file.module.split(".")
        names = [".".join([*parts[:end], target.name]) for end in range(1, len(parts) + 1)]
        return next((name for name in names if self.find(name) is target), names[-1])

    def _class_of(self, variable: Definition, hops: int) -> Definition | None:
        """Of a module's own instance, whose methods it offers as functions."""
        made = getattr(variable.node, "value", None)
        if variable.owner or len(variable.nodes) > 1 or not isinstance(made, ast.Call):
            return None
        found = self.resolve(variable.file, dotted_name(made.func), hops + 1)
        return found if isinstance(found, Definition) and found.is_class else None

    def _bases(self, owner: Definition) -> list[Definition]:
        assert isinstance(owner.node, ast.ClassDef)
        found = []
        for base in owner.node.bases:
            plain = base.value if isinstance(base, ast.Subscript) else base
            first, *steps = dotted_name(plain).split(".")
            target = self.lookup(owner.file, first) if first else None
            if isinstance(target, File):  # not through a class, whose bases may be these
                target = self.find(".".join([target.module, *steps]))
            elif steps:
                target = None
            if isinstance(target, Definition) and target.is_class:
                found.append(target)
        return found

    def _may_have(self, file: File, name: str) -> bool:
        """Spares parsing the file."""
        return name.encode() in file.data or bool(_STAR.search(file.data)) or file.is_package

    def _starred(self, stars: list[str], name: str, hops: int, seen: set[File]) -> Target | None:
        for module in reversed(stars) if name[0] != "_" else ():
            file = self.file(module) if module.partition(".")[0] == self.top else None
            if file is None or file in seen or not self._may_have(file, name):
                continue
            seen.add(file)
            if name in file.scope[0]:
                return self.lookup(file, name, hops + 1)
            if found := self._starred(file.scope[1], name, hops, seen):
                return found
        return None

    def _lazy(self, file: File, name: str, hops: int) -> Target | None:
        """A package that imports on demand lists its names in a stub."""
        if not (file.is_package and file.path.endswith(".py") and b"__getattr__" in file.data):
            return None
        target = file.stub.scope[0].get(name)
        if isinstance(target, str) and target != f"{file.module}.{name}":
            return self.find(target, hops + 1)
        return None


def read(path: str) -> bytes:
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= MAX_SOURCE_BYTES:
            with open(path, "rb") as stream:
                return stream.read()
    except OSError:
        pass
    return b""


def _parsed(data: bytes) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(data).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If | ast.Try):
            yield from _flattened(node.body + node.orelse)
            for handler in getattr(node, "handlers", ()):
                yield from _flattened(handler.body)
        elif isinstance(node, ast.With):
            yield from _flattened(node.body)
        else:
            yield node


def _bound_names(node: ast.stmt) -> list[str]:
    if isinstance(node, Function | ast.ClassDef):
        return [node.name]
    return [target.id for target in _targets(node) if isinstance(target, ast.Name)]


def _targets(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.AnnAssign):
        return [node.target]
    return node.targets if isinstance(node, ast.Assign) else []


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """All below this one, which is much quicker than walking its expressions too."""
    for name in ("body", "orelse", "handlers", "finalbody", "cases"):
        for inner in getattr(node, name, ()):
            yield inner
            yield from statements(inner)


def own_stores(method: ast.stmt) -> Iterator[ast.Attribute]:
    """The attributes that a method assigns on its first parameter."""
    if isinstance(method, Function) and (given := method.args.posonlyargs + method.args.args):
        for node in statements(method):
            for target in _targets(node):
                for each in target.elts if isinstance(target, ast.Tuple) else [target]:
                    if isinstance(each, ast.Attribute) and dotted_name(each.value) == given[0].arg:
                        yield each


def dotted_name(node: ast.AST | None) -> str:
    if isinstance(node, ast.Attribute):
        return (base := dotted_name(node.value)) and f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def decorators(node: ast.stmt) -> list[str]:
    written = getattr(node, "decorator_list", ())
    return [dotted_name(each.func if isinstance(each, ast.Call) else each) for each in written]


def _is_side_definition(node: ast.stmt) -> bool:
    return any(name.endswith(("overload", ".setter", ".deleter")) for name in decorators(node))
