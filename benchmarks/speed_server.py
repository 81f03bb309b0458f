"""Timing the language server from an edit to its diagnostics, as an editor sees it."""

import ast
import asyncio
import sys
import time
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from speed_runs import tree_bytes
from wheels import BenchmarkError

HARMLESS = "edited_by_the_benchmark = 1"
UNSTABLE = 'print(list({"edited", "by", "the", "benchmark"}))'


class Latencies(NamedTuple):
    first: float  # from opening the file
    harmless: list[float]
    unstable: list[float]
    flagged: int  # how many of the unstable edits got a diagnostic on their line
    resident_bytes: int


def function_starts(text: str, wanted: int) -> list[tuple[int, str]]:
    """The line, from 0, and the indent of the first statement of functions spread over the file."""
    lines, starts = text.split("\n"), []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            body = node.body[ast.get_docstring(node) is not None :]
            if body and not getattr(body[0], "decorator_list", None):
                indent = lines[body[0].lineno - 1][: body[0].col_offset]
                if indent.isspace():
                    starts.append((body[0].lineno - 1, indent))
    starts.sort()
    count = min(wanted, len(starts))
    return [starts[index * len(starts) // count] for index in range(count)]


def measure_server(project: Path, file: Path, edits: int) -> Latencies:
    return asyncio.run(_measure(project, file, edits))


class _Editor(LanguageClient):
    def __init__(self, uri: str) -> None:
        super().__init__("benchmark", "1")
        self._uri, self._version = uri, 0
        self._news: asyncio.Queue[types.PublishDiagnosticsParams | str] = asyncio.Queue()

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self._news.put_nowait(params)

        @self.feature(types.WINDOW_SHOW_MESSAGE)
        def complained(params):
            self._news.put_nowait(params.message)

    async def server_exit(self, server) -> None:
        self._news.put_nowait(f"it ended with status {server.returncode}")

    async def show(self, text: str) -> tuple[float, list[types.Diagnostic]]:
        """Open or edit the file, and wait for the diagnostics of just that text."""
        self._version += 1
        started = time.perf_counter()
        if self._version == 1:
            item = types.TextDocumentItem(self._uri, "python", 1, text)
            self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(self._version, self._uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        while True:
            news = await self._news.get()
            if isinstance(news, str):
                raise BenchmarkError(f"the language server failed: {news}")
            if (news.uri, news.version) == (self._uri, self._version):
                return time.perf_counter() - started, list(news.diagnostics)


async def _measure(project: Path, file: Path, edits: int) -> Latencies:
    text = file.read_text(encoding="utf-8")
    if not (starts := function_starts(text, edits)):
        raise BenchmarkError(f"{file.relative_to(project)} has no function to edit")
    editor = _Editor(file.as_uri())
    await editor.start_io(sys.executable, "-m", "detlint", "lsp")
    try:
        hello = types.InitializeParams(types.ClientCapabilities(), root_uri=project.as_uri())
        await editor.initialize_async(hello)
        editor.initialized(types.InitializedParams())
        first, _ = await editor.show(text)
        seconds, flagged = {HARMLESS: [], UNSTABLE: []}, 0
        for line, indent in starts:
            for statement, times in seconds.items():
                lines = text.split("\n")
                lines.insert(line, indent + statement)
                elapsed, found = await editor.show("\n".join(lines))
                times.append(elapsed)
                flagged += statement == UNSTABLE and any(
                    item.code == "DET101" and item.range.start.line == line for item in found
                )
                await editor.show(text)
        resident = tree_bytes(editor._server.pid)
    finally:
        editor._server.stdin.close()
        await editor.stop()
    return Latencies(first, seconds[HARMLESS], seconds[UNSTABLE], flagged, resident)
