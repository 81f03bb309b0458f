# mypy: allow-untyped-calls
"""Decides, each time a source of variation is used, which variant that line gets, and reports it.

A site is (kind, path, line). Variant 0 is the pinned one. A mark stands for what the site was
given: lines with a mark in common may rely on agreeing, and a set's or a hash's mark that is the
same under two hash seeds shows that it does not vary.
"""

from __future__ import annotations

import _tracemalloc

from .. import exchange
from . import heap, places
from .identity import hashes_by_address
from .shelter import TRUE_BUILTINS

__builtins__ = TRUE_BUILTINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .places import Place

    Site = tuple[str, str, int]

SET, LISTING, HASH, RANDOM, CLOCK = "set", "listing", "hash", "random", "clock"
# A variant under which the site's results depend on nothing that other lines do.
FROZEN = -1
# The mark of something that no other line is given.
UNSHARED = 0
_MAX_MARKS = 200


class Switchboard:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.turn: int = plan["turn"]
        self.seed_varies: bool = plan["seed_varies"]
        self._default: int = plan["default"]
        self._variants: dict[Site, int] = dict(plan["variants"])
        self._steady_marks = frozenset(plan["steady_marks"])
        self._steady_sites = frozenset(plan["steady_sites"])
        self.is_survey: bool = plan["survey"]
        self._watched: Site | None = plan["watched"]
        self._only = None if plan["only"] is None else frozenset(plan["only"])
        self._otherwise: int = plan["otherwise"]
        self._maker_frames: int = plan["maker_frames"]
        self._marks: dict[object, set[int]] = {}

    def begin(self) -> None:
        if self._maker_frames and self._watched and self._watched[0] == SET:
            _tracemalloc.start(self._maker_frames)

    def choose(
        self,
        kind: str,
        content: object,
        subject: object = None,
        frame: FrameType | None = None,
        made: Place | None = None,
        alias: int | None = None,
    ) -> int | None:
        """None if this does not vary, and must be left alone."""
        frame = frame or places.answering_frame()
        site = (kind, *places.place_of(frame))
        mark = hash(content)
        if kind in (SET, HASH) and (mark in self._steady_marks or site in self._steady_sites):
            return None
        if self.is_survey and self._is_new(site, mark):
            exchange.send("trace", ("site", site, mark, alias))
        variant = self._variants.get(site, self._default)
        if variant and len(self._variants) == 1 and self._is_new("stirred", 0):
            heap.stir(self.turn)
        if site != self._watched:
            return variant
        if kind == SET and self._maker_frames:
            made = places.allocated_at(_tracemalloc._get_object_traceback(subject))
            if any(subject is constant for constant in frame.f_code.co_consts):
                made = site[1:]  # And not wherever the code was compiled.
        context = (places.callers(frame), made if self._maker_frames else None)
        if self._is_new(context, mark):
            details = (frame.f_code.co_name, places.is_programs(frame), _flavour(subject, frame))
            exchange.send("trace", ("context", context, mark, details))
        return variant if self._only is None or context in self._only else self._otherwise

    def note(self, remark: str) -> None:
        """Something about the present set that makes its pinned order less sure."""
        site = (SET, *places.place_of(places.answering_frame()))
        if self.is_survey and self._is_new((remark, site), 0):
            exchange.send("trace", (remark, site, 0, None))

    def _is_new(self, key: object, mark: int) -> bool:
        marks = self._marks.setdefault(key, set())
        if mark in marks or len(marks) >= _MAX_MARKS:
            return False
        marks.add(mark)
        return True


_iterators: dict[type, Any] = {set: set.__iter__, frozenset: frozenset.__iter__}


def _flavour(subject: object, frame: FrameType) -> str:
    for base, iterate in _iterators.items():
        if issubclass(type(subject), base):
            return "address" if all(map(hashes_by_address, iterate(subject))) else ""
    return next((name for name in ("uuid", "tempfile") if places.passes_through(name, frame)), "")
