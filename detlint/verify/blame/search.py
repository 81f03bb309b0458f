"""Looks for the guilty lines under one choice of pins, and confirms each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from typing import Final

from detlint.verify.blame.bisection import grouped, guilty_in, one_of
from detlint.verify.blame.callers import Origin, trace_origin
from detlint.verify.blame.culprit import KINDS, Culprit
from detlint.verify.blame.trials import Trials
from detlint.verify.difference import first_difference
from detlint.verify.pins import CLOCK_READING, FIRST_HASHED, FROZEN, RANDOM, Pins, Place, Site
from detlint.verify.request import TimedOut

_VALUES: Final = (CLOCK_READING, RANDOM)
_MAX_CULPRITS: Final = 8
# Beyond this many, lines that take the order of the same sets are told as one.
_FEW: Final = 3
# Variants that must leave the output alone, for all but the lines found, before the search ends.
_QUIET_VARIANTS: Final = 3
# Runs that must agree with the flip, and with the pins, after a line was picked. Each halves the
# chance that a coin which the pins miss got it picked. Threads and processes are such coins.
_CONFIRMATIONS: Final = 3
_CONFIRMATIONS_IF_CONCURRENT: Final = 6


@dataclass(frozen=True)
class Flip:
    """Sites go from `background` to `variant`, while the rest of `among` stay."""

    trials: Trials
    variant: int
    background: int = 0
    among: Sequence[Site] = ()

    def pins(self, sites: Sequence[Site], frozen: Sequence[Site] = ()) -> Pins:
        return self.trials.flipping(
            dict.fromkeys(self.among, self.background)
            | dict.fromkeys(frozen, FROZEN)
            | dict.fromkeys(sites, self.variant)
        )

    def changes(self, sites: Sequence[Site]) -> bool:
        result = self.trials.result
        return result(self.pins(sites)).digests != result(self.pins(())).digests


@dataclass(frozen=True)
class Accused:
    site: Site
    flip: Flip
    group: Site
    origin: Origin


class Search:
    def __init__(self, trials: Trials, variants: int) -> None:
        self.notes: list[str] = []
        self.accused: list[Accused] = []
        self._trials = trials
        self._variants = variants
        self._remaining = grouped(trials.survey.marks, trials.survey.shared_by)
        is_concurrent = "concurrent" in trials.pinned_run.events
        self._confirmations = _CONFIRMATIONS_IF_CONCURRENT if is_concurrent else _CONFIRMATIONS
        self._agreements_needed = 0

    def culprits(self) -> dict[Culprit, tuple[Pins, Pins]]:
        """Each with the pins of its two outputs."""
        quiet = 0
        for variant in range(1, self._variants + 1):
            self._exhaust(variant)
            quiet += bool(self.accused)
            if quiet == _QUIET_VARIANTS or not self._remaining:
                break
        while self._trials.agreements < self._agreements_needed:
            self._trials.repeat(self._trials.pins)
        self.accused = [accused for accused in self.accused if self._stands_alone(accused)]
        return self._worth_telling()

    def _exhaust(self, variant: int) -> None:
        while sites := list(chain.from_iterable(self._remaining)):
            flip = Flip(self._trials, variant)
            if not flip.changes(sites):
                return
            if len(self.accused) >= _MAX_CULPRITS and self._give_up_on_some():
                continue
            index = one_of(self._remaining, flip.changes)
            if index is None:
                # As when either of two lines fails a test, and both do so when pinned.
                flip = Flip(self._trials, 0, variant, sites)
                index = one_of(self._remaining, flip.changes)
            if index is None:
                self._trials.repeat(flip.pins(()))
                self._note(
                    "The output also changes with several lines at once, and with none alone."
                )
                return
            group = self._remaining.pop(index)
            guilty = guilty_in(group, flip.changes)
            if not guilty:
                self._note("Lines that share a set or a clock change the output only together.")
            for site in guilty:
                self._confirm(site, flip, group[0])

    def _give_up_on_some(self) -> bool:
        """Not yet on lines through which the accused may matter, and which would clear them."""
        by_fields = self._trials.survey.remarks["by-fields"]
        kept = [
            group
            for group in self._remaining
            if len(self.accused) < 2 * _MAX_CULPRITS
            and (group[0][0] in _VALUES or by_fields.intersection(group))
        ]
        if len(kept) == len(self._remaining):
            return False
        self._note("More lines may vary than are named; mend these and run again.")
        self._remaining = kept
        return True

    def _confirm(self, site: Site, flip: Flip, group: Site) -> None:
        trials, pins = self._trials, flip.pins([site])
        for _ in range(self._confirmations - 1):
            trials.repeat(pins)
        for _ in range(self._confirmations if flip.background else 0):
            trials.repeat(flip.pins(()))
        self._agreements_needed = trials.agreements + self._confirmations
        trials.require_plausible([trials.result(pins), trials.result(flip.pins(()))])
        origin = trace_origin(trials, site, pins, flip.pins(()), flip.background)
        self.accused.append(Accused(site, flip, group, origin))

    def _stands_alone(self, accused: Accused) -> bool:
        """A line may matter only through a guilty one, by changing which uuid goes to which item,
        how often the clock was read, or the fields by which objects are put in order.
        """
        remarks = self._trials.survey.remarks
        site, others = accused.site, [a.site for a in self.accused if a.site != accused.site]
        is_value = site[0] in _VALUES
        if not is_value and site not in remarks["tied"] and remarks["tied"].intersection(others):
            return False
        feeding = {CLOCK_READING: (), RANDOM: (CLOCK_READING,)}.get(site[0], _VALUES)
        by_fields = set() if site in remarks["by-fields"] else remarks["by-fields"]
        frozen = [other for other in others if other[0] in feeding or other in by_fields]
        if not frozen:
            return True
        without, flipped = (
            replace(pins, pinned=pins.pinned | {FIRST_HASHED}, same_seed=True)
            for pins in (accused.flip.pins((), frozen), accused.flip.pins([site], frozen))
        )
        try:
            outputs = [self._trials.run(pins).digests for pins in (without, flipped) * 2]
        except TimedOut:
            return False
        return outputs[0] != outputs[1] and outputs[:2] == outputs[2:]

    def _worth_telling(self) -> dict[Culprit, tuple[Pins, Pins]]:
        named = [accused for accused in self.accused if accused.origin.is_programs]
        for accused in self.accused:
            if not accused.origin.is_programs:
                self._note(
                    "The output varies with what the standard library does on its own, as while a "
                    f"module is imported ({accused.site[1]}:{accused.site[2]})."
                )
        named = list({accused.site[1:]: accused for accused in named}.values())
        if len(named) > _FEW:
            told = list({accused.group: accused for accused in named}.values())
            if len(told) < len(named):
                self._note("Further lines vary with the same sets or clock as those named.")
            named = told
        return {
            self._culprit(accused): (accused.flip.pins(()), accused.flip.pins([accused.site]))
            for accused in sorted(named, key=lambda accused: accused.site[1:])
        }

    def _culprit(self, accused: Accused) -> Culprit:
        origin, (kind, path, line) = accused.origin, accused.site
        before = self._trials.pinned_run
        if accused.flip.background:
            before = self._trials.repeat(accused.flip.pins(()), keep=True)
        runs = before.number, origin.run.number
        place, function, stack = (path, line), origin.function, origin.callers
        if _is_pytests(place) and origin.made and not _is_pytests(origin.made):
            # As for a set given to `parametrize`: the line to change is the one that gave it.
            place, function, stack = origin.made, "<module>", ()
        elif not _is_pytests(place):
            stack = tuple(takewhile(lambda caller: not _is_pytests(caller), stack))
        return Culprit(
            kind=KINDS.get((kind, origin.flavour)) or KINDS[kind, ""],
            place=place,
            function=function,
            made=origin.made,
            stack=stack,
            difference=first_difference(self._trials.subject.request, before, origin.run, runs),
        )

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def _is_pytests(place: Place) -> bool:
    return "/_pytest/" in place[0] or "/pluggy/" in place[0]
