"""Evaluations as parcels of plain data, for the other processes of one analysis.

While they solve, none of them keeps an evaluation's questions, nor more of its facts than the
writes. Those *details* wait outside, until the one that reports and saves is alone again.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import Any, Protocol

from detlint.analysis.packed import Packed, packed_answers
from detlint.domain.codec import Codec
from detlint.domain.summary import NO_FACTS, Facts
from detlint.names.index import CODE
from detlint.solve.rounds import ECHO, INPUT, TASK, Evaluation
from detlint.solve.solver import Solver


class Channel(Protocol):
    rank: int
    size: int
    claims: Any  # as a `Team` needs them

    def send(self, message: Any, details: Any) -> None: ...

    def receive(self) -> Iterator[tuple[int, Any]]:
        """The others' new messages with their ranks, in the one order in which all see them."""


class Lead(Channel, Protocol):
    """The channel as the process of rank 0 has it."""

    def end(self) -> None:
        """Let the others go."""

    def details(self) -> Iterator[tuple[int, Any]]:
        """Of all messages, its own too, with their senders' ranks."""


class Incomplete(Exception):
    """Some details were lost, as they are when the disk is full."""


class Exchange:
    """A parcel uses its sender's numbers for keys, and says what those that are new stand for."""

    def __init__(self, solver: Solver, channel: Channel) -> None:
        self.codec = Codec(channel.rank, channel.size)
        self._solver = solver
        self._channel = channel
        self._source = self.codec, solver.sorts
        self._rows: list[Any] = []
        self._details: list[Any] = []
        self._used: set[int] = set()
        self._is_introduced = bytearray()
        self._numbers: dict[int, list[int]] = defaultdict(list)  # ours, for each sender's
        # Only for the leader: each sender's evaluations, in the order in which they were sent.
        self._brief: dict[int, deque[Packed]] = defaultdict(deque)

    def pack(self, task: int, evaluation: Evaluation) -> Evaluation:
        codec, reads, writes = self.codec, evaluation.reads, evaluation.facts.writes
        brief = Facts(writes=writes) if writes else NO_FACTS
        row = (
            codec.number_of_summary(evaluation.summary),
            codec.packed_facts(brief),
            packed_answers(evaluation, self._solver.sorts, codec),
        )
        self._rows.append((task, reads, row))
        self._details.append((task, evaluation.questions, codec.packed_facts(evaluation.facts)))
        self._used.update((task,), reads, evaluation.questions if self._channel.rank else ())
        kept = Packed(reads, row, self._source)
        kept.summary, kept.facts = codec.summary(row[0]), brief
        self._note(self._channel.rank, (kept,))
        return kept

    def send(self, index: int) -> None:
        if not self._rows:
            return
        solver, is_introduced = self._solver, self._is_introduced
        is_introduced += bytes(len(solver.keys) - len(is_introduced))
        keys, questions = [], []
        # Sorted, so that a task comes before its echo.
        for number in sorted(filterfalse(is_introduced.__getitem__, self._used)):
            is_introduced[number] = True
            key, sort = solver.keys[number], solver.sorts[number]
            if sort == INPUT:
                questions.append((number, key, key[0] != CODE and solver.inputs[number]))
            elif sort == TASK and key[1]:
                keys.append((number, (key[0], self.codec.plain_context(key[1])), sort))
            else:
                keys.append((number, key, sort))
        message = index, self.codec.new_rows(), len(solver.keys), keys, self._rows
        self._channel.send(message, (questions, self._details))
        self._rows, self._details, self._used = [], [], set()

    def receive(self) -> Iterator[tuple[int, int, dict[int, Evaluation]]]:
        for sender, (index, tables, count, keys, rows) in self._channel.receive():
            self.codec.take_rows(tables)
            numbers = self._numbers[sender]
            numbers += [0] * (count - len(numbers))
            self._learn_keys(numbers, keys)
            own, source = numbers.__getitem__, self._source
            found = [Packed(tuple(map(own, reads)), row, source) for _, reads, row in rows]
            self._note(sender, found)
            yield sender, index, dict(zip([own(each[0]) for each in rows], found, strict=True))

    def complete(self, details: Iterable[tuple[int, Any]]) -> None:
        """Give each evaluation the rest of its facts, and its questions."""
        waiting = self._brief
        distinct: dict[bytes, bytes] = {}
        listed: dict[int, tuple[int, ...]] = {}
        for sender, (questions, rows) in details:
            if not waiting[sender]:  # its parcel was never needed
                continue
            numbers = self._numbers[sender]
            self._learn_questions(numbers, questions)
            for task, asked, facts in rows:
                if sender:
                    task, asked = numbers[task], tuple(map(numbers.__getitem__, asked))
                waiting[sender].popleft().fill(asked, distinct.setdefault(facts, facts))
                self._solver.note_reader(task, asked, listed.get(task, ()))
                listed[task] = asked
        if any(waiting.values()):
            raise Incomplete

    def _note(self, sender: int, evaluations: Iterable[Packed]) -> None:
        if not self._channel.rank:
            self._brief[sender] += evaluations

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
