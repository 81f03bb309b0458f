"""How each label came to be where it is, kept beside the values. Only the report reads it."""

import marshal
import zlib
from collections.abc import Iterable
from typing import Any, Final, NamedTuple

from detlint.domain.labels import NO_STEP, NOWHERE, Label, Site
from detlint.domain.retention import remembered
from detlint.domain.shapes import every_label, map_labels
from detlint.domain.summary import Hit, Sink
from detlint.domain.values import Value

# The kinds of step. explain/notes.py words them.
MADE: Final = 0
ORDERED: Final = 1
TIED: Final = 2
REPEATED: Final = 3
ADDED: Final = 4
YIELDED_EACH: Final = 5
YIELDED: Final = 6
RETURNED: Final = 7
RAISED: Final = 8
STORED: Final = 9
READ: Final = 10
THROUGH_UNKNOWN: Final = 11
PASSED: Final = 12
RESULT: Final = 13
CHANGED: Final = 14
THROWN: Final = 15
REACHED: Final = 16  # an output inside the callee
KEPT: Final = 17  # in a cell, by the callee
RENDERED: Final = 18  # by a template
LOOPED: Final = 19
# Tells what a callee stored from what it returned at the same site.
IN_A_CELL: Final = Sink("", NOWHERE, "", "cell")
_LARGE: Final = 2048  # bytes; few trails are larger, but they take most of the room
_PLAIN: Final = b"\0"  # with which nothing compressed starts


class Edge(NamedTuple):
    doubts: int  # of the label after the step
    guess: int  # those that the step itself added
    kind: int
    name: str  # of the callee or the attribute
    before: Label | None  # in this function; None if the callee made it
    # For a call: its position among the reads, the label in there, and the argument's site.
    task: int = -1
    inner: Label | None = None
    argument: int = 0


class RouteStep(NamedTuple):
    site: Site
    kind: int
    name: str = ""
    guess: int = 0


class Route(NamedTuple):
    """One cause's way to a sink, through any number of functions and cells."""

    label: Label  # as it arrives, with the cause's own place
    source: Label  # as it was made
    steps: tuple[RouteStep, ...]
    sink: Sink


class Trail:
    """The edges of one evaluation. The first way in which a label took a step is kept."""

    __slots__ = ("_edges", "_unlinked")

    def __init__(self, packed: bytes = b"") -> None:
        self._edges: dict[tuple[Any, ...], list[Any]] = _unpacked(packed) if packed else {}
        # Steps of whole values, by site. Most lead nowhere, and a large table has many labels.
        self._unlinked: dict[int, dict[tuple[Value, int, str, int], None]] = {}

    def link(self, label: Label, edge: tuple[Any, ...], sink: Sink | None = None) -> None:
        """The edge has the fields of an `Edge`, which would take longer to make."""
        if label.step in self._unlinked:
            self._link_all(label.step)
        key = (label.step, label.code, label.slot, label.place, sink)
        edges = self._edges.get(key)
        if edges is None:
            self._edges[key] = [edge]
        elif edge[0] != edges[0][0] and edge[0] not in [each[0] for each in edges]:
            edges.append(edge)

    def _link_all(self, site: int) -> None:
        for value, kind, name, guess in self._unlinked.pop(site, ()):
            for label in every_label(value):
                self.step(label, site, kind, name, guess)

    def step(self, label: Label, site: int, kind: int, name: str = "", guess: int = 0) -> Label:
        moved = label.moved(site, guess)
        if moved != label:
            self.link(moved, (moved.doubts, guess, kind, name, label, -1, None, 0))
        return moved

    def step_all(self, value: Value, site: int, kind: int, name: str = "", guess: int = 0) -> Value:
        if not value.tainted:
            return value
        self._unlinked.setdefault(site, {})[value, kind, name, guess] = None
        return _moved(value, site, guess)

    def edge_to(self, label: Label, sink: Sink | None = None) -> Edge | None:
        """With a sink, the call inside which the label got there."""
        edges = self._edges.get((label.step, label.code, label.slot, label.place, sink))
        if not edges:
            return None
        # Doubts are also added and lifted between steps.
        nearest = min(edges, key=lambda edge: (edge[0] ^ label.doubts).bit_count())
        doubts, guess, kind, name, before, task, inner, argument = nearest
        before, inner = before and Label._make(before), inner and Label._make(inner)
        return Edge(doubts, guess, kind, name, before, task, inner, argument)

    @property
    def is_empty(self) -> bool:
        return not self._edges and not self._unlinked

    def packed(self, hits: Iterable[Hit], labels: Iterable[Label]) -> bytes:
        """Only the edges that lead to these."""
        wanted: list[tuple[Label, Sink | None]] = [*hits, *[(label, None) for label in labels]]
        kept: dict[tuple[Any, ...], list[Any]] = {}
        for label, sink in wanted:
            key = (label.step, label.code, label.slot, label.place, sink and tuple(sink))
            if label.step == NO_STEP or key in kept:
                continue
            if label.step in self._unlinked:
                self._link_all(label.step)
            edges = self._edges.get(key)
            if edges is None:
                wanted += [(label, None)] if sink else []
                continue
            plain = kept[key] = []
            for doubts, guess, kind, name, before, task, inner, argument in edges:
                if before:
                    wanted.append((before, None))
                before, inner = before and tuple(before), inner and tuple(inner)
                plain.append((doubts, guess, kind, name, before, task, inner, argument))
        return _packed(kept) if kept else b""


def _packed(edges: Any) -> bytes:
    plain = marshal.dumps(edges)
    return _PLAIN + plain if len(plain) < _LARGE else zlib.compress(plain, 1)


def _unpacked(packed: bytes) -> Any:
    return marshal.loads(packed[1:] if packed.startswith(_PLAIN) else zlib.decompress(packed))


@remembered
def _moved(value: Value, site: int, guess: int) -> Value:
    return map_labels(value, lambda label: (label.moved(site, guess),))
