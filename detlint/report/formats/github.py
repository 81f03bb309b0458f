"""Workflow commands that GitHub Actions shows as annotations."""

from typing import Final

from detlint.ir.module import Span
from detlint.report.escaping import printable
from detlint.report.finding import Finding, line_of
from detlint.report.formats import Report
from detlint.report.formats.text import inert

_COMMANDS: Final = {"high": "error", "medium": "warning", "low": "notice"}


def render(report: Report) -> str:
    return "".join(
        annotation(item.finding, item.excerpts.saved(item.cause.place)[0]) + "\n"
        for item in report.reported
    )


def annotation(finding: Finding, in_file: Span = (1, 1, 1, 1)) -> str:
    """A finding in a notebook does not know where it lies in the file."""
    own = finding.line, finding.column, finding.end_line, finding.end_column
    line, column, end_line, end_column = in_file if finding.cell else own
    properties = {"file": finding.path, "line": line, "endLine": end_line}
    if line == end_line:  # columns are only accepted within one line
        properties |= {"col": column, "endColumn": end_column}
    properties["title"] = f"{finding.code} {finding.name}"
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    # The log shows only the message, so it repeats the place.
    place = f"{finding.path}:{line_of(finding)}:{finding.column}"
    message = f"{place}: {finding.code} {finding.message}"
    return f"::{_COMMANDS[finding.confidence]} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return inert(printable(text)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
