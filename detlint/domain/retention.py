"""Frees the interned values that nothing holds any more. Most were only a step towards another."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from sys import getrefcount
from typing import Any, Final, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_memos: Final[list[Any]] = []


def remembered(function: Function) -> Function:
    """As `functools.cache`, for a function of values, which that would keep for ever."""
    _memos.append(lru_cache(maxsize=None)(function))
    return cast(Function, _memos[-1])


def sweep(interned: dict[Any, Any], spared: int = 0) -> None:
    """All but the oldest. Newest first, since a value holds its parts, which are older."""
    for memo in _memos:
        memo.cache_clear()
    # Weak references would cost every value a second object.
    interned[None] = object()
    unheld = getrefcount(interned[None])
    keys = list(islice(reversed(interned), len(interned) - spared))[::-1]
    while keys:
        key = keys.pop()
        if getrefcount(interned[key]) == unheld:
            del interned[key]
