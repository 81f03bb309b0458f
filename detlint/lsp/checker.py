"""Checking the open files whenever something changes. What comes in meanwhile is checked as one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from pygls.lsp.server import LanguageServer

from detlint.config.errors import describe
from detlint.lsp.background import Background
from detlint.lsp.progress import ProgressBar
from detlint.lsp.publisher import show_error
from detlint.lsp.snapshot import Snapshot, open_buffers, path_of, texts_of
from detlint.lsp.workspace import Workspace

_IDLE_SECONDS: Final = 1.0


class Checker:
    def __init__(self, server: LanguageServer, publish: Callable[[Snapshot], None]) -> None:
        self.background = Background()
        self.latest = Snapshot()
        self.workspace = Workspace()  # for the background thread
        self._server = server
        self._publish = publish
        self._progress = ProgressBar(server)
        self._task: asyncio.Task[None] | None = None
        self._is_wanted = asyncio.Event()
        self._rescan = False
        self._next_done = asyncio.Event()  # set at the end of the next check to start
        self._all_done = asyncio.Event()  # set once every request so far has been checked
        self._all_done.set()

    def request(self, *, rescan: bool) -> None:
        self._rescan |= rescan
        self._all_done = self._next_done
        self._is_wanted.set()
        self._task = self._task or asyncio.create_task(self._keep_checking())

    async def current(self) -> Snapshot:
        """The findings after every change that has been announced so far."""
        await self._all_done.wait()
        return self.latest

    def close(self) -> None:
        if self._task and not self._task.done():
            self._task.cancel()
        self.workspace.close()

    async def _keep_checking(self) -> None:
        while True:
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._is_wanted.wait(), _IDLE_SECONDS)
            if self._is_wanted.is_set():
                await self._check()
            elif await self.background.run(self.workspace.settings_changed):
                self.request(rescan=True)
            else:
                await self.background.run(self.workspace.save_caches)

    async def _check(self) -> None:
        self._is_wanted.clear()
        rescan, self._rescan = self._rescan, False
        done, self._next_done = self._next_done, asyncio.Event()
        editor = self._server.workspace
        buffers, encoding = open_buffers(editor), editor.position_encoding or "utf-16"
        uris = [folder.uri for folder in editor.folders.values()] or [editor.root_uri or ""]
        folders = [path for uri in uris if (path := path_of(uri))]

        def check() -> Snapshot:
            checked = self.workspace.check(texts_of(buffers), folders, rescan, self._progress.note)
            return Snapshot.of(buffers, checked, encoding)

        try:
            work = self.background.run(check)
            self._progress.follow(work)
            self.latest = await work
            self._publish(self.latest)
        except Exception as error:  # requests wait for this loop, so nothing may end it
            show_error(self._server, describe(error))
        done.set()
