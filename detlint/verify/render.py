"""Writes an outcome as text or JSON."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Final

from detlint.report.escaping import printable
from detlint.verify.difference import Difference
from detlint.verify.score import NOT_CHECKED
from detlint.verify.session import Outcome
from detlint.verify.suspects import Suspects
from detlint.version import __version__

_MAX_SUSPECTS_SHOWN: Final = 10


def as_text(outcome: Outcome) -> str:
    lines = [outcome.verdict]
    if outcome.score:
        lines.append(f"SCORE {outcome.score.grade}/3: {outcome.score.reason}.")
        lines.append(f"Running cannot check {' or '.join(NOT_CHECKED)}.")
    if outcome.boundary:
        lines.append(outcome.boundary)
    if outcome.difference:
        lines += _difference_lines(outcome.difference)
    lines += [f"Cause: {cause.name} ({cause.evidence})." for cause in outcome.causes]
    if outcome.removed_variables is not None:
        names = ", ".join(outcome.removed_variables) or "nothing"
        lines.append(f"Removed from the environment: {names}")
    lines += outcome.notes
    text = _as_lines(lines)
    if outcome.reproduce:
        # The user's own command, whose line ends and tabs must survive being pasted.
        text += f"Reproduce: {outcome.reproduce}\n"
    return text


def suspects_as_text(suspects: Suspects) -> str:
    findings = suspects.findings
    lines = ["Suspects:"] if findings else []
    lines += [
        f"  {found.path}:{found.line}:{found.column}: {found.code} {found.message}"
        for found in findings[:_MAX_SUSPECTS_SHOWN]
    ]
    if len(findings) > _MAX_SUSPECTS_SHOWN:
        lines.append(f"  and {len(findings) - _MAX_SUSPECTS_SHOWN} more; see `detlint check`")
    return _as_lines([*lines, *suspects.notes])


def _as_lines(lines: Sequence[str]) -> str:
    return "".join(f"{printable(line)}\n" for line in lines)


def _difference_lines(difference: Difference) -> list[str]:
    place = difference.output
    if difference.json_path:
        kind = "only the order differs" if difference.only_order else "the values differ"
        place += f" at {difference.json_path} ({kind})"
    if difference.line is not None:
        place += f", line {difference.line}"
    if difference.offset is not None:
        place += f", byte offset {difference.offset}"
    return [
        f"First difference: {place}",
        *(
            f"  run {run}: {'(absent)' if excerpt is None else excerpt}"
            for run, excerpt in zip(difference.runs, difference.excerpts, strict=True)
        ),
    ]


def as_json(outcome: Outcome, suspects: Suspects, duration_ms: int) -> str:
    score = outcome.score
    data = {
        "verdict": outcome.verdict,
        "causes": [cause.name for cause in outcome.causes],
        "runs": outcome.runs,
        "varied": outcome.varied,
        "boundary": outcome.boundary,
        "reproduce": outcome.reproduce,
        "suspects": [dataclasses.asdict(found) for found in suspects.findings],
        "score": score and score.grade,
        "score_reason": score and score.reason,
        "not_checked": list(NOT_CHECKED) if score else [],
        "removed_variables": outcome.removed_variables or [],
        "notes": [*outcome.notes, *suspects.notes],
    }
    # The difference quotes output that varies, so it cannot be part of `data`.
    difference = outcome.difference and dataclasses.asdict(outcome.difference)
    return envelope(not outcome.difference, data, duration_ms, difference=difference)


def envelope(ok: bool, data: Mapping[str, object], duration_ms: int, **volatile: object) -> str:
    meta = {"version": __version__, "duration_ms": duration_ms, **volatile}
    return json.dumps({"ok": ok, "data": data, "meta": meta}, indent=2) + "\n"
