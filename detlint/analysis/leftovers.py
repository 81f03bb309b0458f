"""Unstable values in cells that no reader was told of."""

from collections.abc import Iterable, Iterator
from typing import Final

from detlint.analysis.problem import Program
from detlint.analysis.reach import Reach
from detlint.domain import summary as s
from detlint.domain.labels import SHARED
from detlint.domain.shapes import carried_labels, every_label, without_order
from detlint.domain.summary import Cell, Sink
from detlint.domain.trail import Route
from detlint.domain.values import DICT, NOTHING, Value
from detlint.explain.routes import Routes
from detlint.ir.module import path_of
from detlint.rules.doubts import CROWDED
from detlint.solve.rounds import Round

_INTERNAL: Final = (s.RESULT_CELL, s.WRAPPER_CELL, s.YIELDED_CELL)
_CROWD: Final = 12


def routes(
    program: Program, final: Round, reach: Reach, finder: Routes, read: Iterable[Cell]
) -> Iterator[Route]:
    """In a package, what nothing here reads is left for others. The rest was not followed."""
    variables_read = set(map(_same_variable, read))
    in_package = program.names.finder.in_package
    for number, value in final.written.items():
        cell = program.solver.keys[number]
        # Of `__all__`, which names it holds is all that counts.
        if not value.unstable or cell[2] == "__all__" or cell[0] in _INTERNAL:
            continue
        kind, phrase = _fate(program, reach, number, variables_read)
        followed = {label.place for label in every_label(final.cells.get(number, NOTHING))}
        shown = carried_labels(
            _as_listed(program, cell, value) if kind == s.MANY_READERS else value
        )
        # Of a cell that is read, only what its readers were not told of is left.
        behind = {
            held: finder.behind(held.origin)
            for held in carried_labels(value)
            if kind or held.place not in followed
        }
        places = {cause.place for causes in behind.values() for cause, _ in causes}
        # So many disorders in one widely read table show that nothing relies on its order.
        crowd = CROWDED * (kind == s.MANY_READERS and len(places) >= _CROWD)
        for held, causes in behind.items():
            for cause, (source, steps) in causes:
                site = steps[-1].site
                is_packaged = in_package(path_of(site[0])) and in_package(path_of(cause.place[0]))
                # In what order workers touch an attribute only counts if that is seen to show.
                is_left = (
                    is_packaged and held.can_escape and held in shown and cause.detail != SHARED
                )
                label = held._replace(place=cause.place, detail=held.detail or cause.detail)
                if kind and is_left:
                    yield Route(
                        label.doubted(crowd), source, steps, Sink(s.ESCAPE, site, phrase, kind)
                    )
                elif held.place not in followed and kind != s.UNREAD:
                    stored = f"is stored in `{cell[2]}`"
                    yield Route(label, source, steps, Sink(s.ESCAPE, site, stored, s.CUT_OFF))


def _fate(program: Program, reach: Reach, number: int, read: set[Cell]) -> tuple[str, str]:
    """The kind of sink that the cell is, if any, and its phrase."""
    cell = sort, owner, name = program.solver.keys[number]
    if sort == s.MODULE_CELL and name.isupper() and program.names.is_exported(owner, name):
        return s.EXPORT, f"is exported as `{name}`"
    if reach.has_too_many_readers(number):
        return s.MANY_READERS, f"is stored in `{name}`"
    if _same_variable(cell) not in read and _can_be_imported(cell):
        return s.UNREAD, f"is stored in `{name}`"
    return "", ""


def _as_listed(program: Program, cell: Cell, value: Value) -> Value:
    """A table that much code reads is for look-ups, unless its class is a collection."""
    listings = ("__iter__", "keys") if cell[0] == s.ATTRIBUTE_CELL and cell[1] else ()
    is_collection = any(program.names.defines(cell[1], name) for name in listings)
    return without_order(value) if value.kind & DICT and not is_collection else value


def _same_variable(cell: Cell) -> Cell:
    sort = {s.GLOBAL_CELL: s.MODULE_CELL, s.CLASS_CELL: s.ATTRIBUTE_CELL}.get(cell[0], cell[0])
    return sort, cell[1], cell[2]


def _can_be_imported(cell: Cell) -> bool:
    """Not the global of a file such as `hook-app.py`, which only its own loader reads."""
    return cell[0] != s.MODULE_CELL or cell[1].rpartition("/")[2].removesuffix(".py").isidentifier()
