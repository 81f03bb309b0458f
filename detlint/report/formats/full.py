"""Each finding with the source line of every step of its trace."""

import unicodedata
from typing import Final

from detlint.causes import Step
from detlint.report.escaping import printable
from detlint.report.finding import line_of
from detlint.report.formats import Report
from detlint.report.formats.text import BLUE, RED, headline, inert, paint, shown_path
from detlint.report.wording import Reported

_CONTEXT: Final = 80  # characters kept before, of and after the marked text


def render(report: Report) -> str:
    return inert("\n".join(_block(item, report.colour) for item in report.reported))


def _block(item: Reported, colour: bool) -> str:
    lines = [headline(item.finding, colour)]
    gutter = max(len(str(step.line)) for step in item.finding.trace)
    for shown, step in zip(item.finding.trace, item.steps(), strict=True):
        place = f"{shown_path(shown.path)}:{line_of(shown)}:{shown.column}"
        lines.append(f"  {paint(place, BLUE, colour)}: {shown.note}")
        if source := item.excerpts.line(step.path, step.span[0]):
            before, marked, after = _split(source, step)
            marks = paint("^" * max(1, _width(marked)), RED, colour)
            lines.append(f"    {shown.line:>{gutter}} | {before}{marked}{after}")
            lines.append(f"    {'':>{gutter}} | {' ' * _width(before)}{marks}")
    return "\n".join(lines) + "\n"


def _split(source: str, step: Step) -> list[str]:
    line, column, end_line, end_column = step.span
    end = end_column - 1 if end_line == line else len(source)
    before, marked, after = source[: column - 1], source[column - 1 : end], source[end:]
    if len(before) > _CONTEXT:
        before = "..." + before[-_CONTEXT:]
    if len(marked) > _CONTEXT:
        marked, after = marked[:_CONTEXT], "..."
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT] + "..."
    return [inert(printable(part.replace("\t", "    "))) for part in (before, marked, after)]


def _width(text: str) -> int:
    """In a terminal's cells."""
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
