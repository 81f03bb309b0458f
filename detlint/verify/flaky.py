"""Under pytest: which tests vary, and why. Each is looked into by running it without the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from detlint.verify.blame.culprit import Culprit
from detlint.verify.blame.inquiry import CANNOT_PIN, Blame
from detlint.verify.conditions import Conditions, conditions_of_run
from detlint.verify.diagnosis import Diagnosis, blamed, causes_of, diagnose, merged
from detlint.verify.isolate import NOT_REPEATED, Cause, isolate
from detlint.verify.pins import LISTING, Pins
from detlint.verify.reproduction import failing_command, replay_command
from detlint.verify.request import DIRECTORY_ORDER, HASH_SEED, VerifyError
from detlint.verify.runner import COLLECTION, Observation, Runner
from detlint.verify.subject import SharedRuns, Subject, one_test, some_streams
from detlint.verify.suite import Suite, is_failure, varying_tests

# Searches for a line, and for a short command, take runs of their own for each test.
_MAX_SEARCHES: Final = 6
_MAX_SHORT_COMMANDS: Final = 10
# A test has few outcomes, so that chance mimics a factor more easily than with text.
_REPEATS: Final = 4


@dataclass(frozen=True)
class FlakyTest:
    id: str
    causes: list[str]
    reproduce: str
    outcomes: list[str]  # of the plain runs


@dataclass
class Findings:
    tests: list[FlakyTest] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    culprits: list[Culprit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, diagnosis: Diagnosis) -> None:
        self.causes = merged([*self.causes, *diagnosis.causes])
        known = {culprit.place for culprit in self.culprits}
        self.culprits += [new for new in diagnosis.blame.culprits if new.place not in known]
        self.notes += [note for note in diagnosis.notes if note not in self.notes]


def examine_suite(runner: Runner, runs: Sequence[Observation]) -> Findings:
    findings = Findings()
    tests = varying_tests([run.suite for run in runs if run.suite])
    flipped = _suites_with_every_line_flipped(runner, runs[0], findings)
    candidates = tests + [test for test in varying_tests(flipped) if test not in tests]
    inquiry = _TestInquiry(runner, runs, candidates)
    for test in candidates:
        diagnosis = inquiry.diagnose(test, varies=test in tests)
        findings.add(diagnosis)
        if test in tests or diagnosis.causes:
            is_short = len(findings.tests) < _MAX_SHORT_COMMANDS
            findings.tests.append(_describe(runner, runs, test, diagnosis, is_short))
    findings.tests.sort(key=lambda test: test.id)
    collection = Subject(runner, runs, some_streams(lambda stream: stream == COLLECTION), ())
    loads_alike = len({run.suite and run.suite.uncollected for run in runs}) == 1
    may_vary = collection.odd is not None or any(s.orders != flipped[0].orders for s in flipped)
    if may_vary and loads_alike:
        diagnosis = diagnose(collection)
        if collection.odd is not None or diagnosis.causes:
            findings.notes.append(
                "The order or the ids of the collected tests vary. That breaks pytest-xdist, "
                "whose workers must all collect the same."
            )
            findings.add(diagnosis)
    files = Subject(runner, runs, some_streams(lambda stream: stream.is_file))
    if files.odd is not None:
        findings.add(diagnose(files))
    whole = Subject(runner, runs)
    if whole.odd is not None and not findings.causes:
        findings.add(diagnose(whole))
    return findings


def _suites_with_every_line_flipped(
    runner: Runner, plain: Observation, findings: Findings
) -> list[Suite]:
    """With --blame: a plain run's, then one for each variant. They show what the seeds missed."""
    request = runner.request
    if not request.blame or not plain.suite:
        return []
    runner.stage = "flipping every line"
    pins = Pins(
        pinned=frozenset([LISTING] if DIRECTORY_ORDER in request.factors else []),
        seed_varies=HASH_SEED in request.factors,
    )
    suites = [plain.suite]
    for variant in range(request.times - 1):
        conditions = replace(plain.conditions, listing=None, pins=replace(pins, default=variant))
        try:
            run = runner.observe(conditions, timeout=request.timeout or 60 + 20 * plain.seconds)
        except VerifyError as error:
            findings.notes.append(f"Not all flips of the whole suite were tried: {error}.")
            break
        if "cannot-pin" in run.events:
            findings.notes.append(CANNOT_PIN)
            break
        suites += [run.suite] if run.suite else []
    return suites


