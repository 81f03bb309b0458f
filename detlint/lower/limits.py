"""Limits on size and nesting. The parser recurses without one, so they are checked before it."""

import re
from dataclasses import dataclass
from typing import Final

from detlint.lower.tokens import PLAIN_STRING, Kind, Token, scan
from detlint.source import UnreadableSource

MAX_TOKENS: Final = 1_000_000
MAX_BRACKETS: Final = 200  # as in CPython
MAX_INDENTS: Final = 99  # as in CPython
MAX_CHAIN: Final = 20_000  # operators, calls and strings with no comma between them; `elif`s
MAX_NESTING: Final = 1_000  # expressions in expressions, where a run of operators counts once

_SHORT_STATEMENT: Final = 1_000  # characters, less blanks, comments and the insides of strings
_FEW_BRACKETS: Final = 40
_FEW_ELIFS: Final = 200

_STRING_OR_COMMENT: Final = re.compile(rf"(#[^\n]*|{PLAIN_STRING})", re.DOTALL)
_FAR_INDENTED: Final = re.compile(rf"\n[ \t\f]{{{MAX_INDENTS}}}")
_AS_PARENTHESES: Final = bytes.maketrans(b"[{]}", b"(())")
_LINKING_WORDS: Final = frozenset({"and", "await", "for", "if", "lambda", "not", "or", "yield"})


def is_plainly_shallow(text: str) -> bool:
    """A quick test that passes most files, and only those far within every limit."""
    if len(text) > MAX_TOKENS or text.count("elif") > _FEW_ELIFS:
        return False
    pieces = _STRING_OR_COMMENT.split(text)
    for before, string in zip(pieces[::2], pieces[1::2], strict=False):
        if len(string) > _SHORT_STATEMENT and before.lower().endswith(("f", "t", "r")):
            return False  # its fields may hold anything
    code = "'".join(pieces[::2])
    if _FAR_INDENTED.search(code):
        return False
    depth = size = 0
    for line in code.encode(errors="replace").translate(_AS_PARENTHESES, b" \t").split(b"\n"):
        depth += line.count(b"(")
        size += len(line)
        if depth > _FEW_BRACKETS or size > _SHORT_STATEMENT:
            return False
        depth -= line.count(b")")
        if depth <= 0 and line[-1:] != b"\\":
            depth = size = 0
    return True


@dataclass
class _Bracket:
    """The statement, or a bracket in it. All but `longest` is about its current item."""

    links: int = 0
    inner: int = 0  # the longest chain in a closed bracket, which these links may extend
    open_lambdas: int = 0  # a comma among a lambda's parameters does not end the item
    longest: int = 0


def check_limits(text: str) -> None:
    def refuse(reason: str, token: Token) -> UnreadableSource:
        return UnreadableSource.after(reason, text[: token.start])

    brackets = [_Bracket()]
    outer_links = 0
    blocks = [[0, 0]]  # the indentation of each open block, and its run of `elif`s
    line_start: int | None = 0
    for count, token in enumerate(scan(text)):
        kind, current = token.kind, brackets[-1]
        if count > MAX_TOKENS:
            raise UnreadableSource(f"the file is larger than the limit of {MAX_TOKENS:,} tokens")
        if kind is Kind.NEWLINE:
            brackets, outer_links, line_start = [_Bracket()], 0, token.end
            continue
        if line_start is not None:
            _enter_line(blocks, text[line_start : token.start], token.text)
            line_start = None
            if len(blocks) - 1 > MAX_INDENTS:
                raise refuse(f"blocks are nested past the limit of {MAX_INDENTS}", token)
            if sum(elifs for _, elifs in blocks) > MAX_CHAIN:
                raise refuse(f"`elif`s are chained past the limit of {MAX_CHAIN:,}", token)

        if kind is Kind.WORD:
            if token.text not in _LINKING_WORDS:
                continue
            current.open_lambdas += token.text == "lambda"
        elif kind is Kind.OPEN:
            if len(brackets) > MAX_BRACKETS:
                raise refuse(f"brackets are nested past the limit of {MAX_BRACKETS}", token)
            outer_links += current.links
            brackets.append(_Bracket())
            continue
        elif kind is Kind.CLOSE and len(brackets) > 1:
            closed, current = brackets.pop(), brackets[-1]
            outer_links -= current.links
            current.inner = max(current.inner, closed.longest)
        elif token.text in (",", ";") and not current.open_lambdas:
            current.links = current.inner = 0
            continue
        elif token.text == ":" and current.open_lambdas:
            current.open_lambdas -= 1
        current.links += 1
        current.longest = max(current.longest, current.links + current.inner)
        if outer_links + current.links + current.inner > MAX_CHAIN:
            raise refuse(f"operators are chained past the limit of {MAX_CHAIN:,}", token)


def _enter_line(blocks: list[list[int]], indentation: str, first_word: str) -> None:
    width = len(indentation.rpartition("\f")[2].partition("\\")[0].expandtabs())
    while width < blocks[-1][0]:
        blocks.pop()
    if width > blocks[-1][0]:
        blocks.append([width, 0])
    if first_word == "elif":
        blocks[-1][1] += 1
    elif first_word != "else":
        blocks[-1][1] = 0
