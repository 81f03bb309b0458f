"""GitLab's Code Quality report."""

from typing import Final

from detlint.config.files import find_repository
from detlint.report.escaping import printable
from detlint.report.formats import Report
from detlint.report.formats.document import dump
from detlint.report.formats.links import real_path
from detlint.report.wording import Reported

_SEVERITIES: Final = {"high": "major", "medium": "minor", "low": "info"}


def render(report: Report) -> str:
    return dump([_issue(item) for item in report.reported])


def _issue(item: Reported) -> dict[str, object]:
    finding = item.finding
    path = real_path(item, item.cause.place, start=find_repository(item.root))
    line, _, end_line, _ = item.excerpts.saved(item.cause.place)[0]
    return {
        "description": f"{finding.code} {finding.message}",
        "check_name": finding.code,
        "fingerprint": finding.id,
        "severity": _SEVERITIES[finding.confidence],
        "location": {
            "path": printable(path),
            "lines": {"begin": line, "end": end_line},
        },
    }