class _TestInquiry:
    def __init__(self, runner: Runner, runs: Sequence[Observation], tests: Sequence[str]) -> None:
        self._runner = runner
        self._runs = runs
        self._tests = tests
        self._shared: SharedRuns = {}
        self._searches = 0
        self._explained: dict[str, Blame] = {}

    def diagnose(self, test: str, varies: bool) -> Diagnosis:
        blame = self._explained.get(test) or self._blame(test, varies)
        if blame.culprits or not varies:
            notes = blame.notes if blame.culprits or self._searches > _MAX_SEARCHES else []
            return Diagnosis(causes_of(blame), blame, notes)
        self._runner.stage = "isolating the cause"
        try:
            causes = self._isolate(test, self._tests)
            if [cause.evidence for cause in causes] == [NOT_REPEATED]:
                causes = self._isolate(test, None)
        except VerifyError as error:
            return Diagnosis([], blame, [f"The cause could not be isolated: {error}."])
        return Diagnosis(causes, blame, blame.notes)

    def _subject(
        self, test: str, selection: Sequence[str] | None, shared: SharedRuns | None = None
    ) -> Subject:
        # Under -x, some runs end before the test.
        runs = [run for run in self._runs if run.suite and run.suite.outcome(test)]
        is_file = any(run.suite and test in run.suite.uncollected for run in self._runs)
        runs = list(self._runs) if is_file or not runs else runs
        return Subject(self._runner, runs, one_test(test), selection, shared)

    def _isolate(self, test: str, selection: Sequence[str] | None) -> list[Cause]:
        return isolate(self._subject(test, selection, self._shared), _REPEATS)

    def _blame(self, test: str, varies: bool) -> Blame:
        if not self._runner.request.blame:
            return Blame()
        self._searches += 1
        if self._searches > _MAX_SEARCHES:
            return Blame(notes=["Not every test was looked into; mend these and run again."])
        blame = blamed(self._subject(test, [test]))
        if varies and not blame.culprits and blame.is_repeatable:
            # It may vary only with what other tests leave behind.
            blame = blamed(self._subject(test, None))
        if blame.culprits:
            self._explain_others(blame)
        return blame

    def _explain_others(self, blame: Blame) -> None:
        """One line often fails many tests. Three pairs of runs show which."""
        others = [test for test in self._tests if test not in self._explained]
        if len(self._tests) < 2 or not blame.flips:
            return
        first = self._runs[0].conditions
        for culprit, pair in zip(blame.culprits, blame.flips, strict=True):
            suites = [
                self._runner.observe(_with_pins(first, turn, pins, others)).suite
                for turn, pins in enumerate(pair * 3)
            ]
            for test in others:
                outcomes = [suite and suite.outcome(test) for suite in suites]
                if all(outcomes) and outcomes[0] != outcomes[1] and outcomes == outcomes[:2] * 3:
                    earlier = self._explained.get(test, Blame()).culprits
                    self._explained[test] = Blame([*earlier, culprit])


def _with_pins(first: Conditions, turn: int, pins: Pins, tests: Sequence[str]) -> Conditions:
    moved = first.taking([HASH_SEED] if pins.seed_varies else [], conditions_of_run(turn))
    return replace(moved, listing=None, pins=replace(pins, turn=turn), tests=tuple(tests))


def _describe(
    runner: Runner, runs: Sequence[Observation], test: str, diagnosis: Diagnosis, is_short: bool
) -> FlakyTest:
    outcomes = [(run.suite and run.suite.outcome(test)) or "not run" for run in runs]
    causes = [cause.name for cause in diagnosis.causes]
    failing = [run for run, outcome in zip(runs, outcomes, strict=True) if is_failure(outcome)]
    # One that never fails, but is skipped at times, gets the command for its other outcome.
    odd = [run for run, outcome in zip(runs, outcomes, strict=True) if outcome != outcomes[0]]
    shown = (failing or odd or runs)[0]
    if is_short and (failing or not odd):
        runner.stage = "looking for a command that fails"
        command = failing_command(runner, test, shown, causes)
    else:
        command = replay_command(runner.request, shown.conditions)
    return FlakyTest(test, causes, command, outcomes)
