"""Results that are kept from one update to the next, until something that they rest on changes."""

from collections.abc import Callable, Collection, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    """analysis/grounds.py names what a result can rest on."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[Any, object, set[Hashable]]] = {}
        self._grounds: set[Hashable] | None = None  # of the result that is being worked out

    def rests_on(self, ground: Hashable) -> None:
        if self._grounds is not None:
            self._grounds.add(ground)

    def result(self, key: Hashable, work: Callable[[], Result], given: object = None) -> Result:
        """It is also worked out again if `given` is not what it was."""
        outer, kept = self._grounds, self._kept.get(key)
        if kept is None or kept[1] != given:
            grounds = self._grounds = set()
            kept = self._kept[key] = work(), given, grounds
            self._grounds = outer
        if outer is not None:
            outer |= kept[2]
        result: Result = kept[0]
        return result

    def forget(self, changed: Collection[Hashable]) -> None:
        for key in [key for key, kept in self._kept.items() if not kept[2].isdisjoint(changed)]:
            del self._kept[key]
