"""Replace a set with a tuple or a dict, which keep the order that the items were given in."""

from typing import Final

import libcst as cst

from detlint.fix.document import Document
from detlint.fix.edits import Fix
from detlint.fix.values import SET_CLASSES, may_be_unordered
from detlint.ir import nodes as ir

_RAISES_STOP: Final = r"StopIteration|next\("


def keep_order(document: Document, node: cst.CSTNode) -> Fix | None:
    if type(node) is cst.Call:
        if document.callee(node) not in SET_CLASSES or len(node.args) != 1:
            return None
        sources: list[cst.CSTNode] = [node.args[0].value]
        if node.args[0].star or node.args[0].keyword:
            return None
    elif type(node) is cst.Set:
        sources = [each.value for each in node.elements if type(each) is cst.StarredElement]
    elif type(node) is cst.SetComp and not _is_asynchronous(node):
        sources = [clause.iter for clause in _clauses(node)]
    else:
        return None
    if any(may_be_unordered(document, source) for source in sources):
        return None

    start, end = document.extent(node)
    if type(node) is cst.Set and _is_distinct_constants(document, node):
        is_single = len(node.elements) == 1 and type(node.elements[0].comma) is not cst.Comma
        closing = document.replace(end - 1, end, ",)" if is_single else ")")
        edits = document.replace(start, start + 1, "("), closing
        return Fix("Use a tuple, which keeps the written order", edits)
    if not document.has_builtin("dict", node):
        return None
    title = "Use dict.fromkeys(), which keeps the first-seen order"
    if type(node) is cst.Call:
        return Fix(title, (document.replace(*document.extent(node.func), "dict.fromkeys"),))
    needs_list = type(node) is cst.Set or _may_stop_iteration(document, node)
    opening, closing_text = ("([", "])") if needs_list else ("(", ")")
    first = document.replace(start, start + 1, "dict.fromkeys" + opening)
    return Fix(title, (first, document.replace(end - 1, end, closing_text)))


def _is_distinct_constants(document: Document, node: cst.Set) -> bool:
    if any(type(element) is cst.StarredElement for element in node.elements):
        return False
    items = [document.lowered(element.value) for element in node.elements]
    return len({item[2] for item in items if item[0] == ir.CONSTANT}) == len(items)


def _clauses(node: cst.BaseComp) -> list[cst.CompFor]:
    clauses = [node.for_in]
    while (inner := clauses[-1].inner_for_in) is not None:
        clauses.append(inner)
    return clauses


def _is_asynchronous(node: cst.CSTNode) -> bool:
    inside = Document.walk(node)
    return any(type(n) is cst.Await or (type(n) is cst.CompFor and n.asynchronous) for n in inside)


def _may_stop_iteration(document: Document, node: cst.CSTNode) -> bool:
    """A generator expression would turn StopIteration into a RuntimeError."""
    if any(type(each) is cst.Call for each in document.walk(node)):
        return True
    return document.has(_RAISES_STOP) or document.surroundings.has(_RAISES_STOP)  # in a property
