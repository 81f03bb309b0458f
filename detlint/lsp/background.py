"""The one thread on which all slow work runs, so that the server can always answer."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class Background:
    """Unlike an executor's thread, this one does not keep the process from ending."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        threading.Thread(target=self._work, name="detlint-background", daemon=True).start()

    def run(self, job: Callable[[], _Result]) -> asyncio.Future[_Result]:
        outcome: Future[_Result] = Future()
        self._jobs.put((job, outcome))
        return asyncio.wrap_future(outcome)

    def _work(self) -> None:
        while True:
            job, outcome = self._jobs.get()
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(job())
                except Exception as error:
                    outcome.set_exception(error)
