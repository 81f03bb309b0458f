"""Stand-ins for the labels in a cell.

A reader of an attribute or global learns how it is unstable, but not why. So it is evaluated once
for all causes, and not again when they change. The causes are put back in for the report.
"""

from collections.abc import Iterable
from sys import intern
from typing import Final

from detlint.domain import labels as levels
from detlint.domain.labels import DECLARED, NO_STEP, Label, Site, normalise
from detlint.domain.retention import remembered
from detlint.domain.summary import Cell, Store
from detlint.domain.values import Value, make

_MARK: Final = "<cell>"  # starts the made-up site that a stand-in comes from
_ONLY_FOR_MESSAGES: Final = (levels.SORTABLE, DECLARED, levels.DEFAULT_REPR, levels.SHARED)


def is_stand_in(site: Site) -> bool:
    return site[0].startswith(_MARK)


def belongs_to(site: Site, cell: Cell) -> bool:
    return site[0].startswith(_prefix(cell))


def _prefix(cell: Cell) -> str:
    return "|".join((_MARK, *cell, ""))


@remembered
def abstract(cell: Cell, value: Value) -> tuple[Value, tuple[Store, ...]]:
    """The value as readers see it, and what each stand-in hides."""
    stores: list[Store] = []
    return _abstract(value, _prefix(cell), stores), tuple(stores)


def _abstract(part: Value, path: str, stores: list[Store]) -> Value:
    if not part.tainted:
        return part
    return make(
        part.kind,
        part.constant,
        part.refs,
        normalise(_stand_ins(part, path, stores)),
        part.item and _abstract(part.item, path + "*", stores),
        part.key and _abstract(part.key, path + ":", stores),
        tuple([(name, _abstract(inner, path + name, stores)) for name, inner in part.fields]),
    )


def _stand_ins(part: Value, path: str, stores: list[Store]) -> Iterable[Label]:
    for label in part.labels:
        detail = "" if label.detail in _ONLY_FOR_MESSAGES else label.detail
        name = f"{path}|{label.code}|{detail}|"
        if label.place[1] == label.level and label.place[0].startswith(name):
            if label.level == levels.SET:  # read from here, it may have displaced its cause
                yield label._replace(step=NO_STEP, doubts=int(label.place[0][len(name) :]))
            continue
        site = (intern(f"{name}{label.doubts}"), label.level)
        stores.append((site, label))
        # A set's stand-in may outlast the write that made it, so it remembers the set.
        origin = label.origin if label.level == levels.SET else site
        yield Label(label.level, label.code, -1, site, detail, label.doubts, origin, NO_STEP)
