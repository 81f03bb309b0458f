"""Memoised evaluation, in rounds, whose result does not depend on what was evaluated before.

A *task* is evaluated by reading inputs, cells and the summaries of other tasks. Within a round the
cells are frozen, and a task in a call cycle gets no summary from its own cycle, wherever the cycle
was entered; it can read the *echo* of the round before. So each evaluation is a pure function of
what it read, and can be kept for as long as those reads give the same answers. What the roots
write becomes the next round's cells, and rounds run until no cell or echo has news.
"""

from collections import OrderedDict
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import accumulate, count
from typing import Any, Final

from detlint.solve.rounds import CELL, ECHO, INPUT, TASK, Evaluation, Key, Problem, Round, Step
from detlint.solve.team import Taken, Team

_SETTING_UP: Final = 2  # rounds
_MANY_INPUTS: Final = 50_000
_MAX_NESTING: Final = 48  # evaluations on Python's stack; deeper ones start again from its bottom


class _TooDeep(BaseException):
    """Unwinds the evaluations in progress. Not an Exception, which a problem may catch."""


class Solver:
    """Keys are numbered once, so that all later bookkeeping is on small ints."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.keys: list[Any] = []
        self.sorts: list[int] = []
        self.numbers: dict[Key, int] = {}
        self.inputs: dict[int, Any] = {}
        self.rounds: list[Round] = []
        # Few runs see a second solve, so the first keeps only its last round, and these steps.
        self._steps: list[Step] = []
        # Both only grow, and so may name a task twice, or after it has stopped using the key.
        self.readers: dict[int, list[int]] = {}  # sets would take five times the room
        self.writers: dict[int, set[int]] = {}
        self.echoes: dict[int, int] = {}  # the task behind each
        # Of the evaluation in progress.
        self._questions: dict[int, None] = {}
        self._reads: dict[int, int] = {}  # each with its position
        self._answers: list[Any] = []
        self._changed: set[int] = set()  # the inputs, since this round was last solved
        self._team: Team | None = None
        self._gives_way = False  # to a teammate that is evaluating what the root needs
        self._is_quiet = False  # nothing has changed in this round that its news goes by
        self._begin(Round(), {}, set())

    def number(self, key: Key, sort: int) -> int:
        number = self.numbers.get(key)
        if number is None:
            number = self.numbers[key] = len(self.keys)
            self.keys.append(key)
            self.sorts.append(sort)
        return number

    def ask(self, question: Key) -> Any:
        number = self.numbers.get(question)
        if number is None:
            answer = self.problem.answer(question)
            number = self.number(question, INPUT)
            self.inputs[number] = answer
        self._questions[number] = None
        return self.inputs[number]

    def cell(self, cell: Key) -> Any:
        number = self.numbers.get(cell) or self.number(cell, CELL)
        value = self._cells.get(number)
        if number not in self._reads:
            self._reads[number] = len(self._answers)
            self._answers.append(value)
        return value

    def summary(self, task: Key) -> Any:
        """None if the task is in a cycle with the one that asks."""
        number = self.numbers.get(task) or self.number(task, TASK)
        reads, answers = self._reads, self._answers
        if number in reads:
            return answers[reads[number]]
        reads[number] = len(answers)
        answers.append(self._demand(number))
        return answers[-1]

    def position(self, task: Key) -> int:
        """Among the evaluation's reads. Unlike a number, it is the same for every solver."""
        return self._reads[self.numbers[task]]

    def echo(self, task: Key) -> Any:
        """What the task gave in an earlier round. Only for one whose summary was refused."""
        return self.cell(self.keys[self.number_of_echo(self.numbers[task])])

    def number_of_echo(self, task: int) -> int:
        number = self.number((ECHO, task), ECHO)
        self.echoes[number] = task
        return number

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

    def _begin(self, current: Round, earlier: dict[int, Evaluation], suspects: set[int]) -> None:
        self._cells = current.cells
        self._evaluations = current.evaluations
        self._earlier = earlier
        self._suspects = suspects
        self._doubtful: dict[int, Evaluation] = {}
        self._pending: list[int] = []
        self._visited: list[int] = []
        # Tarjan's stack: tasks being evaluated, or finished but in a cycle with one that is.
        self._open: dict[int, int] = {}
        self._lowest = 0
        self._running: list[tuple[int, int]] = []  # each with the `_lowest` of its caller
        self._bottom = 0  # how many of those have been unwound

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

    def _complete(self, root: int) -> None:
        """Evaluate a root. What was unwound is a worklist, taken from its deep end."""
        if root in self._evaluations and root not in self._suspects:
            return
        self._bottom = 0
        with suppress(_TooDeep):
            self._demand(root)
        while self._running:
            self._bottom = len(self._running) - 1
            with suppress(_TooDeep):
                self._run(self._running[-1][0])

    def _abandon(self) -> None:
        """Those of an open cycle that have finished must find out again that they are in it."""
        assert self._team
        self._team.release(task for task, _ in self._running)
        self._suspects.update(self._open)
        self._open.clear()
        self._running.clear()
        self._lowest = 0

    def _demand(self, task: int) -> Any:
        position = self._open.get(task)
        if position is not None:
            self._lowest = min(self._lowest, position)
            return None
        old = self._evaluations.get(task)
        if old is not None and task not in self._suspects:
            return old.summary
        self._running.append((task, self._lowest))
        self._open[task] = len(self._open)
        self._lowest = len(self._open)
        if len(self._running) - self._bottom > _MAX_NESTING:
            raise _TooDeep
        return self._run(task)

    def _run(self, task: int) -> Any:
        old = self._evaluations.get(task) or self._doubtful.get(task)
        position = self._open[task]
        new = self._refresh(task, old)
        outer_lowest = self._running.pop()[1]
        lowest = self._lowest
        if lowest <= position:
            new.cyclic = True
        self._evaluations[task] = new
        if self._is_quiet:
            self._note_change(old, new)
        self._suspects.discard(task)
        self._visited.append(task)
        if old is not None and (old.cyclic or new.cyclic or old.summary != new.summary):
            self._pending += self.readers.get(task, ())
        if lowest < position:
            self._lowest = min(outer_lowest, lowest)
            return None
        while len(self._open) > position:
            self._open.popitem()
        self._lowest = outer_lowest
        return new.summary

    def _note_change(self, old: Evaluation | None, new: Evaluation | None) -> None:
        if self._is_quiet and old is not new:
            self._is_quiet = self.bearing(old) == self.bearing(new)

    def bearing(self, evaluation: Evaluation | None) -> object:
        """What `Problem.pass_on` may know of an evaluation."""
        links = evaluation and set(evaluation.reads)
        return (links, evaluation.summary) if evaluation and links else None

    def _refresh(self, task: int, old: Evaluation | None) -> Evaluation:
        earlier = self._earlier.get(task)
        if old and self._changed.isdisjoint(old.questions) and self._still_holds(old):
            return old
        if earlier and earlier is not old and self._still_holds(earlier):
            return earlier
        listed = old or earlier
        new = self._adopt(task) or self._evaluate(task, listed)
        keys = new.reads + new.questions
        self.note_reader(
            task, {*keys}.difference(listed.reads, listed.questions) if listed else keys
        )
        return new

    def note_reader(self, task: int, keys: Iterable[int]) -> None:
        readers = self.readers
        for key in keys:
            if key in readers:
                readers[key].append(task)
            else:
                readers[key] = [task]

    def _adopt(self, task: int) -> Evaluation | None:
        offered = self._team.offer(task, self._gives_way) if self._team else None
        # In one round all have the same answers, but each needs the callees, and their cycles.
        suspects, settled = self._suspects, self._evaluations
        for key in offered.reads if offered else ():
            is_unsettled = key in suspects or key not in settled or key in self._open
            if is_unsettled and self.sorts[key] == TASK:
                self._demand(key)
        return offered

    def _evaluate(self, task: int, listed: Evaluation | None) -> Evaluation:
        outer = self._questions, self._reads, self._answers
        self._questions, self._reads, self._answers = {}, {}, []
        summary, facts = self.problem.evaluate(self.keys[task])
        read = tuple(self._questions), tuple(self._reads), tuple(self._answers)
        self._questions, self._reads, self._answers = outer
        if self._team:
            return self._team.share(task, Evaluation(summary, facts, *read))
        if listed:  # what is equal need not be kept twice
            summary = listed.summary if listed.summary == summary else summary
            facts = listed.facts if listed.facts == facts else facts
        return Evaluation(summary, facts, *read)

    def _still_holds(self, evaluation: Evaluation) -> bool:
        """Re-read in order, so that only tasks that an evaluation would ask for are demanded."""
        sorts = self.sorts
        for key, answer in zip(evaluation.reads, evaluation.answers, strict=True):
            now = self._demand(key) if sorts[key] == TASK else self._cells.get(key)
            if now is not answer and now != answer:
                return False
        return True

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
            for cell, _ in (*before, *after) if before != after else ():
                number = self.number(cell, CELL)
                touched.add(number)
                self.writers.setdefault(number, set()).add(task)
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
