"""Evaluations from the cache or from another process. Each part is unpacked when first read."""

import marshal
from contextlib import suppress
from typing import Any

from detlint.domain.codec import Codec
from detlint.solve.rounds import CELL, Evaluation

Row = tuple[int, bytes, bytes]  # the summary's number, the facts and the answers
Source = tuple[Codec, list[int]]  # with the sort of each key


def packed(evaluation: Evaluation, sorts: list[int], codec: Codec) -> Row:
    if isinstance(evaluation, Packed) and evaluation.source[0] is codec:
        return evaluation.row
    summary, facts = codec.number_of_summary(evaluation.summary), evaluation.facts
    return summary, codec.packed_facts(facts), packed_answers(evaluation, sorts, codec)


def packed_answers(evaluation: Evaluation, sorts: list[int], codec: Codec) -> bytes:
    if not evaluation.reads:
        return b""
    numbers = [
        codec.number_of_value(answer) if sorts[key] == CELL else codec.number_of_summary(answer)
        for key, answer in zip(evaluation.reads, evaluation.answers, strict=True)
    ]
    return marshal.dumps(numbers)


class Packed(Evaluation):
    __slots__ = ("row", "source")

    def __init__(self, reads: tuple[int, ...], row: Row, source: Source) -> None:
        self.questions, self.reads, self.cyclic = (), reads, False
        self.row, self.source = row, source

    def fill(self, questions: tuple[int, ...], facts: bytes) -> None:
        """In place of the brief form that it was made with."""
        self.questions = questions
        if facts != self.row[1]:
            self.row = self.row[0], facts, self.row[2]
            with suppress(AttributeError):
                del self.facts

    def __getattr__(self, name: str) -> Any:
        codec, sorts = self.source
        if name == "summary":
            self.summary = codec.summary(self.row[0])
        elif name == "facts":
            self.facts = codec.facts(self.row[1])
        elif name == "answers":
            numbers = marshal.loads(self.row[2]) if self.reads else ()
            self.answers = tuple(
                [
                    codec.value(number) if sorts[key] == CELL else codec.summary(number)
                    for key, number in zip(self.reads, numbers, strict=True)
                ]
            )
        return object.__getattribute__(self, name)


class Saved(Packed):
    """Nearly all stay untouched, so even their rows are only looked up when needed."""

    __slots__ = ("_columns", "number")

    def __init__(self, number: int, columns: list[Any], source: Source) -> None:
        self.number, self._columns, self.source = number, columns, source

    def __getattr__(self, name: str) -> Any:
        summaries, facts, answers, links, cyclic = self._columns
        if name == "row":
            self.row = summaries[self.number], facts[self.number], answers[self.number]
        elif name in ("questions", "reads"):
            self.questions, self.reads = marshal.loads(links[self.number])
        elif name == "cyclic":
            self.cyclic = cyclic[self.number]
        return super().__getattr__(name)
