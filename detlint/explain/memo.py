"""Results that are kept from one update to the next, until something that they rest on changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    """analysis/grounds.py names what a result can rest on."""

    def __init__(self, saved: Any = None) -> None:
        self._kept: dict[Hashable, tuple[Any, object, tuple[Hashable, ...]]] = saved or {}
        self._unrevived = set(self._kept)
        self._grounds: set[Hashable] | None = None  # of the result that is being worked out

    def rests_on(self, ground: Hashable) -> None:
        if self._grounds is not None:
            self._grounds.add(ground)

    def result(
        self,
        key: Hashable,
        work: Callable[[], Result],
        revive: Callable[[Any], Result],
        given: object = None,
    ) -> Result:
        """It is worked out again if `given` is not what it was. `revive` names its saved tuples."""
        outer, kept = self._grounds, self._kept.get(key)
        if kept is None or kept[1] != given:
            grounds = self._grounds = set()
            kept = self._kept[key] = work(), given, tuple(grounds)
            self._grounds = outer
        elif self._unrevived and key in self._unrevived:
            kept = self._kept[key] = revive(kept[0]), given, kept[2]
        self._unrevived.discard(key)
        if outer is not None:
            outer.update(kept[2])
        result: Result = kept[0]
        return result

    def forget(self, changed: set[Hashable]) -> None:
        for key in [key for key, kept in self._kept.items() if not changed.isdisjoint(kept[2])]:
            del self._kept[key]

    def dump(self) -> Any:
        """Without named tuples, which marshal refuses."""
        done: dict[int, Any] = {}  # so that what is shared stays so

        def plain(value: Any) -> Any:
            if id(value) not in done:
                parts = [plain(each) if isinstance(each, (tuple, list)) else each for each in value]
                done[id(value)] = parts if isinstance(value, list) else tuple(parts)
            return done[id(value)]

        return {plain(key): plain(kept) for key, kept in self._kept.items()}
