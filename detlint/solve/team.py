"""Several solvers of one problem, each of which spares the others what it has evaluated.

Each runs every round to its end, and would get the same results alone. So a claim only saves work:
two may evaluate one task, and any of them may fall silent.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Final, Protocol

from detlint.solve.rounds import Evaluation

# In seconds.
_BETWEEN_PARCELS: Final = 0.002
_NAP: Final = 0.0003
_PATIENCE: Final = 0.5


class Taken(BaseException):
    """A teammate is evaluating this task. Not an Exception, which a problem may catch."""


class Post(Protocol):
    def pack(self, task: int, evaluation: Evaluation) -> Evaluation:
        """For the next parcel. Returns as much of it as this solver has to keep."""

    def send(self, index: int) -> None:
        """What has been packed, which is of the round with this index."""

    def receive(self) -> Iterator[tuple[int, int, dict[int, Evaluation]]]:
        """The parcels that have come since the last call: sender, round, and contents by task."""


class Team:
    """`claims` is memory that all share, with an int for each root. Those are numbered first."""

    def __init__(self, post: Post, claims: Any, rank: int, size: int) -> None:
        self._post = post
        self._claims = claims
        self.rank = rank
        self._size = size
        self._index = 0
        self._offers: dict[int, dict[int, Evaluation]] = defaultdict(dict)  # by round
        self._silent: set[int] = set()
        self._sent_at = 0.0

    def begin(self, index: int, tasks: list[int]) -> list[int]:
        """Returns the round's tasks in this member's order, which starts far from the others'."""
        self._index = index
        start = len(tasks) * self.rank // self._size
        return tasks[start:] + tasks[:start]

    def end(self) -> None:
        self._send()
        self._offers.pop(self._index, None)

    def offer(self, task: int, gives_way: bool) -> Evaluation | None:
        """None if the task is for this member to evaluate."""
        offers = self._offers[self._index]
        if task not in offers:
            self._listen()
        if task in offers or task >= len(self._claims):
            return offers.get(task)
        if self._claims[task] < self._claim_of(0):
            self._claims[task] = self._claim_of(self.rank)
        elif gives_way and self._holder(task) is not None:
            raise Taken(task)
        return None

    def share(self, task: int, evaluation: Evaluation) -> Evaluation:
        kept = self._post.pack(task, evaluation)
        if time.monotonic() > self._sent_at + _BETWEEN_PARCELS:
            self._send()
        return kept

    def release(self, tasks: Iterable[int]) -> None:
        own = self._claim_of(self.rank)
        for task in tasks:
            if task < len(self._claims) and self._claims[task] == own:
                self._claims[task] = 0

    def wait_for(self, task: int) -> None:
        """Only between roots, so that nobody can be waiting for this member."""
        self._send()
        deadline = time.monotonic() + _PATIENCE
        while task not in self._offers[self._index] and (holder := self._holder(task)) is not None:
            if holder in self._listen():
                deadline = time.monotonic() + _PATIENCE
            elif time.monotonic() > deadline:
                self._silent.add(holder)
            else:
                time.sleep(_NAP)

    def _claim_of(self, rank: int) -> int:
        return (self._index + 1) * self._size + rank

    def _holder(self, task: int) -> int | None:
        """The teammate that has claimed it in this round, unless that one seems to have gone."""
        rank: int = self._claims[task] - self._claim_of(0)
        is_other = 0 <= rank < self._size and rank != self.rank
        return rank if is_other and rank not in self._silent else None

    def _send(self) -> None:
        self._post.send(self._index)
        self._sent_at = time.monotonic()

    def _listen(self) -> list[int]:
        heard = []
        for sender, index, evaluations in self._post.receive():
            heard.append(sender)
            self._silent.discard(sender)
            if index >= self._index:
                self._offers[index].update(evaluations)
        return heard
