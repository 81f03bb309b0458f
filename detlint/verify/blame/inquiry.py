"""Pins no more than it takes to make the command repeat itself, and has that searched."""

from dataclasses import dataclass, field
from typing import Final

from detlint.verify.blame.culprit import Culprit
from detlint.verify.blame.search import Search
from detlint.verify.blame.trials import CannotPin, Disturbed, Trials, Unrepeatable
from detlint.verify.pins import CLOCK_READING, FIRST_HASHED, HASH, SHORT_CUTS, TIMERS, Pins
from detlint.verify.request import TimedOut
from detlint.verify.subject import Subject

# Beyond sets, listings and random values. The more is pinned, the likelier a program is upset.
_LADDER: Final = (
    frozenset[str](),
    frozenset([HASH, CLOCK_READING, TIMERS, FIRST_HASHED]),
    frozenset([HASH, FIRST_HASHED, SHORT_CUTS]),
    frozenset([CLOCK_READING, SHORT_CUTS]),
)
# How much faster a flipped line's clock runs. The second shows in rounded durations too.
_RATE: Final = 1.37
_HURRIED_RATE: Final = 1370.137
_VARIANTS_IF_VARYING: Final = 13

CANNOT_PIN: Final = (
    "No line is named: that needs CPython 3.10 to 3.14 with ctypes, and one of the command's "
    "interpreters is another, or does not lay out its types as expected."
)
_NOT_REACHED: Final = "No line is named: the start-up code did not reach the command's Python."
_UNREPEATABLE: Final = (
    "No line is named: runs differ even with sets, listings, hash(), random values and clocks "
    "pinned. That leaves threads, addresses, process ids, code that is not Python, and state left "
    "by the last run; see --ignore-pattern and --prepare."
)
_DISTURBED: Final = "No line is named: with its sources of variation pinned, the command fails."
_TOO_SLOW: Final = "No line is named: a run with pinned or flipped lines did not end in time."
_NO_FLIP: Final = "No line is named: no flip of a line changes the output."


@dataclass(frozen=True)
class Blame:
    culprits: list[Culprit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flips: list[tuple[Pins, Pins]] = field(default_factory=list)  # each culprit's two outputs
    is_repeatable: bool = False  # pinned runs agreed


def find_culprits(subject: Subject, hurried: bool = False) -> Blame:
    """`hurried` is for an output that depends on how much time passes. It trips time limits too."""
    varies = subject.odd is not None
    if not any("python" in run.events for run in subject.runs):
        return Blame(notes=[_NOT_REACHED] * varies)
    variants = _VARIANTS_IF_VARYING if varies else 2 * subject.request.times - 1
    failures: dict[frozenset[str], str] = {}
    for pinned in _LADDER[1:2] if hurried else _LADDER:
        try:
            trials = Trials(subject, pinned, _HURRIED_RATE if hurried else _RATE)
            if pinned:
                trials.require_plausible([trials.pinned_run])
            search = Search(trials, variants)
            culprits = search.culprits()
        except CannotPin:
            return Blame(notes=[CANNOT_PIN])
        except (Unrepeatable, Disturbed, TimedOut) as error:
            reasons = {Unrepeatable: _UNREPEATABLE, Disturbed: _DISTURBED, TimedOut: _TOO_SLOW}
            failures[pinned] = reasons[type(error)]
            continue
        if not varies and not trials.saw_a_plain_output:
            return Blame(notes=["No line is named: pinning alone changes the command's output."])
        if culprits or not varies:
            return Blame(list(culprits), search.notes, list(culprits.values()), True)
        if pinned:
            return Blame(notes=search.notes or [_NO_FLIP], is_repeatable=True)
    return Blame(notes=[failures[_LADDER[1]]])
