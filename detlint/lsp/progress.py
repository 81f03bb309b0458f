"""Showing in the editor how far a long check has come."""

import asyncio
from itertools import count
from typing import Any, Final

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

_QUIET_SECONDS: Final = 1.0
_SECONDS_BETWEEN_REPORTS: Final = 0.25


class ProgressBar:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._tokens = (f"detlint-{number}" for number in count())
        self._message = ""
        self._tasks: set[asyncio.Task[None]] = set()

    def note(self, stage: str, done: int, total: int | None) -> None:
        """May be called from any thread."""
        self._message = f"{stage} {done}/{total}" if total else stage

    def follow(self, work: asyncio.Future[Any]) -> None:
        if get_capability(self._server.client_capabilities, "window.work_done_progress"):
            task = asyncio.create_task(self._show(work))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _show(self, work: asyncio.Future[Any]) -> None:
        await asyncio.wait([work], timeout=_QUIET_SECONDS)
        if work.done():
            return
        token, bar = next(self._tokens), self._server.work_done_progress
        try:
            await bar.create_async(token)
        except JsonRpcException:
            return
        bar.begin(token, types.WorkDoneProgressBegin("detlint"))
        shown = ""
        while not work.done():
            if shown != self._message:
                shown = self._message
                bar.report(token, types.WorkDoneProgressReport(message=shown))
            await asyncio.wait([work], timeout=_SECONDS_BETWEEN_REPORTS)
        bar.end(token, types.WorkDoneProgressEnd())
