"""What a cell holds for the next round, from what this round's functions wrote to it."""

from functools import cache
from typing import Final

from detlint.domain import labels as levels
from detlint.domain.labels import Site
from detlint.domain.shapes import (
    all_labels,
    keep_labels,
)
from detlint.domain.values import (
    CALLEE,
    KEPT,
    LIBRARY_TYPE,
    NONE,
    SET,
    UNKNOWN,
    Value,
)

AUDIENCE_OF_ORDERS: Final = 50
AUDIENCE: Final = 100


@cache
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


@cache
def without_unstable(written: Value) -> Value:
    return (
        keep_labels(written, lambda label: label.level == levels.SET)
        if written.unstable
        else written
    )


@cache
def is_news(known: Value, written: Value, rounds: int) -> bool:
    """Types go on being refined for ever, to ever less effect, so few of them count."""
    if _causes(known) != _causes(written):
        return True
    if written.offers & ~known.offers & (KEPT | CALLEE) or _is_seeding(written):
        return rounds < 3
    return rounds == 1 and bool(written.offers & (KEPT | LIBRARY_TYPE & ~known.offers))


def _is_seeding(value: Value) -> bool:
    return bool(value.fields) and not value.refs and value.fields[0][0][0] == "^"


def _causes(value: Value) -> list[Site]:
    return [label.place for label in all_labels(value)]
