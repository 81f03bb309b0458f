"""Whether a draw that no call shows to be seeded may have been seeded all the same."""

from functools import cached_property

from detlint.analysis.problem import Program
from detlint.analysis.reach import Reach
from detlint.domain import trail
from detlint.domain.labels import UNSEEDED
from detlint.domain.summary import SEEDED_ANYWHERE
from detlint.domain.trail import Route
from detlint.domain.values import Value
from detlint.ir.module import MODULE_BODY, path_of
from detlint.solve.rounds import Round


class Seeds:
    def __init__(self, program: Program, final: Round, reach: Reach) -> None:
        self._program = program
        self._final = final
        self._reach = reach

    def may_come_first(self, route: Route, identifier: str) -> bool:
        """`identifier` is the function in which the draw was seen to get out."""
        if not route.label.detail.startswith(UNSEEDED):
            return False
        generator = "^" + route.label.detail.removeprefix(UNSEEDED)
        seeders = [name for name, seeds in self._seeders.items() if seeds.field(generator)]
        entries = self._reach.entries(identifier) if seeders else []
        # Which call filled a cell is not known. Otherwise the way in shows what comes first.
        is_stored = any(step.kind == trail.READ for step in route.steps)
        if not is_stored and any(
            each.endswith(MODULE_BODY) or each in self._seeders for each in entries
        ):
            return False
        drawing = path_of(route.label.place[0])
        return any(self._can_run_before(seeder, drawing) for seeder in seeders)

    @cached_property
    def _seeders(self) -> dict[str, Value]:
        solver, roots = self._program.solver, self._final.roots
        writers = solver.writers.get(solver.numbers.get(SEEDED_ANYWHERE, -1), set()) & roots.keys()
        written = {solver.keys[task][0]: dict(roots[task].facts.writes) for task in writers}
        return {
            name: each[SEEDED_ANYWHERE] for name, each in written.items() if SEEDED_ANYWHERE in each
        }

    def _can_run_before(self, seeder: str, drawing: str) -> bool:
        names = self._program.names
        for entry in self._reach.entries(seeder):
            path, _, key = entry.rpartition("::")
            if key == MODULE_BODY and names.imports.loads(drawing, path):
                return True
            is_run = key == MODULE_BODY or names.finder.in_package(path) or entry != seeder
            if names.is_exported(path, key) or (is_run and names.imports.loads(path, drawing)):
                return True
        return False
