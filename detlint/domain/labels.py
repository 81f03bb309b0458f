"""A label says how a value is unstable, where to report that, and how sure it is."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final, NamedTuple

from detlint.rules.doubts import AS_DATA, GUESSES, LOW_WEIGHT, ONE_OVERRIDE, weight_of, with_doubt

Site = tuple[str, int]  # a function's id ("path::key") and a site in it
NOWHERE: Final[Site] = ("", 0)
NO_STEP: Final = -1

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
WALKED_NAMES: Final = "walked-names"  # the order of the names that it gives for one folder
DECLARED: Final = "declared"  # a set by annotation, so that its function is no general helper
IGNORED_SEED: Final = "ignored-seed"
UNSEEDED: Final = "unseeded:"  # then the name of the shared generator, if it is one
SECRET: Final = "secret"  # from a generator that is meant to be unpredictable
STAMPED: Final = "stamped"  # what a library puts into each document that it makes
UNPINNABLE: Final = "unpinnable"  # the same, where the library has no argument for it
UNSORTED_FORMAT: Final = "unsorted format"  # a library writes this one in a set's order
DEFAULT_REPR: Final = "default-repr"
ANCHORED: Final = "anchored"  # a pattern whose order only matters if its text is written out
REGROUPED: Final = "regrouped"  # the rows of a table, after a hash table has grouped them
SHARED: Final = "shared"  # workers that write to one place
TABLE: Final = "table"  # the cases of a parametrised test

_new: Final = tuple.__new__  # much quicker than a named tuple's own constructor


class Label(NamedTuple):
    level: int
    code: str
    slot: int  # -1, or which of the caller's labels this one stands for
    place: Site  # where the remedy belongs
    detail: str
    doubts: int
    origin: Site  # where the set was made, or the clock read
    # The site in the current function at which it last moved. The route there is in the
    # function's `Trail`, which only the report reads.
    step: int

    def at(self, level: int) -> "Label":
        return self if level == self.level else _new(Label, (level, *self[1:]))

    def doubted(self, doubt: int) -> "Label":
        return _new(Label, (*self[:5], with_doubt(self.doubts, doubt), *self[6:]))

    def moved(self, step: int, doubt: int = 0) -> "Label":
        level, code, slot, place, detail, doubts, origin, _ = self
        doubts = with_doubt(doubts, doubt) if doubt else doubts
        return _new(Label, (level, code, slot, place, detail, doubts, origin, step))

    @property
    def is_far_fetched(self) -> bool:
        """Not worth following into costly code. A clock that a guess brought is never a bug."""
        weight = weight_of(self.doubts & GUESSES & ~ONE_OVERRIDE)
        return weight >= (LOW_WEIGHT if self.level <= ORDER else 2 + self.can_escape)

    @property
    def can_escape(self) -> bool:
        if self.level in (SET, CHOICE) or self.detail == ANCHORED:
            return False
        return self.code in _ESCAPING_CODES or self.detail == IGNORED_SEED


Labels = tuple[Label, ...]


def label_from(fields: tuple[object, ...]) -> Label:
    return _new(Label, fields)


def new_label(level: int, code: str, site: Site, detail: str = "") -> Label:
    return _new(Label, (level, code, -1, site, detail, 0, site, NO_STEP))


def normalise(labels: Iterable[Label]) -> Labels:
    """Sorted, with the surest label of each cause. As a join it is a minimum, and so lawful."""
    labels = tuple(labels)
    if len(labels) < 2:
        return labels
    best: dict[tuple[object, ...], Label] = {}
    for label in labels:
        # Which of several sets a value is does not change where it is first put in an order.
        identity = label[:3] if label.level == SET else label[:5]
        rival = best.setdefault(identity, label)
        if rival is not label and rival != label and _rank(label) < _rank(rival):
            best[identity] = label
    return tuple(sorted(best.values()))


def union(first: Labels, second: Labels) -> Labels:
    if not first or first == second:
        return second
    return _joined(first, second) if second else first


def union_of(many: list[Labels]) -> Labels:
    """Much quicker than joining them one by one."""
    first: Labels = ()
    others: list[Label] = []
    for labels in many:
        if not first:
            first = labels
        elif labels and labels != first:
            others += labels
    return normalise((*first, *others)) if others else first


@lru_cache(maxsize=4096)
def _joined(first: Labels, second: Labels) -> Labels:
    return normalise(first + second)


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


def doubted(labels: Labels, doubt: int) -> Labels:
    return tuple([label.doubted(doubt) for label in labels]) if labels and doubt else labels


def _rank(label: Label) -> tuple[int, bool, Label]:
    return weight_of(label.doubts), label.detail == DECLARED, label


def as_data(labels: Labels) -> Labels:
    """Serialised or digested, and so no longer just there for people."""
    return doubted(labels, AS_DATA)
