"""Exceptions written as comments, and what can be wrong with them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Final, NamedTuple

from detlint.causes import Cause, Step
from detlint.config.errors import suggest
from detlint.ir.module import Comment
from detlint.report.allowlist import Case, earlier_steps
from detlint.rules import RULES

_IGNORE: Final = re.compile(
    r"#\s*detlint\s*:\s*ignore(-file)?\b\s*(?:\[([^\]]*)\])?(.*?)(?=\s#\s|$)"
)
_NOQA: Final = re.compile(r"#\s*noqa\s*:\s*((?:(?:[A-Z]+[0-9]+|(?-i:DET)\b)[,\s]*)+)", re.I)
_MOST_NAMED: Final = 3


class _Directive(NamedTuple):
    path: str
    comment: Comment
    start: int  # in the comment's text
    end: int
    codes: tuple[str, ...]
    lacks_reason: bool
    by_prefix: bool = False
    whole_file: bool = False

    def naming(self, code: str) -> list[str]:
        """Those of its codes that stand for the rule."""
        return [
            own for own in self.codes if code == own or (self.by_prefix and code.startswith(own))
        ]

    def holds(self, step: Step) -> bool:
        return self.whole_file or self.comment.first_line <= step.span[0] <= self.comment.last_line

    def problem(self, code: str, subject: str, remedy: str) -> Cause:
        line, column = self.comment.line, self.comment.column
        span = line, column + self.start, line, column + self.end
        return Cause(code, Step(self.path, span, "<module>", "the exception"), subject, remedy, ())


def _directives(path: str, comment: Comment) -> Iterator[_Directive]:
    for match in _IGNORE.finditer(comment.text):
        codes = tuple((match[2] or "").replace(",", " ").split())
        directive = _Directive(path, comment, *match.span(), codes, not re.search(r"\w", match[3]))
        if match[1] and match[2] is None:
            directive = directive._replace(codes=("DET",), by_prefix=True)
        yield directive._replace(whole_file=bool(match[1]))
    for match in _NOQA.finditer(comment.text):
        if codes := tuple(re.findall(r"\bDET[0-9]*", match[1])):
            yield _Directive(path, comment, *match.span(), codes, False, by_prefix=True)


class InlineExceptions:
    def __init__(
        self, comments: Mapping[str, tuple[Comment, ...]], shown: Callable[[Step], str]
    ) -> None:
        """`shown` spells a path and line as findings do."""
        self._shown = shown
        self._directives = {
            path: [directive for comment in found for directive in _directives(path, comment)]
            for path, found in comments.items()
        }
        self._used: set[tuple[_Directive, str]] = set()
        self._misplaced: dict[tuple[_Directive, str], list[Step]] = {}  # with where each belongs

    def apply(self, cases: list[Case]) -> None:
        if not any(self._directives.values()):
            return
        for case in cases:
            for use in self._covering(case.cause, (case.cause.place, *earlier_steps(case.cause))):
                self._used.add(use)
                case.allow()
        for case in cases:
            later = [step for way_out in case.exits for step in way_out.trace]
            for use in self._covering(case.cause, later) if case.is_open else ():
                self._misplaced.setdefault(use, []).append(case.cause.place)

    def _covering(self, cause: Cause, steps: Iterable[Step]) -> Iterator[tuple[_Directive, str]]:
        for step in steps:
            for directive in self._directives.get(step.path, ()):
                if directive.holds(step):
                    yield from ((directive, own) for own in directive.naming(cause.code))

    def problems(self, was_looked_for: Callable[[str, str], bool]) -> Iterator[Cause]:
        """`was_looked_for(code, path)` says whether finding nothing there means anything."""
        for path, directives in self._directives.items():
            for directive in directives:
                if not directive.codes:
                    remedy = "write `detlint: ignore[CODE] the reason`"
                    yield directive.problem("DET902", "the exception names no rule", remedy)
                elif directive.lacks_reason:
                    where = "at its end" if directive.by_prefix else "after the brackets"
                    remedy = f"say {where} why the finding is acceptable"
                    yield directive.problem("DET904", "the exception gives no reason", remedy)
                for own in dict.fromkeys(directive.codes):
                    codes = [code for code in RULES if own in directive.naming(code)]
                    if not codes:
                        subject = f"the exception names the unknown code {own!r}"
                        yield directive.problem("DET902", subject, suggest(own, RULES))
                    elif (directive, own) in self._used:
                        continue
                    elif places := self._misplaced.get((directive, own)):
                        subject = (
                            f"the exception for {own} is on a line that the value only reaches"
                        )
                        yield directive.problem("DET902", subject, self._where_to_move(places))
                    elif any(was_looked_for(code, path) for code in codes):
                        title = "this file" if directive.whole_file and own == "DET" else own
                        subject = f"the exception for {title} matches nothing"
                        yield directive.problem("DET902", subject, "remove it")

    def _where_to_move(self, places: list[Step]) -> str:
        lines = list(dict.fromkeys(map(self._shown, places)))
        if len(lines) == 1:
            return f"move it to {lines[0]}, where the finding is"
        more = f" and {len(lines) - _MOST_NAMED} more" if len(lines) > _MOST_NAMED else ""
        return f"move it to where the findings are: {', '.join(lines[:_MOST_NAMED])}{more}"
