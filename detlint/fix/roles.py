"""What one use does with a collection: take its order, ignore it, add to it, or something else."""

from enum import Enum, auto
from typing import Final

import libcst as cst

from detlint.fix.document import Document
from detlint.fix.effects import is_pure
from detlint.fix.flow import Flow
from detlint.fix.uses import is_collection_query, is_only_iterated, is_sorted_by_key
from detlint.fix.values import SET_CLASSES, SET_METHODS, SET_OPERATORS


class Role(Enum):
    ORDERED = auto()  # any iterable would do, and its order counts
    NEUTRAL = auto()
    COPIED = auto()  # into a set, which tends to have the same order
    GETS_ITEM = auto()
    GETS_ITEMS = auto()
    UNKNOWN = auto()


_ORDER_BLIND: Final = ("sorted", "min", "max", "any", "all", "len", "bool", "isinstance")
_SET_UPDATES: Final = ("update", "symmetric_difference_update")
_SET_QUERIES: Final = (
    *SET_METHODS,
    *("issubset", "issuperset", "isdisjoint", "difference_update", "intersection_update"),
)
_NEUTRAL_METHODS: Final = (*_SET_QUERIES, "discard", "remove", "clear", "index", "count")


def role_of(flow: Flow, node: cst.CSTNode) -> tuple[Role, tuple[cst.CSTNode, ...]]:
    """With the copy that is made, or the expressions that are added."""
    document = flow.document
    parent = document.parent(node)
    if type(parent) is cst.Attribute:
        return _as_receiver(document, parent)
    if type(parent) is cst.AugAssign and parent.target is node:
        shrinks = isinstance(parent.operator, (cst.SubtractAssign, cst.BitAndAssign))
        return (Role.NEUTRAL, ()) if shrinks else (Role.GETS_ITEMS, (parent.value,))
    if copy := _copy_of(document, node):
        return Role.COPIED, (copy,)
    if is_sorted_by_key(document, node):
        return Role.ORDERED, ()
    if _is_neutral(flow, node):
        return Role.NEUTRAL, ()
    return (Role.ORDERED if is_only_iterated(document, node) else Role.UNKNOWN), ()


def is_set_maker(flow: Flow, node: cst.CSTNode, depth: int = 0) -> bool:
    """Whether the expression surely gives a new set."""
    document = flow.document
    if isinstance(node, (cst.Set, cst.SetComp)) or document.callee(node) in SET_CLASSES:
        return True
    if type(node) is cst.BinaryOperation and isinstance(node.operator, SET_OPERATORS):
        return is_keys(node.left) or is_set(flow, node.left, depth + 1)
    if type(node) is cst.Call and type(node.func) is cst.Attribute:
        owner = node.func.value
        return node.func.attr.value in (*SET_METHODS, "copy") and (
            document.full_name(owner) in SET_CLASSES or is_set(flow, owner, depth + 1)
        )
    return False


def is_set(flow: Flow, node: cst.CSTNode, depth: int = 0) -> bool:
    if depth > 4:
        return False
    if (node, depth) not in flow.is_set:
        flow.is_set[node, depth] = _has_only_sets_as_origins(flow, node, depth)
    return flow.is_set[node, depth]


def _has_only_sets_as_origins(flow: Flow, node: cst.CSTNode, depth: int) -> bool:
    origins = flow.origins(node)
    # In `tags = tags - done`, the other values decide.
    inside = set(flow.document.ancestors(node))
    made = [n for n in origins.nodes if n not in inside and not is_updated(flow.document, n)]
    return bool(made) and not origins.gaps and all(is_set_maker(flow, n, depth) for n in made)


def is_updated(document: Document, origin: cst.CSTNode) -> bool:
    """The target of `tags |= more`, which stays the kind of collection that it was."""
    parent = document.parent(origin)
    return type(parent) is cst.AugAssign and parent.target is origin


