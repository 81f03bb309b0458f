"""What the solver keeps of each evaluation and round, and what it needs of a problem."""

from collections.abc import Hashable, Iterable
from itertools import filterfalse
from typing import Any, Final, Protocol

Key = Hashable
# The sorts of key.
INPUT: Final = 0
CELL: Final = 1
TASK: Final = 2
ECHO: Final = 3


class Evaluation:
    __slots__ = ("answers", "cyclic", "facts", "questions", "reads", "summary")

    def __init__(
        self,
        summary: Any,
        facts: Any,
        questions: tuple[int, ...],
        reads: tuple[int, ...],
        answers: tuple[Any, ...],
    ) -> None:
        self.summary = summary
        self.facts = facts
        self.questions = questions  # the inputs; it is dropped when one of them changes
        self.reads = reads  # cells, tasks and echoes, in the order in which they were first read
        self.answers = answers
        self.cyclic = False  # in some round


# How one dict differs from another: the keys that it lacks, and the entries that it sets.
Changes = tuple[list[int], dict[int, Any]]
Step = tuple[Changes, ...]  # from one round to the next: for each of its four dicts


class Round:
    def __init__(self) -> None:
        self.cells: dict[int, Any] = {}
        self.evaluations: dict[int, Evaluation] = {}
        self.roots: dict[int, Evaluation] = {}
        self.written: dict[int, Any] = {}

    def copy(self) -> "Round":
        twin = Round()
        twin.cells, twin.written = self.cells, self.written
        twin.evaluations, twin.roots = self.evaluations.copy(), self.roots.copy()
        return twin

    def step_to(self, later: "Round") -> Step:
        """Which takes a small part of the room that the later round does."""
        return tuple(map(_changes, self._dicts(), later._dicts()))

    def after(self, step: Step) -> "Round":
        later = Round()
        dicts = map(_changed, self._dicts(), step)
        later.cells, later.written, later.evaluations, later.roots = dicts
        return later

    def _dicts(self) -> tuple[dict[int, Any], ...]:
        return self.cells, self.written, self.evaluations, self.roots


def _changes(old: dict[int, Any], new: dict[int, Any]) -> Changes:
    entries = {key: value for key, value in new.items() if old.get(key) is not value}
    return [*filterfalse(new.__contains__, old)], entries


def _changed(old: dict[int, Any], changes: Changes) -> dict[int, Any]:
    new = old | changes[1]
    for key in changes[0]:
        del new[key]
    return new


class Problem(Protocol):
    def evaluate(self, task: Any) -> tuple[Any, Any]:
        """A summary for other tasks, and facts that only the roots' owner sees."""

    def answer(self, question: Any) -> Any: ...

    def writes(self, facts: Any) -> Iterable[tuple[Key, Any]]: ...

    def merge(self, cell: Any, written: list[Any]) -> Any: ...

    def pass_on(self, cell: int, known: Any, current: Round, rounds: int) -> Any:
        """What the next round reads in a cell: `known` again, if what is written is no news.

        `rounds` counts those with every root; it is 0 or less while setting up.
        For the rounds to end, news must in the end only add to what is known. Of `current` it may
        go by what is written, and by which tasks read cells or other tasks, and their summaries.
        """

    def next_echo(self, known: Any, summary: Any, rounds: int) -> Any:
        """The same, for what a task's own cycle is told of it."""
