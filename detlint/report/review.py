"""Deciding which causes of one project are findings, and which exceptions are still needed."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from detlint.causes import CONFIDENCE, Cause, Step
from detlint.config.paths import absolute, is_within, rebase, relative
from detlint.config.patterns import fixed_folder, is_glob
from detlint.config.settings import AllowEntry, Settings
from detlint.ir.module import Comment
from detlint.report.allowlist import Allowlist, Case, has_expired
from detlint.report.excerpts import Excerpts
from detlint.report.finding import line_in
from detlint.report.inline import InlineExceptions
from detlint.report.renames import Definitions
from detlint.report.wording import Reported, Wording, trace_of
from detlint.rules.doubts import OF_BOUNDS


class Subject(NamedTuple):
    """All that is known about a project. Paths here and in Scope are relative to `root`."""

    root: str
    settings: Settings
    causes: Sequence[Cause]
    comments: Mapping[str, tuple[Comment, ...]]
    excerpts: Excerpts
    definitions: Definitions | None = None


class Scope(NamedTuple):
    files: Sequence[str]
    shows: Callable[[str], bool]
    is_whole: bool = True  # the command line left out no file
    has_nested: bool = False
    working_folder: str | None = None  # that findings spell paths from, if not the process's own
    owns: Callable[[str], bool] = lambda path: True  # else it is another member's to report


class EntryState(NamedTuple):
    """What one project can tell about an entry; nested projects may share a settings file."""

    is_shown: bool
    is_expired: bool
    may_be_needed: bool  # it fits something, or the run could have missed what it fits
    is_decided: bool  # no project that this run leaves out can hold one of its files
    is_replaced: bool  # all that it fits is settled in another way


class Review(NamedTuple):
    root: str
    settings: Settings
    reported: list[Reported]  # without findings about entries, which `ledger` adds
    entries: list[EntryState]
    files: int
    allowed: int
    hidden: int  # findings below the level of confidence that is shown
    unreadable: int
    list_hidden: Callable[[], list[Reported]]
    bounds: Counter[str]  # how often a flow met a bound of the analysis, by the doubt that it got
    members: tuple["Review", ...] = ()  # of a workspace, whose settings and entries are theirs


def review(subject: Subject, scope: Scope, today: date) -> Review:
    root, settings = subject.root, subject.settings
    in_order = sorted(subject.causes, key=lambda c: (c.place.path, c.place.span, c.code))
    cases = [_case(cause, subject) for cause in in_order]

    def spelt(step: Step) -> str:
        cell, span = subject.excerpts.placed(step)
        path = rebase(step.path, root, scope.working_folder or os.getcwd())
        return f"{path}:{line_in(cell, span[0])}"

    inline = InlineExceptions(subject.comments if settings.inline_exceptions else {}, spelt)
    inline.apply(cases)
    fitted = Allowlist(root, settings, subject.excerpts, subject.definitions).apply(cases, today)
    coverage = _Coverage(subject, scope, cases)
    cases += [_case(cause, subject) for cause in inline.problems(coverage.was_looked_for)]
    shown = [
        case
        for case in cases
        if scope.owns(case.cause.place.path)
        if any(scope.shows(s.path) for s in (case.cause.place, *trace_of(case.cause, case.exits)))
    ]
    causes = (case.cause for case in cases if scope.owns(case.cause.place.path))
    wording = Wording(root, settings, subject.excerpts, causes, working_folder=scope.working_folder)
    # Only now, so that an exception matches at every level.
    levels = CONFIDENCE[: CONFIDENCE.index(settings.confidence) + 1]
    found = [case for case in shown if case.is_open]
    sure = [case for case in found if not case.exits or case.exits[0].confidence in levels]
    reported = [wording.report(case.cause, case.exits) for case in sure]
    return Review(
        root,
        settings,
        sorted(reported, key=Reported.order),
        [
            coverage.state_of(entry, fitted.get(index, []), today)
            for index, entry in enumerate(settings.allow)
        ],
        files=sum(map(scope.shows, scope.files)),
        allowed=sum(case.is_allowed for case in shown),
        hidden=len(found) - len(sure),
        unreadable=sum(case.cause.code == "DET901" for case in shown),
        list_hidden=lambda: [wording.report(c.cause, c.exits) for c in found if c not in sure],
        bounds=Counter(
            d for case in shown for e in case.cause.exits for d in e.doubts if d in OF_BOUNDS
        ),
    )


def _case(cause: Cause, subject: Subject) -> Case:
    settings = subject.settings
    exits = tuple(e for e in cause.exits if e.evidence in ("output", settings.evidence))
    is_selected = settings.reports(
        cause.code, rebase(cause.place.path, subject.root, settings.base)
    )
    return Case(cause, exits, is_open=is_selected and bool(exits or not cause.exits))


class _Coverage:
    """Whether this run saw enough to say that an exception matches nothing."""

    def __init__(self, subject: Subject, scope: Scope, cases: list[Case]) -> None:
        self._root, self._settings, self._scope = subject.root, subject.settings, scope
        gaps = [case for case in cases if case.cause.code in ("DET901", "DET905")]
        self._gaps = {case.cause.place.path for case in gaps}
        # A flow may run through any file, so one gap hides findings everywhere. A gap that has
        # been accepted is part of the project as it always is.
        self._is_complete = scope.is_whole and all(case.is_allowed for case in gaps)
        base = subject.settings.base
        names = scope.files if subject.settings.allow else ()
        self._files = {rebase(name, self._root, base): name for name in names}

    def was_looked_for(self, code: str, path: str) -> bool:
        return self._is_complete and code in self._settings.codes and path not in self._gaps

    def state_of(self, entry: AllowEntry, fitted: list[Case], today: date) -> EntryState:
        base = self._settings.base
        if entry.path in self._files:
            files = [self._files[entry.path]]
            is_shown, sees_all = self._scope.shows(files[0]), True
        else:
            files = [name for path, name in self._files.items() if entry.is_about(path)]
            folder = absolute(fixed_folder(entry.path) if is_glob(entry.path) else entry.path, base)
            holds = is_within(folder, self._root) and self._scope.shows(
                relative(folder, self._root)
            )
            # What exists but was not analysed belongs to another project or lies outside `src`.
            is_gone = not os.path.exists(folder) or (is_glob(entry.path) and not self._settings.src)
            is_shown = any(map(self._scope.shows, files)) or (holds and is_gone and not files)
            sees_all = holds or (is_within(base, self._root) and not self._scope.has_nested)
        looked = all(self.was_looked_for(entry.code, name) for name in files or [""])
        return EntryState(
            is_shown=is_shown,
            is_expired=has_expired(entry, today),
            may_be_needed=bool(fitted) or (not looked and (is_shown or bool(files))),
            is_decided=sees_all,
            is_replaced=looked and sees_all and all(case.is_allowed for case in fitted),
        )
