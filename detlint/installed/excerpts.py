"""Cutting what a definition reaches out of its package, as one small module for the engine.

The stopping rule is here: definitions are taken nearest first, up to a distance and a size. What
is left out becomes unknown code.
"""

import ast
import builtins
import re
import zlib
from collections import deque
from collections.abc import Iterable
from typing import Any, Final, NamedTuple

from detlint.installed.sources import Definition, File, Function, Sources, Target, dotted_name
from detlint.names.scopes import is_property

MAX_DISTANCE: Final = 3  # calls
MAX_CHARACTERS: Final = 9_000  # without comments and docstrings
_MAX_VARIABLE: Final = 1_500  # characters; a longer table is cut down to its first entries
_MAX_ASSIGNERS: Final = 3
CONSTRUCTORS: Final = ("__new__", "__init__", "__post_init__")
_KEPT_DECORATORS: Final = ("staticmethod", "classmethod")
_OUTSIDE: Final = "outside_"
_BUILTINS: Final = frozenset(dir(builtins))


class Piece(NamedTuple):
    """One definition, with every global renamed so that all can share a module."""

    text: str  # of a class, only the header
    uses: tuple[Definition, ...]
    built: tuple[Definition, ...]  # the classes that it calls
    attributes: tuple[str, ...]
    outside: tuple[str, ...]  # dotted names from other packages


class Excerpt(NamedTuple):
    text: str
    outside: tuple[str, ...]


def flat_name(target: Definition) -> str:
    if target.owner:
        return f"{flat_name(target.owner)}.{target.name}"
    unique = zlib.crc32(f"{target.file.module}.{target.name}".encode())
    return f"{target.name.lstrip('_0123456789')}_{unique:x}"


class Cutter:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._pieces: dict[Definition, Piece] = {}

    def piece(self, target: Definition) -> Piece:
        if target not in self._pieces:
            self._pieces[target] = _Renamer(self._sources, target).piece()
        return self._pieces[target]

    def excerpt(self, starts: Iterable[Definition]) -> Excerpt:
        taken: dict[Definition, Piece] = {}
        queue = deque((each, 0) for each in starts)
        room = MAX_CHARACTERS
        while queue:
            target, distance = queue.popleft()
            if target in taken or distance > MAX_DISTANCE:
                continue
            piece = self.piece(target)
            if distance and len(piece.text) > room and not target.is_class:
                continue
            taken[target] = piece
            room -= len(piece.text)
            if target.owner:
                queue.appendleft((target.owner, distance))
            if target.is_class:
                queue.extendleft((base, distance) for base in self._sources.ancestors(target))
            elif room > 0:
                queue.extend((each, distance + 1) for each in self._reached(target, piece))
        outside = sorted({name for piece in taken.values() for name in piece.outside})
        return Excerpt(_module(taken, outside), tuple(outside))

    def providers(self, owner: Definition, name: str) -> list[Definition]:
        """What gives an instance's member its value."""
        member = self._sources.member(owner, name)
        if member and member.function:
            return [member]
        methods = [
            m for each in self._sources.ancestors(owner) for m in each.assigners.get(name, ())
        ]
        return ([member] if member else []) + methods[:_MAX_ASSIGNERS]

    def _reached(self, target: Definition, piece: Piece) -> list[Definition]:
        found = list(piece.uses)
        for owner in ([target.owner] if target.owner else []) + list(piece.built):
            found += [each for name in piece.attributes for each in self.providers(owner, name)]
        for owner in piece.built:
            found += filter(None, [self._sources.member(owner, name) for name in CONSTRUCTORS])
        if target.owner and target.name in piece.attributes:  # through super()
            bases = self._sources.ancestors(target.owner)
            found += [each.members[target.name] for each in bases if target.name in each.members]
        return found


