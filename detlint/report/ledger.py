"""Findings about the allowlist itself, reported at the entry's own line."""

import os
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from detlint.causes import Cause, Step
from detlint.config.layout import entry_lines
from detlint.config.paths import relative
from detlint.config.settings import AllowEntry, Ledger, Settings
from detlint.report.excerpts import Excerpts
from detlint.report.expressions import quotation, syntax_key
from detlint.report.review import Review
from detlint.report.wording import Reported, Wording


class StaleEntry(NamedTuple):
    settings: Settings
    position: int  # in `settings.allow`
    is_expired: bool
    can_be_pruned: bool


def stale_entries(reviews: Iterable[Review]) -> list[StaleEntry]:
    """The unused and the expired entries about the files that are shown."""
    by_file: dict[str | None, list[Review]] = {}
    for review in [each for whole in reviews for each in whole.members or [whole]]:
        by_file.setdefault(review.settings.file, []).append(review)
    stale = []
    for sharing in by_file.values():
        for position, states in enumerate(zip(*(r.entries for r in sharing), strict=True)):
            if not any(state.is_shown for state in states):
                continue
            is_unused = any(s.is_decided for s in states) and not any(
                s.may_be_needed for s in states
            )
            is_expired = states[0].is_expired
            # An expired entry that fits a finding holds a reason that someone has to weigh again.
            is_replaced = is_expired and all(state.is_replaced for state in states)
            if is_unused or is_expired:
                stale.append(
                    StaleEntry(sharing[0].settings, position, is_expired, is_unused or is_replaced)
                )
    return stale


def ledger_findings(stale: Iterable[StaleEntry]) -> list[Reported]:
    reported = []
    for (settings, ledger), entries in groupby(stale, key=_home):
        reported += _findings_in(settings, ledger, list(entries))
    return reported


def _home(entry: StaleEntry) -> tuple[Settings, Ledger]:
    return entry.settings, entry.settings.ledger_of(entry.position)


def _findings_in(settings: Settings, ledger: Ledger, stale: list[StaleEntry]) -> list[Reported]:
    folder = os.path.dirname(ledger.file)
    name = relative(ledger.file, folder)
    excerpts = Excerpts(lambda _: ledger.text.removeprefix("\ufeff"))
    lines = entry_lines(settings)
    causes = []
    for item in stale:
        entry, line = settings.allow[item.position], lines[item.position]
        place = Step(name, (line, 1, line, len(excerpts.line(name, line)) + 1), "", "the entry")
        if item.is_expired:
            problem = f"expired on {entry.expires}"
            code, remedy = "DET903", "mend the code and remove the entry, or set a later date"
        else:
            problem = "matches nothing"
            code, remedy = "DET902", "remove it with `detlint allow --prune`"
        if settings.reports(code, relative(ledger.file, settings.base)):
            cause = Cause(code, place, f"the exception for {_title(entry)} {problem}", remedy, ())
            causes.append((cause, _identity(entry)))
    wording = Wording(folder, settings, excerpts, [cause for cause, _ in causes], dict(causes))
    return [wording.report(cause, ()) for cause, _ in causes]


def _title(entry: AllowEntry) -> str:
    # The space keeps an empty dict from being taken for the place-holder of a message.
    expression = (
        f" `{quotation(entry.expression)}`".replace("{}", "{ }") if entry.expression else ""
    )
    function = f" ({entry.function})" if entry.function else ""
    return f"{entry.code}{expression} in {entry.path or '.'}{function}"


def _identity(entry: AllowEntry) -> str:
    return ascii((entry.code, entry.path, entry.function, syntax_key(entry.expression or "")))
