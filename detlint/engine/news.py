"""What a cell holds for the next round, from what this round's functions wrote to it."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain.labels import Label, Site
from detlint.domain.retention import remembered
from detlint.domain.shapes import (
    all_labels,
    every_label,
    keep_labels,
)
from detlint.domain.summary import CUT_OFF, MAX_WEIGHT, OUTPUT, Summary
from detlint.domain.values import (
    CALLEE,
    KEPT,
    LIBRARY_TYPE,
    NONE,
    SET,
    UNKNOWN,
    Value,
    join_optional,
)
from detlint.rules.doubts import GUESSES, MIXED_ONCE, ONE_OVERRIDE, weight_of

AUDIENCE_OF_ORDERS: Final = 50
AUDIENCE: Final = 100
# In this many rounds, what was concluded from too little can be taken back. After them cells and
# echoes only grow, and only by what rests on no guess, so that the rounds soon end.
REVISING: Final = 3


@remembered
def for_audience(known: Value | None, written: Value, audience: int) -> Value | None:
    """One caller's order in a core class would taint all of its library. It is an escape."""
    if audience <= AUDIENCE_OF_ORDERS:
        return written
    if audience > AUDIENCE and written.kind & ~(NONE | UNKNOWN) != SET:
        return known
    return keep_labels(
        written,
        lambda label: label.level == levels.SET or (audience <= AUDIENCE and not label.can_escape),
    )


@remembered
def without_unstable(written: Value) -> Value:
    return (
        keep_labels(written, lambda label: label.level == levels.SET)
        if written.unstable
        else written
    )


@remembered
def is_news(known: Value, written: Value, rounds: int) -> bool:
    """Types go on being refined for ever, to ever less effect, so few of them count."""
    if rounds > REVISING:
        return not _causes(known) >= _causes(keep_labels(written, _is_sure))
    if _causes(known) != _causes(written):
        return True
    if written.offers & ~known.offers & (KEPT | CALLEE) or _is_seeding(written):
        return rounds < 3
    return rounds == 1 and bool(written.offers & (KEPT | LIBRARY_TYPE & ~known.offers))


def _is_seeding(value: Value) -> bool:
    return bool(value.fields) and not value.refs and value.fields[0][0][0] == "^"


def _causes(value: Value) -> set[Site]:
    return {label.place for label in every_label(value)}


def widened(known: Value | None, written: Value | None) -> Value | None:
    return join_optional(known, written and keep_labels(written, _is_sure))


def _is_sure(label: Label) -> bool:
    return not weight_of(label.doubts & GUESSES & ~ONE_OVERRIDE) and not label.doubts & MIXED_ONCE


def next_echo(known: Summary | None, summary: Summary | None, rounds: int) -> Summary | None:
    """What a recursive call is told of its callee. Nothing, while that has nothing unstable."""
    if summary is known or summary is None:
        return known
    is_early = rounds <= REVISING
    far = 2 if rounds <= 1 else 1  # or one memo would take a round for each call round a cycle
    old, new = _effects(known, is_early, far) if known else set(), _effects(summary, is_early, far)
    if len(new) > len(old) or (is_early and new != old):
        return summary._replace(wants=0, raises=(), weight=MAX_WEIGHT, effects=0)
    return known


def _effects(summary: Summary, with_guesses: bool, far: int) -> set[object]:
    values = [summary.result, *[value for _, value in (*summary.mutations, *summary.writes)]]
    found: set[object] = {
        (position, label[:4])
        for position, value in enumerate(values)
        if value.tainted
        for label in all_labels(value)
        if _is_sure(label) or (with_guesses and not label.is_far_fetched)
    }
    found.update(
        [
            (label[:4], sink.kind)
            for label, sink in summary.hits
            if sink.kind != CUT_OFF and (with_guesses or _is_sure(label))
        ]
    )
    found.update([sink.kind for sink, _, _ in summary.emits if sink.evidence == OUTPUT])
    found.update([target for target, distance in summary.appends if distance < far])
    return found
