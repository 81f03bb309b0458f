"""The orders that sets and listings are given.

Each variant is one order over all items, so two collections agree on what they have in common, as
a set does with itself after losing an item. An odd variant is the reverse of the one before it.
"""

from __future__ import annotations

from . import identity
from .shelter import TRUE_BUILTINS
from .switchboard import FROZEN

__builtins__ = TRUE_BUILTINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .switchboard import Switchboard


def arranged_texts(texts: Iterable[Any], variant: int) -> list[Any]:
    shuffle = max(variant, 0) // 2
    items = list(texts)
    key = (lambda text: identity.digest(text, shuffle)) if shuffle else None
    items.sort(key=key, reverse=variant > 0 and variant % 2 == 1)
    return items


def arranged_objects(items: list[Any], variant: int, board: Switchboard) -> list[Any]:
    if variant == FROZEN:
        return sorted(items, key=lambda item: identity.first_hashed(item) or (0, hash(item)))
    board.note("by-fields")
    ordered = _by_description(items, 1, variant // 2, board)
    return ordered[::-1] if variant % 2 else ordered


def _by_description(items: list[Any], depth: int, shuffle: int, board: Switchboard) -> list[Any]:
    """Looks deeper only into the items that are alike so far."""
    if len(items) < 2:
        return items
    if depth > identity.DEEPEST:
        board.note("tied")
        # Every other run turns the last resort round, so that an output that shows it is noticed.
        items.sort(key=id, reverse=board.turn % 2 == 1)
        numbers = {id(item): repr(identity.first_hashed(item)) for item in items}
        return sorted(items, key=lambda item: identity.digest(numbers[id(item)], shuffle))
    alike: dict[str, list[Any]] = {}
    for item in items:
        alike.setdefault(identity.description(item, depth), []).append(item)
    return [
        item
        for text in arranged_texts(alike, 2 * shuffle)
        for item in _by_description(alike[text], depth + 1, shuffle, board)
    ]
