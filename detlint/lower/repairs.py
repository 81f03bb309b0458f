"""Rewrites for code that CPython accepts and libcst rejects. They run only after a refusal."""

import keyword
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Final

from detlint.lower.tokens import Kind, Token, scan

_Splice = tuple[int, int, str]

_STRINGS_IN_A_ROW: Final = 1_000  # libcst stops at 3,000
_LONE_BACKSLASHES: Final = re.compile(r"(?:[ \t\f]*\\\n)+[ \t\f]*")


def repair_in_place(text: str) -> str:
    """Changes to the tokens, which the cursor must see too. No code moves to another position."""
    return _spliced(text, _joined_strings(text, list(scan(text))))


def repair_for_parser(text: str) -> str:
    """Changes that the cursor, which still reads `text`, does not notice."""
    tokens = list(scan(text))
    splices = [
        *_spaced_fractions(text, tokens),
        *_dropped_backslashes(text, tokens),
        *_bare_annotated_targets(tokens, text),
        *_late_starred_bases(tokens),
    ]
    return _spliced(text, sorted(splices))


def _spliced(text: str, splices: Iterable[_Splice]) -> str:
    pieces: list[str] = []
    offset = 0
    for start, end, replacement in splices:
        if start >= offset:
            pieces += text[offset:start], replacement
            offset = end
    return "".join(pieces) + text[offset:]


def _joined_strings(text: str, tokens: list[Token]) -> Iterator[_Splice]:
    """Put `+` between adjacent t-strings, and here and there in a very long run of strings."""
    run = 0
    for left, right in pairwise(tokens):
        if left.kind not in (Kind.STRING, Kind.STRING_END) or right.kind is not Kind.STRING:
            run = 0 if left.text == "," or left.kind is Kind.NEWLINE else run
            continue
        run += 1
        is_template = right.text.lower().startswith(("t", "rt"))
        if (run >= _STRINGS_IN_A_ROW or is_template) and left.end < right.start:
            run = 0
            yield left.end, left.end + (text[left.end] in " \t"), "+"


def _spaced_fractions(text: str, tokens: list[Token]) -> Iterator[_Splice]:
    """`a in.5`"""
    for token in tokens:
        if token.kind is Kind.WORD and re.match(r"\.\d", text[token.end : token.end + 2]):
            word = token.text.lstrip("0123456789")  # as in `1if.5`
            if keyword.iskeyword(word) or word in ("case", "match"):
                yield token.end, token.end, " "


def _dropped_backslashes(text: str, tokens: list[Token]) -> Iterator[_Splice]:
    """A line with only a backslash. The first of its lines that is indented sets the level."""
    for start in (0, *(token.end for token in tokens if token.kind is Kind.NEWLINE)):
        if found := _LONE_BACKSLASHES.match(text, start):
            indents = found[0].split("\\\n")
            yield start, found.end(), "\n" * (len(indents) - 1) + next(filter(None, indents), "")


def _top_level(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The indexes of each outermost opening bracket and of its partner."""
    openings = []
    for index, token in enumerate(tokens):
        if token.kind is Kind.OPEN:
            openings.append(index)
        elif token.kind is Kind.CLOSE and openings:
            opening = openings.pop()
            if not openings:
                yield opening, index


def _bare_annotated_targets(tokens: list[Token], text: str) -> Iterator[_Splice]:
    """`(x): int`"""
    for opening, closing in _top_level(tokens):
        before = tokens[opening - 1]  # before the first token comes the last, a NEWLINE
        starts_statement = before.kind is Kind.NEWLINE or before.text in (";", ":")
        if not starts_statement or tokens[closing + 1].text != ":":
            continue
        first, last = opening, closing
        while tokens[first].text == "(" and (0, last - first) in _top_level(
            tokens[first : last + 1]
        ):
            first, last = first + 1, last - 1
        start, end = tokens[opening].start, tokens[closing].end
        target = text[tokens[first].start : tokens[last].end]
        lost_lines = text.count("\n", start, end) - target.count("\n")
        yield start, end, target + "\\\n" * lost_lines


def _late_starred_bases(tokens: list[Token]) -> Iterator[_Splice]:
    """`class A(metaclass=M, *bases)`. As `**bases` they are skipped just the same."""
    in_header = after_keyword = False
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.kind is Kind.OPEN) - (token.kind is Kind.CLOSE)
        if depth == 0 and token.text in ("class", ":"):
            in_header, after_keyword = token.text == "class", False
        elif in_header and depth == 1:
            after_keyword |= token.text == "="
            around = tokens[index - 1].text, token.text
            if after_keyword and around == (",", "*") and tokens[index + 1].text != "*":
                yield token.start, token.start, "*"
