"""Finds the units, be they lines or callers, whose flip alone changes the output."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations
from typing import Final, TypeVar

Unit = TypeVar("Unit", bound=Hashable)
Changes = Callable[[Sequence[Unit]], bool]

# With more lines than this that each matter, only pairs of them are tried for cancelling out.
_ALL_SUBSETS_UP_TO: Final = 4
_MAX_IN_GROUP: Final = 8


def grouped(units: Iterable[Unit], given: Callable[[Unit], Iterable[object]]) -> list[list[Unit]]:
    """Units that were given something in common, ordered by their last member.

    They may rely on agreeing, as two loops over one set do that fill a table's head and its row.
    Flipping one of them alone would then break a sound program.
    """
    order = {unit: index for index, unit in enumerate(units)}
    leader = {unit: unit for unit in order}

    def top(unit: Unit) -> Unit:
        while leader[unit] != unit:
            unit = leader[unit]
        return unit

    first_given: dict[object, Unit] = {}
    for unit in order:
        for thing in given(unit):
            leader[top(first_given.setdefault(thing, unit))] = top(unit)
    groups: dict[Unit, list[Unit]] = {}
    for unit in order:
        groups.setdefault(top(unit), []).append(unit)
    return sorted(groups.values(), key=lambda group: order[group[-1]])


def one_of(groups: Sequence[Sequence[Unit]], changes: Changes[Unit]) -> int | None:
    """All the groups together change the output. The index of one that does so alone, if any."""

    def matter(start: int, end: int) -> bool:
        return changes(list(chain.from_iterable(groups[start:end])))

    # What is reached last is nearest to the output, and most often the one.
    start, end = 0, len(groups) - 1
    if matter(end, end + 1):
        return end
    while end - start > 1:
        middle = (start + end) // 2
        start, end = (middle, end) if matter(middle, end) else (start, middle)
    return start if end > start and matter(start, end) else None


def guilty_in(group: Sequence[Unit], changes: Changes[Unit]) -> list[Unit]:
    """The group as a whole changes the output. Those of it that do, and not by disagreeing."""
    quiet = list(group)
    loud: list[Unit] = []
    while quiet and changes(quiet):
        index = one_of([[unit] for unit in quiet], changes)
        if index is None:
            break
        if len(loud) == _MAX_IN_GROUP:
            return []
        loud.append(quiet.pop(index))
    innocent: set[Unit] = set()
    for subset in _subsets(loud):
        if innocent.isdisjoint(subset) and not changes([*quiet, *subset]):
            innocent.update(subset)
    return [unit for unit in group if unit in loud and unit not in innocent]


def _subsets(units: Sequence[Unit]) -> Iterator[Sequence[Unit]]:
    sizes = range(1, len(units)) if len(units) <= _ALL_SUBSETS_UP_TO else (1, 2, len(units) - 1)
    return chain.from_iterable(combinations(units, size) for size in sizes)
