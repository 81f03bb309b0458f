"""The solver's state as plain data for the cache. Most of it is only rebuilt when it is needed."""

import marshal
from typing import Any

from detlint.analysis.problem import Program
from detlint.domain.codec import Decoder, Encoder
from detlint.ir.templates import is_template
from detlint.names.index import CODE
from detlint.solve.solver import CELL, ECHO, INPUT, TASK, Evaluation, Round


def dump(program: Program) -> bytes:
    solver, encoder = program.solver, Encoder()
    keys = [
        (key[0], encoder.context(key[1])) if sort == TASK and key[1] else key
        for key, sort in zip(solver.keys, solver.sorts, strict=True)
    ]
    # Code is in the modules already.
    inputs = {
        key: None if _is_in_a_module(keys[key]) else each for key, each in solver.inputs.items()
    }
    numbers: dict[Evaluation, int] = {}
    for each in solver.rounds:
        for evaluation in each.evaluations.values():
            numbers.setdefault(evaluation, len(numbers))
    evaluations = [_packed(evaluation, solver.sorts, encoder) for evaluation in numbers]
    encode: dict[int, Any] = {CELL: encoder.value, ECHO: encoder.summary}
    rounds = [
        (
            {key: encode[solver.sorts[key]](value) for key, value in each.cells.items()},
            {key: encoder.value(value) for key, value in each.written.items()},
            (list(each.evaluations), list(map(numbers.__getitem__, each.evaluations.values()))),
            list(each.roots),
        )
        for each in solver.rounds
    ]
    state = (keys, solver.sorts, inputs, solver.readers, solver.writers, evaluations, rounds)
    return marshal.dumps((encoder.tables(), state))


def _is_in_a_module(question: Any) -> bool:
    return question[0] == CODE and not is_template(question[1])


def _packed(evaluation: Evaluation, sorts: list[int], encoder: Encoder) -> tuple[Any, ...]:
    answers = [
        encoder.value(answer) if sorts[key] == CELL else encoder.summary(answer)
        for key, answer in zip(evaluation.reads, evaluation.answers, strict=True)
        if sorts[key] != INPUT
    ]
    return (
        encoder.summary(evaluation.summary),
        encoder.facts(evaluation.facts),
        marshal.dumps((evaluation.reads, answers)),
        evaluation.cyclic,
    )


def load(program: Program, data: bytes) -> None:
    """Fill a new program, which has the modules that the state was computed from."""
    tables, (keys, sorts, inputs, readers, writers, packed, rounds) = marshal.loads(data)
    solver, decoder = program.solver, Decoder(tables)
    for number, (key, sort) in enumerate(zip(keys, sorts, strict=True)):
        if sort == TASK and key[1]:
            keys[number] = key[0], decoder.context(key[1])
        elif sort == INPUT and _is_in_a_module(key):
            inputs[number] = program.answer(key)
        elif sort == ECHO:
            solver.echoes[number] = key[1]
    solver.keys, solver.sorts, solver.inputs = keys, sorts, inputs
    solver.numbers = dict(zip(keys, range(len(keys)), strict=True))
    solver.readers, solver.writers = readers, writers
    source = (decoder, sorts, inputs.copy())
    evaluations = [_Saved(each, source) for each in packed]
    decode = {CELL: decoder.value, ECHO: decoder.summary}
    for cells, written, (tasks, chosen), roots in rounds:
        each = Round()
        each.cells = {key: decode[sorts[key]](value) for key, value in cells.items()}
        each.written = {key: decoder.value(value) for key, value in written.items()}
        each.evaluations = dict(zip(tasks, map(evaluations.__getitem__, chosen), strict=True))
        each.roots = dict(zip(roots, map(each.evaluations.__getitem__, roots), strict=True))
        solver.rounds.append(each)


class _Saved(Evaluation):
    """Fills each of its slots when that is first read."""

    __slots__ = ("_packed", "_source")

    def __init__(
        self, packed: tuple[Any, ...], source: tuple[Decoder, list[int], dict[int, Any]]
    ) -> None:
        self._packed, self._source, self.cyclic = packed, source, packed[3]

    def __getattr__(self, name: str) -> Any:
        decoder, sorts, inputs = self._source
        if name == "summary":
            self.summary = decoder.summary(self._packed[0])
        elif name == "facts":
            self.facts = decoder.facts(self._packed[1])
        elif name == "reads":
            self.reads = marshal.loads(self._packed[2])[0]
        elif name == "answers":
            saved = iter(marshal.loads(self._packed[2])[1])
            decode = {TASK: decoder.summary, ECHO: decoder.summary, CELL: decoder.value}
            self.answers = tuple(
                [
                    inputs[key] if sorts[key] == INPUT else decode[sorts[key]](next(saved))
                    for key in self.reads
                ]
            )
        return object.__getattribute__(self, name)
