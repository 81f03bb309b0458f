"""A function in a test file, read as it is written rather than evaluated."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Final

from detlint.ir import nodes as n
from detlint.ir.module import DECORATION, MODULE_BODY, Function
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import name_of, walk
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.names.scopes import Symbols

_MAX_HOPS: Final = 8
_MUTATING: Final = frozenset(
    {"append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort", "update"}
)
_WORD: Final = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words_in(name: str) -> list[str]:
    """Of a snake_case, CamelCase or dotted name, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def last_name(node: Node) -> str:
    return node[3] if node[0] == n.ATTRIBUTE else name_of(node) or ""


def text_of(node: Node | None) -> str | None:
    if node is None or node[0] != n.CONSTANT:
        return None
    constant = node[2]
    if type(constant) is bytes:
        return constant.decode("utf-8", "replace")
    return constant if type(constant) is str else None


def texts_in(tree: tuple[Any, ...]) -> list[str]:
    return [text for node in walk(tree) if (text := text_of(node)) is not None]


def argument(call: Node, position: int, *keywords: str) -> Node | None:
    if position < len(call[3]):
        given: Node = call[3][position]
        return given
    return next((value for keyword, value in call[4] if keyword in keywords), None)


def arguments(call: Node) -> list[Node]:
    return [*call[3], *[value for _, value in call[4]]]


def root_of(node: Node) -> Node:
    """`a`, in `a.b[0].c`."""
    while node[0] in (n.ATTRIBUTE, n.SUBSCRIPT):
        node = node[2]
    return node


