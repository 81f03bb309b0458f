"""Shuffles the memory that the next objects will get.

Addresses keep their order from run to run, until a flip happens to disturb it. An output that
depends on them would then accuse that line. After this, it varies by itself instead.
"""

from __future__ import annotations

from .shelter import TRUE_BUILTINS

__builtins__ = TRUE_BUILTINS

_ballast: list[object] = []


def stir(turn: int) -> None:
    state = turn + 1
    for size in range(0, 200, 16):
        blocks: list[object] = [bytes(size + 2) for _ in range(24)]
        blocks += [object() for _ in range(4)] + [size + 0.5 + n for n in range(4)]
        while blocks:
            state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
            block = blocks.pop((state >> 33) % len(blocks))
            if state >> 62 == 0:
                _ballast.append(block)
