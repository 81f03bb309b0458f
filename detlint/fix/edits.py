"""Fixes as edits of the text, so that nothing else in a file can change."""

from collections.abc import Sequence
from typing import NamedTuple

from detlint.ir.module import Span
from detlint.lower.cursor import LineTable


class Edit(NamedTuple):
    span: Span  # empty for an insertion
    new_text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    risk: str = ""  # why it is unsafe: what could not be proved


def apply_fixes(text: str, fixes: Sequence[Fix]) -> str:
    """Apply each fix whole, or not at all if it overlaps or touches an earlier one."""
    lines = LineTable(text)
    accepted: list[tuple[int, int, str]] = []
    for fix in fixes:
        own = [
            (lines.offset(*e.span[:2]), lines.offset(*e.span[2:]), e.new_text) for e in fix.edits
        ]
        if not any(a <= d and c <= b for a, b, _ in own for c, d, _ in accepted):
            accepted += own
    pieces: list[str] = []
    offset = 0
    for start, end, new_text in sorted(accepted):
        pieces += text[offset:start], new_text
        offset = end
    return "".join(pieces) + text[offset:]
