"""SARIF 2.1.0, with a code flow and a fingerprint for each result."""

from urllib.parse import quote

from detlint.ir.module import Span
from detlint.report.formats import Report
from detlint.report.formats.document import dump
from detlint.report.wording import Reported
from detlint.rules import RULES, Rule
from detlint.version import __version__


def render(report: Report) -> str:
    codes = sorted({item.finding.code for item in report.reported})
    rules = [_rule(RULES[code]) for code in codes]
    run = {
        "tool": {"driver": {"name": "detlint", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(item, codes.index(item.finding.code)) for item in report.reported],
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


def _result(item: Reported, rule_index: int) -> dict[str, object]:
    finding = item.finding
    flow = [
        {"location": {**_location(shown.path, step.span), "message": _message(shown.note)}}
        for shown, step in zip(finding.trace, item.steps(), strict=True)
    ]
    return {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": "warning" if finding.confidence == "high" else "note",
        "message": _message(finding.message),
        "locations": [_location(finding.path, item.cause.place.span)],
        "codeFlows": [{"threadFlows": [{"locations": flow}]}],
        "partialFingerprints": {"detlint/v1": finding.id},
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
    return {"text": text}


def _location(path: str, span: Span) -> dict[str, object]:
    region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), span, strict=True))
    uri = quote(path, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
