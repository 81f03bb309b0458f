# mypy: allow-untyped-calls
"""Pins each source of variation, and flips it at the lines that `verify --blame` asks for.

Unlike the rest of the start-up code, this needs CPython 3.10 or later.
"""

from __future__ import annotations

import _thread
import os
import sys

from .. import exchange, listings
from ..patching import Patches
from . import chance, clocks, hashes, heap, identity, sets, unpacking
from .ordering import arranged_texts
from .switchboard import LISTING, Switchboard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(plan: dict[str, Any], patches: Patches, clock_patches: Patches, began: float) -> bool:
    """False, with nothing changed, if this interpreter's types are not laid out as expected."""
    board = Switchboard(plan)
    if not sets.install(board):
        return False
    pinned = plan["pinned"]
    chance.install(board, patches, plan["salt"])
    if LISTING in pinned:
        listings.install(patches, lambda names: _arrange_listing(board, names))
    if "hash" in pinned:
        hashes.install(board, patches)
    if "clock" in pinned:
        clocks.install(board, clock_patches, began, plan)
    if "first-hashed" in pinned:
        identity.number_objects_as_hashed()
    if "short-cuts" in pinned and sys.version_info >= (3, 13):
        unpacking.install()
    if "short-cuts" in pinned:
        # The pickler in C reads a set's table directly; the one in Python iterates.
        sys.modules.setdefault("_pickle", None)  # type: ignore[arg-type]
    _report_concurrency(patches)
    heap.stir(plan["turn"])
    board.begin()
    return True


def _arrange_listing(board: Switchboard, names: list[Any]) -> list[Any]:
    if len(names) < 2:
        return names
    return arranged_texts(names, board.choose(LISTING, tuple(names)) or 0)


def _report_concurrency(patches: Patches) -> None:
    def wrap(start: Any) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            exchange.report("concurrent")
            return start(*args, **kwargs)

        return call

    patches.function(_thread, "start_new_thread", wrap)
    patches.function(_thread, "start_joinable_thread", wrap)
    os.register_at_fork(after_in_child=lambda: exchange.report("concurrent"))
