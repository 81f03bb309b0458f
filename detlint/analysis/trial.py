"""Running the engine on one small module, for what its functions return and do."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from detlint.analysis.problem import Program
from detlint.causes import Options
from detlint.domain.labels import Label
from detlint.domain.shapes import all_labels
from detlint.domain.values import ANYTHING, Value
from detlint.ir.module import CLASS_BODY, DECORATION, MODULE_BODY, Module
from detlint.models.knowledge import Knowledge
from detlint.rules import DEFAULT_CODES
from detlint.solve.rounds import TASK

_PATH: Final = "package.py"
_SETTING_UP: Final = (MODULE_BODY, CLASS_BODY, DECORATION, ".__init__")


class Behaviour(NamedTuple):
    result: Value
    elsewhere: tuple[Label, ...]  # what it writes out, hands to unknown code or stores


def behaviours(module: Module, keys: Iterable[str]) -> list[Behaviour]:
    program = Program(Options(DEFAULT_CODES, volatile_keys=()), Knowledge(shipped=False))
    program.modules = {_PATH: module}
    program.index_names()
    solver = program.solver
    tasks = {key: solver.number((f"{_PATH}::{key}", ()), TASK) for key in module.code}
    first = {task for key, task in tasks.items() if key.endswith(_SETTING_UP)}
    final = solver.solve(first, set(tasks.values()), set())
    found = []
    for key in keys:
        summary, facts = final.roots[tasks[key]].summary, final.roots[tasks[key]].facts
        elsewhere = [label for label, _ in facts.hits] + [label for _, label in facts.stores]
        elsewhere += [label for _, value in facts.writes for label in all_labels(value)]
        changed = summary.mutations if summary else ()
        elsewhere += [label for _, value in changed for label in all_labels(value)]
        found.append(Behaviour(summary.result if summary else ANYTHING, tuple(elsewhere)))
    return found
