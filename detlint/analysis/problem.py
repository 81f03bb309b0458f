"""The taint analysis as the solver sees it, and the solver as the interpreter sees it."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from typing import Any

from detlint.causes import Options
from detlint.domain import stored
from detlint.domain.summary import (
    ATTRIBUTE_CELL,
    CALLED_CELL,
    GLOBAL_CELL,
    Cell,
    Context,
    Facts,
    Summary,
)
from detlint.domain.values import BOOL, NONE, NOTHING, PRESENT, Value, free_unused
from detlint.engine import function, news, popular, signatures
from detlint.engine.interpreter import Interpreter
from detlint.heap import cells
from detlint.ir import templates
from detlint.ir.module import Function, Module, unpack_function
from detlint.models import Models
from detlint.models.knowledge import Knowledge
from detlint.names import index
from detlint.names.index import NameIndex
from detlint.solve.rounds import Round
from detlint.solve.solver import Solver
from detlint.testrules.interpreter import AssertingInterpreter

Task = tuple[str, Context]
# Set by the tests and benchmarks, so that a fault of ours is not passed off as DET905.
STRICT = "DETLINT_STRICT"


class Program:
    def __init__(self, options: Options, knowledge: Knowledge | None = None) -> None:
        self.options = options
        self.models = Models(options, knowledge)
        self.modules: Mapping[str, Module] = {}
        self.tests: frozenset[str] = frozenset()
        self.shelf: templates.Shelf | None = None
        self.names = NameIndex({}, self.tests, options)
        self.evaluated = 0  # how many times
        self.solver = Solver(self)
        self.ask: Callable[[Hashable], Any] = self.solver.ask
        self.cell: Callable[[Hashable], Value | None] = self.solver.cell
        self.summary: Callable[[Hashable], Summary | None] = self.solver.summary
        self.echo: Callable[[Hashable], Summary | None] = self.solver.echo

    def position(self, task: Hashable) -> int:
        return self.solver.position(task)

    def settled(self, final: Round) -> "Program":
        """A view for after the solver has run, whose reads are recorded nowhere."""
        view = copy(self)
        numbers = self.solver.numbers
        view.ask, view.cell = self.answer, lambda cell: final.cells.get(numbers.get(cell, -1))
        return view

    def index_names(self) -> None:
        outlines = {path: self.modules[path].outline for path in sorted(self.modules)}
        self.names = NameIndex(outlines, self.tests, self.options)

    def answer(self, question: Any) -> Any:
        if question[0] == index.CODE:
            module, key = self.holder(question[1])
            return module and module.code.get(key)
        if question[0] == templates.TEMPLATES_NAMED:
            return self.shelf.find(*question[1:]) if self.shelf else ()
        try:
            return self.names.answer(question)
        except KeyError:  # an old question, about a class or file that has gone
            return None

    def holder(self, identifier: str) -> tuple[Module | None, str]:
        """The file or template that holds a function, and its key there."""
        if templates.is_template(identifier):
            path, dialect, part = templates.split_id(identifier)
            return self.shelf.module(path, dialect) if self.shelf else None, part
        path, _, key = identifier.rpartition("::")
        return self.modules.get(path), key

    def function(self, identifier: str) -> Function | None:
        packed = self.ask((index.CODE, identifier))
        return None if packed is None else unpack_function(packed)

    def evaluate(self, task: Task) -> tuple[Summary | None, Facts]:
        self.evaluated += 1
        free_unused()
        identifier, context = task
        code = self.function(identifier)
        if code is None:
            return None, Facts()
        is_test = not context and self.ask((index.IS_TEST, identifier.rpartition("::")[0]))
        interpreter = AssertingInterpreter if is_test else Interpreter
        frame = interpreter(self, identifier, code, generic=not context)
        try:
            summary, facts = function.evaluate(frame, context)
        except Exception as error:
            if os.environ.get(STRICT):
                raise
            notice = ("DET905", (identifier, 0), f"{type(error).__name__}: {error}")
            return signatures.blank_summary(code, is_stub=True), Facts(notices=(notice,))
        if facts.writes and identifier.rpartition("::")[0] in self.tests and not context:
            own = [write for write in facts.writes if write[0][1].partition("::")[0] in self.tests]
            stores = [s for s in facts.stores if any(stored.belongs_to(s[0], c) for c, _ in own)]
            facts = facts._replace(writes=tuple(own), stores=tuple(stores))
        return summary, facts

    def writes(self, facts: Facts) -> Iterable[tuple[Cell, Value]]:
        return facts.writes

    def merge(self, cell: Cell, written: list[Value]) -> Value:
        return popular.merge(written) if cell[0] == CALLED_CELL else cells.merge(written)

    def pass_on(self, cell: int, known: Value | None, current: Round, rounds: int) -> Value | None:
        written = current.written.get(cell)
        sort = self.solver.keys[cell][0]
        if sort == CALLED_CELL:
            return written if written is PRESENT and rounds <= 1 else known
        is_late = sort in (ATTRIBUTE_CELL, GLOBAL_CELL)
        if rounds <= 0:  # who reads the cell is not known yet
            return news.without_unstable(written) if written and is_late else written
        if written and is_late and news.is_news(known or NOTHING, written, rounds):
            written = news.for_audience(known, written, self._audience(cell, current))
        if not news.is_news(known or NOTHING, written or NOTHING, rounds):
            return known
        return written if rounds <= news.REVISING else news.widened(known, written)

    def next_echo(
        self, known: Summary | None, summary: Summary | None, rounds: int
    ) -> Summary | None:
        return news.next_echo(known, summary, rounds)

    def has_too_many_readers(self, cell: int, current: Round) -> bool:
        is_late = self.solver.keys[cell][0] in (ATTRIBUTE_CELL, GLOBAL_CELL)
        return is_late and self._audience(cell, current) > news.AUDIENCE_OF_ORDERS

    def _audience(self, cell: int, current: Round) -> int:
        """How many functions read the cell, themselves or through getters; no more than matter."""
        audience: set[int] = set()
        sources = [cell]
        for source in sources:
            fresh = set(self.solver.roots_reading(source, current)) - audience
            audience |= fresh
            if len(audience) > news.AUDIENCE:
                return news.AUDIENCE + 1
            for reader in fresh:
                summary = current.evaluations[reader].summary
                if summary and _is_getter(summary):
                    sources.append(reader)
        return len(audience)


def _is_getter(summary: Summary) -> bool:
    is_small = summary.weight <= 32 and summary.result.kind & ~(NONE | BOOL)
    return bool(is_small or summary.result_parameters & 1)
