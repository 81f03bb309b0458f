"""Questions about a libcst tree that need no scope and no position."""

import dataclasses
import unicodedata
from collections.abc import Iterator
from functools import cache
from sys import intern
from typing import Final

import libcst as cst

_LAYOUT_FIELDS: Final = frozenset(
    {
        *("lpar", "rpar", "lbrace", "rbrace", "lbracket", "rbracket"),
        *("comma", "trailing_comma", "semicolon", "colon", "first_colon", "second_colon"),
        *("dot", "equal", "operator", "separator", "asynchronous"),
        *("header", "footer", "leading_lines", "lines_after_decorators"),
    }
)


def identifier(node: cst.Name) -> str:
    """Python compares identifiers in their NFKC form. Interned, so that outlines share them."""
    name = node.value
    return intern(name if name.isascii() else unicodedata.normalize("NFKC", name))


def dotted_name(node: cst.CSTNode) -> str | None:
    parts = []
    while type(node) is cst.Attribute:
        parts.append(identifier(node.attr))
        node = node.value
    if type(node) is not cst.Name:
        return None
    parts.append(identifier(node))
    return intern(".".join(reversed(parts)))


def children(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The nodes directly under `node`, less layout. `CSTNode.children` copies the node."""
    for field in _semantic_fields(type(node)):
        value = getattr(node, field)
        if isinstance(value, (tuple, list)):
            yield from value
        elif dataclasses.is_dataclass(value) and isinstance(value, cst.CSTNode):
            yield value


@cache
def _semantic_fields(node_type: type[cst.CSTNode]) -> tuple[str, ...]:
    names = (field.name for field in dataclasses.fields(node_type))
    return tuple(name for name in names if name not in _LAYOUT_FIELDS and "whitespace" not in name)
