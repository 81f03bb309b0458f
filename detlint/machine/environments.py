"""The variables at one point of a function, and how two ways to that point are joined."""

from collections.abc import ItemsView, Iterator, MutableMapping, ValuesView
from typing import Final

from detlint.domain.values import Value, join

_MOST_RECENT: Final = 32


class LongEnvironment(MutableMapping[str, Value]):
    """For a long body. Copies share the settled variables, so a branch costs what it changes."""

    __slots__ = ("recent", "settled")

    def __init__(self, settled: dict[str, Value], recent: dict[str, Value]) -> None:
        self.settled = settled  # never changed
        self.recent = recent

    def __getitem__(self, name: str) -> Value:
        return self.recent.get(name) or self.settled[name]

    def __setitem__(self, name: str, value: Value) -> None:
        self.recent[name] = value

    def __delitem__(self, name: str) -> None:
        if name in self.settled:
            self.settled, self.recent = self.settled | self.recent, {}
            del self.settled[name]
        else:
            del self.recent[name]

    def __contains__(self, name: object) -> bool:
        return name in self.recent or name in self.settled

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self.settled) + sum(name not in self.settled for name in self.recent)

    def items(self) -> ItemsView[str, Value]:
        return self._whole().items()

    def values(self) -> ValuesView[Value]:
        return self._whole().values()

    def copy(self) -> "LongEnvironment":
        return LongEnvironment(self.settled, self.recent.copy())

    def settle(self) -> None:
        """For between statements: copies from before and after are slow to compare."""
        if len(self.recent) > _MOST_RECENT:
            self.settled, self.recent = self._whole(), {}

    def _whole(self) -> dict[str, Value]:
        return self.settled | self.recent


Environment = dict[str, Value] | LongEnvironment


def merge(first: Environment | None, second: Environment) -> Environment:
    """Join the second into the first, which is changed."""
    if first is None:
        return second.copy()
    if type(first) is dict and first == second:  # usual, and quick to find out
        return first
    for name, value in possible_changes(first, second):
        other = first.get(name)
        if other is None:
            if name[0] != ":":
                first[name] = value
        elif other is not value:
            first[name] = join(other, value)
    return first


def possible_changes(before: Environment, after: Environment) -> ItemsView[str, Value]:
    """The variables of `after`, or at least those that differ from `before`."""
    if (
        type(before) is LongEnvironment
        and type(after) is LongEnvironment
        and before.settled is after.settled
    ):
        settled = after.settled
        untouched = {name: settled[name] for name in before.recent if name in settled}
        return (untouched | after.recent).items()
    return after.items()
