"""The JSON document, and its schema."""

import json
from typing import Any

from detlint.causes import CONFIDENCE
from detlint.report.formats import Report
from detlint.rules import RULES


def dump(value: object) -> str:
    # "##[" starts a command to a CI runner. In JSON it can only stand inside a string.
    return json.dumps(value, indent=2).replace("##[", "##\\u005b") + "\n"


def render(report: Report) -> str:
    findings = [
        vars(item.finding) | {"trace": list(map(vars, item.finding.trace))}
        for item in report.reported
    ]
    meta = {} if report.meta is None else {"meta": report.meta}
    return dump({"ok": not findings, "data": {"findings": findings}, **meta})


def _record(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def output_schema() -> dict[str, object]:
    text = {"type": "string"}
    position = {"type": "integer", "minimum": 1}
    count = {"type": "integer", "minimum": 0}
    path = {**text, "description": "Relative to the working folder, with forward slashes."}
    cell = {
        "type": ["integer", "null"],
        "minimum": 1,
        "description": "In a notebook, where lines count within the cell.",
    }
    step = _record(path=path, line=position, column=position, note=text, cell=cell)
    finding = _record(
        id={**text, "pattern": "^[0-9a-f]{12}$", "description": "Derived from content."},
        code={"enum": list(RULES)},
        name={"enum": [rule.name for rule in RULES.values()]},
        message=text,
        evidence={"enum": ["output", "escape"]},
        path=path,
        line=position,
        column={**position, "description": "In code points."},
        end_line=position,
        end_column={**position, "description": "Just past the last character."},
        function=text,
        trace={"type": "array", "items": step, "minItems": 1},
        cell=cell,
        confidence={"enum": list(CONFIDENCE)},
        doubts={"type": "array", "items": text, "description": "Why it is not high; sorted."},
    )
    environment = {"type": ["string", "null"], "description": "Whose packages were read."}
    meta: dict[str, Any] = _record(
        version=text,
        files=count,
        allowed=count,
        hidden=count,
        duration_ms=count,
    )
    meta["properties"]["environment"] = environment
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Output of detlint --format json",
        **_record(
            ok={"type": "boolean", "description": "True when there are no findings."},
            data=_record(findings={"type": "array", "items": finding}),
            meta={**meta, "volatile": True, "description": "Left out by --stable-output."},
        ),
        "required": ["ok", "data"],
    }
