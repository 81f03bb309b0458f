"""Handlers for `if`, loops, `with` and `try`."""

import libcst as cst

from detlint.ir import nodes as ir
from detlint.ir.nodes import Body, Node
from detlint.lower.visitor import Visitor


class Control(Visitor):
    typing_only: tuple[str, ...] = ()

    def lower_If(self, node: cst.If) -> Body:
        site = self.site(self.take("if"))
        start = self.start
        branches = []
        while True:
            test = self.expression(node.test)
            self.end_header(start)
            is_for_typing = self.scope is self.module and test[-1] == "TYPE_CHECKING"
            known = self.module.declared_names() if is_for_typing else {}
            branches.append((test, self.block(node.body)))
            if is_for_typing and node.orelse is None:
                self.typing_only += tuple(sorted(self.module.declared_names().keys() - known))
            if not isinstance(node.orelse, cst.If):
                return ((ir.IF, site, tuple(branches), self._clause("else", node.orelse)),)
            node = node.orelse
            start = self.take("elif")

    def lower_For(self, node: cst.For) -> Body:
        start = self.take_keyword("for", node.asynchronous)
        target = self.target(node.target)
        self.take("in")
        iterable = self.expression(node.iter)
        site = self._header_site(start)
        body = self.block(node.body)
        return ((ir.FOR, site, target, iterable, body, self._clause("else", node.orelse)),)

    def lower_While(self, node: cst.While) -> Body:
        start = self.take("while")
        test = self.expression(node.test)
        site = self._header_site(start)
        return ((ir.WHILE, site, test, self.block(node.body), self._clause("else", node.orelse)),)

    def lower_With(self, node: cst.With) -> Body:
        start = self.take_keyword("with", node.asynchronous)
        if type(node.lpar) is cst.LeftParen:
            self.take("(")
        items = tuple((self.expression(item.item), self._as(item.asname)) for item in node.items)
        return ((ir.WITH, self._header_site(start), items, self.block(node.body)),)

    def lower_Try(self, node: cst.Try | cst.TryStar) -> Body:
        site = self._header_site(self.take("try"))
        body = self.block(node.body)
        handlers = []
        for handler in node.handlers:
            start = self.take("except")
            caught = self.optional(handler.type)
            target = self._as(handler.name)
            self.end_header(start)
            handlers.append((caught, target, self.block(handler.body)))
        otherwise = self._clause("else", node.orelse)
        cleanup = self._clause("finally", node.finalbody)
        return ((ir.TRY, site, body, tuple(handlers), otherwise, cleanup),)

    lower_TryStar = lower_Try

    def _header_site(self, start: int) -> int:
        self.end_header(start)
        return self.site(start)

    def _as(self, node: cst.AsName | None) -> Node | None:
        if node is None:
            return None
        self.take("as")
        return self.target(node.name)

    def _clause(self, keyword: str, node: cst.Else | cst.Finally | None) -> Body:
        if node is None:
            return ()
        self.end_header(self.take(keyword))
        return self.block(node.body)
