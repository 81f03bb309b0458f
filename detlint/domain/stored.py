"""Stand-ins for the labels in a cell.

A reader of an attribute or global learns how it is unstable, but not why. So it is evaluated once
for all causes, and not again when they change. The causes are put back in for the report.
"""

from collections.abc import Iterable
from functools import cache
from typing import Final

from detlint.domain import labels as levels
from detlint.domain.labels import BLUR_COST, DECLARED, IN_A_CELL, Label, Site, normalise
from detlint.domain.summary import Cell, Store
from detlint.domain.values import EXACT, INSTANCE, OBJECT, TEXT, UNKNOWN, Value, make

_MARK: Final = "<cell>"  # starts the made-up site that a stand-in comes from
_NEAR_THE_PICK: Final = 5  # steps
_MAX_CELLS: Final = 4  # on one route
_ONLY_FOR_MESSAGES: Final = (levels.SORTABLE, DECLARED, levels.DEFAULT_REPR, levels.SHARED)


@cache
def abstract(cell: Cell, value: Value) -> tuple[Value, tuple[Store, ...]]:
    """The value as readers see it, and what each stand-in hides."""
    prefix = "|".join((_MARK, *cell, ""))
    stores: list[Store] = []

    def stand_ins(part: Value, path: str) -> Iterable[Label]:
        for label in part.labels:
            detail = "" if label.detail in _ONLY_FOR_MESSAGES else label.detail
            site = (f"{prefix}{path}|{label.code}|{detail}", label.level)
            if label.place == site:  # it was read from here
                if label.level == levels.SET:  # and may have displaced the label that it came from
                    yield label._replace(trace=label.trace[:1])
                continue
            cells = sum([note == IN_A_CELL for _, note in label.route]) + 1
            stand_in = Label(
                label.level, label.code, -1, site, detail, ((site, IN_A_CELL),) * cells
            )
            if label.level == levels.SET:
                stand_in = stand_in._replace(trace=stand_in.trace[:1])
            if _goes_on(label, part, cells):
                stores.append((site, label))
                yield stand_in

    def visit(part: Value, path: str) -> Value:
        if not part.tainted:
            return part
        return make(
            part.kind,
            part.constant,
            part.refs,
            normalise(stand_ins(part, path)),
            part.item and visit(part.item, path + "*"),
            part.key and visit(part.key, path + ":"),
            tuple([(name, visit(inner, path + name)) for name, inner in part.fields]),
        )

    return visit(value, ""), tuple(stores)


def _goes_on(label: Label, part: Value, cells: int) -> bool:
    """Whether to follow it into one more cell. Unstable objects would soon taint a framework."""
    if label.level <= levels.ORDER:
        return label.level == levels.SET or (cells <= 2 and label.strength > BLUR_COST)
    if part.refs and part.refs[0][0] in (INSTANCE, EXACT) and label.code in levels.ORDER_CODES:
        return False
    is_picked = label.code in levels.ORDER_CODES and not part.kind & (TEXT | OBJECT)
    if is_picked and len(label.route) > _NEAR_THE_PICK:
        return False
    return cells <= (1 if part.kind & (UNKNOWN | OBJECT) else 2) and label.strength > BLUR_COST


class Origins:
    """Turns a label that came out of a cell into one for each cause that went in."""

    def __init__(self, stores: Iterable[Store]) -> None:
        self._stored: dict[Site, list[Label]] = {}
        self._resolved: dict[tuple[Site, int], list[Label]] = {}
        for site, label in stores:
            self._stored.setdefault(site, []).append(label)

    def of(self, label: Label, cells: int = _MAX_CELLS) -> list[Label]:
        source, note = label.trace[0]
        if note != IN_A_CELL:
            return [label]
        rest = tuple([step for step in label.trace if step[1] != IN_A_CELL])
        causes = self._behind(source, cells - 1) if cells else []
        if label.place != source:  # it was put in an order, or sorted with ties, after the cell
            before = causes[0].trace if causes else ()
            return [label._replace(trace=before + rest)]
        return [
            Label(*label[:3], cause.place, label.detail or cause.detail, cause.trace + rest)
            for cause in causes
        ]

    def _behind(self, source: Site, cells: int) -> list[Label]:
        if (source, cells) not in self._resolved:
            found = [
                each for label in self._stored.get(source, ()) for each in self.of(label, cells)
            ]
            found.sort(key=lambda label: (label.detail == DECLARED, len(label.trace), label))
            distinct: dict[Site, Label] = {}
            for label in found[:1] if source[1] == levels.SET else found:
                distinct.setdefault(label.place, label)
            self._resolved[source, cells] = list(distinct.values())
        return self._resolved[source, cells]
