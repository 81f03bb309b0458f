"""Findings grouped by the place where they get out, since one change there may settle them all."""

from collections.abc import Iterable
from typing import NamedTuple

from detlint.report.escaping import printable
from detlint.report.finding import line_of
from detlint.report.wording import Reported


class WayOut(NamedTuple):
    path: str
    line: str  # with any cell; empty for the findings of a file that follow no flow
    phrase: str  # "reaches print()"
    function: str
    items: list[Reported]


def ways_out(reported: Iterable[Reported]) -> list[WayOut]:
    """The largest group first."""
    groups: dict[tuple[str, str], WayOut] = {}
    for item in reported:
        if item.exits:
            last, phrase = item.finding.trace[-1], printable(item.exits[0].phrase)
            group = WayOut(last.path, line_of(last), phrase, item.steps()[-1].function, [])
        else:
            group = WayOut(item.finding.path, "", "", "", [])
        groups.setdefault(group[:2], group).items.append(item)
    return sorted(groups.values(), key=_rank)


def _rank(group: WayOut) -> tuple[object, ...]:
    last = group.items[0].finding.trace[-1]
    return not group.line, -len(group.items), group.path, last.cell or 0, last.line


def without_way_out(item: Reported, group: WayOut) -> str:
    """The message, less what the group's heading says."""
    said = f" {group.phrase} at {printable(group.path)}:{group.line}"
    return item.finding.message.replace(said, "", 1)
