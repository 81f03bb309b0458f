"""A template's body, macro or block while it is lowered: its sites and its variables."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from jinja2 import nodes

from detlint.ir import nodes as n
from detlint.ir.module import (
    KEYWORD_ONLY,
    POSITIONAL,
    STAR_KWARGS,
    Function,
    Parameter,
    pack_function,
    pack_offsets,
)
from detlint.ir.nodes import Body, Node
from detlint.ir.templates import SCOPE, TAGS
from detlint.templates.tree import Extent, Tree

Keywords = tuple[tuple[str | None, Node], ...]


class Part:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.arguments: dict[str, Node | None] = {}  # a macro's, with their constant defaults
        self.variables: dict[str, str] = {}  # those that it has set, with their names in the IR
        self._read: set[str] = set()
        self._hands_on = False
        self._extents: list[Extent] = [(0, 0)]
        self._current: Extent = (0, 0)
        self._fresh_names = 0

    @contextmanager
    def at(self, node: nodes.Node) -> Iterator[int]:
        """A new site. A node with no place of its own has that of the one round it."""
        outer = self._current
        self._current = self.tree.extent(node) or outer
        self._extents.append(self._current)
        yield len(self._extents) - 1
        self._current = outer

    @contextmanager
    def inner_scope(self) -> Iterator[None]:
        outer, self.variables = self.variables, dict(self.variables)
        yield
        self.variables = outer

    def fresh(self, stem: str) -> str:
        self._fresh_names += 1
        return f"{stem}.{self._fresh_names}"

    def load(self, name: str, site: int) -> Node:
        if name not in self.variables:
            self._read.add(name)
        return n.LOCAL, site, self.variables.get(name, name)

    def bind(self, name: str, site: int) -> Node:
        self.variables[name] = self.fresh(name)
        return n.LOCAL, site, self.variables[name]

    def call(self, module: str, name: str, site: int, *given: Node, named: Keywords = ()) -> Node:
        function = n.ATTRIBUTE, site, (n.IMPORT, site, 0, module, None), name
        return n.CALL, site, function, given, named

    def handing_on(self, tag: str, site: int, *given: Node) -> Node:
        """A call that runs another part, which sees the variables as they are now."""
        self._hands_on = True
        own = tuple((name, self.load(name, site)) for name in self.variables)
        return self.call(TAGS, tag, site, (n.LOCAL, site, SCOPE), *given, named=own)

    def packed(self, body: Body) -> tuple[bytes, bytes]:
        """Its code and its spans."""
        parameters: list[Parameter] = [
            *[(name, POSITIONAL, default, None, 0) for name, default in self.arguments.items()],
            *[
                (name, KEYWORD_ONLY, None, None, 0)
                for name in sorted(self._read - {*self.arguments})
            ],
            (SCOPE, STAR_KWARGS if self._hands_on else KEYWORD_ONLY, None, None, 0),
        ]
        function = Function(tuple(parameters), (), (), (), None, False, "", (), body)
        return pack_function(function), pack_offsets([*chain.from_iterable(self._extents)])
