"""Handlers for tuples, lists, sets, dicts and their comprehensions."""

from collections.abc import Callable, Sequence
from typing import Any, Final, TypeVar

import libcst as cst

from detlint.ir import nodes as ir
from detlint.ir.nodes import Node
from detlint.lower.bindings import target_names
from detlint.lower.visitor import Visitor, as_target

# A table of constants says no more to the analysis than its first rows and its types do.
_LONG_DISPLAY: Final = 64
_KEPT_ITEMS: Final = 16

_Item = TypeVar("_Item")


class Displays(Visitor):
    def lower_Tuple(self, node: cst.Tuple) -> Node:
        if not node.elements:
            return ir.TUPLE, self.site(self.offset), ()
        first = self._element(node.elements[0])
        start = self.start
        items = [first, *map(self._element, node.elements[1:])]
        if type(node.elements[-1].comma) is cst.Comma:
            self.take(",")
        return ir.TUPLE, self.site(start), _abridged(items, _constant_type)

    def lower_List(self, node: cst.List) -> Node:
        return self._bracketed(ir.LIST, "[]", node.elements)

    def lower_Set(self, node: cst.Set) -> Node:
        return self._bracketed(ir.SET, "{}", node.elements)

    def _bracketed(self, opcode: int, brackets: str, elements: Sequence[cst.BaseElement]) -> Node:
        start = self.take(brackets[0])
        items = [self._element(element) for element in elements]
        self.take(brackets[1])
        return opcode, self.site(start), _abridged(items, _constant_type)

    def _element(self, element: cst.BaseElement) -> Node:
        return self.expression(element if type(element) is cst.StarredElement else element.value)

    def lower_Dict(self, node: cst.Dict) -> Node:
        start = self.take("{")
        entries = [
            (
                self.expression(element.key) if type(element) is cst.DictElement else None,
                self.expression(element.value),
            )
            for element in node.elements
        ]
        self.take("}")
        return ir.DICT, self.site(start), _abridged(entries, _entry_types)

    def lower_GeneratorExp(self, node: cst.GeneratorExp) -> Node:
        return self._comprehension("generator", "", None, node.elt, node.for_in)

    def lower_ListComp(self, node: cst.ListComp) -> Node:
        return self._comprehension("list", "[]", None, node.elt, node.for_in)

    def lower_SetComp(self, node: cst.SetComp) -> Node:
        return self._comprehension("set", "{}", None, node.elt, node.for_in)

    def lower_DictComp(self, node: cst.DictComp) -> Node:
        return self._comprehension("dict", "{}", node.key, node.value, node.for_in)

    def lower_StarredDictComp(self, node: cst.StarredDictComp) -> Node:
        return self._comprehension("dict", "{}", None, node.value, node.for_in)

    def _comprehension(
        self,
        kind: str,
        brackets: str,
        key_node: cst.BaseExpression | None,
        element_node: cst.BaseExpression,
        first_clause: cst.CompFor,
    ) -> Node:
        start = self.take(brackets[0]) if brackets else self.offset
        clauses = [first_clause]
        while (inner := clauses[-1].inner_for_in) is not None:
            clauses.append(inner)
        scope = self.scope
        outside = scope.renamed
        names = dict.fromkeys(name for clause in clauses for name in target_names(clause.target))
        inside = outside | {name: scope.fresh_name(name) for name in names}

        def enter(is_inside: bool) -> None:
            scope.renamed = inside if is_inside else outside
            scope.open_comprehensions += 1 if is_inside else -1

        enter(True)
        key = self.optional(key_node)
        element = self.expression(element_node)
        loops: list[tuple[Node, Node, tuple[Node, ...]]] = []
        for clause in clauses:
            if clause.asynchronous:
                self.take("async")
            self.take("for")
            target = as_target(self.expression(clause.target))
            self.take("in")
            if clause is first_clause:  # Python evaluates this one in the enclosing scope
                enter(False)
                iterable = self.expression(clause.iter)
                enter(True)
            else:
                iterable = self.expression(clause.iter)
            loops.append((target, iterable, tuple(map(self._condition, clause.ifs))))
        enter(False)
        if brackets:
            self.take(brackets[1])

        # `[*row for row in rows]` and `{**row for row in rows}` are a further loop.
        if element[0] == ir.STARRED:
            item = self._fresh_local(element)
            loops.append((item, element[2], ()))
            element = (ir.LOCAL, self.site_like(item), item[2])
        elif kind == "dict" and key is None:
            item = self._fresh_local(element)
            loops.append((item, element, ()))
            key = (ir.LOCAL, self.site_like(item), item[2])
            element = (ir.SUBSCRIPT, self.site_like(item), element, key)
        return ir.COMPREHENSION, self.site(start), kind, key, element, tuple(loops)

    def _condition(self, node: cst.CompIf) -> Node:
        self.take("if")
        return self.expression(node.test)

    def _fresh_local(self, place: Node) -> Node:
        return ir.LOCAL, self.site_like(place), self.scope.fresh_name("<item>")


def _abridged(items: list[_Item], type_of: Callable[[_Item], Any]) -> tuple[_Item, ...]:
    if len(items) <= _LONG_DISPLAY or None in (types := list(map(type_of, items))):
        return tuple(items)
    kept, seen = items[:_KEPT_ITEMS], set(types[:_KEPT_ITEMS])
    for item, item_type in zip(items, types, strict=True):
        if item_type not in seen:
            seen.add(item_type)
            kept.append(item)
    return tuple(kept)


def _constant_type(node: Node | None) -> type | None:
    return type(node[2]) if node and node[0] == ir.CONSTANT else None


def _entry_types(entry: tuple[Node | None, Node]) -> tuple[type | None, ...] | None:
    types = tuple(map(_constant_type, entry))
    return None if None in types else types
