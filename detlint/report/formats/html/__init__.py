"""One page that needs nothing else. Its script builds the view from data, as text nodes only."""

import base64
import hashlib
import json
import os
import shlex
from collections import Counter
from collections.abc import Sequence
from string import Template

from detlint.report.escaping import printable
from detlint.report.finding import line_of
from detlint.report.formats import Report
from detlint.report.formats.html.listings import Listings
from detlint.report.formats.ways_out import WayOut, ways_out, without_way_out
from detlint.report.wording import Reported
from detlint.rules import ALLOWABLE_CODES, RULES
from detlint.rules.doubts import DOUBTS
from detlint.version import __version__


def render(report: Report) -> str:
    style, script = _asset("page.css"), _asset("page.js")
    data = json.dumps(_data(report), separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        version=__version__,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
        style=style,
        script=script,
        # "<" could end the element, and "##[" starts a command to a CI runner.
        data=data.replace("<", "\\u003c").replace("##[", "##\\u005b"),
    )


def _asset(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as stream:
        return "\n" * name.endswith((".css", ".js")) + stream.read()


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _data(report: Report) -> dict[str, object]:
    listings, folders = Listings(report.reported), _folders(report.reported)
    groups = [
        {
            "place": printable(f"{group.path}:{group.line}" if group.line else group.path),
            "phrase": group.phrase,
            "function": printable(group.function),
            "findings": [
                _finding(item, group, listings, folders[item.finding.path]) for item in group.items
            ],
        }
        for group in ways_out(report.reported)
    ]
    codes = sorted({item.finding.code for item in report.reported})
    doubts = sorted({name for item in report.reported for name in item.finding.doubts})
    return {
        "summary": printable(report.summary),
        "groups": groups,
        "rules": {code: RULES[code].name for code in codes},
        "doubts": {name: f"{DOUBTS[name].summary}. {DOUBTS[name].advice}" for name in doubts},
        "lines": listings.lines,
    }


def _folders(reported: Sequence[Reported]) -> dict[str, str]:
    """The folder to count each path under. One that holds most findings is split into its own."""
    paths = [item.finding.path.split("/") for item in reported]
    sizes = Counter(tuple(path[:end]) for path in paths for end in range(1, len(path)))
    folders = {}
    for path in paths:
        end = 1
        while end < len(path) - 1 and sizes[tuple(path[:end])] > len(paths) / 2:
            end += 1
        folders["/".join(path)] = "/".join(path[:-1][:end]) or "."
    return folders


def _finding(item: Reported, group: WayOut, listings: Listings, folder: str) -> dict[str, object]:
    finding = item.finding
    message, remedy = without_way_out(item, group), printable(item.cause.remedy)
    others = {printable(way_out.reaches) for way_out in item.exits[1:]}
    return {
        "id": finding.id,
        "code": finding.code,
        "confidence": finding.confidence,
        "doubts": finding.doubts,
        "folder": printable(folder),
        "place": printable(f"{finding.path}:{line_of(finding)}"),
        "function": printable(finding.function),
        "subject": (remedy and message.rpartition(f"; {remedy}")[0]) or message,
        "remedy": remedy,
        "others": sorted(others - {printable(e.reaches) for e in item.exits[:1]}),
        "command": _allow_command(item),
        "steps": [
            {
                "place": printable(f"{shown.path}:{line_of(shown)}"),
                "function": printable(step.function),
                "note": shown.note,
                "is_place": step[:2] == item.cause.place[:2],
                "lines": listings.around(item, step),
            }
            for shown, step in zip(finding.trace, item.steps(), strict=True)
        ],
    }


def _allow_command(item: Reported) -> str | None:
    """Up to the reason, which the reader types."""
    finding = item.finding
    if finding.code not in ALLOWABLE_CODES:
        return None
    place = printable(f"{'./' * finding.path.startswith('-')}{finding.path}:{line_of(finding)}")
    opt_in = f" --extend-select {finding.code}" * RULES[finding.code].opt_in
    return f"detlint allow {shlex.quote(place)}{opt_in} --reason"
