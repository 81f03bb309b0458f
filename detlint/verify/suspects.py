"""The static findings, in the code that ran, that could explain a cause."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

from detlint.causes import CONFIDENCE
from detlint.report.finding import Finding
from detlint.verify.conditions import plan_runs
from detlint.verify.request import (
    CLOCK,
    DIRECTORY_ORDER,
    ENTROPY,
    HASH_SEED,
    LOCALE,
    TIMEZONE,
    Request,
    VerifyError,
)
from detlint.verify.runner import Progress, open_runner

_CODES: Final = {
    HASH_SEED: ("DET101", "DET104", "DET204"),
    DIRECTORY_ORDER: ("DET102", "DET104"),
    CLOCK: ("DET203", "DET206"),
    TIMEZONE: ("DET207",),
    LOCALE: ("DET207",),
    ENTROPY: ("DET103", "DET104", "DET201", "DET202", "DET205"),
}


class Suspects(NamedTuple):
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()


def find_suspects(
    causes: Iterable[str], request: Request, progress: Progress | None = None
) -> Suspects:
    codes = {code for cause in causes for code in _CODES.get(cause, ())}
    if not codes:
        return Suspects()
    try:
        from detlint.config.settings import Overrides
        from detlint.project.run import Request as CheckRequest
        from detlint.project.run import run

        # Without the cache, which would be left behind in the user's project.
        # Doubtful findings too: that the output varies, and that they ran, speaks for them.
        reported = run(CheckRequest(["."], Overrides(confidence="low"), use_cache=False)).reported
    except Exception as error:  # The verdict stands whatever happens to the static check.
        return Suspects(notes=[f"No suspects are listed: {error}"])
    findings = [item.finding for item in reported if item.finding.code in codes]
    findings.sort(key=lambda finding: CONFIDENCE.index(finding.confidence))
    return _those_that_ran(findings, request, progress) if findings else Suspects()


def _those_that_ran(
    findings: Sequence[Finding], request: Request, progress: Progress | None
) -> Suspects:
    paths = {finding.path: os.path.realpath(finding.path) for finding in findings}
    conditions = replace(plan_runs(request)[0], traced=tuple(paths.values()))
    try:
        with open_runner(request, progress) as runner:
            runner.stage = "seeing which findings are reached"
            run = runner.observe(conditions)
    except (VerifyError, OSError) as error:
        return Suspects(notes=[f"No suspects are listed: {error}"])
    if "traced-by-another" in run.events:
        note = "Suspects may be in code that never ran, as the command has a tracer of its own."
        return Suspects(findings, [note])
    lines, files = set(run.trace), {path for path, _ in run.trace}

    def ran(finding: Finding) -> bool:
        path = paths[finding.path]
        if path in files and not _is_python(path):
            return True  # A template runs as generated code, whose lines are not its own.
        return any((path, line) in lines for line in range(finding.line, finding.end_line + 1))

    return Suspects([finding for finding in findings if ran(finding)])


def _is_python(path: str) -> bool:
    return Path(path).suffix in ("", ".py", ".pyw")
