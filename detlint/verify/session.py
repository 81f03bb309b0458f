"""Runs a request from start to verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from detlint.verify.blame.culprit import Culprit
from detlint.verify.boundary import boundary, caveats, factors_varied
from detlint.verify.conditions import plan_runs
from detlint.verify.diagnosis import diagnose
from detlint.verify.difference import Difference, first_difference
from detlint.verify.flaky import Findings, FlakyTest, examine_suite
from detlint.verify.isolate import Cause
from detlint.verify.request import Request, VerifyError
from detlint.verify.runner import (
    STDOUT,
    Observation,
    Progress,
    Runner,
    describe_status,
    open_runner,
    require_started,
    with_detail,
)
from detlint.verify.score import Score, grade
from detlint.verify.subject import Subject


@dataclass(frozen=True)
class Outcome:
    runs: int
    varied: list[str]
    removed_variables: list[str] | None  # None without --hermetic
    notes: list[str]
    ran_python: bool
    score: Score | None
    boundary: str | None = None
    difference: Difference | None = None
    causes: tuple[Cause, ...] = ()
    reproduce: str | None = None
    culprits: Sequence[Culprit] = ()
    tests: Sequence[FlakyTest] = ()
    all_runs: int = 0

    @property
    def verdict(self) -> str:
        return "VARYING" if self.difference else "INVARIANT"


def verify(request: Request, progress: Progress | None = None) -> Outcome:
    """Raises VerifyError when there can be no verdict."""
    if request.score:
        request = replace(request, ignore_stderr=True)
    try:
        with open_runner(request, progress) as runner:
            return _judge(runner, _run_all(runner))
    except OSError as error:
        raise VerifyError(f"cannot record the runs in a temporary folder: {error}") from None


def _run_all(runner: Runner) -> list[Observation]:
    request = runner.request
    runs: list[Observation] = []
    for conditions in plan_runs(request):
        # Only the first run and the first that differs from it are shown; a grade needs them all.
        keep = request.score or all(run.digests == runs[0].digests for run in runs)
        run = runner.observe(conditions, keep=keep)
        require_started(run)
        if request.score and STDOUT not in run.documents:
            raise _error("--score needs a JSON object or array on stdout", run)
        if runs and run.digests == runs[0].digests:
            run.discard_copies()
        runs.append(run)
    for pattern in request.files:
        if not any(run.matches[pattern] for run in runs):
            raise _error(f"--files: {pattern} never appeared", runs[0])
    if request.compare_data and not any(run.documents for run in runs):
        where = "on stdout or in a listed file"
        raise _error(f'--compare data needs a JSON object with a "data" key {where}', runs[0])
    return runs


def _error(problem: str, run: Observation) -> VerifyError:
    if run.status:
        problem += f"; the command failed with {describe_status(run.status)}"
        problem = with_detail(problem, run.last_error)
    return VerifyError(problem)


def _judge(runner: Runner, runs: list[Observation]) -> Outcome:
    request = runner.request
    outcome = Outcome(
        runs=len(runs),
        varied=factors_varied(runner, runs),
        removed_variables=runner.removed if request.hermetic else None,
        notes=caveats(runner, runs),
        ran_python=any("python" in run.events for run in runs),
        score=grade(request, runs) if request.score else None,
    )
    subject = Subject(runner, runs)
    # Now, while both runs' copies are there.
    odd = subject.odd
    difference = first_difference(request, runs[0], runs[odd], (1, odd + 1)) if odd else None
    findings = Findings()
    if any(run.suite for run in runs):
        findings = examine_suite(runner, runs)
    else:
        findings.add(diagnose(subject))
    outcome = replace(outcome, notes=[*outcome.notes, *findings.notes], all_runs=runner.count)
    if difference is None and findings.culprits:
        difference = findings.culprits[0].difference
        note = f"The {len(runs)} plain runs agreed by chance; a flipped line shows the difference."
        outcome.notes.append(note)
    if difference is None:
        return replace(outcome, boundary=boundary(runner, runs))
    guilty = tuple(cause.name for cause in findings.causes if cause.name in request.factors)
    return replace(
        outcome,
        difference=difference,
        causes=tuple(findings.causes),
        reproduce=request.command_line(guilty if findings.causes else request.factors),
        culprits=findings.culprits,
        tests=findings.tests,
    )
