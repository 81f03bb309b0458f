"""Annotations, base classes, aliases and type comments as `TypeRef`s."""

import re
from functools import lru_cache
from typing import Final

import libcst as cst

from detlint.ir.nodes import TypeRef
from detlint.lower.literals import text_value
from detlint.lower.syntax import dotted_name

UNKNOWN: Final[TypeRef] = ("?", ())

# A quoted type is parsed without the checks that guard a file, so it must be modest.
_MAX_QUOTED_LENGTH: Final = 400
_MAX_QUOTED_BRACKETS: Final = 24
_MAX_DEPTH: Final = 16

_TYPE_COMMENT: Final = r"#[ \t]*type:[ \t]*(?!ignore\b)([^\s#][^\n#]*)"
TRAILING_TYPE_COMMENT: Final = re.compile(rf"[ \t,;]*{_TYPE_COMMENT}")
SIGNATURE_COMMENT: Final = re.compile(r"\s*(?:#[^\n]*\n\s*)*?#[ \t]*type:[ \t]*(\([^\n#]*)")


def type_ref(node: cst.BaseExpression, depth: int = 0) -> TypeRef:
    if depth > _MAX_DEPTH:
        return UNKNOWN
    if (name := dotted_name(node)) is not None:
        return name, ()
    if type(node) is cst.Subscript:
        return _subscripted(node, depth + 1)
    if type(node) is cst.Ellipsis:
        return "...", ()
    if len(members := _union_members(node)) > 1:
        return "|", tuple(type_ref(member, depth + 1) for member in members)
    text = text_value(node)
    return UNKNOWN if text is None else quoted_type(text, depth + 1)


def _subscripted(node: cst.Subscript, depth: int) -> TypeRef:
    name = dotted_name(node.value)
    if name is None:
        return UNKNOWN
    arguments: list[cst.BaseExpression | None] = [
        element.slice.value if type(element.slice) is cst.Index else None for element in node.slice
    ]
    if len(arguments) == 1 and type(arguments[0]) is cst.Tuple:
        arguments = [element.value for element in arguments[0].elements]
    typed = {"Literal": 0, "Annotated": 1}.get(name.rpartition(".")[2])
    return name, tuple(type_ref(each, depth) if each else UNKNOWN for each in arguments[:typed])


def _union_members(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    members = []
    while type(node) is cst.BinaryOperation and type(node.operator) is cst.BitOr:
        members.append(node.right)
        node = node.left
    return [node, *reversed(members)]


def alias_type(node: cst.BaseExpression) -> TypeRef | None:
    """The type that an assigned value spells, if it is a dotted name, or a subscript or union."""
    for member in _union_members(node):
        if dotted_name(member.value if type(member) is cst.Subscript else member) is None:
            return None
    return type_ref(node)


@lru_cache(maxsize=1024)
def quoted_type(text: str, depth: int = 0) -> TypeRef:
    if text.isascii() and text.isidentifier():
        return text, ()
    node = _parse(f"({text}\n)")
    return UNKNOWN if node is None else type_ref(node, depth)


def comment_types(text: str) -> list[TypeRef]:
    """The types in an assignment's comment: several, for `a, b = ...  # type: int, str`."""
    node = _parse(f"({text})")
    if type(node) is cst.Tuple:
        return [type_ref(element.value) for element in node.elements]
    return [UNKNOWN if node is None else type_ref(node)]


def signature_types(text: str) -> tuple[list[TypeRef], TypeRef | None]:
    """The parameters' and the result's types in `(int, *str) -> bool`."""
    parameters, arrow, result = text.rpartition("->")
    if not arrow:
        return [], None
    call = _parse("f" + parameters.replace("*", "").strip())
    types = [type_ref(each.value) for each in call.args] if type(call) is cst.Call else []
    return [] if types == [("...", ())] else types, quoted_type(result.strip())


def _parse(text: str) -> cst.BaseExpression | None:
    if len(text) > _MAX_QUOTED_LENGTH or sum(map(text.count, "([{")) > _MAX_QUOTED_BRACKETS:
        return None
    try:
        return cst.parse_expression(text)
    except Exception:  # prose in an annotation makes libcst raise errors of many classes
        return None
