"""Turning a cause into a finding: its message, trace and id."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from detlint.causes import Cause, Exit, Step
from detlint.config.files import find_repository
from detlint.config.paths import rebase
from detlint.config.settings import Settings
from detlint.report.escaping import printable
from detlint.report.excerpts import Excerpts
from detlint.report.expressions import quotation, syntax_key
from detlint.report.finding import Finding, TraceStep, line_of
from detlint.rules import RULES
from detlint.rules.doubts import main_doubt


class Reported(NamedTuple):
    """A finding, with what fixes, exceptions and the richer formats need to know about it."""

    finding: Finding
    cause: Cause  # its paths are relative to `root`
    exits: tuple[Exit, ...]  # those that are neither allowed nor filtered out
    root: str
    settings: Settings
    excerpts: Excerpts

    def steps(self) -> tuple[Step, ...]:
        """One for each step of the finding's trace."""
        return trace_of(self.cause, self.exits)

    def order(self) -> tuple[str, int, int, int, str, str]:
        finding = self.finding
        return (
            finding.path,
            finding.cell or 0,
            finding.line,
            finding.column,
            finding.code,
            finding.id,
        )


def trace_of(cause: Cause, exits: tuple[Exit, ...]) -> tuple[Step, ...]:
    return (exits and exits[0].trace) or (cause.place,)


class Wording:
    """Given every cause of a project, so that an id does not depend on which are shown.

    `identities` stand in for the expression, in the ids of causes that are not about Python code.
    """

    def __init__(
        self,
        root: str,
        settings: Settings,
        excerpts: Excerpts,
        causes: Iterable[Cause],
        identities: Mapping[Cause, str] | None = None,
        working_folder: str | None = None,
    ) -> None:
        self._identities = identities or {}
        self._root = root
        self._settings = settings
        self._excerpts = excerpts
        self._working_folder = working_folder or os.getcwd()
        self._repository = find_repository(root) or root
        self._neighbours: dict[tuple[str, str, str], list[Cause]] = {}
        self._ids: dict[Cause, str] = {}
        for cause in causes:
            self._neighbours.setdefault(_neighbourhood(cause), []).append(cause)

    def report(self, cause: Cause, exits: tuple[Exit, ...]) -> Reported:
        trace = tuple(
            TraceStep(self._shown(step), *span[:2], self._fill(step.note, step), cell)
            for step in trace_of(cause, exits)
            for cell, span in [self._excerpts.placed(step)]
        )
        cell, span = self._excerpts.placed(cause.place)
        message = self._fill(cause.subject, cause.place)
        if exits:
            message += f" {exits[0].phrase} at {trace[-1].path}:{line_of(trace[-1])}"
        if cause.remedy:
            message += f"; {cause.remedy}"
        confidence, doubts = (exits[0].confidence, exits[0].doubts) if exits else ("high", ())
        if doubts:
            message += f" [{confidence}: {main_doubt(doubts)}]"
        finding = Finding(
            self._id(cause),
            cause.code,
            RULES[cause.code].name,
            printable(message),
            exits[0].evidence if exits else "output",
            self._shown(cause.place),
            *span,
            cause.place.function,
            trace,
            cell,
            confidence,
            doubts,
        )
        return Reported(finding, cause, exits, self._root, self._settings, self._excerpts)

    def _shown(self, step: Step) -> str:
        return rebase(step.path, self._root, self._working_folder) or "."

    def _fill(self, template: str, step: Step) -> str:
        if "{}" in template and (source := self._excerpts.at(step)):
            template = template.replace("{}", quotation(source))
        return printable(template)

    def _id(self, cause: Cause) -> str:
        if cause not in self._ids:
            neighbourhood = code, path, function = _neighbourhood(cause)
            # Twin files of two nested projects must not share ids, which code scanning merges.
            path = rebase(path, self._root, self._repository)
            occurrences: dict[str, int] = {}
            for other in sorted(self._neighbours[neighbourhood], key=lambda c: c.place.span):
                syntax = self._identities.get(other) or syntax_key(self._excerpts.at(other.place))
                occurrences[syntax] = occurrences.get(syntax, 0) + 1
                content = ascii((code, path, function, syntax, occurrences[syntax]))
                self._ids[other] = hashlib.sha256(content.encode()).hexdigest()[:12]
        return self._ids[cause]


def _neighbourhood(cause: Cause) -> tuple[str, str, str]:
    return cause.code, cause.place.path, cause.place.function
