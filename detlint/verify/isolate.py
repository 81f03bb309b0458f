"""Names the cause of a difference by changing one factor at a time.

The trials run on a scripted clock. Otherwise a program that prints the time would differ between
any two trials, and could not be told from one that prints a random number.
"""

import contextlib
from dataclasses import dataclass, replace
from typing import Final

from detlint.verify.conditions import HEAD_START, Conditions
from detlint.verify.noise import Noise, Words, take_words
from detlint.verify.request import CLOCK, DIRECTORY_ORDER, ENTROPY, TimedOut
from detlint.verify.subject import Subject

# Nanoseconds a reading. The second makes durations differ; the third shows in rounded ones too.
_TICK: Final = 1_000_000
_OTHER_TICK: Final = 1_370_137
_SLOW_TICK: Final = 1_370_137_137
_SLOW_HEAD_START: Final = 3 * 3600 + 361
_MAX_VARIANTS: Final = 4
_REPEATS: Final = 2
_NOISE_SAMPLES: Final = 4

_UNDER_SAME_CONDITIONS: Final = (
    "runs differ under the same conditions: random numbers, memory addresses, thread timing, "
    "a clock outside Python, or state left by the last run (see --prepare)"
)
NOT_REPEATED: Final = (
    "the difference did not come back under any factor: it is rare, or the first run leaves "
    "state behind (see --prepare)"
)


@dataclass(frozen=True)
class Cause:
    name: str
    evidence: str


class _Unrepeatable(Exception):
    """Two runs under the same conditions differed."""


def isolate(subject: Subject, repeats: int = _REPEATS) -> list[Cause]:
    """The causes, sorted by name, of the differences between the first run and the others."""
    runs = subject.runs
    events = {event for run in runs for event in run.events}
    factors = [
        factor
        for factor in subject.request.factors
        if factor not in (CLOCK, DIRECTORY_ORDER) or f"{factor}-used" in events
    ]
    variants = [run.conditions for run in runs if run.digests != runs[0].digests][:_MAX_VARIANTS]
    base = runs[0].conditions
    if "python" in events:
        # A program that waits for the scripted clock to reach a deadline may never end.
        patience = 5 + 5 * max(run.seconds for run in runs)
        scripted = replace(base, shift=-HEAD_START, tick=_TICK)
        moved = [
            replace(other, shift=other.shift or -HEAD_START, tick=_OTHER_TICK) for other in variants
        ]
        with contextlib.suppress(TimedOut):
            return _Trials(subject, scripted, patience, repeats).causes(factors, moved)
    return _Trials(subject, base, None, repeats).causes(factors, variants)


class _Trials:
    def __init__(
        self, subject: Subject, base: Conditions, patience: float | None, repeats: int
    ) -> None:
        self._subject = subject
        self._repeats = repeats
        self._base = base
        self._patience = patience and min(patience, subject.request.timeout or patience)
        self._seen: dict[Conditions, object] = {}
        self._noise: Noise | None = None

    def causes(self, factors: list[str], variants: list[Conditions]) -> list[Cause]:
        try:
            self._run(self._base)
            self._run(self._base)
            causes = (
                self._single_factors(factors, variants)
                or self._factors_together(factors, variants[0])
                or self._passing_time()
                or [Cause(ENTROPY, NOT_REPEATED)]
            )
        except _Unrepeatable:
            causes = [Cause(ENTROPY, _UNDER_SAME_CONDITIONS)]
            with contextlib.suppress(_Unrepeatable):
                causes += self._behind_noise(factors, variants)
        return sorted(causes, key=lambda cause: cause.name)

    def _behind_noise(self, factors: list[str], variants: list[Conditions]) -> list[Cause]:
        samples = [self._words(self._base) for _ in range(_NOISE_SAMPLES)]
        self._noise = Noise(samples)
        self._seen = {self._base: self._noise.remove(samples[0])}
        return self._single_factors(factors, variants[:2])

    def _words(self, conditions: Conditions) -> Words:
        run = self._subject.observe(conditions, keep=True, timeout=self._patience)
        return take_words(self._subject.request, run)

    def _run(self, conditions: Conditions) -> None:
        output: object
        if self._noise:
            output = self._noise.remove(self._words(conditions))
        else:
            output = self._subject.observe(conditions, timeout=self._patience).digests
        if self._seen.setdefault(conditions, output) != output:
            raise _Unrepeatable

    def _changes_output(self, conditions: Conditions) -> bool:
        """A change counts only if it comes and goes with the conditions, which chance does not."""
        if conditions not in self._seen:
            self._run(conditions)
            if self._seen[conditions] != self._seen[self._base]:
                for _ in range(self._repeats):
                    self._run(self._base)
                    self._run(conditions)
        return self._seen[conditions] != self._seen[self._base]

    def _single_factors(self, factors: list[str], variants: list[Conditions]) -> list[Cause]:
        causes = []
        for factor in factors:
            for variant in variants:
                if self._changes_output(self._base.taking([factor], variant)):
                    causes.append(Cause(factor, self._contrast(factor, variant)))
                    break
        return causes

    def _factors_together(self, factors: list[str], variant: Conditions) -> list[Cause]:
        if not self._changes_output(self._base.taking(factors, variant)):
            return []
        needed = factors
        for factor in factors:
            others = [other for other in needed if other != factor]
            if self._changes_output(self._base.taking(others, variant)):
                needed = others
        return [
            Cause(factor, f"{self._contrast(factor, variant)}, when the other causes change too")
            for factor in needed
        ]

    def _passing_time(self) -> list[Cause]:
        slow = replace(self._base, shift=-_SLOW_HEAD_START, tick=_SLOW_TICK)
        if self._base.tick is None or not self._changes_output(slow):
            return []
        return [Cause(CLOCK, "the output depends on how much time passes")]

    def _contrast(self, factor: str, variant: Conditions) -> str:
        return f"{self._base.describe(factor)} and {variant.describe(factor)} give different output"
