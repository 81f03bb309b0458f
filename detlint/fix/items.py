"""The types of a collection's items, from every value that is put into it. Annotations can lie."""

from typing import Final

import libcst as cst

from detlint.fix.flow import Flow
from detlint.fix.proof import Gap
from detlint.fix.roles import Role, copied_from, is_set_maker, is_updated, role_of
from detlint.fix.values import LISTS_OF_NAMES, SET_CLASSES
from detlint.ir import nodes as ir

UNKNOWN: Final = "?"
NUMBER: Final = "number"
_TEXT: Final = "str"
_UNORDERABLE: Final = "unorderable"
_CONSTANTS: Final = {str: _TEXT, bytes: "bytes", int: NUMBER, float: NUMBER, bool: NUMBER}
_RESULTS: Final = {"str": _TEXT, "repr": _TEXT, "chr": _TEXT, "len": NUMBER, "int": NUMBER}
_SAME_ITEMS: Final = (*SET_CLASSES, "list", "tuple", "sorted", "reversed", "dict.fromkeys")
_TEXT_TO_TEXT: Final = (
    *("lower", "upper", "title", "casefold", "capitalize", "strip", "lstrip", "rstrip"),
    *("replace", "removeprefix", "removesuffix", "format", "join"),
)
_TEXT_TO_TEXTS: Final = ("split", "rsplit", "splitlines")


def are_incomparable(types: set[str]) -> bool:
    """Whether sorting is seen to be able to raise."""
    known = {each for each in types if UNKNOWN not in each}
    return len(known) > 1 or any(_UNORDERABLE in each for each in types)


def are_comparable(types: set[str]) -> bool:
    return len(types) == 1 and not any(UNKNOWN in each or _UNORDERABLE in each for each in types)


class Types:
    """One question's search. A cycle adds nothing: its values all enter it somewhere else."""

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._document = flow.document
        self._open: set[tuple[str, cst.CSTNode]] = set()
        self._steps_left = 5000

    def of_items(self, node: cst.CSTNode) -> set[str]:
        return self._over_origins("items", node)

    def _of_value(self, node: cst.CSTNode) -> set[str]:
        return self._over_origins("value", node)

    def _over_origins(self, question: str, node: cst.CSTNode) -> set[str]:
        self._steps_left -= 1
        if self._steps_left < 0 or len(self._open) > 40:
            return {UNKNOWN}
        origins = self._flow.origins(node)
        types = {UNKNOWN} if origins.gaps else set()
        for origin in origins.nodes:
            if (question, origin) in self._open:
                continue
            self._open.add((question, origin))
            if question == "value":
                types |= self._made_value(origin)
            elif not is_updated(self._document, origin):
                types |= self._first_items(origin) | self._added_items(origin)
            self._open.remove((question, origin))
        return types

    def _added_items(self, origin: cst.CSTNode) -> set[str]:
        if isinstance(origin, (cst.Tuple, cst.BaseString)):
            return set()
        uses = self._flow.destinations(origin)
        types = {UNKNOWN} if uses.gaps - {Gap.ORIGIN} else set()
        for use in uses.nodes:
            role, given = role_of(self._flow, use)
            if role is Role.UNKNOWN:
                types.add(UNKNOWN)
            elif role in (Role.GETS_ITEM, Role.GETS_ITEMS):
                types.update(
                    *map(self.of_items if role is Role.GETS_ITEMS else self._of_value, given)
                )
        return types

    def _first_items(self, node: cst.CSTNode) -> set[str]:
        document = self._document
        if isinstance(node, (cst.Set, cst.List, cst.Tuple)):
            return set().union(
                *(
                    (self._of_value if type(each) is cst.Element else self.of_items)(each.value)
                    for each in node.elements
                )
            )
        if type(node) is cst.Dict and all(type(e) is cst.DictElement for e in node.elements):
            keys = (each.key for each in node.elements if type(each) is cst.DictElement)
            return set().union(*map(self._of_value, keys))
        if isinstance(node, cst.BaseSimpleComp):
            return self._of_value(node.elt)
        if isinstance(node, cst.BaseString) and self._made_value(node) == {_TEXT}:
            return {_TEXT}
        if type(node) is cst.BinaryOperation and is_set_maker(self._flow, node):
            is_subset = type(node.operator) is cst.Subtract
            return self.of_items(node.left) | (set() if is_subset else self.of_items(node.right))
        if type(node) is not cst.Call or any(each.star for each in node.args):
            return {UNKNOWN}
        callee, given = document.callee(node), [each.value for each in node.args]
        if callee in LISTS_OF_NAMES:
            is_bytes = any("bytes" in self._of_value(each) for each in given[:1])
            return {"bytes" if is_bytes else _TEXT}
        if callee == "range":
            return {NUMBER}
        if callee in _SAME_ITEMS:
            return self.of_items(given[0]) if given else set()
        if source := copied_from(document, node):
            return self.of_items(source)
        if type(node.func) is cst.Attribute:
            owner, method = node.func.value, node.func.attr.value
            if method in _TEXT_TO_TEXTS and self._is_text(owner):
                return {_TEXT}
            if is_set_maker(self._flow, node) and document.full_name(owner) is None:
                more = [] if method == "difference" else given
                return self.of_items(owner).union(*map(self.of_items, more))
        return {UNKNOWN}

    def _made_value(self, node: cst.CSTNode) -> set[str]:
        document = self._document
        parent = document.parent(node)
        if isinstance(parent, (cst.For, cst.CompFor)) and parent.target is node:
            return {UNKNOWN} if parent.asynchronous else self.of_items(parent.iter)
        if document.is_target(node):
            return {UNKNOWN}
        lowered = document.lowered(node)
        if lowered[0] == ir.CONSTANT:
            return {_CONSTANTS.get(type(lowered[2]), _UNORDERABLE)}
        if type(node) is cst.FormattedString:
            return {_TEXT}
        if type(node) is cst.Tuple and all(type(each) is cst.Element for each in node.elements):
            parts = [self._of_value(each.value) for each in node.elements]
            names = (next(iter(part)) if len(part) == 1 else UNKNOWN for part in parts)
            return {f"({', '.join(names)})"}
        if type(node) is cst.BinaryOperation and isinstance(node.operator, (cst.Add, cst.Modulo)):
            is_format = type(node.operator) is cst.Modulo
            if self._is_text(node.left) and (is_format or self._is_text(node.right)):
                return {_TEXT}
        if type(node) is cst.Call and type(node.func) is cst.Attribute:
            is_text = node.func.attr.value in _TEXT_TO_TEXT and self._is_text(node.func.value)
            return {_TEXT if is_text else UNKNOWN}
        return {_RESULTS.get(document.callee(node) or "", UNKNOWN)}

    def _is_text(self, node: cst.CSTNode) -> bool:
        return self._of_value(node) == {_TEXT}
