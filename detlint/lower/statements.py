"""Handlers for simple statements."""

import libcst as cst

from detlint.ir import nodes as ir
from detlint.ir.module import Binding
from detlint.ir.nodes import Body, Node, TypeRef
from detlint.ir.walk import callee_name, name_of
from detlint.lower.literals import listed_strings
from detlint.lower.operators import SPELLING
from detlint.lower.scopes import Kind
from detlint.lower.typerefs import TRAILING_TYPE_COMMENT, alias_type, comment_types, type_ref
from detlint.lower.visitor import Visitor, as_target


class Statements(Visitor):
    exports: tuple[str, ...] | None = None

    def lower_SimpleStatementLine(self, node: cst.SimpleStatementLine) -> Body:
        return self.block(node)

    def lower_Expr(self, node: cst.Expr) -> Body:
        value = self.expression(node.value)
        if value[0] == ir.CONSTANT or value[0] == ir.OPAQUE:
            self.logical_lines.append((self.start, self.offset))
            del self.scope.offsets[value[1] * 2 :]  # a docstring must not shift later sites
            return ()
        if self.scope is self.module and type(node.value) is cst.Call and node.value.args:
            callee = value[2]
            if callee[0] == ir.ATTRIBUTE and callee[3] in ("append", "extend"):
                self._note_listed_names(callee[2], node.value.args[0].value)
        return ((ir.EXPRESSION, self.statement_site(self.start), value),)

    def lower_Assign(self, node: cst.Assign) -> Body:
        targets = [as_target(self.expression(node.targets[0].target))]
        start = self.start
        targets += (as_target(self.expression(each.target)) for each in node.targets[1:])
        value = self.expression(node.value)
        declared = None
        if self.has_type_comments and (
            found := TRAILING_TYPE_COMMENT.match(self.text, self.offset)
        ):
            types = comment_types(found[1])
            declared = types[0] if len(types) == 1 else ("tuple", tuple(types))
            if targets[0][0] == ir.TUPLE:
                for element, element_type in zip(targets[0][2], types, strict=False):
                    self._declare(element, element_type)
                    self.record(element, declared=element_type)
        for target in targets:
            self._assigned(target, node.value, value, declared)
        return ((ir.ASSIGN, self.statement_site(start), tuple(targets), value, declared),)

    def lower_AnnAssign(self, node: cst.AnnAssign) -> Body:
        target = self.expression(node.target)
        start = self.start
        declared = self.annotation(node.annotation)
        value = self.optional(node.value)
        if node.value and value:
            self._assigned(target, node.value, value, declared)
        elif target[0] == ir.ATTRIBUTE:
            self.record(target, declared=declared)
        else:
            self._declare(target, declared)
        return ((ir.ASSIGN, self.statement_site(start), (target,), value, declared),)

    def _assigned(
        self, target: Node, written: cst.BaseExpression, value: Node, declared: TypeRef | None
    ) -> None:
        if self.scope.kind is Kind.FUNCTION:
            self.record(target, declared=declared)
            return
        binding: Binding = ("variable",)
        if declared and declared[0].rpartition(".")[2] == "TypeAlias":
            binding, declared = ("alias", type_ref(written)), None
        elif value[0] == ir.CONSTANT:
            binding = ("constant", value[2])
        elif _is_new_int_type(value):
            binding = ("alias", ("int", ()))
        elif alias := alias_type(written):
            binding = ("alias", alias)
        self.record(target, binding)
        self._declare(target, declared)
        self._note_listed_names(target, written)

    def _declare(self, target: Node, declared: TypeRef | None) -> None:
        if declared and target[0] in (ir.LOCAL, ir.GLOBAL):
            self.scope.annotations.setdefault(target[2], declared)

    def _note_listed_names(self, target: Node, written: cst.BaseExpression) -> None:
        if self.scope is self.module and target[0] == ir.GLOBAL and target[2] == "__all__":
            self.exports = tuple(dict.fromkeys((*(self.exports or ()), *listed_strings(written))))
        elif self.scope.kind is Kind.CLASS and target[0] == ir.LOCAL and target[2] == "__slots__":
            for name in listed_strings(written):
                self.scope.attributes.setdefault(name, None)

    def lower_AugAssign(self, node: cst.AugAssign) -> Body:
        target = self.target(node.target)
        start = self.start
        self.take("=")
        value = self.expression(node.value)
        self._note_listed_names(target, node.value)
        operator = SPELLING[type(node.operator)]
        return ((ir.AUGMENT, self.statement_site(start), target, operator, value),)

    def lower_Return(self, node: cst.Return) -> Body:
        start = self.take("return")
        value = self.optional(node.value)
        return ((ir.RETURN, self.statement_site(start), value),)

    def lower_Raise(self, node: cst.Raise) -> Body:
        start = self.take("raise")
        exception = self.optional(node.exc)
        if node.cause:
            self.take("from")
            self.skip(node.cause.item)
        return ((ir.RAISE, self.statement_site(start), exception),)

    def lower_Assert(self, node: cst.Assert) -> Body:
        start = self.take("assert")
        test = self.expression(node.test)
        message = self.optional(node.msg)
        return ((ir.ASSERT, self.statement_site(start), test, message),)

    def lower_Del(self, node: cst.Del) -> Body:
        start = self.take("del")
        target = as_target(self.expression(node.target))
        if target[0] == ir.TUPLE:
            del self.scope.offsets[-2:]  # `del (a)` and `del (a,)` are the same
        return ((ir.DELETE, self.statement_site(start), _flattened(target)),)

    def lower_Break(self, node: cst.Break) -> Body:
        return ((ir.BREAK, self.statement_site(self.take("break"))),)

    def lower_Continue(self, node: cst.Continue) -> Body:
        return ((ir.CONTINUE, self.statement_site(self.take("continue"))),)

    def lower_Pass(self, node: cst.Pass) -> Body:
        self.take("pass")
        return ()

    def lower_Global(self, node: cst.Global | cst.Nonlocal) -> Body:
        self.take("global" if type(node) is cst.Global else "nonlocal")
        for item in node.names:
            self.take(item.name.value)
        return ()

    lower_Nonlocal = lower_Global


def _flattened(target: Node) -> tuple[Node, ...]:
    if target[0] != ir.TUPLE:
        return (target,)
    return tuple(leaf for element in target[2] for leaf in _flattened(element))


def _is_new_int_type(value: Node) -> bool:
    """`NewType("Id", int)`, whose values are plain ints."""
    is_new_type = value[0] == ir.CALL and callee_name(value) == "NewType"
    return is_new_type and [name_of(each) for each in value[3][1:]] == ["int"]
