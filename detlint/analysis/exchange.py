"""Evaluations as parcels of plain data, for the other processes of one analysis.

The process of rank 0 leads: it alone reports and saves. The others are helpers, whose inputs never
change, so they keep neither an evaluation's questions nor more of its facts than the writes.
"""

import marshal
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Protocol

from detlint.analysis.packed import Received, packed_answers
from detlint.domain.codec import Codec
from detlint.domain.summary import NO_FACTS, Facts
from detlint.names.index import CODE
from detlint.solve.rounds import ECHO, INPUT, TASK, Evaluation
from detlint.solve.solver import Solver


class Channel(Protocol):
    rank: int
    size: int
    claims: Any  # as a `Team` needs them

    def send(self, message: Any) -> None: ...

    def receive(self) -> Iterator[tuple[int, Any]]:
        """The others' new messages with their ranks, in the one order in which all see them."""

    def close(self) -> None: ...


class Exchange:
    """A parcel uses its sender's numbers for keys, and says what those that are new stand for."""

    def __init__(self, solver: Solver, channel: Channel) -> None:
        self.codec = Codec(channel.rank, channel.size)
        self._solver = solver
        self._channel = channel
        self._leads = channel.rank == 0
        self._rows: list[Any] = []
        self._details: list[Any] = []  # for the leader
        self._used: set[int] = set()
        self._introduced: set[int] = set()
        self._numbers: dict[int, list[int]] = defaultdict(list)  # ours, for each sender's

    def pack(self, task: int, evaluation: Evaluation) -> Evaluation:
        codec, writes = self.codec, evaluation.facts.writes
        summary = codec.number_of_summary(evaluation.summary)
        evaluation.summary = codec.summary(summary)  # what is equal need not be kept twice
        answers = packed_answers(evaluation, self._solver.sorts, codec)
        brief = Facts(writes=writes) if writes else NO_FACTS
        self._rows.append((task, evaluation.reads, summary, codec.packed_facts(brief), answers))
        self._used.update((task,), evaluation.reads)
        if not self._leads:
            self._details.append((evaluation.questions, codec.packed_facts(evaluation.facts)))
            self._used.update(evaluation.questions)
            evaluation.questions, evaluation.facts = (), brief
        return evaluation

    def send(self, index: int) -> None:
        if not self._rows:
            return
        solver = self._solver
        keys, questions = [], []
        fresh = sorted(self._used - self._introduced)  # so that a task comes before its echo
        for number in fresh:
            key, sort = solver.keys[number], solver.sorts[number]
            if sort == INPUT:
                questions.append((number, key, key[0] != CODE and solver.inputs[number]))
            elif sort == TASK and key[1]:
                keys.append((number, (key[0], self.codec.plain_context(key[1])), sort))
            else:
                keys.append((number, key, sort))
        for_leader = marshal.dumps((questions, self._details))
        tables = self.codec.new_rows()
        self._channel.send((index, tables, len(solver.keys), keys, self._rows, for_leader))
        self._introduced.update(fresh)
        self._rows, self._details, self._used = [], [], set()

    def receive(self) -> Iterator[tuple[int, int, dict[int, Evaluation]]]:
        for sender, (index, tables, count, keys, rows, for_leader) in self._channel.receive():
            self.codec.take_rows(tables)
            numbers = self._numbers[sender]
            numbers += [0] * (count - len(numbers))
            self._learn_keys(numbers, keys)
            questions, details = marshal.loads(for_leader) if self._leads else ([], [])
            self._learn_questions(numbers, questions)
            own, source = numbers.__getitem__, (self.codec, self._solver.sorts)
            evaluations: dict[int, Evaluation] = {}
            for position, (task, reads, summary, facts, answers) in enumerate(rows):
                asked, facts = details[position] if details else ((), facts)
                evaluations[numbers[task]] = Received(
                    tuple(map(own, asked)),
                    tuple(map(own, reads)),
                    (summary, facts, answers),
                    source,
                )
            yield sender, index, evaluations

    def _learn_keys(self, numbers: list[int], keys: list[tuple[int, Any, int]]) -> None:
        solver = self._solver
        for number, key, sort in keys:
            if sort == ECHO:
                numbers[number] = solver.number_of_echo(numbers[key[1]])
            elif sort == TASK and key[1]:
                numbers[number] = solver.number((key[0], self.codec.context(key[1])), sort)
            else:
                numbers[number] = solver.number(key, sort)

    def _learn_questions(self, numbers: list[int], questions: list[tuple[int, Any, Any]]) -> None:
        solver = self._solver
        for number, question, answer in questions:
            own = numbers[number] = solver.number(question, INPUT)
            if own not in solver.inputs:
                is_here = question[0] == CODE
                solver.inputs[own] = solver.problem.answer(question) if is_here else answer
