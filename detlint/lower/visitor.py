"""The driver of the lowering visitor, and what all its handlers share.

A handler is named `lower_<libcst class>`. It must take its node's tokens in source order (see
`cursor`). An expression's handler also leaves in `self.start` where that expression began.
libcst's own driver is not used: it visits white space and rebuilds every node that it passes.
"""

from collections.abc import Callable
from typing import Any, ClassVar

import libcst as cst

from detlint.ir import nodes as ir
from detlint.ir.module import MODULE_BODY, Binding
from detlint.ir.nodes import Body, Node, TypeRef
from detlint.lower.cursor import Cursor
from detlint.lower.limits import MAX_NESTING
from detlint.lower.scopes import Kind, Scope
from detlint.lower.syntax import children, identifier
from detlint.lower.typerefs import type_ref
from detlint.source import UnreadableSource


class _Handlers(dict[type, Callable[[Any, Any], Any]]):
    def __missing__(self, node_type: type) -> Callable[[Any, Any], Any]:
        if issubclass(node_type, cst.BaseExpression):
            return Visitor.unknown_expression
        return Visitor.unknown_statement


class Visitor(Cursor):
    handlers: ClassVar[_Handlers]

    def __init_subclass__(cls) -> None:
        cls.handlers = _Handlers(
            (getattr(cst, name.removeprefix("lower_")), getattr(cls, name))
            for name in dir(cls)
            if name.startswith("lower_")
        )

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.start = 0  # of the last expression, with its parentheses
        self.last_walrus = text.rfind(":=")
        self.has_type_comments = "type:" in text
        self.module = self.scope = Scope(Kind.MODULE, MODULE_BODY, None)
        self.scopes = [self.module]
        self.logical_lines: list[tuple[int, int]] = []
        self._key_counts: dict[str, int] = {}
        self._nesting = 0

    def expression(self, node: cst.BaseExpression) -> Node:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            reason = f"expressions are nested past the limit of {MAX_NESTING:,}"
            raise UnreadableSource.after(reason, self.text[: self.offset])
        lowered = self._parenthesized(node) if node.lpar else self.handlers[type(node)](self, node)
        self._nesting -= 1
        return lowered

    def _parenthesized(self, node: cst.BaseExpression) -> Node:
        openings = [self.take("(") for _ in node.lpar]
        lowered: Node = self.handlers[type(node)](self, node)
        self.take(")")
        if type(node) is cst.Tuple or type(node) is cst.GeneratorExp:
            self.respan(lowered, openings[-1])
        for _ in openings[1:]:
            self.take(")")
        self.start = openings[0]
        return lowered

    def optional(self, node: cst.BaseExpression | None) -> Node | None:
        return None if node is None else self.expression(node)

    def block(self, node: cst.BaseSuite | cst.Module | cst.SimpleStatementLine) -> Body:
        """A statement's handler returns the statements that it becomes, which may be none."""
        body: list[Node] = []
        handlers = self.handlers
        for statement in node.body:
            body += handlers[type(statement)](self, statement)
        return tuple(body)

    def unknown_expression(self, node: cst.CSTNode) -> Node:
        start = self.offset
        self._pass_unknown(node)
        return ir.OPAQUE, self.site(start)

    def unknown_statement(self, node: cst.CSTNode) -> Body:
        self._pass_unknown(node)
        return ()

    def _pass_unknown(self, node: cst.CSTNode) -> None:
        """Syntax newer than this code is skipped, keeping the cursor as near as can be."""
        for child in children(node):
            if isinstance(child, cst.BaseExpression):
                self.skip(child)
            else:
                self._pass_unknown(child)

    def skip(self, node: cst.BaseExpression) -> None:
        """Move past an expression that leaves no code."""
        if type(node) is cst.Name and not node.lpar:
            self.take(node.value)
            return
        scope = self.scope
        self.scope = self.discarded_scope()
        self.expression(node)
        self.scope = scope

    def annotation(self, node: cst.Annotation | None) -> TypeRef | None:
        if node is None:
            return None
        self.skip(node.annotation)
        return type_ref(node.annotation)

    def site(self, start: int) -> int:
        """A new site, from `start` to the cursor."""
        self.start = start
        offsets = self.scope.offsets
        offsets += start, self.offset
        return len(offsets) // 2 - 1

    def site_like(self, node: Node) -> int:
        """A new site with the span of `node`, for code that has no text of its own."""
        offsets = self.scope.offsets
        offsets += offsets[node[1] * 2 : node[1] * 2 + 2]
        return len(offsets) // 2 - 1

    def respan(self, node: Node, start: int) -> None:
        self.start = start
        self.scope.offsets[node[1] * 2 : node[1] * 2 + 2] = start, self.offset

    def statement_site(self, start: int) -> int:
        self.logical_lines.append((start, self.offset))
        return self.site(start)

    def end_header(self, start: int) -> None:
        self.take(":")
        self.logical_lines.append((start, self.offset))

    def take_keyword(self, keyword: str, asynchronous: cst.Asynchronous | None) -> int:
        if asynchronous is None:
            return self.take(keyword)
        start = self.take("async")
        self.take(keyword)
        return start

    def take_name(self, node: cst.Name) -> str:
        self.start = self.take(node.value)
        return identifier(node)

    def variable(self, name: str, start: int) -> Node:
        scope = self.scope
        if scope.in_header and scope.parent and scope.sees_in_class(name):
            owner = (ir.CLASS, self.site(start), scope.parent.key)
            return ir.ATTRIBUTE, self.site(start), owner, name
        local = scope.resolve(name)
        if local is None:
            return ir.GLOBAL, self.site(start), name
        return ir.LOCAL, self.site(start), local

    def target(self, node: cst.BaseExpression) -> Node:
        """Lower what a loop, a `with` or the like assigns to, and note it in the outline."""
        target = as_target(self.expression(node))
        self.record(target)
        return target

    def record(
        self, target: Node, binding: Binding = ("variable",), declared: TypeRef | None = None
    ) -> None:
        """Note an assignment in the outline of the module or class that it concerns."""
        opcode, scope = target[0], self.scope
        if scope.is_discarded:
            return
        if opcode == ir.LOCAL:
            if scope.kind is Kind.CLASS and target[2] in scope.bound:
                scope.bind(target[2], binding)
        elif opcode == ir.GLOBAL:
            self.module.bind(target[2], binding if scope is self.module else ("variable",))
        elif opcode == ir.ATTRIBUTE and target[2][0] == ir.LOCAL:
            name = target[2][2]
            method = scope if name in scope.bound else scope.free.get(name, scope)
            if method.owner and method.receiver == name:
                attributes = method.owner.attributes
                attributes[target[3]] = attributes.get(target[3]) or declared
        elif opcode == ir.STARRED:
            self.record(target[2])
        elif opcode == ir.TUPLE:
            for element in target[2]:
                self.record(element)

    def new_scope(self, kind: Kind, name: str) -> Scope:
        """A function or class directly inside the current scope, with a key of its own."""
        parent = self.scope
        if parent.is_discarded:
            return Scope(kind, name, parent)
        key = name if parent is self.module else f"{parent.key}.{name}"
        count = self._key_counts[key] = self._key_counts.get(key, 0) + 1
        scope = Scope(kind, key if count == 1 else f"{key}#{count}", parent)
        self.scopes.append(scope)
        return scope

    @staticmethod
    def discarded_scope() -> Scope:
        scope = Scope(Kind.FUNCTION, "", None)
        scope.is_discarded = True
        return scope


def as_target(node: Node) -> Node:
    if node[0] == ir.LIST or node[0] == ir.TUPLE:
        return ir.TUPLE, node[1], tuple(map(as_target, node[2]))
    if node[0] == ir.STARRED:
        return ir.STARRED, node[1], as_target(node[2])
    return node
