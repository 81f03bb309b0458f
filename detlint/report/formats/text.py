"""One line a finding, as flake8 prints them, and counts by rule."""

from collections import Counter
from typing import Final

from detlint.report.escaping import printable
from detlint.report.finding import Finding, line_of
from detlint.report.formats import Report
from detlint.rules import RULES

BOLD: Final = "1"
RED: Final = "1;31"
BLUE: Final = "34"


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text


def shown_path(path: str) -> str:
    """A runner obeys a line of any step's output that starts with "::", even after spaces."""
    path = printable(path)
    return f"./{path}" if path.lstrip().startswith("::") else path


def inert(text: str) -> str:
    """Runners also obey an older form of command, anywhere in a line."""
    return text.replace("##[", "##\\x5b")


def headline(finding: Finding, colour: bool) -> str:
    path, code = paint(shown_path(finding.path), BOLD, colour), paint(finding.code, RED, colour)
    return f"{path}:{line_of(finding)}:{finding.column}: {code} {finding.message}"


def render(report: Report) -> str:
    return inert("".join(headline(item.finding, report.colour) + "\n" for item in report.reported))


def statistics(report: Report, bounds: Counter[str]) -> str:
    counts = Counter(item.finding.code for item in report.reported)
    rows = sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    lines = [f"{count:<5} {code} {RULES[code].name}\n" for code, count in rows]
    lines += [f"{count:<5} bound  {name}\n" for name, count in sorted(bounds.items())]
    return "".join(lines)
