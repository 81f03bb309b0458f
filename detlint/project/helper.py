"""The helper process, which solves the leader's problem beside it until it is stopped."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.ir.module import Module, module_from
from detlint.models.knowledge import Knowledge
from detlint.project.journal import Journal
from detlint.project.worker import receive


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the leader decides when helpers end
    leader = os.getppid()
    descriptor, slots, rank, size = receive(sys.stdin.buffer)
    with open(descriptor, "rb", buffering=0) as file:
        journal = Journal(file, slots, rank)
        messages = (message for _, message in journal.read())
        options, tests, count = next(messages)
        modules: dict[str, Module] = {}
        while len(modules) < count:
            modules |= {path: module_from(plain) for path, plain in next(messages).items()}
        channel = _Channel(journal, rank, size, leader)
        analysis = Analysis(Options._make(options), Knowledge(_Packages(channel.consult)))
        analysis.assist(modules, tests, _Shelf(channel.consult), channel)


class _Channel:
    def __init__(self, journal: Journal, rank: int, size: int, leader: int) -> None:
        self.rank, self.size, self.claims = rank, size, journal.slots
        self._journal = journal
        self._leader = leader

    def send(self, message: Any, request: str | None = None) -> None:
        if os.getppid() != self._leader or not self._journal.write((request, message)):
            self.close()

    def receive(self) -> Iterator[tuple[int, Any]]:
        for sender, (request, message) in self._journal.read():
            if request is None:
                yield sender, message

    def consult(self, request: str, *details: str) -> Any:
        self.send(details, request)
        try:
            return receive(sys.stdin.buffer)
        except EOFError:
            self.close()

    def close(self) -> None:
        os._exit(0)  # freeing everything first would take long, and serve nobody


class _Shelf:
    def __init__(self, consult: Callable[..., Any]) -> None:
        self._consult = cache(consult)

    def find(self, name: str, asker: str, folder: str) -> tuple[str, ...]:
        found: tuple[str, ...] = self._consult("find", name, asker, folder)
        return found

    def text(self, path: str) -> str | None:
        text: str | None = self._consult("text", path)
        return text

    def module(self, path: str, dialect: str) -> Module | None:
        plain = self._consult("module", path, dialect)
        return module_from(plain) if plain else None


class _Package:
    def __init__(self, consult: Callable[..., Any], top: str) -> None:
        self._consult, self._top = consult, top
        self.known: dict[tuple[str, str], Any] | None = consult("package", top)

    def answer(self, question: str, name: str) -> Any:
        if self.known and (question, name) in self.known:
            return self.known[question, name]
        return self._consult("fact", self._top, question, name)


class _Packages:
    def __init__(self, consult: Callable[..., Any]) -> None:
        self._package = cache(lambda top: _Package(consult, top))

    def get(self, top: str) -> _Package | None:
        package = self._package(top)
        return None if package.known is None else package
