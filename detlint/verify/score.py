"""Grades a command that prints JSON, from 0 to 3."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

from detlint.verify import documents
from detlint.verify.conditions import Conditions
from detlint.verify.request import Request
from detlint.verify.runner import STDOUT, Observation, open_runner

NOT_CHECKED: Final = (
    "that ids are derived from content",
    "that volatile fields are marked as such in a schema",
)
_FLAG: Final = "--stable-output"
_UNKNOWN_FLAG: Final = "--detlint-no-such-option"


@dataclass(frozen=True)
class Score:
    grade: int
    reason: str


def grade(request: Request, runs: Sequence[Observation]) -> Score:
    """Every run must have printed JSON, and have kept its copy if it differs from the first."""
    first = documents.without_meta(documents.read_document(runs[0].copies[STDOUT]))
    differing = [run for run in runs if run.digests[STDOUT] != runs[0].digests[STDOUT]]
    order = values = False
    for run in differing:
        other = documents.without_meta(documents.read_document(run.copies[STDOUT]))
        order = order or documents.array_order_differs(first, other)
        values = values or documents.values_differ(first, other)
    if order and values:
        return Score(0, "array order and values both vary")
    if differing:
        what = "values vary" if values else f"{'array' if order else 'key'} order varies"
        return Score(1, what)
    if shortfall := _stable_output_shortfall(request, runs):
        return Score(2, f'nothing outside "meta" varies, but {shortfall}')
    return Score(3, f'nothing outside "meta" varies, and with {_FLAG} no byte does')


def _stable_output_shortfall(request: Request, runs: Sequence[Observation]) -> str | None:
    as_bytes = replace(request, score=False, compare_data=False)
    conditions = runs[0].conditions
    with open_runner(as_bytes.with_argument(_FLAG)) as runner:
        first = runner.observe(conditions, keep=True)
        printed = first.copies[STDOUT]
        if first.status != runs[0].status or documents.read_document(printed) is documents.NOT_JSON:
            return f"the command does not accept {_FLAG}"
        if any(runner.observe(run.conditions).digests != first.digests for run in runs[1:]):
            return f"the output with {_FLAG} is not byte-identical"
        had_effect = printed.read_bytes() != runs[0].copies[STDOUT].read_bytes()
    if not had_effect and _ignores_options(as_bytes, conditions, first):
        return f"the command ignores {_FLAG}, as it does any unknown option"
    return None


def _ignores_options(request: Request, conditions: Conditions, usual: Observation) -> bool:
    with open_runner(request.with_argument(_UNKNOWN_FLAG)) as runner:
        return runner.observe(conditions).digests == usual.digests
