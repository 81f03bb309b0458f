"""The helper process, which solves the leader's problem beside it until it is stopped."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from io import FileIO
from itertools import pairwise
from typing import Any, NoReturn

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.ir.module import Module, module_from
from detlint.models.knowledge import Knowledge
from detlint.project.journal import Journal, shared_ints
from detlint.project.worker import receive


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the leader decides when helpers end
    (*descriptors, code), rank, size, leader = receive(sys.stdin.buffer)
    channel = _Channel(descriptors, rank, size, leader)
    messages = (message for _, message in channel.journal.read())
    options, tests, count = next(messages)
    modules: dict[str, Module] = {}
    while len(modules) < count:
        for path, (plain, keys, offsets) in next(messages).items():
            modules[path] = module_from(plain)._replace(code=_Code(code, keys, offsets))
    analysis = Analysis(Options._make(options), Knowledge(_Packages(channel.consult)))
    analysis.assist(modules, tests, _Shelf(channel.consult), channel)
    _leave()


def _leave() -> NoReturn:
    os._exit(0)  # at once: an exception would pass for a fault in the code being analysed


class _Code(Mapping[str, bytes]):
    """Left in the file, since each process evaluates only its share of the functions."""

    def __init__(self, descriptor: int, keys: list[str], offsets: list[int]) -> None:
        self._descriptor = descriptor
        self._extents = dict(zip(keys, pairwise(offsets), strict=True))

    def __getitem__(self, key: str) -> bytes:
        start, end = self._extents[key]
        return os.pread(self._descriptor, end - start, start)

    def __contains__(self, key: object) -> bool:
        return key in self._extents

    def __iter__(self) -> Iterator[str]:
        return iter(self._extents)

    def __len__(self) -> int:
        return len(self._extents)


class _Channel:
    def __init__(self, descriptors: list[int], rank: int, size: int, leader: int) -> None:
        claims, messages, details = map(FileIO, descriptors)
        self.rank, self.size, self.claims = rank, size, shared_ints(claims)
        self.journal, self._details = Journal(messages, rank), Journal(details, rank)
        self._leader = leader

    def send(self, message: Any, details: Any) -> None:
        is_sent = self._details.write(details) and self.journal.write((None, message))
        if not is_sent or os.getppid() != self._leader:
            _leave()

    def receive(self) -> Iterator[tuple[int, Any]]:
        for sender, (request, message) in self.journal.read():
            if request is None:
                yield sender, message

    def consult(self, request: str, *subjects: str) -> Any:
        with suppress(EOFError):
            if self.journal.write((request, subjects)):
                return receive(sys.stdin.buffer)
        _leave()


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
