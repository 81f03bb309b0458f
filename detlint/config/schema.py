"""A JSON Schema of the settings, for editors that complete and check TOML."""

from detlint.causes import CONFIDENCE, OUTPUT_GROUPS
from detlint.config.settings import EVIDENCE
from detlint.config.validate import REQUIRED_ENTRY_KEYS
from detlint.rules import ALLOWABLE_CODES, RULES, SOURCE_CODES


def _list_of(items: object, description: str) -> dict[str, object]:
    return {"type": "array", "items": items, "description": description}


def _table_of(values: object, description: str) -> dict[str, object]:
    return {"type": "object", "additionalProperties": values, "description": description}


def config_schema() -> dict[str, object]:
    text = {"type": "string", "pattern": r"\S"}
    selector = {"enum": sorted({code[:end] for code in RULES for end in range(3, 7)})}
    output = {"anyOf": [{"enum": list(OUTPUT_GROUPS)}, {"type": "string", "pattern": r"\."}]}
    entry = {
        "type": "object",
        "additionalProperties": False,
        "required": list(REQUIRED_ENTRY_KEYS),
        "properties": {
            "code": {"enum": list(ALLOWABLE_CODES)},
            "path": {**text, "description": "A file, folder or glob."},
            "function": {**text, "description": "As findings name it: Report.footer."},
            "expression": {**text, "description": "Compared as syntax."},
            "reaches": _list_of(text, "The functions in which the value may get out."),
            "count": {"type": "integer", "minimum": 1, "description": "The most that it allows."},
            "reason": text,
            "expires": {"type": "string", "format": "date", "description": "Its last day."},
        },
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Settings of detlint: detlint.toml, or [tool.detlint] in pyproject.toml",
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "src": _list_of(text, "The folders and files to analyse."),
            "exclude": _list_of(text, "Patterns of paths to leave out."),
            "tests": _list_of(text, "Patterns of test files."),
            "select": _list_of(selector, "The rules to report, in place of the default ones."),
            "extend-select": _list_of(selector, "More rules to report."),
            "ignore": _list_of(selector, "Rules not to report."),
            "per-file-ignores": _table_of(
                {"type": "array", "items": selector}, "Rules not to report, by path pattern."
            ),
            "evidence": {"enum": list(EVIDENCE), "description": "The weakest evidence to report."},
            "confidence": {"enum": list(CONFIDENCE), "description": "The lowest level to report."},
            "outputs": _list_of(output, "What counts as output, in place of the default groups."),
            "extend-outputs": _list_of(output, "More groups or functions that count as output."),
            "sanitizers": _list_of(text, "Functions whose result is stable."),
            "sources": _table_of({"enum": list(SOURCE_CODES)}, "Functions whose result varies."),
            "unordered-types": _list_of(text, "Classes that iterate in no fixed order."),
            "volatile-keys": _list_of(text, "Top-level keys that may hold volatile values."),
            "inline-exceptions": {"type": "boolean", "description": "Whether comments count."},
            "allow": _list_of(entry, "Accepted findings."),
            "allowlist": {**text, "description": "The file that `detlint allow` writes to."},
            "python": {**text, "description": "The interpreter or environment to read."},
        },
    }
