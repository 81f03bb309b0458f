"""Worker processes for parsing, which can crash on a file without taking the run with them."""

import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Final

from detlint.project.processes import available_cores, start, stop
from detlint.project.worker import GREETING, Lowered, receive, send

_BYTES_PER_WORKER: Final = 150_000  # less is parsed sooner than another worker starts
_SERVE: Final = "from detlint.project.worker import serve; serve()"


class _Worker:
    def __init__(self) -> None:
        self.process = start(_SERVE)
        assert self.process.stdin and self.process.stdout
        self._requests, self._replies = self.process.stdin, self.process.stdout
        self._greeted = False

    def lower(self, content: bytes | str) -> Lowered:
        if not self._greeted:
            self._await_greeting()
        try:
            send(self._requests, content)
            lowered: Lowered = receive(self._replies)
        except (OSError, EOFError):
            self.stop()
            return "the parser crashed on this file", 1, 1, False
        return lowered

    def _await_greeting(self) -> None:
        # A sitecustomize module may have printed something first.
        greeted = any(line.endswith(GREETING) for line in self._replies)
        if problem := (receive(self._replies) if greeted else "it ended at once"):
            raise RuntimeError(f"cannot start a worker process: {problem}")
        self._greeted = True

    def stop(self) -> None:
        stop(self.process)


class Pool:
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or available_cores()
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def warm_up(self) -> None:
        self._worker(0)

    def lower(self, contents: Mapping[bytes, bytes | str]) -> Iterator[tuple[bytes, Lowered]]:
        """Start at once, and return an iterator over the results as they come in."""
        # Largest first, so that no worker is left with a long file at the end.
        pending = deque(sorted(contents.items(), key=lambda item: (-len(item[1]), item[0])))
        results: SimpleQueue[tuple[bytes, Lowered] | Exception] = SimpleQueue()

        def feed(slot: int) -> None:
            try:
                while True:
                    try:
                        key, content = pending.popleft()
                    except IndexError:
                        return
                    results.put((key, self._worker(slot).lower(content)))
            except Exception as error:
                results.put(error)

        size = sum(map(len, contents.values()))
        for slot in range(min(self._jobs, len(contents), 1 + size // _BYTES_PER_WORKER)):
            self._worker(slot)
            threading.Thread(target=feed, args=(slot,), daemon=True).start()
        return (_next_result(results) for _ in contents)

    def shrink(self, keep: int) -> None:
        """Give back the memory of idle workers."""
        with self._lock:
            for slot in [slot for slot in self._workers if slot >= keep]:
                self._workers.pop(slot).stop()

    def close(self) -> None:
        self._closed = True
        self.shrink(0)

    def _worker(self, slot: int) -> _Worker:
        with self._lock:
            if self._closed:
                raise RuntimeError("the workers have been stopped")
            worker = self._workers.get(slot)
            if worker is None or worker.process.poll() is not None:
                if worker is not None:
                    worker.stop()
                worker = self._workers[slot] = _Worker()
            return worker


def _next_result(results: SimpleQueue[tuple[bytes, Lowered] | Exception]) -> tuple[bytes, Lowered]:
    while True:
        with suppress(Empty):
            result = results.get(timeout=0.2)  # on Windows an endless wait is deaf to Ctrl-C
            if isinstance(result, Exception):
                raise result
            return result
