"""Says why a subject varies: by which factors and, with --blame, at which lines."""

from dataclasses import dataclass
from typing import Final

from detlint.verify.blame.inquiry import Blame, find_culprits
from detlint.verify.isolate import Cause, isolate
from detlint.verify.request import CLOCK, PYTHON_FACTORS, VerifyError
from detlint.verify.subject import Subject

BLAMING: Final = "looking for the line"


@dataclass(frozen=True)
class Diagnosis:
    causes: list[Cause]
    blame: Blame
    notes: list[str]


def diagnose(subject: Subject) -> Diagnosis:
    request = subject.request
    blame = blamed(subject)
    causes, notes = causes_of(blame), []
    # Pinned runs that agree leave no other cause, but they hold the factors outside Python.
    is_explained = blame.culprits and set(request.factors) <= set(PYTHON_FACTORS)
    if subject.odd is not None and not is_explained:
        subject.runner.stage = "isolating the cause"
        try:
            found = isolate(subject)
        except VerifyError as error:
            found, notes = [], [f"The cause could not be isolated: {error}."]
        if request.blame and not blame.culprits and any(cause.name == CLOCK for cause in found):
            hurried = blamed(subject, hurried=True)
            blame = hurried if hurried.culprits else blame
        causes = merged([*found, *causes])
    return Diagnosis(causes, blame, [*notes, *blame.notes])


def blamed(subject: Subject, hurried: bool = False) -> Blame:
    if not subject.request.blame:
        return Blame()
    subject.runner.stage = BLAMING
    try:
        return find_culprits(subject, hurried)
    except VerifyError as error:
        return Blame(notes=[f"No line is named: {error}."])


def causes_of(blame: Blame) -> list[Cause]:
    kinds = [culprit.kind for culprit in blame.culprits]
    return merged([Cause(kind.cause, f"a line {kind.deed}") for kind in kinds])


def merged(causes: list[Cause]) -> list[Cause]:
    """The first of each name, sorted by name."""
    by_name = {cause.name: cause for cause in reversed(causes)}
    return [by_name[name] for name in sorted(by_name)]
