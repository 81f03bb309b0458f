"""What syntax alone shows about a value."""

import re
from typing import Final

import libcst as cst

from detlint.fix.document import Document
from detlint.lower.syntax import children, dotted_name

LISTS_OF_NAMES: Final = ("os.listdir", "glob.glob", "glob.glob1")
SET_CLASSES: Final = ("set", "frozenset")
SET_METHODS: Final = ("union", "intersection", "difference", "symmetric_difference")
SET_OPERATORS: Final = (cst.BitOr, cst.BitAnd, cst.BitXor, cst.Subtract)
PATH_CLASSES: Final = ("pathlib.Path", "pathlib.PosixPath", "pathlib.WindowsPath")

_UNORDERED_CALLS: Final = frozenset(
    {
        *SET_CLASSES,
        *SET_METHODS,
        *("listdir", "scandir", "walk", "glob", "iglob", "rglob", "iterdir", "as_completed"),
    }
)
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
        if type(node) is cst.BinaryOperation and isinstance(node.operator, SET_OPERATORS):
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


def is_file_name(document: Document, node: cst.CSTNode, trusting: bool, depth: int = 0) -> bool:
    """Whether it is a string or a path, rather than an open file. `trusting` counts annotations."""
    if isinstance(node, cst.BaseString) or document.callee(node) in (*_TEXT_CALLS, *PATH_CLASSES):
        return True
    if depth > 8:  # `a = b` and `b = a`
        return False
    if type(node) is cst.BinaryOperation and isinstance(node.operator, (cst.Add, cst.Divide)):
        sides = (node.left, node.right)
        return any(is_file_name(document, side, trusting, depth + 1) for side in sides)
    variable = document.variable(node)
    if trusting and variable and variable.declared:
        return variable.declared[0] in ("str", "Path", "pathlib.Path")
    value = document.only_value(node)
    return value is not None and is_file_name(document, value, trusting, depth + 1)
