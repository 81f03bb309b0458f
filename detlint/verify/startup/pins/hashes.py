# mypy: allow-untyped-calls
"""Makes `hash()` give the program values that depend on neither the hash seed nor an address."""

from __future__ import annotations

import builtins
import sys

from . import identity
from .shelter import TRUE_BUILTINS
from .switchboard import HASH

__builtins__ = TRUE_BUILTINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..patching import Patches
    from .switchboard import Switchboard

_FRAMES_SEARCHED = 6


def install(board: Switchboard, patches: Patches) -> None:
    # By the true hash, so that equal objects get equal values. The object keeps its address taken.
    texts: dict[int, tuple[str, object]] = {}

    def wrap(true_hash: Any) -> Any:
        def call(item: object, /) -> int:
            value: int = true_hash(item)
            if -(2**32) < value < 2**32 or _serves_a_table(sys._getframe(2)):
                return value
            variant = board.choose(HASH, value)
            if variant is None:
                return value
            if value not in texts:
                depth = 1 if identity.hashes_by_address(item) else identity.DEEPEST
                texts[value] = (identity.description(item, depth), item)
            return (identity.digest(texts[value][0], variant) >> 3) - 2**60

        return call

    patches.function(builtins, "hash", wrap)


def _serves_a_table(frame: FrameType | None) -> bool:
    """What `__hash__` returns must match the true hash of whatever the object equals."""
    for _ in range(_FRAMES_SEARCHED):
        if frame is None:
            break
        if frame.f_code.co_name == "__hash__":
            return True
        frame = frame.f_back
    return False
