"""One round's evaluations: what they read, their cycles, and which of the old ones still hold."""

from contextlib import suppress
from typing import Any, Final

from detlint.solve.rounds import CELL, ECHO, INPUT, TASK, Evaluation, Key, Problem, Round
from detlint.solve.team import Team

_MAX_NESTING: Final = 48  # evaluations on Python's stack; deeper ones start again from its bottom


class _TooDeep(BaseException):
    """Unwinds the evaluations in progress. Not an Exception, which a problem may catch."""


class Evaluator:
    """Keys are numbered once, so that all later bookkeeping is on small ints."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.keys: list[Any] = []
        self.sorts: list[int] = []
        self.numbers: dict[Key, int] = {}
        self.inputs: dict[int, Any] = {}
        # It only grows, and so may name a task twice, or after it has stopped using the key.
        self.readers: dict[int, list[int]] = {}  # sets would take five times the room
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

    def note_reader(self, task: int, keys: tuple[int, ...], noted: tuple[int, ...]) -> None:
        """Of the keys, other than those for which an earlier evaluation has been `noted`."""
        readers = self.readers
        for key in set(keys).difference(noted) if noted else keys:
            if key in readers:
                readers[key].append(task)
            else:
                readers[key] = [task]

    def bearing(self, evaluation: Evaluation | None) -> object:
        """What `Problem.pass_on` may know of an evaluation."""
        links = evaluation and set(evaluation.reads)
        return (links, evaluation.summary) if evaluation and links else None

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

    def _refresh(self, task: int, old: Evaluation | None) -> Evaluation:
        earlier = self._earlier.get(task)
        if old and self._changed.isdisjoint(old.questions) and self._still_holds(old):
            return old
        if earlier and earlier is not old and self._still_holds(earlier):
            return earlier
        listed = old or earlier
        new = self._adopt(task) or self._evaluate(task, listed)
        noted = listed.reads + listed.questions if listed else ()
        self.note_reader(task, new.reads + new.questions, noted)
        return new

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
