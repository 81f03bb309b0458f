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
from . import chance, clocks, hashes, identity, sets
from .ordering import arranged_texts
from .switchboard import LISTING, Switchboard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ballast: list[object] = []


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
        clocks.install(board, clock_patches, began, plan["clock_shifts"], plan["clock_rate"])
    if "first-hashed" in pinned:
        identity.number_objects_as_hashed()
    if "pickle" in pinned:
        # The pickler in C reads a set's table directly; the one in Python iterates.
        sys.modules.setdefault("_pickle", None)  # type: ignore[arg-type]
    _report_concurrency(patches)
    _stir_memory(plan["turn"])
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


def _stir_memory(turn: int) -> None:
    """Addresses keep their order from run to run, until a flip happens to disturb it.

    Output that depends on them would then accuse that line. Here it varies by itself instead.
    """
    state = turn + 1
    for size in range(0, 200, 16):
        blocks: list[object] = [bytes(size + 2) for _ in range(24)]
        blocks += [object() for _ in range(4)] + [float(size) + n for n in range(4)]
        while blocks:
            state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
            block = blocks.pop((state >> 33) % len(blocks))
            if state >> 62 == 0:
                _ballast.append(block)
