"""Workflow commands that GitHub Actions shows as annotations."""

from typing import Final

from detlint.report.escaping import printable
from detlint.report.finding import Finding
from detlint.report.formats import Report
from detlint.report.formats.text import inert

_COMMANDS: Final = {"high": "error", "medium": "warning", "low": "notice"}


def render(report: Report) -> str:
    return "".join(annotation(item.finding) + "\n" for item in report.reported)


def annotation(finding: Finding) -> str:
    properties = {"file": finding.path, "line": finding.line, "endLine": finding.end_line}
    if finding.line == finding.end_line:  # columns are only accepted within one line
        properties |= {"col": finding.column, "endColumn": finding.end_column}
    properties["title"] = f"{finding.code} {finding.name}"
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    # The log shows only the message, so it repeats the place.
    message = f"{finding.path}:{finding.line}:{finding.column}: {finding.code} {finding.message}"
    return f"::{_COMMANDS[finding.confidence]} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return inert(printable(text)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
