"""The solver's state as plain data for the cache. Most of it is only rebuilt when it is needed."""

import marshal
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice
from operator import ior
from typing import Any, Final

from detlint.analysis.packed import Saved, packed
from detlint.analysis.problem import Program
from detlint.batching import batches
from detlint.domain.codec import Codec
from detlint.ir.templates import is_template
from detlint.names.index import CODE
from detlint.solve.rounds import CELL, ECHO, TASK, Evaluation, Step
from detlint.solve.solver import Solver

# Some of the rows of a named table. Each is made only when the one before has been written.
Part = tuple[str, list[Any]]
_ROWS_IN_A_PART: Final = 512
_KEYS_IN_A_PART: Final = 100_000  # many, since a part holds each of its strings once


def dump(program: Program, codec: Codec) -> Iterator[Part]:
    solver = program.solver
    yield from _questions(solver, codec)
    yield from _in_dicts("readers", solver.readers)
    yield "writers and echoes", [solver.writers, solver.echoes]
    numbers: dict[Evaluation, int] = {}
    yield "rounds", list(_rounds(solver, codec, numbers))
    yield "cyclic", [each.cyclic for each in numbers]
    distinct: dict[bytes, int] = {}  # most tasks have the same facts in every round
    for batch in batches(numbers, _ROWS_IN_A_PART):
        known = len(distinct)
        rows = [packed(each, solver.sorts, codec) for each in batch]
        yield "summaries", [summary for summary, _, _ in rows]
        yield "facts", [distinct.setdefault(facts, len(distinct)) for _, facts, _ in rows]
        yield "fact rows", list(islice(reversed(distinct), len(distinct) - known))[::-1]
        yield "answers", [answers for _, _, answers in rows]
        yield "links", [marshal.dumps((each.questions, each.reads)) for each in batch]
    yield from _parts("summary rows", codec.summary_rows())
    yield from _parts("value rows", codec.value_rows())


def _parts(table: str, rows: Iterable[Any], size: int = _ROWS_IN_A_PART) -> Iterator[Part]:
    return ((table, batch) for batch in batches(rows, size))


def _in_dicts(table: str, entries: dict[int, Any]) -> Iterator[Part]:
    return ((table, [dict(batch)]) for batch in batches(entries.items(), _KEYS_IN_A_PART))


def joined(parts: Iterable[Part]) -> dict[str, list[Any]]:
    tables: dict[str, list[Any]] = defaultdict(list)
    for table, rows in parts:
        tables[table] += rows
    return tables


def _questions(solver: Solver, codec: Codec) -> Iterator[Part]:
    keys = solver.keys.copy()
    in_context = [n for n, sort in enumerate(solver.sorts) if sort == TASK and keys[n][1]]
    for number in in_context:
        keys[number] = keys[number][0], codec.plain_context(keys[number][1])
    # Code is in the modules already.
    inputs = solver.inputs.copy()
    code: dict[str, dict[int, str]] = {}
    for number, answer in solver.inputs.items():
        if answer and keys[number][0] == CODE and not is_template(keys[number][1]):
            path, _, key = keys[number][1].rpartition("::")
            code.setdefault(path, {})[number], inputs[number] = key, None
    yield from _parts("keys", keys, _KEYS_IN_A_PART)
    yield from _in_dicts("inputs", inputs)
    yield "kinds of key", [solver.sorts, in_context, code]


def _rounds(solver: Solver, codec: Codec, numbers: dict[Evaluation, int]) -> Iterator[Any]:
    """Each by how it differs from the one before. Adds their evaluations to `numbers`."""
    encode: dict[int, Any] = {CELL: codec.number_of_value, ECHO: codec.number_of_summary}

    def in_cell(key: int, content: Any) -> Any:
        return encode[solver.sorts[key]](content)

    def numbered(task: int, evaluation: Evaluation) -> int:
        return numbers.setdefault(evaluation, len(numbers))

    for step in solver.steps():
        encoders = (in_cell, in_cell, numbered, numbered)
        yield [
            (gone, list(entries), list(map(encode_one, entries, entries.values())))
            for (gone, entries), encode_one in zip(step, encoders, strict=True)
        ]


def load(program: Program, state: dict[str, list[Any]]) -> None:
    """Fill a new program, which has the modules that the state was computed from."""
    keys, (sorts, in_context, code) = state["keys"], state["kinds of key"]
    inputs: dict[int, Any] = reduce(ior, state["inputs"] or [{}])
    solver, codec = program.solver, Codec.of(state["value rows"], state["summary rows"])
    facts = list(map(state["fact rows"].__getitem__, state["facts"]))
    columns = [state["summaries"], facts, state["answers"], state["links"], state["cyclic"]]
    for number in in_context:
        keys[number] = keys[number][0], codec.context(keys[number][1])
    for path, asked in code.items():
        functions = map(program.modules[path].code.__getitem__, asked.values())
        inputs.update(zip(asked, functions, strict=True))
    solver.keys, solver.sorts, solver.inputs = keys, sorts, inputs
    solver.numbers = dict(zip(keys, range(len(keys)), strict=True))
    solver.readers = reduce(ior, state["readers"] or [{}])
    solver.writers, solver.echoes = state["writers and echoes"]
    source = codec, sorts
    evaluations = [Saved(number, columns, source) for number in range(len(facts))]
    decode = {CELL: codec.value, ECHO: codec.summary}

    def in_cells(keys: list[int], numbers: list[int]) -> list[Any]:
        return [decode[sorts[key]](number) for key, number in zip(keys, numbers, strict=True)]

    def chosen(tasks: list[int], numbers: list[int]) -> list[Any]:
        return [evaluations[number] for number in numbers]

    def step_from(saved: list[Any]) -> Step:
        decoders = (in_cells, in_cells, chosen, chosen)
        return tuple(
            (gone, dict(zip(keys, decode_all(keys, numbers), strict=True)))
            for (gone, keys, numbers), decode_all in zip(saved, decoders, strict=True)
        )

    solver.resume(map(step_from, state["rounds"]))
    last_roots: Any = solver.rounds[-1].roots.values()
    for root in last_roots:  # every update reads these, and this way is quicker
        root.facts = codec.facts(facts[root.number])
