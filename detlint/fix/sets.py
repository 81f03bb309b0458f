"""Fixes for a set's order: keep the order that its items were given in, or else sort them."""

import libcst as cst

from detlint.fix.document import Document
from detlint.fix.edits import Fix
from detlint.fix.sorting import wrap_in_sorted
from detlint.fix.uses import is_collection_query, is_joined, is_only_iterated, local_reads
from detlint.fix.values import has_comparable_items, may_be_unordered
from detlint.ir import nodes as ir
from detlint.lower.syntax import children


def fix_set_order(document: Document, place: cst.CSTNode, sortable: bool) -> Fix | None:
    if not is_only_iterated(document, place):
        return None
    if fix := _keep_order(document, _maker(document, place)):
        return fix
    if sortable or is_joined(document, place) or has_comparable_items(document, place):
        return wrap_in_sorted(document, place)
    texts = _joined_texts(document, place)
    return None if texts is None else wrap_in_sorted(document, texts)


def fix_sort_ties(document: Document, place: cst.CSTNode, sortable: bool) -> Fix | None:
    """A sort is stable, so sorting the items first settles the key's ties and no more."""
    if type(place) is not cst.Call or document.callee(place) not in ("sorted", "min", "max"):
        return None
    unnamed = [argument for argument in place.args if not argument.keyword]
    if len(unnamed) != 1 or unnamed[0].star or document.callee(unnamed[0].value) == "sorted":
        return None
    items = unnamed[0].value
    is_safe = sortable or has_comparable_items(document, items)
    return wrap_in_sorted(document, items) if is_safe else None


def _maker(document: Document, place: cst.CSTNode) -> cst.CSTNode:
    """The value of a local variable that is never used as a set, or else the place itself."""
    value = document.only_value(place)
    reads = None if value is None else local_reads(document, value)
    if value is None or reads is None:
        return place
    harmless = (is_only_iterated(document, r) or is_collection_query(document, r) for r in reads)
    return value if all(harmless) else place


def _keep_order(document: Document, node: cst.CSTNode) -> Fix | None:
    if type(node) is cst.Call:
        if document.callee(node) not in ("set", "frozenset") or len(node.args) != 1:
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
    opening, closing_text = ("([", "])") if type(node) is cst.Set else ("(", ")")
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
    """As a generator expression, such a comprehension could not be iterated."""
    if type(node) is cst.Await or (type(node) is cst.CompFor and node.asynchronous):
        return True
    return any(map(_is_asynchronous, children(node)))


def _joined_texts(document: Document, place: cst.CSTNode) -> cst.CSTNode | None:
    """In `", ".join(map(str, place))` the strings can be sorted even if the items cannot."""
    parent = document.parent(place)
    texts: cst.CSTNode | None = None
    if type(parent) is cst.CompFor and parent.inner_for_in is None:
        texts = document.parent(parent)
        if not isinstance(texts, (cst.GeneratorExp, cst.ListComp)):
            return None
    elif (call := document.call_taking(place)) and len(call.args) <= 2:
        texts = call if document.callee(call) in ("map", "filter", "list", "tuple") else None
    return texts if texts is not None and is_joined(document, texts) else None
