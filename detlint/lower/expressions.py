"""Handlers for names, numbers, calls and operators."""

from typing import Final

import libcst as cst

from detlint.ir import nodes as ir
from detlint.ir.nodes import Node
from detlint.lower.operators import SPELLING
from detlint.lower.syntax import identifier
from detlint.lower.visitor import Visitor

_KEYWORD_CONSTANTS: Final = {"None": None, "True": True, "False": False}


class Expressions(Visitor):
    def lower_Name(self, node: cst.Name) -> Node:
        name = node.value
        start = self.take(name)
        if name in _KEYWORD_CONSTANTS:
            return ir.CONSTANT, self.site(start), _KEYWORD_CONSTANTS[name]
        return self.variable(name if name.isascii() else identifier(node), start)

    def lower_Integer(self, node: cst.Integer) -> Node:
        site = self.site(self.take(node.value))
        try:
            return ir.CONSTANT, site, int(node.value, 0)
        except ValueError:  # more digits than Python converts
            return ir.OPAQUE, site

    def lower_Float(self, node: cst.Float) -> Node:
        return ir.CONSTANT, self.site(self.take(node.value)), float(node.value)

    def lower_Imaginary(self, node: cst.Imaginary) -> Node:
        return ir.OPAQUE, self.site(self.take(node.value))

    def lower_Ellipsis(self, node: cst.Ellipsis) -> Node:
        return ir.OPAQUE, self.site(self.take("..."))

    def lower_Attribute(self, node: cst.Attribute) -> Node:
        value = self.expression(node.value)
        self.take(node.attr.value)
        return ir.ATTRIBUTE, self.site(self.start), value, identifier(node.attr)

    def lower_Subscript(self, node: cst.Subscript) -> Node:
        value = self.expression(node.value)
        start = self.start
        self.take("[")
        first, *others = node.slice
        index = self._index(first.slice)
        if others or type(first.comma) is cst.Comma or index[0] == ir.STARRED:
            index_start = self.start
            indexes = (index, *[self._index(other.slice) for other in others])
            if type(node.slice[-1].comma) is cst.Comma:
                self.take(",")
            index = (ir.TUPLE, self.site(index_start), indexes)
        self.take("]")
        return ir.SUBSCRIPT, self.site(start), value, index

    def _index(self, node: cst.BaseSlice) -> Node:
        if type(node) is cst.Index:
            return self.starred(node.value) if node.star else self.expression(node.value)
        assert type(node) is cst.Slice
        lower = self.optional(node.lower)
        colon = self.take(":")
        start = self.start if lower else colon
        upper = self.optional(node.upper)
        if type(node.second_colon) is cst.Colon:
            self.take(":")
        step = self.optional(node.step)
        return ir.SLICE, self.site(start), lower, upper, step

    def starred(self, node: cst.BaseExpression) -> Node:
        start = self.take("*")
        value = self.expression(node)
        return ir.STARRED, self.site(start), value

    def lower_StarredElement(self, node: cst.StarredElement) -> Node:
        return self.starred(node.value)

    def lower_Call(self, node: cst.Call) -> Node:
        callee = self.expression(node.func)
        start = self.start
        opening = self.take("(")
        positional: list[Node] = []
        keywords: list[tuple[str | None, Node]] = []
        for argument in node.args:
            if argument.keyword is not None:
                keywords.append((self.take_name(argument.keyword), self.expression(argument.value)))
            elif not argument.star:
                positional.append(self.expression(argument.value))
            elif argument.star == "*":
                positional.append(self.starred(argument.value))
            else:
                keywords.append((None, self.expression(argument.value)))
        self.take(")")
        if positional and type(only := node.args[0].value) is cst.GeneratorExp and not only.lpar:
            self.respan(positional[0], opening)  # it borrows the call's parentheses
        return ir.CALL, self.site(start), callee, tuple(positional), tuple(keywords)

    def lower_BinaryOperation(self, node: cst.BinaryOperation) -> Node:
        chain = [node]
        while type(left := chain[-1].left) is cst.BinaryOperation and not left.lpar:
            chain.append(left)
        first = self.expression(left)
        start = self.start
        rest: list[tuple[str, Node]] = []
        if first[0] == ir.BINARY:
            self._release_last_site()
            first, rest = first[2], list(first[3])
        for link in reversed(chain):
            operator = SPELLING[type(link.operator)]
            self.take(operator)
            rest.append((operator, self.expression(link.right)))
        return ir.BINARY, self.site(start), first, tuple(rest)

    def lower_BooleanOperation(self, node: cst.BooleanOperation) -> Node:
        chain = [node]
        while (
            type(left := chain[-1].left) is cst.BooleanOperation
            and type(left.operator) is type(node.operator)
            and not left.lpar
        ):
            chain.append(left)
        operator = SPELLING[type(node.operator)]
        operands = self._operands(left, operator)
        start = self.start
        for link in reversed(chain):
            self.take(operator)
            operands += self._operands(link.right, operator)
        return ir.BOOLEAN, self.site(start), operator, tuple(operands)

    def _operands(self, node: cst.BaseExpression, operator: str) -> list[Node]:
        operand = self.expression(node)
        if operand[0] != ir.BOOLEAN or operand[2] != operator:
            return [operand]
        self._release_last_site()
        return list(operand[3])

    def _release_last_site(self) -> None:
        """A chain in parentheses joins the one around it, and must not shift later sites."""
        del self.scope.offsets[-2:]

    def lower_UnaryOperation(self, node: cst.UnaryOperation) -> Node:
        operator = SPELLING[type(node.operator)]
        start = self.take(operator)
        operand = self.expression(node.expression)
        if operator == "-" and operand[0] == ir.CONSTANT and type(operand[2]) in (int, float):
            self.respan(operand, start)
            return ir.CONSTANT, operand[1], -operand[2]
        return ir.UNARY, self.site(start), operator, operand

    def lower_Comparison(self, node: cst.Comparison) -> Node:
        first = self.expression(node.left)
        start = self.start
        rest = []
        for comparison in node.comparisons:
            operator = SPELLING[type(comparison.operator)]
            if operator[0].isalpha():
                for word in operator.split():
                    self.take(word)
            rest.append((operator, self.expression(comparison.comparator)))
        return ir.COMPARE, self.site(start), first, tuple(rest)

    def lower_IfExp(self, node: cst.IfExp) -> Node:
        then = self.expression(node.body)
        start = self.start
        self.take("if")
        test = self.expression(node.test)
        self.take("else")
        otherwise = self.expression(node.orelse)
        return ir.CONDITIONAL, self.site(start), test, then, otherwise

    def lower_NamedExpr(self, node: cst.NamedExpr) -> Node:
        target = self.target(node.target)
        start = self.start
        value = self.expression(node.value)
        return ir.NAMED, self.site(start), target, value

    def lower_Await(self, node: cst.Await) -> Node:
        start = self.take("await")
        value = self.expression(node.expression)
        return ir.AWAIT, self.site(start), value

    def lower_Yield(self, node: cst.Yield) -> Node:
        start = self.take("yield")
        self.scope.is_generator = True
        if isinstance(node.value, cst.From):
            self.take("from")
            source = self.expression(node.value.item)
            return ir.YIELD_FROM, self.site(start), source
        value = self.optional(node.value)
        return ir.YIELD, self.site(start), value
