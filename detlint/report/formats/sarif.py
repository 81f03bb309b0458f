"""SARIF 2.1.0, with a code flow and a fingerprint for each result."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from urllib.parse import quote

from detlint.causes import Step
from detlint.config.paths import absolute
from detlint.report.formats import Report
from detlint.report.formats.document import dump
from detlint.report.formats.line_hashes import LineHashes
from detlint.report.formats.links import real_path
from detlint.report.wording import Reported
from detlint.rules import RULES, Rule
from detlint.source import MAX_SOURCE_BYTES
from detlint.version import __version__


def render(report: Report) -> str:
    # Every rule, found or not: code scanning compares the list between runs.
    rules = [_rule(rule) for rule in RULES.values()]
    hashes = cache(_line_hashes)
    run = {
        "tool": {"driver": {"name": "detlint", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(item, hashes) for item in report.reported],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dump({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, object]:
    page = rule.page()
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": " ".join(page.split("\n\n")[1].split())},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": "warning"},
    }


def _result(item: Reported, hashes: Callable[[str], LineHashes]) -> dict[str, object]:
    finding, place = item.finding, item.cause.place
    line = item.excerpts.saved(place)[0][0]
    flow = [
        {"location": {**_location(item, step), "message": _message(shown.note)}}
        for shown, step in zip(finding.trace, item.steps(), strict=True)
    ]
    return {
        "ruleId": finding.code,
        "ruleIndex": list(RULES).index(finding.code),
        "level": "warning" if finding.confidence == "high" else "note",
        "message": _message(finding.message),
        "locations": [_location(item, place)],
        "codeFlows": [{"threadFlows": [{"locations": flow}]}],
        "partialFingerprints": {
            "detlint/v1": finding.id,
            "primaryLocationLineHash": hashes(absolute(place.path, item.root)).of(line),
        },
        "properties": {
            "evidence": finding.evidence,
            "confidence": finding.confidence,
            "doubts": finding.doubts,
        },
    }


def _message(text: str) -> dict[str, str]:
    # `handlers[name](1)` would otherwise be read as an embedded link.
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}  # `{0}` is a place-holder


def _location(item: Reported, step: Step) -> dict[str, object]:
    span = item.excerpts.saved(step)[0]
    region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), span, strict=True))
    uri = quote(real_path(item, step), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _line_hashes(path: str) -> LineHashes:
    """Of the file as the upload action reads it, whatever encoding it declares."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                return LineHashes(stream.read(MAX_SOURCE_BYTES).decode("utf-8", "replace"))
    return LineHashes("")
