"""Sharing a cold analysis with helper processes. If they fail, it only takes longer."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import accumulate
from typing import IO, Any, Final

from detlint.batching import batches
from detlint.causes import Options
from detlint.ir.module import Module, plain_module
from detlint.ir.templates import Shelf
from detlint.project.packages import InstalledPackages
from detlint.project.processes import available_cores, start, stop
from detlint.project.worker import send

_FUNCTIONS_PER_PROCESS: Final = 400  # fewer are analysed sooner than another process catches up
_MOST_PROCESSES: Final = 8  # each has to hear of all that the others find, and to keep it
_BYTES_PER_FUNCTION: Final = 12_000  # in each process
_FILES_IN_A_MESSAGE: Final = 100
_SERVE: Final = "from detlint.project.helper import serve; serve()"


class Leader:
    """This process as the helpers know it. Only it reads files, for itself and for them."""

    rank = 0

    def __init__(self, shelf: Shelf, packages: InstalledPackages | None) -> None:
        self.size = 1
        self._shelf = shelf
        self._packages = packages
        self._processes: list[subprocess.Popen[bytes]] = []
        self._files = ExitStack()

    def start(
        self, jobs: int | None, options: Options, modules: Mapping[str, Module], tests: list[str]
    ) -> bool:
        """False if they would not pay, or cannot be had."""
        functions = sum(len(module.code) for module in modules.values())
        size = _processes_for(functions, jobs or available_cores())
        if size < 2:
            return False
        from detlint.project.journal import Journal, new_file, shared_ints

        with suppress(OSError):
            files = [self._files.enter_context(new_file(ints)) for ints in (functions, 0, 0, 0)]
            self.size, self.claims = size, shared_ints(files[0])
            self._journal, self._details = [Journal(file, self.rank) for file in files[1:3]]
            descriptors = [file.fileno() for file in files]
            for _ in range(1, size):
                self._processes.append(start(_SERVE, *descriptors))
            self._journal.write((tuple(options), tests, len(modules)))
            for batch in batches(modules.items(), _FILES_IN_A_MESSAGE):
                self._journal.write({path: _filed(each, files[3]) for path, each in batch})
            files[3].flush()
            for rank in range(1, size):
                self._tell(rank, (descriptors, rank, size, os.getpid()))
            return True
        return False

    def send(self, message: Any, details: Any) -> None:
        self._details.write(details)
        self._journal.write((None, message))

    def receive(self) -> Iterator[tuple[int, Any]]:
        for sender, (request, message) in self._journal.read():
            if request is None:
                yield sender, message
                continue
            try:
                self._tell(sender, self._answer(request, *message))
            except Exception:  # it comes up again in the function that needs the answer
                self._processes[sender - 1].kill()

    def details(self) -> Iterator[tuple[int, Any]]:
        return self._details.read(with_own=True)

    def end(self) -> None:
        while self._processes:
            stop(self._processes.pop())

    def close(self) -> None:
        self.end()
        with suppress(OSError):  # what a full disk has refused is tried again
            self._files.close()

    def _tell(self, rank: int, message: Any) -> None:
        stream = self._processes[rank - 1].stdin
        assert stream
        send(stream, message)

    def _answer(self, request: str, subject: str, *details: str) -> Any:
        if request == "find":
            return self._shelf.find(subject, *details)
        if request == "text":
            return self._shelf.text(subject)
        if request == "module":
            module = self._shelf.module(subject, *details)
            return module and plain_module(module)
        package = self._packages and self._packages.get(subject)
        if request == "package":
            return package and package.answers
        return package and package.answer(*details)


def _processes_for(functions: int, jobs: int) -> int:
    """The leader included. Together they are to take no more than half of the machine's memory."""
    if os.name != "posix" or functions < _FUNCTIONS_PER_PROCESS:
        return 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    affordable = memory // 2 // (functions * _BYTES_PER_FUNCTION)
    return min(jobs, functions // _FUNCTIONS_PER_PROCESS, affordable, _MOST_PROCESSES)


def _filed(module: Module, file: IO[bytes]) -> Any:
    """All that a helper needs of it. In place of its code, that is where in the file it lies."""
    offsets = list(accumulate(map(len, module.code.values()), initial=file.tell()))
    file.write(b"".join(module.code.values()))
    bare = Module(module.outline, {}, {}, b"", ())
    return plain_module(bare), list(module.code), offsets
