"""Several solvers of one problem, which take turns in an order that a seed decides."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from sums import Sums, task

from detlint.solve import team
from detlint.solve.rounds import TASK, Evaluation
from detlint.solve.team import Team

LIMIT = 50  # on what a cell holds, so that the rounds end


class Bounded(Sums):
    def merge(self, cell, written):
        return min(max(written), LIMIT)


class Gone(BaseException):
    pass


class Room:
    """Only the member whose turn it is runs. It gives the turn up whenever it listens."""

    def __init__(self, size, seed):
        self.parcels = []
        self._present = list(range(size))
        self._chance = random.Random(seed)
        self._turn = 0
        self._changed = threading.Condition()

    def wait(self, rank):
        with self._changed:
            assert self._changed.wait_for(lambda: self._turn == rank, timeout=60)

    def pass_on(self, leaving=None):
        with self._changed:
            if leaving is not None:
                self._present.remove(leaving)
            self._turn = self._chance.choice(self._present or [None])
            self._changed.notify_all()


class Post:
    def __init__(self, room, rank, solver, lifetime):
        self._room, self._rank, self._solver, self._lifetime = room, rank, solver, lifetime
        self._packed, self._read = {}, 0

    def pack(self, number, evaluation):
        self._lifetime -= 1
        if not self._lifetime:
            raise Gone
        keys = [(self._solver.keys[key], self._solver.sorts[key]) for key in evaluation.reads]
        self._packed[number] = evaluation, keys
        return evaluation

    def send(self, index):
        if self._packed:
            self._room.parcels.append((self._rank, index, self._packed))
            self._packed = {}

    def receive(self):
        self._room.pass_on()
        self._room.wait(self._rank)
        fresh, self._read = self._room.parcels[self._read :], len(self._room.parcels)
        for sender, index, packed in fresh:
            if sender != self._rank:
                yield sender, index, {n: self._unpacked(*each) for n, each in packed.items()}

    def _unpacked(self, theirs, keys):
        reads = tuple(self._solver.number(*key) for key in keys)
        return Evaluation(theirs.summary, theirs.facts, (), reads, theirs.answers)


def solved_together(program, size, seed, lifetimes=()):
    """Each member's problem, and its results unless it went after evaluating so many tasks."""
    room, claims = Room(size, seed), [0] * len(program)
    members = [Bounded(**program) for _ in range(size)]

    def solve(rank):
        post = Post(room, rank, members[rank].solver, dict(lifetimes).get(rank, -1))
        room.wait(rank)
        try:
            return members[rank].solve(Team(post, claims, rank, size))
        except Gone:
            return None
        finally:
            room.pass_on(leaving=rank)

    with ThreadPoolExecutor(size) as threads:
        return members, list(threads.map(solve, range(size)))


def tangle(seed, size=40):
    """With cycles, and with cells that take several rounds to settle."""
    chance = random.Random(seed)
    names = [f"t{number}" for number in range(size)]
    return {
        name: task(
            chance.randrange(3),
            chance.sample(names[max(at - 6, 0) : at + 4], chance.randrange(4)),
            chance.sample("wxyz", chance.randrange(2)),
            chance.choice(["", "", *"wxyz"]),
        )
        for at, name in enumerate(names)
    }


@pytest.fixture(autouse=True)
def no_delays(monkeypatch):
    monkeypatch.setattr(team, "_BETWEEN_PARCELS", -1)
    monkeypatch.setattr(team, "_NAP", 0)


@pytest.mark.parametrize("size", [2, 3])
def test_every_member_gets_what_one_solver_gets(size):
    for seed in range(25):
        program = tangle(seed)
        assert solved_together(program, size, seed)[1] == [Bounded(**program).solve()] * size


def test_a_cycle_deeper_than_the_stack_is_one_cycle_for_all():
    ring = {f"t{n}": task(n, [f"t{(n + 1) % 120}"]) for n in range(120)}
    assert solved_together(ring, 2, seed=0)[1] == [{f"t{n}": n for n in range(120)}] * 2


def test_the_work_is_shared_and_not_repeated():
    program = {f"t{n}": task(n, ["base"]) for n in range(90)} | {"base": task(1)}
    members, _ = solved_together(program, 3, seed=1)
    counts = Counter(name for member in members for name in member.evaluated)
    assert counts.keys() == program.keys()
    assert counts.total() < len(program) + 10  # a few are begun, and given up for want of `base`
    assert all(len(member.evaluated) > 15 for member in members)


@pytest.mark.parametrize("lifetime", [1, 7, 30])
def test_the_claims_of_a_member_that_has_gone_hold_nobody_up(lifetime, monkeypatch):
    monkeypatch.setattr(team, "_PATIENCE", 0.01)
    program = tangle(seed=3)
    _, results = solved_together(program, 2, seed=0, lifetimes={1: lifetime})
    assert results == [Bounded(**program).solve(), None]


def test_what_is_taken_over_joins_the_cycle_that_it_reads_from():
    sums = Sums(a=task(1, "bc"), b=task(10, "a"), c=task(100, "b"))
    c, b, _ = [sums.solver.number(name, TASK) for name in "cba"]  # so that `a` is begun first
    parcel = {c: Evaluation(100, (), (), (b,), (None,))}
    post = Mock(receive=lambda: [(1, index, parcel) for index in range(3)], pack=lambda _, e: e)
    assert sums.solve(Team(post, [0] * 3, rank=0, size=2)) == {"a": 1, "b": 10, "c": 100}
    assert sorted(sums.evaluated) == ["a", "b"]
