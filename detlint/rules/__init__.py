"""The catalogue of rules. Each has a Markdown page beside this file, named after its code."""

import os
from typing import Final, NamedTuple


class Rule(NamedTuple):
    code: str
    name: str
    summary: str
    opt_in: bool = False

    def page(self) -> str:
        path = os.path.join(os.path.dirname(__file__), f"{self.code}.md")
        with open(path, encoding="utf-8") as page:
            return page.read()


RULES: Final = {
    rule.code: rule
    for rule in (
        Rule("DET101", "set-order", "The order of a set gets out"),
        Rule("DET102", "directory-order", "The order of a directory listing gets out"),
        Rule("DET103", "completion-order", "The order in which concurrent work ends gets out"),
        Rule("DET104", "sort-ties", "A sort key leaves ties in unordered input"),
        Rule("DET105", "dict-order", "The insertion order of a dict gets out", opt_in=True),
        Rule("DET106", "query-order", "Rows of a SELECT without ORDER BY get out", opt_in=True),
        Rule("DET201", "random", "An unseeded random value gets out"),
        Rule("DET202", "uuid", "A random or time-based UUID gets out"),
        Rule("DET203", "clock", "The time gets out"),
        Rule("DET204", "hash", "A salted hash() gets out"),
        Rule("DET205", "identity", "An address, process id or thread id gets out"),
        Rule("DET206", "archive-timestamp", "An archive is written with the time left in"),
        Rule("DET207", "environment", "A fact about the machine or user gets out", opt_in=True),
        Rule("DET301", "json-text-assertion", "A test compares JSON as text"),
        Rule("DET302", "unstable-assertion", "A test compares something unstable with a constant"),
        Rule(
            "DET303", "same-process-check", "A determinism test stays in one process", opt_in=True
        ),
        Rule("DET304", "live-test", "A test uses real credentials or a remote host", opt_in=True),
        Rule("DET901", "unreadable-file", "A file cannot be read, decoded or parsed"),
        Rule("DET902", "unused-exception", "An exception matches nothing"),
        Rule("DET903", "expired-exception", "An exception is past its date"),
        Rule("DET904", "missing-reason", "An inline exception gives no reason"),
        Rule("DET905", "incomplete-analysis", "The analysis gave up on a function"),
    )
}

DEFAULT_CODES: Final = tuple(code for code, rule in RULES.items() if not rule.opt_in)
# Findings about exceptions are settled by mending the exception, not by adding another.
ALLOWABLE_CODES: Final = tuple(code for code in RULES if code not in ("DET902", "DET903", "DET904"))
SOURCE_CODES: Final = tuple(code for code in RULES if code < "DET3")
