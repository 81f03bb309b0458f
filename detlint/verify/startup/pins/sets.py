# mypy: allow-untyped-calls
"""Gives every way of taking a set's order the order of the variant."""

from __future__ import annotations

import builtins
import sys
from _operator import itemgetter
from _thread import get_ident
from _weakref import ref

from ..patching import Builtin, set_on_type
from .ordering import arranged_objects, arranged_texts
from .shelter import TRUE_BUILTINS
from .slots import Slots
from .switchboard import SET

__builtins__ = TRUE_BUILTINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .switchboard import Switchboard

_NUMBERS = frozenset([int, bool, float, complex])
_TEXTS = (frozenset([str]), frozenset([bytes]))
# A larger set is put in order once for many pops, or draining it would take quadratic time.
_QUEUED = 64
_second = itemgetter(1)
_pop = set.pop


def install(board: Switchboard) -> bool:
    try:
        slots = Slots()
    except ImportError:
        return False
    if not slots.are_as_expected():
        return False
    orders = _Orders(board)
    set_on_type(set, "pop", _popping(orders, set.__iter__))
    for cls in (set, frozenset):
        slots.route(cls, "__iter__", _iterating(orders, cls.__iter__, cls.__len__))
    _close_fromkeys()
    if sys.version_info >= (3, 13):
        _close_short_cuts(slots)
    return True


def _is_numeric(item: Any) -> bool:
    cls = type(item)
    return cls in _NUMBERS or (cls is tuple and all(map(_is_numeric, item)))


class _Orders:
    def __init__(self, board: Switchboard) -> None:
        self._board = board
        self._notes: dict[int, tuple[object, dict[str, Any]]] = {}
        self._aliases = iter(range(sys.maxsize))

    def of(self, collection: Any, items: Iterator[Any]) -> list[Any] | None:
        """None leaves the set's own order."""
        members = [*items]
        classes = frozenset(map(type, members))
        board = self._board
        is_text = classes in _TEXTS
        if (is_text and not board.seed_varies) or classes <= _NUMBERS:
            return None
        if not is_text and all(map(_is_numeric, members)):
            return None
        alias = None
        if board.is_survey:
            alias = self.notes_on(collection).setdefault("alias", next(self._aliases))
        variant = board.choose(SET, frozenset(collection), collection, alias=alias)
        if variant is None:
            return None
        if is_text:
            return arranged_texts(members, variant)
        return arranged_objects(members, variant, board)

    def notes_on(self, collection: Any) -> dict[str, Any]:
        key, notes = id(collection), self._notes
        if key not in notes:
            notes[key] = (ref(collection, lambda _: notes.pop(key, None)), {})
        return notes[key][1]


def _iterating(
    orders: _Orders, own_order: Callable[[Any], Iterator[Any]], size: Callable[[Any], int]
) -> Callable[[Any], Iterator[Any]]:
    def __iter__(self: Any) -> Iterator[Any]:
        if size(self) > 1:
            try:
                ordered = orders.of(self, own_order(self))
                if ordered is not None:
                    # The set's own iterator runs alongside, to raise if the set changes size.
                    return map(_second, zip(own_order(self), ordered))  # noqa: B905
            except (RecursionError, TypeError, AttributeError):
                pass  # The stack is all but full, or the interpreter is taking our modules apart.
        return own_order(self)

    return __iter__


def _popping(orders: _Orders, own_order: Callable[[Any], Iterator[Any]]) -> Callable[[Any], Any]:
    size, discard, own_pop = set.__len__, set.discard, _pop

    def pop(self: Any) -> Any:
        before = size(self)
        if before < 2:
            return own_pop(self)
        try:
            notes = orders.notes_on(self) if before > _QUEUED else {}
            if notes.get("own_pops", 0) > 0:
                notes["own_pops"] -= 1
                return own_pop(self)
            for _ in range(2):
                queue = notes.get("queue", [])
                while queue:
                    item = queue.pop()
                    discard(self, item)
                    if size(self) < before:
                        return item
                ordered = orders.of(self, own_order(self))
                if ordered is None:
                    notes["own_pops"] = before // 2
                    break
                notes["queue"] = ordered[: max(1, before - _QUEUED)][::-1]
        except (RecursionError, TypeError, AttributeError):
            pass  # As in __iter__.
        return own_pop(self)

    return pop


def _through_iter(items: Any) -> Any:
    cls = type(items)
    return iter(items) if cls is set or cls is frozenset else items


def _close_fromkeys() -> None:
    original, through_iter = vars(dict)["fromkeys"], _through_iter

    def fromkeys(cls: type, iterable: Any, value: Any = None, /) -> Any:
        return original(cls, through_iter(iterable), value)

    set_on_type(dict, "fromkeys", classmethod(fromkeys))


def _close_short_cuts(slots: Slots) -> None:
    """From 3.13, what builds a list reads a set's table directly."""
    through_iter = _through_iter
    init, own_extend, add, sort = list.__init__, list.extend, list.__iadd__, sorted

    def __init__(self: Any, iterable: Any = (), /, **unexpected: Any) -> None:
        init(self, through_iter(iterable), **unexpected)

    def extend(self: Any, iterable: Any, /) -> None:
        own_extend(self, through_iter(iterable))

    def __iadd__(self: Any, iterable: Any, /) -> Any:
        return add(self, through_iter(iterable))

    def in_order(iterable: Any, /, **options: Any) -> Any:
        return sort(through_iter(iterable), **options)

    slots.route(list, "__init__", __init__)
    slots.route(list, "__iadd__", __iadd__)
    set_on_type(list, "extend", extend)
    builtins.sorted = Builtin(builtins, sort, in_order)
    for cls in (set, frozenset):
        slots.route(cls, "__repr__", _representing(cls))
        set_on_type(cls, "__reduce__", _reducing(cls))


def _representing(base: Any) -> Callable[[Any], str]:
    own_repr, under_way, thread = base.__repr__, set(), get_ident

    def __repr__(self: Any) -> str:
        if base.__len__(self) < 2:
            return own_repr(self)  # type: ignore[no-any-return]
        key, name = (id(self), thread()), type(self).__name__
        if key in under_way:
            return f"{name}(...)"
        under_way.add(key)
        try:
            text = "{" + ", ".join(map(repr, base.__iter__(self))) + "}"
        finally:
            under_way.discard(key)
        return text if type(self) is set else f"{name}({text})"

    return __repr__


def _reducing(base: Any) -> Callable[[Any], Any]:
    own_reduce = base.__reduce__

    def __reduce__(self: Any) -> Any:
        cls, _, state = own_reduce(self)
        return cls, ([*iter(self)],), state

    return __reduce__
