"""What syntax alone shows about a value."""

import re
from typing import Final

import libcst as cst

from detlint.fix.document import Document
from detlint.ir import nodes as ir
from detlint.lower.syntax import children, dotted_name

LISTS_OF_NAMES: Final = ("os.listdir", "glob.glob", "glob.glob1")
PATH_CLASSES: Final = ("pathlib.Path", "pathlib.PosixPath", "pathlib.WindowsPath")

_UNORDERED_CALLS: Final = frozenset(
    {
        *("set", "frozenset", "union", "intersection", "difference", "symmetric_difference"),
        *("listdir", "scandir", "walk", "glob", "iglob", "rglob", "iterdir", "as_completed"),
    }
)
_SET_OPERATORS: Final = (cst.BitOr, cst.BitAnd, cst.BitXor, cst.Subtract)
_SET_TYPE: Final = re.compile(r"\b(?:[sS]et|frozenset|(?:Frozen|Abstract|Mutable)Set)\b")
_TEXT_CALLS: Final = ("str", "repr", "os.path.join", "os.fspath", "os.path.abspath")


def may_be_unordered(document: Document, node: cst.CSTNode) -> bool:
    """Whether anything that it is made from, also by way of variables, looks unordered."""
    pending, seen = [node], set()
    while pending:
        node = pending.pop()
        if node in seen or document.callee(node) == "sorted":
            continue
        seen.add(node)
        if isinstance(node, (cst.Set, cst.SetComp)):
            return True
        if type(node) is cst.BinaryOperation and isinstance(node.operator, _SET_OPERATORS):
            return True
        if type(node) is cst.Call and _last_name(node.func) in _UNORDERED_CALLS:
            return True
        if variable := document.variable(node):
            if _SET_TYPE.search(repr(variable.declared)):
                return True
            pending += document.assigned_values(variable)
        elif type(node) is cst.Attribute:
            if _SET_TYPE.search(repr(document.attribute_types(node.attr.value))):
                return True
            pending += node.value, *document.attribute_values(node.attr.value)
        elif not isinstance(node, (cst.CompIf, cst.Comparison)):  # a test gives no order
            pending += children(node)
    return False


def _last_name(node: cst.BaseExpression) -> str | None:
    return node.attr.value if type(node) is cst.Attribute else dotted_name(node)


def has_comparable_items(document: Document, node: cst.CSTNode) -> bool:
    return _item_type(document, node) is not None


def _item_type(document: Document, node: cst.CSTNode) -> str | None:
    if isinstance(node, (cst.Set, cst.List, cst.Tuple)):
        types = {
            _item_type(document, each.value)
            if type(each) is cst.StarredElement
            else _scalar_type(document, each.value)
            for each in node.elements
        }
        return types.pop() if len(types) == 1 else None
    if isinstance(node, (cst.SetComp, cst.ListComp, cst.GeneratorExp)):
        return _scalar_type(document, node.elt)
    if type(node) is cst.BinaryOperation and isinstance(node.operator, _SET_OPERATORS):
        left = _item_type(document, node.left)
        is_subset = type(node.operator) is cst.Subtract
        return left if left and (is_subset or left == _item_type(document, node.right)) else None
    if type(node) is cst.Call:
        callee = document.callee(node)
        if callee in LISTS_OF_NAMES:
            return "file name"  # all str or all bytes
        if callee in ("set", "frozenset") and len(node.args) == 1 and not node.args[0].star:
            return _item_type(document, node.args[0].value)
    return None


def _scalar_type(document: Document, node: cst.BaseExpression) -> str | None:
    lowered = document.lowered(node)
    if lowered[0] == ir.CONSTANT:
        return {str: "str", bytes: "bytes", int: "number", float: "number"}.get(type(lowered[2]))
    is_text = type(node) is cst.FormattedString or document.callee(node) in ("str", "repr")
    return "str" if is_text else None


def is_file_name(document: Document, node: cst.CSTNode, depth: int = 0) -> bool:
    """Whether it is surely a string or a path, rather than an open file."""
    if isinstance(node, cst.BaseString) or document.callee(node) in (*_TEXT_CALLS, *PATH_CLASSES):
        return True
    if depth > 8:  # `a = b` and `b = a`
        return False
    if type(node) is cst.BinaryOperation and isinstance(node.operator, (cst.Add, cst.Divide)):
        return any(is_file_name(document, side, depth + 1) for side in (node.left, node.right))
    variable = document.variable(node)
    if variable and variable.declared:
        return variable.declared[0] in ("str", "Path", "pathlib.Path")
    value = document.only_value(node)
    return value is not None and is_file_name(document, value, depth + 1)
