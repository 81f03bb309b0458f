"""A label says how a value is unstable, where to report that, and how it came to be here."""

from collections.abc import Iterable
from typing import Final, NamedTuple

Site = tuple[str, int]  # a function's id ("path::key") and a site in it
Trace = tuple[tuple[Site, str], ...]
NOWHERE: Final[Site] = ("", 0)

SET: Final = 0  # has no order yet
ORDER: Final = 1  # the right items in any order
VALUE: Final = 2  # differs outright
TOKEN: Final = 3  # differs, but is unique, so that comparing or looking up by it is stable
SCRATCH: Final = 4  # a token that names a temporary file
CHOICE: Final = 5  # stable itself, but written under an unstable condition

ORDER_CODES: Final = frozenset({"DET101", "DET102", "DET103", "DET104", "DET105", "DET106"})
_ESCAPING_CODES: Final = ORDER_CODES - {"DET105", "DET106"} | {"DET204", "DET206"}

# Details that the analysis or the message depends on.
SORTABLE: Final = "sortable"  # the items are known to be comparable
WALK: Final = "walk"  # the order in which os.walk visits folders
DECLARED: Final = "declared"  # a set by annotation, so that its function is no general helper
IGNORED_SEED: Final = "ignored-seed"
UNSEEDED: Final = "unseeded:"  # then the name of the shared generator, if it is one
ELAPSED: Final = "elapsed"  # the difference of two readings of a clock
DEFAULT_REPR: Final = "default-repr"
ANCHORED: Final = "anchored"  # a pattern whose order only matters if its text is written out
SHARED: Final = "shared"  # workers that write to one place

PUT_IN_ORDER: Final = "`{}` is put in an order"
# Steps that blur a route: many flows merge in a cell, and unseen code may do anything.
IN_A_CELL: Final = "in a cell"
PASSED_THROUGH: Final = "passed through"
_BLURRING: Final = (IN_A_CELL, PASSED_THROUGH)

MAX_LABELS: Final = 10
_MAX_STEPS: Final = 32
BLUR_COST: Final = 8
_STRENGTHS: Final = {SET: 1000, ORDER: 28, VALUE: 22, TOKEN: 22, SCRATCH: 22, CHOICE: 16}


_new: Final = tuple.__new__  # much quicker than a named tuple's own constructor


class Label(NamedTuple):
    level: int
    code: str
    slot: int  # -1, or which of the caller's labels this one stands for
    place: Site
    detail: str
    trace: Trace

    def at(self, level: int) -> "Label":
        return self if level == self.level else Label(level, *self[1:])

    def via(self, site: Site, note: str) -> "Label":
        if self.trace and self.trace[-1][0] == site:
            return self
        return _new(Label, (*self[:5], shorten((*self.trace, (site, note)))))

    @property
    def route(self) -> Trace:
        """Its steps since it became unstable. How a set came to be known as one is left out."""
        notes = [note for _, note in self.trace]
        return self.trace[notes.index(PUT_IN_ORDER) :] if PUT_IN_ORDER in notes else self.trace

    @property
    def blurs(self) -> int:
        return sum([note.startswith(_BLURRING) for _, note in self.route])

    @property
    def strength(self) -> int:
        """How many more steps it is followed for. A long route is mostly a chain of guesses."""
        bonus = 2 * (self.level == VALUE and self.code in _ESCAPING_CODES)
        return bonus + _STRENGTHS[self.level] - len(self.route) - BLUR_COST * self.blurs

    @property
    def can_escape(self) -> bool:
        if self.level in (SET, CHOICE) or self.detail == ANCHORED:
            return False
        return self.code in _ESCAPING_CODES or self.detail == IGNORED_SEED


Labels = tuple[Label, ...]


def new_label(level: int, code: str, site: Site, note: str, detail: str = "") -> Label:
    return Label(level, code, -1, site, detail, ((site, note),))


def shorten(trace: Trace) -> Trace:
    half = _MAX_STEPS // 2
    return trace if len(trace) <= _MAX_STEPS else trace[:half] + trace[-half:]


def normalise(labels: Iterable[Label]) -> Labels:
    """Sorted and without repeats. Of two routes to one cause the shorter stays, so loops settle."""
    labels = tuple(labels)
    if len(labels) < 2:
        return labels
    best: dict[tuple[object, ...], Label] = {}
    for label in labels:
        # Which of several sets a value is does not change where it is first put in an order.
        identity = label[:3] if label.level == SET else label[:5]
        rival = best.get(identity)
        if rival is None or _rank(label) < _rank(rival):
            best[identity] = label
    if len(best) <= MAX_LABELS:
        return tuple(sorted(best.values()))
    kept = sorted(best.values(), key=lambda label: (label.level == CHOICE, len(label.trace), label))
    return tuple(sorted(kept[:MAX_LABELS]))


def union(first: Labels, second: Labels) -> Labels:
    if not first or first == second:
        return second
    return normalise(first + second) if second else first


def of_order(labels: Labels) -> Labels:
    return tuple([label for label in labels if label.level <= ORDER]) if labels else ()


def of_content(labels: Labels) -> Labels:
    """What the items and parts of a value inherit from it."""
    return tuple([label for label in labels if label.level > ORDER]) if labels else ()


def of_non_set(labels: Labels) -> Labels:
    """What is left once the value is known to be no set."""
    return tuple([label for label in labels if label.level != SET]) if labels else ()


def of_comparison(labels: Labels) -> Labels:
    """What survives a test for equality or membership."""
    return tuple([label for label in labels if label.level in (VALUE, CHOICE)]) if labels else ()


def frozen(labels: Labels) -> Labels:
    """Once an order has picked, numbered or joined the items, sorting no longer helps."""
    if not labels:
        return ()
    return normalise(label.at(VALUE) if label.level <= ORDER else label for label in labels)


def computed(labels: Labels) -> Labels:
    """Arithmetic and slicing make a token an ordinary unstable value."""
    if not labels:
        return ()
    return normalise(label.at(VALUE) if label.level == TOKEN else label for label in labels)


def at_level(labels: Labels, level: int) -> Labels:
    return normalise(label.at(level) for label in labels) if labels else ()


def _rank(label: Label) -> tuple[bool, int, Label]:
    return label.detail == DECLARED, len(label.trace), label
