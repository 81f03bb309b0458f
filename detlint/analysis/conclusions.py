"""From what every function found to one cause for each place."""

from collections.abc import Iterator, Mapping
from functools import cache

from detlint.analysis import leftovers
from detlint.analysis.grounds import TEMPLATES
from detlint.analysis.habits import Habits
from detlint.analysis.problem import Program
from detlint.analysis.reach import Reach
from detlint.analysis.scripts import Scripts
from detlint.analysis.seeds import Seeds
from detlint.analysis.sites import Sites
from detlint.causes import Cause, Exit, Step, cause_from
from detlint.domain.labels import SORTABLE, Site
from detlint.domain.summary import (
    API,
    ASSERTION,
    ESCAPE,
    OUTPUT,
    Facts,
    Hit,
)
from detlint.domain.trail import PASSED, RENDERED, Route
from detlint.explain.memo import Memo
from detlint.explain.notes import notes_of
from detlint.explain.routes import Routes
from detlint.ir.module import CLASS_BODY, DECORATION, MODULE_BODY, path_of
from detlint.ir.nodes import CALL
from detlint.ir.templates import is_template, split_id
from detlint.ir.walk import walk
from detlint.judge import advice, confidence, notebooks, placing
from detlint.judge.syntax import Syntax
from detlint.judge.templates import as_written
from detlint.rules.doubts import OFFERED, SEEDED_ELSEWHERE, names_of
from detlint.rules.frameworks import remedy_at
from detlint.solve.rounds import Round
from detlint.testrules import vetting


