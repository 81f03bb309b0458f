"""What an update has changed of the grounds on which routes, callers and causes were worked out.

A ground is a task's number, for its trail; a stand-in's site, for what is stored behind it; a
file's path, for its code and spans; or one of those below.
"""

from collections.abc import Hashable, Iterator
from typing import Final

from detlint.domain.summary import Facts
from detlint.solve.rounds import Evaluation, Round
from detlint.solve.solver import Solver

TEMPLATES: Final = ("templates",)  # which are read anew for each update
LINKS: Final = ("links",)  # which tasks read which cells and tasks, and their summaries
_NO_EVALUATION: Final = Evaluation(None, Facts(), (), (), ())


def readers_of(key: int) -> Hashable:
    return ~key


def changed_grounds(solver: Solver, before: Round, after: Round) -> set[Hashable]:
    """Between two last rounds."""
    changed: set[Hashable] = {TEMPLATES}
    evaluations = list(_replaced(before.evaluations, after.evaluations))
    roots = list(_replaced(before.roots, after.roots))
    if any(solver.bearing(old) != solver.bearing(new) for _, old, new in evaluations + roots):
        changed.add(LINKS)
    for task, old, new in evaluations:
        if old.facts.trail != new.facts.trail or (new.facts.trail and old.reads != new.reads):
            changed.add(task)
        if old.reads != new.reads or old.facts.replaced != new.facts.replaced:
            changed.update(map(readers_of, old.reads + new.reads))
    for _, old, new in roots:
        if old.facts.stores != new.facts.stores:
            changed.update(site for site, _ in old.facts.stores + new.facts.stores)
    return changed


def _replaced(
    old: dict[int, Evaluation], new: dict[int, Evaluation]
) -> Iterator[tuple[int, Evaluation, Evaluation]]:
    for task in {task for task, _ in old.items() ^ new.items()}:
        yield task, old.get(task, _NO_EVALUATION), new.get(task, _NO_EVALUATION)
