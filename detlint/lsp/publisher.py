"""Telling the editor what has changed since the last check."""

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer

from detlint.lsp.snapshot import Snapshot


def can_pull(client: types.ClientCapabilities) -> bool:
    return get_capability(client, "text_document.diagnostic") is not None


def relies_on_pulling(client: types.ClientCapabilities) -> bool:
    """A client that cannot be told to pull again would miss what an edit does to other files."""
    can_refresh = get_capability(client, "workspace.diagnostics.refresh_support")
    return can_pull(client) and bool(can_refresh)


def show_error(server: LanguageServer, problem: str) -> None:
    message = types.ShowMessageParams(types.MessageType.Error, f"detlint: {problem}")
    server.window_show_message(message)


class Publisher:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._previous = Snapshot()
        self._pushed: dict[str, types.PublishDiagnosticsParams] = {}  # by path

    def publish(self, snapshot: Snapshot) -> None:
        previous, self._previous = self._previous, snapshot
        for problem in sorted(snapshot.problems - previous.problems):
            show_error(self._server, problem)
        paths = {*snapshot.buffers, *snapshot.findings}
        if relies_on_pulling(self._server.client_capabilities):
            paths -= snapshot.buffers.keys()  # a client shows pushed and pulled ones side by side
            if _changed_without_edit(previous, snapshot):
                self._server.workspace_diagnostic_refresh(None)
        self._push({path: _parameters(snapshot, path) for path in sorted(paths)})

    def _push(self, wanted: dict[str, types.PublishDiagnosticsParams]) -> None:
        send = self._server.text_document_publish_diagnostics
        for path, pushed in self._pushed.items():
            if path not in wanted or wanted[path].uri != pushed.uri:
                send(types.PublishDiagnosticsParams(pushed.uri, []))
        for path, parameters in wanted.items():
            if parameters != self._pushed.get(path):
                send(parameters)
        self._pushed = wanted


def _parameters(snapshot: Snapshot, path: str) -> types.PublishDiagnosticsParams:
    version = snapshot.buffers[path].version if path in snapshot.buffers else None
    return types.PublishDiagnosticsParams(snapshot.uri(path), snapshot.diagnostics(path), version)


def _changed_without_edit(before: Snapshot, after: Snapshot) -> bool:
    return any(
        buffer == before.buffers.get(path) and before.diagnostics(path) != after.diagnostics(path)
        for path, buffer in after.buffers.items()
    )
