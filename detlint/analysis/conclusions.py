"""From what every function found to one cause for each place."""

from collections.abc import Iterator
from functools import cache

from detlint.analysis import choices, wording
from detlint.analysis.problem import Program
from detlint.analysis.reach import Reach
from detlint.causes import Cause, Exit, Step
from detlint.domain.labels import SHARED, SORTABLE, UNSEEDED, WALK, Label, Site
from detlint.domain.shapes import carried_labels, without_order
from detlint.domain.stored import Origins
from detlint.domain.summary import (
    API,
    ASSERTION,
    ATTRIBUTE_CELL,
    CLASS_CELL,
    ESCAPE,
    GLOBAL_CELL,
    MODULE_CELL,
    OUTPUT,
    SEEDED_ANYWHERE,
    Cell,
    Facts,
    Hit,
    Sink,
)
from detlint.domain.values import DICT
from detlint.ir.module import CLASS_BODY, DECORATION, MODULE_BODY
from detlint.names.index import MEMBER
from detlint.solve.solver import Round


class Conclusions:
    def __init__(self, program: Program, final: Round) -> None:
        self._program = program
        self._final = final
        self._reach = Reach(program, final)
        self._step, self._dotted = cache(self._located), cache(self._dotted_name)
        keys = program.solver.keys
        self._facts: dict[str, Facts] = {
            keys[task][0]: facts
            for task, evaluation in final.roots.items()
            if (facts := evaluation.facts).hits or facts.cells_read or facts.notices or facts.stores
        }
        self._origins = Origins(store for facts in self._facts.values() for store in facts.stores)

    def causes(self) -> list[Cause]:
        by_place: dict[tuple[str, Site], list[Hit]] = {}
        traced = [
            (each, sink)
            for label, sink in self._hits()
            for each in self._origins.of(label)
            if choices.is_credible(each, sink)
        ]
        for label, sink in (*traced, *self._unread_stores()):
            if sink.evidence == ASSERTION:
                by_place.setdefault(("DET302", sink.site), []).append((label, sink))
            elif not self._in_test(label.place[0]):
                by_place.setdefault((label.code, label.place), []).append((label, sink))
        choices.blame_busy_helpers(by_place)
        enabled = self._program.options.codes
        found = [self._cause(*key, hits) for key, hits in by_place.items() if key[0] in enabled]
        notices = {notice for facts in self._facts.values() for notice in facts.notices}
        found += [self._notice(*notice) for notice in notices if notice[0] in enabled]
        return sorted(found, key=lambda cause: (cause.place, cause.code, cause.subject))

    def _in_test(self, identifier: str) -> bool:
        return _path(identifier) in self._program.tests

    def _hits(self) -> Iterator[Hit]:
        for identifier, facts in self._facts.items():
            if self._in_test(identifier):
                yield from (hit for hit in facts.hits if hit[1].evidence == ASSERTION)
                continue
            entries = self._reach.entries(identifier) if facts.hits else []
            for label, sink in facts.hits if entries else ():
                if sink.evidence == API:
                    if self._reach.is_api(identifier):
                        yield label, sink._replace(evidence=ESCAPE)
                elif sink.evidence != ASSERTION and not self._may_be_seeded(label, entries):
                    yield label, sink

    def _may_be_seeded(self, label: Label, entries: list[str]) -> bool:
        """A shared generator is seeded somewhere, and no way in shows the draw coming first."""
        solver = self._program.solver
        seeds = self._final.written.get(solver.numbers.get(SEEDED_ANYWHERE, -1))
        if seeds is None or not seeds.field("^" + label.detail.removeprefix(UNSEEDED)):
            return False
        return not any(
            entry.endswith(MODULE_BODY)
            or SEEDED_ANYWHERE in dict(self._final.roots[solver.numbers[entry, ()]].facts.writes)
            for entry in entries
        )

    def _unread_stores(self) -> Iterator[Hit]:
        """In a package, an unstable value left where nothing here reads it is left for others."""
        read = {
            _same_variable(cell)
            for identifier, facts in self._facts.items()
            if not self._in_test(identifier)
            for cell in facts.cells_read
        }
        names = self._program.names
        for number, value in self._final.written.items():
            cell = sort, owner, name = self._program.solver.keys[number]
            if not value.unstable or name == "__all__":  # which names it holds is all that counts
                continue
            if sort == MODULE_CELL and name.isupper() and names.is_exported(owner, name):
                phrase = f"is exported as `{name}`"
            elif self._program.has_too_many_readers(number, self._final):
                phrase = f"is stored in `{name}`, which has too many readers to follow"
                if value.kind & DICT and not self._is_collection(cell):
                    value = without_order(value)  # a table that so much code reads is for look-ups
            elif _same_variable(cell) not in read and _can_be_imported(cell):
                phrase = f"is stored, with no known reader, in `{name}`"
            else:
                continue
            for held in carried_labels(value):
                for label in self._origins.of(held) if held.can_escape else ():
                    site = label.trace[-1][0]
                    paths = (_path(site[0]), _path(label.place[0]))
                    # In what order workers touch an attribute only counts if that is seen to show.
                    if label.detail != SHARED and all(map(names.finder.in_package, paths)):
                        yield label, Sink(ESCAPE, site, phrase)

    def _is_collection(self, cell: Cell) -> bool:
        ask = self._program.names.answer
        listings = ("__iter__", "keys") if cell[0] == ATTRIBUTE_CELL and cell[1] else ()
        return any(ask((MEMBER, cell[1], name))[0] for name in listings)

    def _cause(self, code: str, place: Site, hits: list[Hit]) -> Cause:
        hits.sort(key=choices.rank)
        exits: dict[tuple[str, str], Exit] = {}
        for label, sink in hits:
            evidence = ESCAPE if sink.evidence == ESCAPE else OUTPUT
            reaches = self._dotted(sink.site[0])
            if (evidence, reaches) not in exits:
                judgement = ("medium", ("ends-in-unknown-code",)) if evidence == ESCAPE else ()
                exits[evidence, reaches] = Exit(
                    evidence, reaches, sink.phrase, self._trace(label, sink), *judgement
                )
        labels = [label for label, _ in hits]
        telling = next((label for label in labels if label.detail == WALK), labels[0])
        subject, remedy = wording.describe(telling if code != "DET302" else _as_assertion(telling))
        sortable = all(label.detail == SORTABLE for label in labels)
        return Cause(code, self._step(place, ""), subject, remedy, tuple(exits.values()), sortable)

    def _notice(self, code: str, site: Site, text: str) -> Cause:
        subject, remedy = wording.describe_notice(code, text)
        return Cause(code, self._step(site, subject), subject, remedy, ())

    def _trace(self, label: Label, sink: Sink) -> tuple[Step, ...]:
        steps = [*label.trace, (sink.site, sink.phrase)]
        if len(steps) > 2 and steps[-2][0] == sink.site:
            del steps[-2]
        return tuple(self._step(site, note) for site, note in steps)

    def _located(self, site: Site, note: str) -> Step:
        path, _, key = site[0].rpartition("::")
        return Step(path, self._program.modules[path].span(key, site[1]), _function_name(key), note)

    def _dotted_name(self, identifier: str) -> str:
        path, _, key = identifier.rpartition("::")
        module = self._program.names.finder.dotted_name(path)
        return module if key == MODULE_BODY else f"{module}.{_function_name(key)}"


def _as_assertion(label: Label) -> Label:
    return label._replace(code="DET302", detail="", level=0)


def _same_variable(cell: Cell) -> Cell:
    sort = {GLOBAL_CELL: MODULE_CELL, CLASS_CELL: ATTRIBUTE_CELL}.get(cell[0], cell[0])
    return sort, cell[1], cell[2]


def _can_be_imported(cell: Cell) -> bool:
    """Not the global of a file such as `hook-app.py`, which only its own loader reads."""
    return cell[0] != MODULE_CELL or cell[1].rpartition("/")[2].removesuffix(".py").isidentifier()


def _path(identifier: str) -> str:
    return identifier.rpartition("::")[0]


@cache
def _function_name(key: str) -> str:
    """As people write it: no repeat counts, and a lambda belongs to the function round it."""
    names = [part.partition("#")[0] for part in key.split(".")]
    shown = [name for name in names if "." + name not in (CLASS_BODY, DECORATION, ".<lambda>")]
    return ".".join(shown) or MODULE_BODY