class Script:
    def __init__(self, frame: Frame, identifier: str, function: Function) -> None:
        self.frame = frame
        self.identifier = identifier
        self.path, _, self.key = identifier.rpartition("::")
        self.name = self.key.rpartition(".")[2].partition("#")[0]
        self.function = function

    def other(self, identifier: str) -> "Script | None":
        function = self.frame.world.function(identifier)
        return function and Script(self.frame, identifier, function)

    @cached_property
    def nodes(self) -> list[Node]:
        return list(walk(self.function.body))

    @cached_property
    def calls(self) -> list[Node]:
        return [node for node in self.nodes if node[0] == n.CALL]

    @cached_property
    def decorators(self) -> Body:
        decoration = self.function.decorators and self.other(self.identifier + DECORATION)
        nodes = decoration.nodes if decoration else ()
        return tuple(node[2] for node in nodes if node[0] == n.DECORATE)

    @property
    def parameters(self) -> list[str]:
        return [parameter[0] for parameter in self.function.parameters]

    def resolve(self, node: Node) -> Node:
        """What a variable was last given above this use, unless it may have changed since."""
        for _ in range(_MAX_HOPS):
            earlier = [each for each in self._changes.get(_variable(node), ()) if each[0] < node[1]]
            source = max(earlier, key=lambda change: change[0])[1] if earlier else None
            if source is None:
                break
            node = source
        return node

    def meanings(self, node: Node) -> list[Node]:
        """Like `resolve`, but also through the module's constants and each row of `parametrize`."""
        node = self.resolve(node)
        if node[0] == n.GLOBAL:
            return [self._constants.get(node[2]) or node]
        if node[0] == n.LOCAL and _variable(node) not in self._changes:
            return list(self._rows(node[2])) or [node]
        return [node]

    @cached_property
    def _constants(self) -> dict[str, Node | None]:
        """What the module's own statements assign once and then leave alone."""
        module = self.other(f"{self.path}::{MODULE_BODY}")
        found: dict[str, Node | None] = {}
        for statement in module.function.body if module else ():
            for _, target, source in _changes_by(statement):
                if name := name_of(root := root_of(target)):
                    is_plain = root is target and name not in found
                    found[name] = source if is_plain and source and source[0] != n.IMPORT else None
        return found

    def _rows(self, parameter: str) -> Iterator[Node]:
        for call in self.decorators:
            if call[0] != n.CALL or last_name(call[2]) != "parametrize" or len(call[3]) < 2:
                continue
            names = ",".join(texts_in(call[3][0])).replace(",", " ").split()
            table = call[3][1]
            if parameter not in names or table[0] not in (n.LIST, n.TUPLE):
                continue
            for row in table[2]:
                if row[0] == n.CALL and last_name(row[2]) == "param":
                    cells = row[3]
                elif len(names) == 1 and call[3][0][0] == n.CONSTANT:
                    cells = (row,)
                else:
                    cells = row[2] if row[0] in (n.LIST, n.TUPLE) else ()
                if len(cells) == len(names):
                    yield cells[names.index(parameter)]

    @cached_property
    def _changes(self) -> dict[tuple[int, str], list[tuple[int, Node | None]]]:
        """For each variable, the site of each change, and the new value if that is written."""
        found: dict[tuple[int, str], list[tuple[int, Node | None]]] = {}
        for node in self.nodes:
            for site, target, source in _changes_by(node):
                if name_of(target) is not None:
                    found.setdefault(_variable(target), []).append((site, source))
                    continue
                for part in walk(target) if target[0] == n.TUPLE else (target,):
                    if name_of(root := root_of(part)) is not None:
                        found.setdefault(_variable(root), []).append((site, None))
        return found

    def symbols(self, node: Node) -> Symbols:
        """What a dotted name stands for, also if the function imports it itself."""
        ask = self.frame.ask
        found: Symbols = ()
        if node[0] == n.GLOBAL:
            found = ask((index.GLOBAL_NAME, self.path, node[2]))
        elif node[0] == n.LOCAL:
            for _, source in self._changes.get(_variable(node), ()):
                if source is not None and source[0] == n.IMPORT:
                    found = ask((index.IMPORTED, self.path, *source[2:]))
        elif node[0] == n.ATTRIBUTE:
            for symbol in self.symbols(node[2]):
                if symbol[0] == "module":
                    found += ask((index.MODULE_ATTRIBUTE, symbol[1], node[3]))
                elif symbol[0] == "external":
                    found += (("external", f"{symbol[1]}.{node[3]}"),)
        return found

    def external(self, node: Node) -> str:
        """The full name of something from outside the project, or ""."""
        names = [symbol[1] for symbol in self.symbols(node) if symbol[0] == "external"]
        return self.frame.models.canonical(names[0]) if names else ""

    def members(self, name: str) -> list[str]:
        """Each definition of a method in this function's class and its bases."""
        if not self.function.owner:
            return []
        classes = self.frame.ask((index.CLASS_FACTS, f"{self.path}::{self.function.owner}"))[0]
        candidates = [f"{each}.{name}" for each in classes]
        return [each for each in candidates if self.frame.ask((index.CODE, each))]

    def callees(self, callee: Node) -> list[str]:
        """The project's functions that a name, or a method of `self`, may be."""
        if callee[0] == n.ATTRIBUTE and name_of(callee[2]) in ("self", "cls"):
            return self.members(callee[3])
        return [each[1] for each in self.symbols(callee) if each[0] in ("function", "decorated")]


def _variable(node: Node) -> tuple[int, str]:
    return node[0], name_of(node) or ""


def _changes_by(node: Node) -> list[tuple[int, Node, Node | None]]:
    opcode, site = node[:2]
    if opcode == n.ASSIGN and node[3] is not None:
        return [(site, target, node[3]) for target in node[2]]
    if opcode == n.NAMED:
        return [(site, node[2], node[3])]
    if opcode == n.WITH:
        return [(target[1], target, source) for source, target in node[2] if target]
    if opcode == n.FOR:
        return [(node[2][1], node[2], None)]
    if opcode == n.AUGMENT:
        return [(site, node[2], None)]
    if opcode == n.DELETE:
        return [(site, target, None) for target in node[2]]
    if opcode == n.EXPRESSION and node[2][0] == n.CALL and node[2][2][0] == n.ATTRIBUTE:
        method = node[2][2]
        return [(site, method, None)] if method[3] in _MUTATING else []
    return []
