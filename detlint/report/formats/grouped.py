"""Findings under the place where they get out."""

from dataclasses import replace

from detlint.report.escaping import printable
from detlint.report.formats import Report
from detlint.report.formats.text import BLUE, headline, inert, paint, shown_path
from detlint.report.formats.ways_out import WayOut, ways_out, without_way_out


def render(report: Report) -> str:
    return inert("\n".join(_block(group, report.colour) for group in ways_out(report.reported)))


def _block(group: WayOut, colour: bool) -> str:
    count = f"{len(group.items)} finding{'s' * (len(group.items) != 1)}"
    if group.line:
        place = paint(f"{shown_path(group.path)}:{group.line}", BLUE, colour)
        lines = [f"{place} in {printable(group.function)}: {group.phrase} ({count})"]
    else:
        lines = [f"{paint(shown_path(group.path), BLUE, colour)} ({count})"]
    for item in group.items:
        finding = replace(item.finding, message=without_way_out(item, group))
        lines.append("  " + headline(finding, colour))
    return "\n".join(lines) + "\n"