class Conclusions:
    def __init__(self, program: Program, final: Round, memo: Memo) -> None:
        self._memo = memo
        self._program = program
        self._final = final
        self._reach = Reach(program, final, memo)
        self._seeds = Seeds(program, final, self._reach)
        self._scripts, self._syntax = Scripts(program), Syntax(self._functions)
        self._sites = Sites(program)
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
        self._routes = Routes(self._evaluation, stores, memo)

    def causes(self) -> list[Cause]:
        by_place: dict[tuple[str, Site], list[Route]] = {}
        read = [
            c
            for name, facts in self._facts.items()
            if not self._in_test(name)
            for c in facts.cells_read
        ]
        left = leftovers.routes(self._program, self._final, self._reach, self._routes, read)
        found_left = [(route, route.sink.site[0]) for route in left]
        for route in map(as_written, self._in_context([*self._found(), *found_left])):
            if route.sink.evidence == ASSERTION:
                if vetted := vetting.vetted(self._program.settled(self._final), route):
                    by_place.setdefault(("DET302", route.sink.site), []).append(vetted)
            elif not self._in_test(route.label.place[0]):
                by_place.setdefault((route.label.code, route.label.place), []).append(route)
        placing.blame_busy_helpers(by_place)
        enabled = self._program.options.codes
        found = [self._kept(*key, routes) for key, routes in by_place.items() if key[0] in enabled]
        notices = {notice for facts in self._facts.values() for notice in facts.notices}
        found += [self._notice(*notice) for notice in notices if notice[0] in enabled]
        return sorted(found, key=lambda cause: (cause.place, cause.code, cause.subject))

    def _root(self, identifier: str) -> int:
        return self._program.solver.numbers[identifier, ()]

    def _evaluation(self, task: int) -> tuple[str, bytes, tuple[int, ...]]:
        evaluation = self._final.evaluations[task]
        return self._program.solver.keys[task][0], evaluation.facts.trail, evaluation.reads

    def _in_test(self, identifier: str) -> bool:
        return path_of(identifier) in self._program.tests

    def _functions(self, path: str) -> Mapping[str, bytes]:
        module = self._program.modules.get(path)
        return module.code if module else {}

    def _in_context(self, found: list[tuple[Route, str]]) -> Iterator[Route]:
        """With what only the whole project shows."""
        habits = Habits(self._program, self._scripts, self._memo, [route for route, _ in found])
        for route, identifier in found:
            doubts = SEEDED_ELSEWHERE * self._seeds.may_come_first(route, identifier)
            doubts |= notebooks.doubts_on(route, self._syntax)
            is_a_site = self._sites.hold(identifier)
            if is_a_site or self._scripts.leave_alone(identifier):
                doubts |= OFFERED | habits.marks(route, identifier, is_a_site)
            doubts |= self._sites.doubts_on(route, identifier, self._syntax)
            yield route._replace(label=route.label.doubted(doubts)) if doubts else route

    def _found(self) -> Iterator[tuple[Route, str]]:
        """Each with the function in which it was seen to get out."""
        for identifier, facts in self._facts.items():
            for label, sink in self._possible(identifier, facts.hits) if facts.hits else ():
                known = self._reach.in_the_project(sink)
                for route in self._routes.to_sink(self._root(identifier), label, sink):
                    yield route if known is sink else route._replace(sink=known), identifier

    def _possible(self, identifier: str, hits: tuple[Hit, ...]) -> list[Hit]:
        """Those that some way into the function can bring about."""
        if self._in_test(identifier):
            return [hit for hit in hits if hit[1].evidence == ASSERTION]
        if not self._reach.can_run(identifier):
            return []
        is_api = self._reach.is_api(identifier)
        return [
            hit
            for hit in hits
            if hit[1].evidence != ASSERTION and (is_api or hit[1].evidence != API)
        ]

    def _kept(self, code: str, place: Site, routes: list[Route]) -> Cause:
        """`_cause` may go by nothing but the routes, and the files that they lead through."""

        def work() -> Cause:
            ends = [site for route in routes for site in (route.label.place, route.sink.site)]
            steps = [step.site for route in routes for step in route.steps]
            for each in {function for function, _ in (place, *ends, *steps)}:
                self._memo.rests_on(TEMPLATES if is_template(each) else path_of(each))
            return self._cause(code, place, routes)

        return self._memo.result((code, place), work, cause_from, given=routes)

    def _cause(self, code: str, place: Site, routes: list[Route]) -> Cause:
        routes = sorted([confidence.weighed(r, self._syntax) for r in routes], key=confidence.rank)
        exits: dict[tuple[str, str], Exit] = {}
        for route in routes:
            sink = route.sink
            evidence = ESCAPE if sink.evidence in (ESCAPE, API) else OUTPUT
            reaches = self._dotted(sink.site[0])
            if (evidence, reaches) not in exits:
                trace = tuple([self._step(site, note) for site, note in notes_of(route)])
                doubts = confidence.doubts_of(route)
                judgement = confidence.level_of(doubts), names_of(doubts)
                way_out = Exit(evidence, reaches, sink.phrase, trace, *judgement)
                exits[evidence, reaches] = self._with_rendering(way_out, route)
        labels = [route.label for route in routes]
        subject, remedy = advice.describe(code, labels)
        remedy = remedy_at(routes[0].sink.kind, code) or remedy
        if is_template(place[0]):
            remedy = advice.in_template(code, split_id(place[0])[1]) or remedy
        sortable = all(label.detail == SORTABLE for label in labels)
        return Cause(code, self._step(place, ""), subject, remedy, tuple(exits.values()), sortable)

    def _with_rendering(self, way_out: Exit, route: Route) -> Exit:
        calls = [s.site for s in route.steps if s.kind == RENDERED and not is_template(s.site[0])]
        if not calls:
            return way_out
        identifier, site = calls[0]
        module, key = self._program.holder(identifier)
        given = [site]
        for node in walk(module.function(key).body) if module else ():
            if node[:2] == (CALL, site):
                given += [each[1] for each in (*node[3], *[named for _, named in node[4]])]
        is_traced = any(
            s.kind == PASSED and s.site[0] == identifier and s.site[1] in given for s in route.steps
        )
        handed = tuple([self._step((identifier, each), "") for each in given if not is_traced])
        return way_out._replace(rendered_in=self._dotted(identifier), handed=handed)

    def _notice(self, code: str, site: Site, text: str) -> Cause:
        subject, remedy = advice.describe_notice(code, text)
        return Cause(code, self._step(site, subject), subject, remedy, ())

    def _located(self, site: Site, note: str) -> Step:
        module, key = self._program.holder(site[0])
        assert module is not None
        name = key.partition(" ")[2] or MODULE_BODY if is_template(site[0]) else _function_name(key)
        return Step(path_of(site[0]), module.span(key, site[1]), name, note)

    def _dotted_name(self, identifier: str) -> str:
        path, _, key = identifier.rpartition("::")
        module = self._program.names.finder.dotted_name(path)
        return (
            module
            if key == MODULE_BODY or is_template(identifier)
            else f"{module}.{_function_name(key)}"
        )


@cache
def _function_name(key: str) -> str:
    """As people write it: no repeat counts, and a lambda belongs to the function round it."""
    names = [part.partition("#")[0] for part in key.split(".")]
    shown = [name for name in names if "." + name not in (CLASS_BODY, DECORATION, ".<lambda>")]
    return ".".join(shown) or MODULE_BODY
