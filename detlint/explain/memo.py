"""Results that are kept from one update to the next, until something that they rest on changes."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Final, TypeVar

from detlint.batching import batches

Result = TypeVar("Result")
_RESULTS_IN_A_PART: Final = 256


class Memo:
    """analysis/grounds.py names what a result can rest on."""

    def __init__(self, saved: Iterable[Any] = ()) -> None:
        self._kept: dict[Hashable, tuple[Any, object, tuple[Hashable, ...]]] = dict(saved)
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

    def dump(self) -> Iterator[list[Any]]:
        """Its entries in parts, without named tuples, which marshal refuses."""
        for batch in batches(self._kept.items(), _RESULTS_IN_A_PART):
            yield _plain(batch, {})


def _plain(value: Any, done: dict[int, Any]) -> Any:
    """`done` is there so that what is shared stays so."""
    if id(value) not in done:
        parts = [_plain(each, done) if isinstance(each, (tuple, list)) else each for each in value]
        done[id(value)] = parts if isinstance(value, list) else tuple(parts)
    return done[id(value)]
