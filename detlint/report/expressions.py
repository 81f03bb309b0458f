"""Comparing and quoting pieces of source, whatever their layout."""

import ast
import re
import textwrap
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import Final

_LONGEST_PARSED: Final = 4000  # characters other than spaces; CPython's parser can overflow too
_LONGEST_QUOTED: Final = 60
_LAYOUT_FIELDS: Final = ("ctx", "kind", "type_comment")


def _parse(source: str) -> ast.AST | None:
    if len("".join(source.split())) > _LONGEST_PARSED or not source.strip():
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as a bad escape in the checked code's strings
        for whole in (f"({source}\n)", f"({source},\n)", textwrap.dedent(source)):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                [statement] = ast.parse(whole).body
                return statement.value if isinstance(statement, ast.Expr) else statement
    return None


@lru_cache(maxsize=4096)
def syntax_key(source: str) -> str:
    """Equal for two spellings of one expression. Unlike `ast.dump`, alike in every Python."""
    tree = _parse(source)
    if tree is None:
        return re.sub(r"\s+|,(?=\s*[)\]}])", "", source).replace("'", '"')
    parts = []
    for node in ast.walk(tree):
        if isinstance(node, ast.expr_context):
            continue
        parts.append(type(node).__name__)
        for name, value in ast.iter_fields(node):
            if name not in _LAYOUT_FIELDS and value is not None and value != []:
                parts.append(f"{name}={_describe(value)}")
    return " ".join(parts)


def _describe(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_describe, value))}]"
    return "." if isinstance(value, ast.AST) else ascii(value)


def one_line(source: str) -> str:
    """The same syntax on a single line, if it can be had."""
    if "\n" in source and (tree := _parse(source)):
        with suppress(RecursionError, ValueError):
            if syntax_key(joined := ast.unparse(tree)) == syntax_key(source):
                return joined
    return source


def quotation(source: str) -> str:
    """Short enough for a message."""
    text = " ".join(one_line(source).split())
    return text if len(text) <= _LONGEST_QUOTED else text[: _LONGEST_QUOTED - 3].rstrip() + "..."
