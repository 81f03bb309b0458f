"""The values of string literals. `ast.literal_eval` is slow, and warns about unknown escapes."""

import codecs
import re
from typing import Final

import libcst as cst

_SHARED_ESCAPES: Final = r"""[\n\\'"abfnrtv]|[0-7]{1,3}|x[0-9a-fA-F]{2}"""
_BYTES_ESCAPE: Final = re.compile(rf"\\(?:{_SHARED_ESCAPES})")
_TEXT_ESCAPE: Final = re.compile(
    rf"\\(?:{_SHARED_ESCAPES}|u[0-9a-fA-F]{{4}}|U[0-9a-fA-F]{{8}}|N\{{[-\w ]+\}})", re.ASCII
)


def string_value(literal: str) -> str | bytes:
    """The value of one plain literal, given with its prefix and quotes."""
    quote = literal[-1]
    opening = literal.index(quote)
    width = 3 if literal.startswith(quote * 3, opening) else 1
    body = literal[opening + width : -width]
    prefix = literal[:opening].lower()
    if "\\" in body and "r" not in prefix:
        body = (_BYTES_ESCAPE if "b" in prefix else _TEXT_ESCAPE).sub(_unescape, body)
    return body.encode("latin-1", "replace") if "b" in prefix else body


def format_text_value(text: str, is_raw: bool) -> str:
    """The value of the text between an f-string's fields."""
    text = text.replace("{{", "{").replace("}}", "}")
    return text if is_raw or "\\" not in text else _TEXT_ESCAPE.sub(_unescape, text)


def _unescape(escape: re.Match[str]) -> str:
    if escape[0][1].isdigit():
        return chr(int(escape[0][1:], 8))
    try:
        return codecs.decode(escape[0], "unicode_escape")
    except UnicodeError:  # a character name newer than this Python
        return "\N{REPLACEMENT CHARACTER}"


def string_pieces(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """The adjacent literals of an implicit concatenation, or else the node alone."""
    pieces: list[cst.BaseExpression] = []
    while type(node) is cst.ConcatenatedString:
        pieces.append(node.left)
        node = node.right
    return [*pieces, node]


def text_value(node: cst.BaseExpression) -> str | None:
    """The value of a literal `str`, or None for any other expression."""
    text = ""
    for piece in string_pieces(node):
        value = string_value(piece.value) if type(piece) is cst.SimpleString else None
        if not isinstance(value, str):
            return None
        text += value
    return text


def listed_strings(node: cst.BaseExpression) -> list[str]:
    """The literal strings in a value for `__all__` or `__slots__`."""
    found = []
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, (cst.List, cst.Tuple, cst.Set)):
            pending += (element.value for element in reversed(node.elements))
        elif isinstance(node, cst.Dict):
            pending += (e.key for e in reversed(node.elements) if isinstance(e, cst.DictElement))
        elif isinstance(node, cst.BinaryOperation):
            pending += (node.right, node.left)
        elif isinstance(node, cst.Call) and len(node.args) == 1:  # sorted([...]), tuple([...])
            if isinstance(node.args[0].value, (cst.List, cst.Tuple, cst.Set)):
                pending.append(node.args[0].value)
        elif (text := text_value(node)) is not None:
            found.append(text)
    return found
