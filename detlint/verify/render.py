"""Writes an outcome as text or JSON."""

import dataclasses
import json
import linecache
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Final

from detlint.report.escaping import printable
from detlint.verify.blame.culprit import Culprit
from detlint.verify.difference import Difference
from detlint.verify.flaky import FlakyTest
from detlint.verify.pins import Place
from detlint.verify.score import NOT_CHECKED
from detlint.verify.session import Outcome
from detlint.verify.suspects import Suspects
from detlint.version import __version__

_MAX_SUSPECTS_SHOWN: Final = 10
_MAX_CALLERS_SHOWN: Final = 4
_MAX_SOURCE: Final = 160


def as_text(outcome: Outcome, suggests_blame: bool) -> str:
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
    for test in outcome.tests:
        text += _as_lines([f"Test: {test.id} ({_describe_test(test)})"])
        # Commands are the user's own, whose line ends and tabs must survive being pasted.
        text += f"  fails under: {test.reproduce}\n"
    text += _as_lines([line for culprit in outcome.culprits for line in _culprit_lines(culprit)])
    if outcome.reproduce:
        text += f"Reproduce: {outcome.reproduce}\n"
    if suggests_blame and outcome.difference and outcome.ran_python:
        text += "Add --blame to find the line.\n"
    return text


def _describe_test(test: FlakyTest) -> str:
    counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(test.outcomes).items())
    return "; ".join(filter(None, [f"runs: {counts}", ", ".join(test.causes)]))


def _culprit_lines(culprit: Culprit) -> list[str]:
    lines = [f"Culprit: {_named(culprit.place)} in {culprit.function} {culprit.kind.deed}"]
    lines += _source(culprit.place)
    if culprit.made and culprit.made != culprit.place:
        lines += [f"  made at {_named(culprit.made)}", *_source(culprit.made)]
    for caller in culprit.stack[:_MAX_CALLERS_SHOWN]:
        lines += [f"  called from {_named(caller)}", *_source(caller)]
    difference = culprit.difference
    lines.append(f"  flipping this line alone changes {_where(difference)}")
    lines += [
        f"    {label} {_excerpt(excerpt)}"
        for label, excerpt in zip(("from:", "to:  "), difference.excerpts, strict=True)
    ]
    return [*lines, f"  remedy: {culprit.kind.remedy}"]


def _shown_path(path: str) -> str:
    """Relative to the working folder, if it lies there."""
    if path.startswith("<"):
        return path
    for candidate in (Path(os.path.normpath(path)), Path(os.path.realpath(path))):
        if candidate.is_relative_to(Path.cwd()):
            return candidate.relative_to(Path.cwd()).as_posix()
    return os.path.normpath(path)


def _named(place: Place) -> str:
    return f"{_shown_path(place[0])}:{place[1]}"


def _source(place: Place) -> list[str]:
    linecache.checkcache(place[0])
    text = linecache.getline(*place).strip() if os.path.isfile(place[0]) else ""
    return [f"      {text[:_MAX_SOURCE]}{'...' * (len(text) > _MAX_SOURCE)}"] if text else []


def _place_as_json(place: Place) -> dict[str, object]:
    return {"path": _shown_path(place[0]), "line": place[1]}


def _culprit_as_json(culprit: Culprit) -> dict[str, object]:
    return {
        "cause": culprit.kind.cause,
        **_place_as_json(culprit.place),
        "function": culprit.function,
        "made": culprit.made and _place_as_json(culprit.made),
        "stack": [_place_as_json(caller) for caller in culprit.stack],
    }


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


def _where(difference: Difference) -> str:
    place = difference.output
    if difference.json_path:
        kind = "only the order differs" if difference.only_order else "the values differ"
        place += f" at {difference.json_path} ({kind})"
    if difference.line is not None:
        place += f", line {difference.line}"
    if difference.offset is not None:
        place += f", byte offset {difference.offset}"
    return place


def _excerpt(excerpt: str | None) -> str:
    return "(absent)" if excerpt is None else excerpt


def _difference_lines(difference: Difference) -> list[str]:
    return [
        f"First difference: {_where(difference)}",
        *(
            f"  run {run}: {_excerpt(excerpt)}"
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
        "culprits": [_culprit_as_json(culprit) for culprit in outcome.culprits],
        "tests": [
            {"id": test.id, "causes": test.causes, "reproduce": test.reproduce}
            for test in outcome.tests
        ],
    }
    # The difference quotes output that varies, so it cannot be part of `data`.
    difference = outcome.difference and dataclasses.asdict(outcome.difference)
    return envelope(not outcome.difference, data, duration_ms, difference=difference)


def envelope(ok: bool, data: Mapping[str, object], duration_ms: int, **volatile: object) -> str:
    meta = {"version": __version__, "duration_ms": duration_ms, **volatile}
    return json.dumps({"ok": ok, "data": data, "meta": meta}, indent=2) + "\n"
