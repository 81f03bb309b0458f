"""Expressions that may give the same items in the same order, though they make separate objects.

`set(row)` twice, or two listings of one folder, can be paired just like two uses of one set.
"""

import posixpath
import re
from collections.abc import Hashable
from functools import cache
from typing import Final

import libcst as cst

from detlint.fix.document import Document
from detlint.fix.flow import Flow
from detlint.fix.proof import Gap
from detlint.fix.roles import copied_from, is_keys
from detlint.fix.values import SET_CLASSES
from detlint.ir import nodes as ir
from detlint.lower.syntax import children

OUTSIDE: Final = ("outside",)  # the root of whatever enters from where it cannot be followed
_IMPORTED: Final = ("imported",)
_MAX_DEPTH: Final = 30
_A_NAME: Final = r"[A-Za-z_][\w.]*"


class Twins:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._document = flow.document
        self.roots = cache(self._roots)
        self._step = cache(self._roots_and_parts)
        self.shape = cache(self._shape)

    def share_roots(self, one: cst.CSTNode, other: cst.CSTNode) -> bool:
        return bool(self.roots(one) & self.roots(other) - {OUTSIDE})

    def is_from_outside(self, node: cst.CSTNode) -> bool:
        return OUTSIDE in self.roots(node)

    def is_imported(self, node: cst.CSTNode) -> bool:
        """Whether it is made from something that a module outside the standard library holds."""
        return _IMPORTED in self.roots(node)

    def gaps_from_neighbours(self, node: cst.CSTNode, *, is_listing: bool = False) -> set[Gap]:
        """For code like this in a file that is linked to this one by an import."""
        document = self._document
        code = document.code(node)
        names = {document.code(each) for each in document.walk(node) if self._is_data(each)}
        pattern = _loosely(code, names)
        found = document.surroundings.in_neighbours(
            rf"(?<!sorted\()(?<!len\(){pattern}", document.text, unless_sorted=is_listing
        )
        return {Gap.LOST if text == code else Gap.TWIN for text in found}

    def _is_data(self, node: cst.CSTNode) -> bool:
        variable = self._document.variable(node)
        return (
            variable is not None
            and bool(variable.bindings or variable.is_parameter)
            and (self._document.full_name(node) is None)
        )

    def _roots(self, node: cst.CSTNode) -> frozenset[Hashable]:
        """The variables, attributes, calls and literals that its value is computed from."""
        roots: set[Hashable] = set()
        pending, seen = [node], {node}
        while pending:
            own, parts = self._step(pending.pop())
            roots.update(own)
            pending += (part for part in parts if part not in seen)
            seen.update(parts)
        return frozenset(roots)

    def _roots_and_parts(self, node: cst.CSTNode) -> tuple[list[Hashable], list[cst.CSTNode]]:
        document = self._document
        parent = document.parent(node)
        if isinstance(node, (cst.FunctionDef, cst.ClassDef)):
            return [], [n for n in document.walk(node) if isinstance(n, (cst.Return, cst.Yield))]
        if document.is_target(node):
            return [], _taken_from(document, node)
        if name := document.full_name(node):
            if document.is_imported(node) and not document.is_standard(node):
                return [name, _IMPORTED, OUTSIDE], []
            is_applied = type(parent) is cst.Call and bool(parent.args)
            return [name] * ("." in name and not is_applied), []  # `sys.argv`, `os.getcwd()`
        if isinstance(node, cst.BaseString) and document.is_expression(node):
            lowered = document.lowered(node)
            if lowered[0] == ir.CONSTANT:
                return [_first_folder(lowered[2])], []
        if type(node) is cst.Attribute and type(parent) is cst.Call:
            return [], [node.value, *document.definitions(node.attr.value)]
        links = self._flow.feeders(node)
        if links is None:
            return [], list(children(node))
        roots: list[Hashable] = [OUTSIDE] if links.gaps else []
        if variable := document.variable(node):
            return [*roots, variable], [*links.nodes, *document.definitions(variable.name)]
        if type(node) is cst.Attribute:
            roots.append(("attribute", node.attr.value))
        return roots, list(links.nodes)

    def _shape(self, node: cst.CSTNode, ordered: bool = False, depth: int = 0) -> Hashable:
        """How it is computed, without the names of its variables or what only passes items on."""
        document = self._document
        node = self._plain(node)
        if depth > _MAX_DEPTH or isinstance(node, (cst.Name, cst.Attribute, cst.Subscript)):
            return document.full_name(node) or "_"
        if isinstance(node, (cst.SimpleString, cst.BaseNumber)):
            return node.evaluated_value if hasattr(node, "evaluated_value") else "number"
        parts = [self.shape(child, ordered, depth + 1) for child in children(node)]
        if isinstance(node, (cst.Set, cst.List, cst.Tuple)):
            return tuple(parts) if ordered else frozenset(parts)
        if type(node) is cst.BinaryOperation:
            return type(node.operator), tuple(parts) if ordered else frozenset(parts)
        return ("comprehension" if isinstance(node, cst.BaseComp) else type(node)), tuple(parts)

    def _plain(self, node: cst.CSTNode) -> cst.CSTNode:
        document = self._document
        for _ in range(_MAX_DEPTH):
            inner = copied_from(document, node)
            if type(node) is cst.Call and inner is None:
                if is_keys(node):
                    assert type(node.func) is cst.Attribute
                    inner = node.func.value
                elif document.callee(node) in ("list", "tuple") and len(node.args) == 1:
                    inner = node.args[0].value
            if inner is None:
                break
            node = inner
        return node


def _taken_from(document: Document, target: cst.CSTNode) -> list[cst.CSTNode]:
    for outer in document.ancestors(target):
        if isinstance(outer, (cst.For, cst.CompFor)):
            return [outer.iter]
        if isinstance(outer, (cst.Assign, cst.AugAssign)):
            return [outer.value]
        if type(outer) is cst.WithItem:
            return [outer.item]
    return []


def _first_folder(constant: object) -> Hashable:
    """So that "data", "./data/" and "data/*.txt" are one root."""
    if not isinstance(constant, str):
        return "literal", constant
    first = posixpath.normpath(constant).lstrip("/").partition("/")[0]
    return "literal", "." if re.search(r"[*?\[]", first) else first


def _loosely(code: str, variables: set[str]) -> str:
    """A pattern for the code under any spacing, quotes and names of its variables."""
    pieces = []
    for token in re.findall(r"\w+|\S", code):
        if token in variables:
            pieces.append(_A_NAME)
        elif token in SET_CLASSES:
            pieces.append(r"\b(?:frozen)?set")
        else:
            pieces.append("['\"]" if token in "'\"" else re.escape(token))
    return r"\s*".join(pieces)
