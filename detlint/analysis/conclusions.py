"""From what every function found to one cause for each place."""

from collections.abc import Iterator
from functools import cache

from detlint.analysis import leftovers
from detlint.analysis.problem import Program
from detlint.analysis.reach import Reach
from detlint.analysis.seeds import Seeds
from detlint.causes import Cause, Exit, Step
from detlint.domain.labels import SORTABLE, Site
from detlint.domain.summary import (
    API,
    ASSERTION,
    ESCAPE,
    OUTPUT,
    Facts,
    Hit,
)
from detlint.domain.trail import Route
from detlint.explain.notes import notes_of
from detlint.explain.routes import Routes
from detlint.ir.module import CLASS_BODY, DECORATION, MODULE_BODY, path_of
from detlint.judge import advice, confidence, placing
from detlint.rules.doubts import SEEDED_ELSEWHERE, names_of
from detlint.rules.frameworks import remedy_at
from detlint.solve.solver import Round
from detlint.testrules import vetting


class Conclusions:
    def __init__(self, program: Program, final: Round) -> None:
        self._program = program
        self._final = final
        self._reach = Reach(program, final)
        self._seeds = Seeds(program, final, self._reach)
        self._step, self._dotted = cache(self._located), cache(self._dotted_name)
        keys = program.solver.keys
        telling = {
            keys[task][0]: facts
            for task, evaluation in final.roots.items()
            if (facts := evaluation.facts).hits or facts.cells_read or facts.notices or facts.stores
        }
        self._facts: dict[str, Facts] = dict(sorted(telling.items()))
        stores = [
            (self._root(name), s) for name, facts in self._facts.items() for s in facts.stores
        ]
        self._routes = Routes(self._evaluation, stores)

    def causes(self) -> list[Cause]:
        by_place: dict[tuple[str, Site], list[Route]] = {}
        read = [
            c
            for name, facts in self._facts.items()
            if not self._in_test(name)
            for c in facts.cells_read
        ]
        left = leftovers.routes(self._program, self._final, self._routes, read)
        for route in (*self._traced(), *left):
            if route.sink.evidence == ASSERTION:
                if vetted := vetting.vetted(self._program.settled(self._final), route):
                    by_place.setdefault(("DET302", route.sink.site), []).append(vetted)
            elif not self._in_test(route.label.place[0]):
                by_place.setdefault((route.label.code, route.label.place), []).append(route)
        placing.blame_busy_helpers(by_place)
        enabled = self._program.options.codes
        found = [self._cause(*key, routes) for key, routes in by_place.items() if key[0] in enabled]
        notices = {notice for facts in self._facts.values() for notice in facts.notices}
        found += [self._notice(*notice) for notice in notices if notice[0] in enabled]
        return sorted(found, key=lambda cause: (cause.place, cause.code, cause.subject))

    def _root(self, identifier: str) -> int:
        return self._program.task_number((identifier, ()))

    def _evaluation(self, task: int) -> tuple[str, bytes]:
        return self._program.solver.keys[task][0], self._final.evaluations[task].facts.trail

    def _in_test(self, identifier: str) -> bool:
        return path_of(identifier) in self._program.tests

    def _traced(self) -> Iterator[Route]:
        for identifier, facts in self._facts.items():
            for label, sink in self._possible(identifier, facts.hits) if facts.hits else ():
                for route in self._routes.to_sink(self._root(identifier), label, sink):
                    if self._seeds.may_come_first(route, identifier):
                        route = route._replace(label=route.label.doubted(SEEDED_ELSEWHERE))
                    yield route

    def _possible(self, identifier: str, hits: tuple[Hit, ...]) -> list[Hit]:
        """Those that some way into the function can bring about."""
        if self._in_test(identifier):
            return [hit for hit in hits if hit[1].evidence == ASSERTION]
        if not self._reach.entries(identifier):
            return []
        is_api = self._reach.is_api(identifier)
        return [
            hit
            for hit in hits
            if hit[1].evidence != ASSERTION and (is_api or hit[1].evidence != API)
        ]

    def _cause(self, code: str, place: Site, routes: list[Route]) -> Cause:
        routes.sort(key=confidence.rank)
        exits: dict[tuple[str, str], Exit] = {}
        for route in routes:
            sink = route.sink
            evidence = ESCAPE if sink.evidence in (ESCAPE, API) else OUTPUT
            reaches = self._dotted(sink.site[0])
            if (evidence, reaches) not in exits:
                trace = tuple([self._step(site, note) for site, note in notes_of(route)])
                doubts = confidence.doubts_of(route)
                judgement = confidence.level_of(doubts), names_of(doubts)
                exits[evidence, reaches] = Exit(evidence, reaches, sink.phrase, trace, *judgement)
        labels = [route.label for route in routes]
        subject, remedy = advice.describe(code, labels)
        remedy = remedy_at(routes[0].sink.kind, code) or remedy
        sortable = all(label.detail == SORTABLE for label in labels)
        return Cause(code, self._step(place, ""), subject, remedy, tuple(exits.values()), sortable)

    def _notice(self, code: str, site: Site, text: str) -> Cause:
        subject, remedy = advice.describe_notice(code, text)
        return Cause(code, self._step(site, subject), subject, remedy, ())

    def _located(self, site: Site, note: str) -> Step:
        path, _, key = site[0].rpartition("::")
        return Step(path, self._program.modules[path].span(key, site[1]), _function_name(key), note)

    def _dotted_name(self, identifier: str) -> str:
        path, _, key = identifier.rpartition("::")
        module = self._program.names.finder.dotted_name(path)
        return module if key == MODULE_BODY else f"{module}.{_function_name(key)}"


@cache
def _function_name(key: str) -> str:
    """As people write it: no repeat counts, and a lambda belongs to the function round it."""
    names = [part.partition("#")[0] for part in key.split(".")]
    shown = [name for name in names if "." + name not in (CLASS_BODY, DECORATION, ".<lambda>")]
    return ".".join(shown) or MODULE_BODY
