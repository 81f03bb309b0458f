"""Runs of the command with its sources of variation pinned.

All that is supposed not to matter then, such as the hash seed, changes with every run. So a source
that the pins miss shows as two runs that should agree and do not, and cannot pass for a flip.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Final

from detlint.verify.conditions import HEAD_START, Conditions, clock_shift, conditions_of_run
from detlint.verify.pins import CLOCK_READING, HASH, LISTING, SET, UNSHARED, Pins, Site
from detlint.verify.request import CLOCK, DIRECTORY_ORDER, HASH_SEED, PYTHON_FACTORS
from detlint.verify.runner import Observation
from detlint.verify.subject import Subject

_CLOCK_VARIANTS: Final = 16
_MAX_SURVEYS: Final = 3
# Seconds, and plain runs, that a trial may take. Tracing allocations takes longer still.
_PATIENCE: Final = (20, 15)
_TRACING_PATIENCE: Final = 4


class CannotPin(Exception):
    """An interpreter's types are not laid out as the start-up code expects."""


class Unrepeatable(Exception):
    """Two runs with the same pins differed."""


class Disturbed(Exception):
    """With these pins the command fails as it never does without."""


@dataclass
class Survey:
    """The sites of one run, in the order of their first use."""

    marks: dict[Site, set[int]] = field(default_factory=dict)
    aliases: dict[Site, set[int]] = field(default_factory=dict)
    remarks: dict[str, set[Site]] = field(default_factory=lambda: defaultdict(set))

    @classmethod
    def of(cls, run: Observation) -> "Survey":
        survey = cls()
        for tag, site, mark, alias in run.trace:
            if tag != "site":
                survey.remarks[tag].add(site)
                continue
            survey.marks.setdefault(site, set()).add(mark)
            survey.aliases.setdefault(site, set()).update([] if alias is None else [alias])
        return survey

    def shared_by(self, site: Site) -> set[object]:
        """What the site was given that another site may have been given too."""
        marks = {(site[0], mark) for mark in self.marks[site] - {UNSHARED}}
        return {*marks, *self.aliases[site]}


class Trials:
    def __init__(self, subject: Subject, pinned: frozenset[str], clock_rate: float) -> None:
        self.subject = subject
        self.agreements = 0  # runs so far that came out as the pinned ones
        self.saw_a_plain_output = False
        self._seen: dict[Pins, Observation] = {}
        self._turn = 0
        factors = subject.request.factors
        steps = range(_CLOCK_VARIANTS)
        self.pins = Pins(
            pinned=pinned | ({LISTING} if DIRECTORY_ORDER in factors else set()),
            seed_varies=HASH_SEED in factors,
            clock_shifts=tuple(
                (clock_shift(step) if CLOCK in factors else -3661 * step) - HEAD_START
                for step in steps
            ),
            clock_rate=clock_rate,
            # A key that the command generates must not be one that anybody can compute.
            salt=0 if subject.runs[0].suite else secrets.randbits(128),
        )
        self.survey, self.pinned_run = self._settle()

    def _settle(self) -> tuple[Survey, Observation]:
        """Two pinned runs must agree, once the sets and hashes that do not vary are left alone."""
        for _ in range(_MAX_SURVEYS):
            first, second = (self.run(replace(self.pins, survey=True), True) for _ in range(2))
            survey = Survey.of(first)
            if not self._leave_alone_what_is_steady(survey, Survey.of(second)):
                break
        second.discard_copies()
        if first.digests != second.digests:
            raise Unrepeatable
        self._seen[self.pins] = first
        return survey, first

    def _leave_alone_what_is_steady(self, first: Survey, second: Survey) -> bool:
        sites = [site for site in first.marks if site[0] in (SET, HASH)]
        others = {mark for marks in second.marks.values() for mark in marks}
        marks = {mark for site in sites for mark in first.marks[site] & others}
        self.pins = replace(
            self.pins,
            steady_marks=self.pins.steady_marks | marks,
            steady_sites=self.pins.steady_sites
            | {site for site in sites if first.marks[site] == second.marks.get(site)},
        )
        return bool(marks)

    def flipping(self, variants: Mapping[Site, int]) -> Pins:
        return replace(self.pins, variants=frozenset(item for item in variants.items() if item[1]))

    def result(self, pins: Pins) -> Observation:
        return self._seen.get(pins) or self.repeat(pins)

    def repeat(self, pins: Pins, like: Pins | None = None, keep: bool = False) -> Observation:
        """A new run, which must come out as earlier ones with these pins, or with `like`, did."""
        run = self.run(pins, keep)
        if self._seen.setdefault(like or pins, run).digests != run.digests:
            raise Unrepeatable
        self.agreements += run.digests == self.pinned_run.digests
        return run

    def run(self, pins: Pins, keep: bool = False) -> Observation:
        subject = self.subject
        patience = _PATIENCE[0] + _PATIENCE[1] * max(run.seconds for run in subject.runs)
        patience = min(patience, subject.request.timeout or patience)
        patience *= _TRACING_PATIENCE if pins.maker_frames else 1
        run = subject.observe(self._conditions(pins), keep=keep, timeout=patience)
        if "cannot-pin" in run.events:
            raise CannotPin
        self.saw_a_plain_output |= any(run.digests == plain.digests for plain in subject.runs)
        return run

    def _conditions(self, pins: Pins) -> Conditions:
        request, turn = self.subject.request, self._turn
        self._turn += 1
        # The first two are those of plain runs that are known to differ.
        odd = self.subject.odd or 1
        number = {1: odd, odd: 1}.get(turn, turn)
        factors = [factor for factor in request.factors if factor in PYTHON_FACTORS]
        number = 0 if pins.same_seed else number
        moving = self.subject.runs[0].conditions.taking(factors, conditions_of_run(number))
        shift = None if CLOCK_READING in pins.pinned else moving.shift
        return replace(moving, listing=None, shift=shift, pins=replace(pins, turn=turn))

    def require_plausible(self, runs: Iterable[Observation]) -> None:
        statuses = {run.status for run in self.subject.runs}
        if not any(run.status in statuses for run in runs):
            raise Disturbed
