"""Exceptions written as comments, and what can be wrong with them."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Final, NamedTuple

from detlint.causes import Cause, Step
from detlint.config.errors import suggest
from detlint.ir.module import Comment
from detlint.report.allowlist import Case, earlier_steps
from detlint.rules import RULES

_IGNORE: Final = re.compile(r"#\s*detlint\s*:\s*ignore\b\s*(?:\[([^\]]*)\])?(.*?)(?=\s#\s|$)")
_NOQA: Final = re.compile(r"#\s*noqa\s*:\s*((?:[A-Z]+[0-9]+[,\s]*)+)", re.IGNORECASE)


class _Directive(NamedTuple):
    path: str
    comment: Comment
    start: int  # in the comment's text
    end: int
    codes: tuple[str, ...]
    lacks_reason: bool

    def holds(self, step: Step) -> bool:
        return self.comment.first_line <= step.span[0] <= self.comment.last_line

    def problem(self, code: str, subject: str, remedy: str) -> Cause:
        line, column = self.comment.line, self.comment.column
        span = line, column + self.start, line, column + self.end
        return Cause(code, Step(self.path, span, "<module>", "the exception"), subject, remedy, ())


def _directives(path: str, comment: Comment) -> Iterator[_Directive]:
    for match in _IGNORE.finditer(comment.text):
        codes = tuple((match[1] or "").replace(",", " ").split())
        yield _Directive(path, comment, *match.span(), codes, not re.search(r"\w", match[2]))
    for match in _NOQA.finditer(comment.text):
        if codes := tuple(re.findall(r"\bDET[0-9]+", match[1])):
            yield _Directive(path, comment, *match.span(), codes, lacks_reason=False)


class InlineExceptions:
    def __init__(self, comments: Mapping[str, tuple[Comment, ...]]) -> None:
        self._directives = {
            path: [directive for comment in found for directive in _directives(path, comment)]
            for path, found in comments.items()
        }
        self._used: set[tuple[_Directive, str]] = set()

    def apply(self, cases: list[Case]) -> None:
        if not any(self._directives.values()):
            return
        for case in cases:
            code = case.cause.code
            for step in (case.cause.place, *earlier_steps(case.cause)):
                for directive in self._directives.get(step.path, ()):
                    if code in directive.codes and directive.holds(step):
                        self._used.add((directive, code))
                        case.allow()

    def problems(self, was_looked_for: Callable[[str, str], bool]) -> Iterator[Cause]:
        """`was_looked_for(code, path)` says whether finding nothing there means anything."""
        for path, directives in self._directives.items():
            for directive in directives:
                if not directive.codes:
                    remedy = "write `detlint: ignore[CODE] the reason`"
                    yield directive.problem("DET902", "the exception names no rule", remedy)
                elif directive.lacks_reason:
                    remedy = "say after the brackets why the finding is acceptable"
                    yield directive.problem("DET904", "the exception gives no reason", remedy)
                for code in dict.fromkeys(directive.codes):
                    if code not in RULES:
                        subject = f"the exception names the unknown code {code!r}"
                        yield directive.problem("DET902", subject, suggest(code, RULES))
                    elif (directive, code) not in self._used and was_looked_for(code, path):
                        subject = f"the exception for {code} matches nothing"
                        yield directive.problem("DET902", subject, "remove it")