def _module(taken: dict[Definition, Piece], outside: list[str]) -> str:
    tops = dict.fromkeys(name.partition(".")[0] for name in outside)
    lines = [f"import {top} as {_OUTSIDE}{top}" for top in tops]
    defined = {flat_name(target) for target in taken}
    missing = {flat_name(use) for piece in taken.values() for use in piece.uses if not use.owner}
    lines += [f"from unread import {name}" for name in sorted(missing - defined)]

    def emit(target: Definition, indent: str) -> None:
        lines.extend(indent + line for line in taken[target].text.split("\n"))
        for member in target.members.values():
            if member in taken:
                emit(member, indent + "    ")

    # Variables last, and the farthest first, as they are computed from what they reach.
    farthest_first = list(taken)[::-1]
    for target in sorted(farthest_first, key=lambda each: not (each.is_class or each.function)):
        if not target.owner:
            emit(target, "")
    return "\n".join(lines) + "\n"


class _Renamer:
    def __init__(self, sources: Sources, target: Definition) -> None:
        self._sources = sources
        self._target = target
        self._locals: set[str] = set()
        self._imported: dict[str, str] = {}
        self._uses: dict[Definition, None] = {}
        self._built: dict[Definition, None] = {}
        self._attributes: dict[str, None] = {}
        self._outside: dict[str, None] = {}

    def piece(self) -> Piece:
        target, node = self._target, self._target.node
        name = target.name if target.owner else flat_name(target)
        if isinstance(node, ast.ClassDef):
            text = self._header(node, name)
        elif isinstance(node, Function):
            text = self._function(node, name)
        else:
            text = self._variable(name)
        found = (self._uses, self._built, self._attributes, self._outside)
        return Piece(text, *map(tuple, found))  # type: ignore[arg-type]

    def _header(self, node: ast.ClassDef, name: str) -> str:
        bases = [each.value if isinstance(each, ast.Subscript) else each for each in node.bases]
        written = [ast.unparse(self._copy(each)) for each in bases if dotted_name(each)]
        return f"class {name}({', '.join(written)}):\n    pass"

    def _function(self, node: Function, name: str) -> str:
        for inner in ast.walk(node):
            if isinstance(inner, ast.Name) and not isinstance(inner.ctx, ast.Load):
                self._locals.add(inner.id)
            elif isinstance(inner, ast.arg):
                self._locals.add(inner.arg)
            elif isinstance(inner, Function | ast.ClassDef) and inner is not node:
                self._locals.add(inner.name)
            elif isinstance(inner, ast.Import | ast.ImportFrom):
                self._imported.update(self._target.file.imports(inner))
        plain = ast.FunctionDef(
            name=name,
            args=self._copy(node.args),
            body=self._copy(node.body),
            returns=self._annotation(node.returns),
            decorator_list=[],
            lineno=0,
        )  # type: ignore[call-overload,unused-ignore]
        text = ast.unparse(plain)
        if self._target.file.path.endswith(".pyi") or is_abstract(node):
            plain.body = ast.parse("return unread()").body
            text = ast.unparse(plain)
        for written in map(dotted_name, node.decorator_list):
            if written in _KEPT_DECORATORS or is_property(written):
                return f"@{written if written in _KEPT_DECORATORS else 'property'}\n{text}"
        return text

    def _variable(self, name: str) -> str:
        values = [getattr(each, "value", None) for each in self._target.nodes]
        declared = [
            self._annotation(getattr(each, "annotation", None)) for each in self._target.nodes
        ]
        written = next((f": {ast.unparse(each)}" for each in declared if each), "")
        value = values[0] if len(values) == 1 else None
        if isinstance(value, ast.Set | ast.List | ast.Tuple):
            value = (
                type(value)(elts=value.elts[:8], ctx=ast.Load())
                if not isinstance(value, ast.Set)
                else ast.Set(value.elts[:8])
            )
        if value is None or (isinstance(value, ast.Constant) and value.value is ...):
            return (
                f"{name}{written}"
                if written and self._target.owner
                else f"{name}{written} = unread()"
            )
        if len(ast.unparse(value)) > _MAX_VARIABLE:
            is_call = isinstance(value, ast.Call) and dotted_name(value.func) in (
                "set",
                "frozenset",
            )
            return f"{name}{written} = {'set(unread())' if is_call else 'unread()'}"
        return f"{name}{written} = {ast.unparse(self._copy(value))}"

    def _annotation(self, node: ast.expr | None) -> ast.expr | None:
        """Only what the builtins and `typing` say: the package's own classes are not followed."""
        node = unquoted(node)
        if isinstance(node, ast.Subscript):
            head = self._annotation(node.value)
            inner = self._annotation(node.slice)
            return head and inner and ast.Subscript(head, inner, ast.Load())
        if isinstance(node, ast.Tuple):
            return ast.Tuple(
                [self._annotation(e) or ast.Name("object") for e in node.elts], ast.Load()
            )
        if isinstance(node, ast.BinOp):
            sides = [self._annotation(e) or ast.Name("object") for e in (node.left, node.right)]
            return ast.BinOp(sides[0], ast.BitOr(), sides[1])
        if isinstance(node, ast.Constant):
            return node
        if not (written := dotted_name(node)):
            return None
        first, *steps = written.split(".")
        imported = self._target.file.scope[0].get(first)
        if imported is None:
            return node if not steps and first.islower() else ast.Name("object")
        if isinstance(imported, str) and imported.partition(".")[0] != self._sources.top:
            return self._reference(".".join([imported, *steps]))
        return ast.Name("object")

    def _copy(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._copy(each) for each in node]
        if not isinstance(node, ast.AST) or isinstance(node, ast.Constant):
            return node
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or isinstance(node, ast.Import | ast.ImportFrom | ast.Global):
            return ast.Pass()
        if isinstance(node, ast.Raise):  # its message is no part of the result
            return ast.Raise(ast.Name("Exception"), None)
        if isinstance(node, ast.Name | ast.Attribute) and (renamed := self._global(node)):
            return renamed
        if isinstance(node, ast.Attribute):
            self._attributes[node.attr] = None
        if isinstance(node, ast.Call):
            callee, _ = self._resolved(dotted_name(node.func))
            if isinstance(callee, Definition) and callee.is_class:
                self._built[callee] = None
        fields = {
            name: self._annotation(value)
            if name in ("annotation", "returns")
            else self._copy(value)
            for name, value in ast.iter_fields(node)
        }
        if isinstance(node, ast.AnnAssign):
            fields["annotation"] = fields["annotation"] or ast.Name("object")
        return ast.copy_location(type(node)(**fields), node)

    def _resolved(self, written: str) -> tuple[Target | None, list[str]]:
        """The first thing along a dotted name that is no module, and the steps after it."""
        first, *steps = written.split(".")
        if first in self._imported:
            target = self._sources.find(self._imported[first])
        elif (
            not first
            or first in self._locals
            or (first in _BUILTINS and first not in self._target.file.scope[0])
        ):
            return None, []
        else:
            target = self._sources.lookup(self._target.file, first)
        while steps and isinstance(target, File | str):
            target = self._sources.descend(target, [steps.pop(0)])
        return target, steps

    def _global(self, node: ast.Name | ast.Attribute) -> ast.expr | None:
        target, steps = self._resolved(dotted_name(node))
        if isinstance(target, str):
            return self._reference(target)
        if not isinstance(target, Definition):
            return None
        self._uses[target] = None
        if steps and target.is_class and (member := self._sources.member(target, steps[0])):
            self._uses[member] = None
        return ast.Name(".".join([flat_name(target), *steps]))

    def _reference(self, dotted: str) -> ast.expr:
        self._outside[dotted] = None
        return ast.Name(_OUTSIDE + dotted)


def unquoted(annotation: ast.expr | None) -> ast.expr | None:
    if not (isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)):
        return annotation
    try:
        is_modest = re.fullmatch(r"[\w.,|\[\] ]{1,200}", annotation.value)
        return ast.parse(annotation.value.strip(), mode="eval").body if is_modest else None
    except SyntaxError:
        return None


def is_abstract(function: Function) -> bool:
    """Its body leaves the work to an override, or to compiled code."""
    return all(
        isinstance(each, ast.Pass | ast.Raise)
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        for each in function.body
    )