def is_keys(node: cst.CSTNode) -> bool:
    if type(node) is not cst.Call or type(node.func) is not cst.Attribute:
        return False
    return node.func.attr.value == "keys" and not node.args


def copied_from(document: Document, node: cst.CSTNode) -> cst.CSTNode | None:
    """`items` in `set(items)`, `items.copy()`, `{*items}` and `{x for x in items}`."""
    if type(node) is cst.Call:
        if type(node.func) is cst.Attribute and node.func.attr.value == "copy" and not node.args:
            return node.func.value
        if document.callee(node) in SET_CLASSES and len(node.args) == 1 and not node.args[0].star:
            return node.args[0].value
    elif type(node) is cst.Set and len(node.elements) == 1:
        return node.elements[0].value if type(node.elements[0]) is cst.StarredElement else None
    elif type(node) is cst.SetComp and not (node.for_in.ifs or node.for_in.inner_for_in):
        variable = document.variable(node.elt)
        if variable and variable is document.variable(node.for_in.target):
            return node.for_in.iter
    return None


def _copy_of(document: Document, node: cst.CSTNode) -> cst.CSTNode | None:
    whole = document.parent(document.parent(node) or node)
    return whole if whole and copied_from(document, whole) is node else None


def _as_receiver(document: Document, member: cst.Attribute) -> tuple[Role, tuple[cst.CSTNode, ...]]:
    call, method = document.parent(member), member.attr.value
    if type(call) is not cst.Call or any(each.star or each.keyword for each in call.args):
        return Role.UNKNOWN, ()
    given = tuple(each.value for each in call.args)
    if method in ("add", "append"):
        return Role.GETS_ITEM, given
    if method in (*_SET_UPDATES, "extend"):
        return Role.GETS_ITEMS, given
    if method == "copy":
        return Role.COPIED, (call,)
    return (Role.NEUTRAL if method in _NEUTRAL_METHODS else Role.UNKNOWN), ()


def _is_neutral(flow: Flow, node: cst.CSTNode) -> bool:
    document = flow.document
    parent = document.parent(node)
    if isinstance(parent, (cst.Comparison, cst.ComparisonTarget, cst.CompIf, cst.Expr)):
        return True
    if type(parent) is cst.Assert:
        return parent.test is node
    if type(parent) is cst.BinaryOperation:
        return isinstance(parent.operator, SET_OPERATORS)
    if type(parent) is cst.AugAssign:
        return is_set(flow, parent.target) or isinstance(
            parent.operator, (cst.SubtractAssign, cst.BitAndAssign)
        )
    if type(parent) is cst.StarredElement:
        return type(document.parent(parent)) is cst.Set
    if type(parent) is cst.CompFor:
        return _forgets_order(document, parent)
    if call := document.call_taking(node):
        if type(call.func) is cst.Attribute:
            method = call.func.attr.value
            if method in _SET_QUERIES:
                return not document.defines(method)
            return method in _SET_UPDATES and is_set(flow, call.func.value)
        return document.callee(call) in _ORDER_BLIND and call.args[0].value is node
    return is_collection_query(document, node)


def _forgets_order(document: Document, clause: cst.CompFor) -> bool:
    whole = next(each for each in document.ancestors(clause) if type(each) is not cst.CompFor)
    assert isinstance(whole, cst.BaseComp)
    parts: list[cst.CSTNode] = [*clause.ifs, *filter(None, [clause.inner_for_in])]
    parts += [whole.elt] if isinstance(whole, cst.BaseSimpleComp) else [whole]
    if not all(is_pure(document, part) for part in parts):
        return False
    variable = document.variable(clause.target)
    if type(whole) is cst.SetComp or (variable and len(variable.mentions) == 1):
        return True
    callee = document.callee(document.call_taking(whole))
    return callee in (*_ORDER_BLIND, *SET_CLASSES) and not is_sorted_by_key(document, whole)
