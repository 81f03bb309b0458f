"""Findings as the Language Server Protocol's diagnostics."""

from pathlib import Path
from typing import Any, Final

from detlint.causes import Step
from detlint.config.paths import absolute
from detlint.report.formats import Report
from detlint.report.formats.document import dump
from detlint.report.wording import Reported

_SEVERITIES: Final = {"high": 2, "medium": 3, "low": 4}  # warning, information, hint
_CODECS: Final = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def render(report: Report) -> str:
    by_uri: dict[str, list[dict[str, Any]]] = {}
    for item in report.reported:
        by_uri.setdefault(_uri(item, item.cause.place), []).append(diagnostic(item))
    return dump([{"uri": uri, "diagnostics": found} for uri, found in by_uri.items()])


def diagnostic(item: Reported, encoding: str = "utf-16") -> dict[str, Any]:
    finding = item.finding
    return {
        "range": _range(item, item.cause.place, encoding),
        "severity": _SEVERITIES[finding.confidence],
        "code": finding.code,
        "source": "detlint",
        "message": finding.message,
        "relatedInformation": [
            {
                "location": {"uri": _uri(item, step), "range": _range(item, step, encoding)},
                "message": shown.note,
            }
            for shown, step in zip(finding.trace, item.steps(), strict=True)
        ],
        "data": {"id": finding.id, "confidence": finding.confidence, "doubts": [*finding.doubts]},
    }


def character(line: str, column: int, encoding: str) -> int:
    """From a 1-based column in code points to a 0-based offset in the encoding's units."""
    codec, unit = _CODECS[encoding]
    before = line[: column - 1].ljust(column - 1)  # the text of an unreadable file is not known
    return len(before.encode(codec, "surrogatepass")) // unit


def _uri(item: Reported, step: Step) -> str:
    return Path(absolute(step.path, item.root)).as_uri()


def _range(item: Reported, step: Step, encoding: str) -> dict[str, dict[str, int]]:
    span, lines = item.excerpts.saved(step)

    def position(line: int, column: int) -> dict[str, int]:
        text = "".join(lines[line - 1 : line]).rstrip("\r\n")
        return {"line": line - 1, "character": character(text, column, encoding)}

    return {"start": position(*span[:2]), "end": position(*span[2:])}
