"""Memoised evaluation, in rounds, whose result does not depend on what was evaluated before.

A *task* is evaluated by reading inputs, cells and the summaries of other tasks. Within a round the
cells are frozen, and a task in a call cycle gets no summary from its own cycle, wherever the cycle
was entered; it can read the *echo* of the round before. So each evaluation is a pure function of
what it read, and can be kept for as long as those reads give the same answers. What the roots
write becomes the next round's cells, and rounds run until no cell or echo has news.
"""

from collections import OrderedDict
from collections.abc import Collection, Iterable
from itertools import accumulate, count
from typing import Any, Final

from detlint.solve.evaluator import Evaluator
from detlint.solve.rounds import CELL, Key, Problem, Round, Step
from detlint.solve.team import Taken, Team

_SETTING_UP: Final = 2  # rounds
_MANY_INPUTS: Final = 50_000  # past which a helper would rather ask again than keep them


class Solver(Evaluator):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.rounds: list[Round] = []
        # Few runs see a second solve, so the first keeps only its last round, and these steps.
        self._steps: list[Step] = []
        self.writers: dict[int, list[int]] = {}  # which only grows, as `readers` does

    def revise(self, answers: Iterable[tuple[int, Any]]) -> set[int]:
        """Take new answers to old questions, and say which of them changed."""
        changed = set()
        for number, answer in answers:
            if self.inputs[number] != answer:
                self.inputs[number] = answer
                changed.add(number)
        return changed

    def solve(
        self, first: set[int], roots: set[int], changed: set[int], team: Team | None = None
    ) -> Round:
        """Bring every round up to date. The earliest run only `first`, to fill cells cheaply.

        A `team` is only for the first time.
        """
        self._team = team
        if self._steps:
            self.resume(self._steps)
        cells: dict[int, Any] = {}
        solved = len(self.rounds)
        for index in count():
            if index == len(self.rounds):
                self.rounds.append(self.rounds[-1].copy() if index else Round())
                changed = set()
            current = self.rounds[index]
            differing, written = _differing(current.cells, cells), current.written
            current.cells, self._changed, stale = cells, changed, changed | differing
            self._is_quiet = index < solved and not differing
            self._advance(index, first if index < _SETTING_UP else roots, stale)
            if not solved:
                self._fold(index)
            if self._is_quiet and current.written is written:  # so its news is the same as before
                if index + 1 == solved:
                    break
                cells = self.rounds[index + 1].cells
                continue
            news = self._news(current, index + 1 - _SETTING_UP)
            if not news and index >= _SETTING_UP:
                del self.rounds[index + 1 :]
                break
            cells = {key: value for key, value in (cells | news).items() if value is not None}
        self._team = None
        return self.rounds[-1]

    def steps(self) -> Iterable[Step]:
        """To each round, from nothing."""
        return self._steps or map(Round.step_to, [Round(), *self.rounds], self.rounds)

    def resume(self, steps: Iterable[Step]) -> None:
        self.rounds = list(accumulate(steps, Round.after, initial=Round()))[1:]
        self._steps = []

    def _fold(self, index: int) -> None:
        """Let go of what the first solve has no more use for. A helper never has a second."""
        before = self.rounds[index - 1] if index else Round()
        self.rounds[:index] = [Round()] * index
        if not (self._team and self._team.rank):
            self._steps.append(before.step_to(self.rounds[index]))
        elif len(self.inputs) > _MANY_INPUTS:
            for number in self.inputs:
                del self.numbers[self.keys[number]]
                self.keys[number] = None
            self.inputs.clear()

    def _news(self, current: Round, rounds: int) -> dict[int, Any]:
        news = {}
        for key in _differing(current.cells, current.written) - self.echoes.keys():
            known = current.cells.get(key)
            passed_on = self.problem.pass_on(key, known, current, rounds)
            if passed_on is not known:
                news[key] = passed_on
        for key, task in self.echoes.items() if rounds > 0 else ():
            known, evaluation = current.cells.get(key), current.evaluations.get(task)
            passed_on = (
                self.problem.next_echo(known, evaluation.summary, rounds) if evaluation else known
            )
            if passed_on is not known and self.is_needed(key, current):
                news[key] = passed_on
        return news

    def is_needed(self, key: int, current: Round) -> bool:
        """A root reads it, however indirectly. What only an earlier edit needed must not count."""
        seen, queue = {key}, [key]
        for each in queue:
            for reader in set(self.readers.get(each, ())) - seen:
                evaluation = current.evaluations.get(reader)
                if evaluation and (each in evaluation.reads or each in evaluation.questions):
                    if reader in current.roots:
                        return True
                    seen.add(reader)
                    queue.append(reader)
        return False

    def roots_reading(self, key: int, current: Round) -> list[int]:
        """Those that read it themselves in this round."""
        roots, evaluations = current.roots, current.evaluations
        readers = self.readers.get(key, ())
        return [task for task in readers if task in roots and key in evaluations[task].reads]

    def _advance(self, index: int, roots: set[int], stale: set[int]) -> None:
        current, team = self.rounds[index], self._team
        earlier = self.rounds[index - 1].evaluations if index else {}
        direct: set[int] = set().union(*[self.readers.get(key, ()) for key in stale])
        self._begin(current, earlier, self._callers_of(direct, current.evaluations))
        added = roots - current.roots.keys()
        tasks = sorted(direct | added)
        pending = self._pending = team.begin(index, tasks) if team else tasks
        put_off: OrderedDict[int, int] = OrderedDict()  # roots, each with what it waits for
        while pending or put_off:
            self._gives_way = bool(pending)
            if team and not pending:
                task, awaited = put_off.popitem(last=False)
                team.wait_for(awaited)
            elif (task := pending.pop()) in put_off:
                continue
            if task in roots:
                try:
                    self._complete(task)
                except Taken as taken:
                    put_off[task] = taken.args[0]
                    self._abandon()
            elif task in self._suspects and task in current.evaluations:
                # Nothing may need it any more; whoever does will ask again.
                self._doubtful[task] = current.evaluations.pop(task)
                pending += self.readers.get(task, ())
        if team:
            team.end()
        self._collect(current, roots, added.union(self._visited))

    def _callers_of(self, tasks: set[int], known: Collection[int]) -> set[int]:
        found = set(filter(known.__contains__, tasks))
        frontier = found
        while frontier:
            frontier = set().union(*[self.readers.get(task, ()) for task in frontier]) - found
            found |= frontier
        return found

    def _collect(self, current: Round, roots: set[int], visited: set[int]) -> None:
        """Merge again the cells that a changed, new or removed root writes."""
        writes = self.problem.writes
        touched = set()
        for task in sorted((visited & roots) | (current.roots.keys() - roots)):
            old = current.roots.pop(task, None)
            new = current.evaluations[task] if task in roots else None
            if new is not None:
                current.roots[task] = new
            if old is new:
                continue
            self._note_change(old, new)
            before, after = writes(old.facts) if old else (), writes(new.facts) if new else ()
            if before == after:
                continue
            known = {cell for cell, _ in before}
            for cell, _ in (*before, *after):
                touched.add(number := self.number(cell, CELL))
                if cell not in known:
                    self.writers.setdefault(number, []).append(task)
        if not touched:
            return
        current.written = written = current.written.copy()
        by_root: dict[int, dict[Key, Any]] = {}
        for number in touched:
            cell, values = self.keys[number], []
            for task in sorted(
                current.roots.keys() & self.writers[number], key=self.keys.__getitem__
            ):
                if task not in by_root:
                    by_root[task] = dict(writes(current.roots[task].facts))
                if cell in by_root[task]:
                    values.append(by_root[task][cell])
            if values:
                written[number] = self.problem.merge(cell, values)
            else:
                written.pop(number, None)


def _differing(old: dict[int, Any], new: dict[int, Any]) -> set[int]:
    return set() if old is new else {key for key, _ in old.items() ^ new.items()}
