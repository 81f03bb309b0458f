"""The protocol's messages, each handed to the part that deals with it."""

import logging
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, Final

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcInvalidRequest
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from detlint.config.errors import UsageError, describe
from detlint.config.files import OWN_FILE, PYPROJECT
from detlint.lsp import actions
from detlint.lsp.checker import Checker
from detlint.lsp.publisher import Publisher, can_pull, relies_on_pulling, show_error
from detlint.lsp.snapshot import CONVERTER, key_of, open_buffers
from detlint.version import __version__

_LITERALS: Final = "text_document.code_action.code_action_literal_support"
_TEMPLATES: Final = ("*.html", "*.j2", "*.jinja", "*.jinja2")  # others are read at the next check
_WATCHED: Final = ("*.py", "*.ipynb", *_TEMPLATES, ".gitignore", OWN_FILE, PYPROJECT)
# With all of their cells, since those are numbered together.
_NOTEBOOKS: Final = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook("jupyter-notebook")], save=True
)
_AFTER_WHICH_TO_RESCAN: Final = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_SAVE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
)


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        # pygls drops a request that comes after shutdown, and its sender waits for ever.
        if self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            error = JsonRpcInvalidRequest("the server has been shut down")
            self._send_response(message.id, error=error.to_response_error())
        else:
            super().handle_message(message)


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls misplaces incremental edits after a form feed.
        super().__init__(
            "detlint",
            __version__,
            types.TextDocumentSyncKind.Full,
            _NOTEBOOKS,
            protocol_cls=_Protocol,
        )
        self.checker = Checker(self, Publisher(self).publish)
        self.was_shut_down = False

    def client_has(self, capability: str) -> bool:
        return bool(get_capability(self.client_capabilities, capability))


def serve() -> int:
    if not sys.flags.dev_mode:
        logging.getLogger("pygls").addHandler(logging.NullHandler())  # it would log tracebacks
    server = Server()
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.INITIALIZED)(_watch_files)
    server.feature(types.SHUTDOWN)(_shut_down)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_edited)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)(_edited)
    for method in _AFTER_WHICH_TO_RESCAN:
        server.feature(method)(_rescan)
    server.feature(
        types.TEXT_DOCUMENT_DIAGNOSTIC,
        types.DiagnosticOptions(
            identifier="detlint", inter_file_dependencies=True, workspace_diagnostics=False
        ),
    )(_pull_diagnostics)
    server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix])
    )(_code_actions)
    server.command(actions.ALLOW_COMMAND)(_allow)
    server.command(actions.FIX_COMMAND)(_fix)
    try:
        server.start_io()
    finally:
        server.checker.close()
    return 0 if server.was_shut_down else 1


def _initialize(ls: Server, params: types.InitializeParams) -> None:
    if not get_capability(params.capabilities, _LITERALS):
        # Options, in place of plain `true`, are only for a client that takes literals.
        ls.protocol.fm.feature_options.pop(types.TEXT_DOCUMENT_CODE_ACTION, None)
    if can_pull(params.capabilities) and not relies_on_pulling(params.capabilities):
        # This client is pushed to, and would show each finding twice if it were invited to pull.
        ls.protocol.fm.feature_options[types.TEXT_DOCUMENT_DIAGNOSTIC] = None


def _watch_files(ls: Server, params: types.InitializedParams) -> None:
    if ls.client_has("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [types.FileSystemWatcher(f"**/{pattern}") for pattern in _WATCHED]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(types.RegistrationParams([watch]))


def _shut_down(ls: Server, params: None) -> None:
    ls.was_shut_down = True
    ls.checker.close()


def _edited(ls: Server, params: object) -> None:
    ls.checker.request(rescan=False)


def _rescan(ls: Server, params: object) -> None:
    ls.checker.request(rescan=True)


async def _pull_diagnostics(
    ls: Server, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    snapshot, path = await ls.checker.current(), key_of(ls.workspace, params.text_document.uri)
    # Findings in any other file are pushed.
    found = snapshot.diagnostics(path) if path in snapshot.buffers else []
    return types.RelatedFullDocumentDiagnosticReport(found)


async def _code_actions(
    ls: Server, params: types.CodeActionParams
) -> Sequence[types.CodeAction | types.Command]:
    uri, kinds = params.text_document.uri, params.context.only
    path = key_of(ls.workspace, uri)
    # Editors ask at each move of the cursor, and some wait for the answer before saving.
    if path not in ls.checker.latest.buffers or (kinds and "quickfix" not in kinds):
        return []
    snapshot = await ls.checker.current()
    if not (chosen := actions.findings_in(snapshot, path, params.range)):
        return []
    versioned = ls.client_has("workspace.workspace_edit.document_changes")
    propose = partial(actions.fix_actions, snapshot, ls.checker.workspace, path, chosen, versioned)
    fixes = await ls.checker.background.run(propose)
    if open_buffers(ls.workspace).get(path) != snapshot.buffers[path]:
        return []  # the edits would land in the wrong places
    allowing = actions.allow_actions(uri, chosen)
    if ls.client_has(_LITERALS):
        return fixes + allowing
    usable = fixes if ls.client_has("workspace.apply_edit") else []
    return [actions.as_command(action, snapshot, path) for action in usable + allowing]


async def _fix(ls: Server, *arguments: Any) -> None:
    try:
        uri, version, given = arguments
        edit = CONVERTER.structure(given, types.WorkspaceEdit)
        buffer = open_buffers(ls.workspace).get(key_of(ls.workspace, uri))
    except Exception:  # the converter raises many kinds
        raise JsonRpcInvalidParams("expected a URI, its version and an edit") from None
    if buffer is None or buffer.version != version:
        show_error(ls, "the file has changed since that fix was offered")
    else:
        await ls.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "detlint"))


async def _allow(ls: Server, *arguments: Any) -> None:
    if len(arguments) not in (2, 3) or not all(isinstance(item, str) for item in arguments):
        raise JsonRpcInvalidParams("expected a URI, a finding's id and, optionally, a reason")
    uri, finding_id, reason = (*arguments, "")[:3]
    ls.checker.request(rescan=True)  # the entry is added to the settings as they are now
    snapshot = await ls.checker.current()
    try:
        file, place = actions.allow(snapshot, key_of(ls.workspace, uri), finding_id, reason.strip())
    except (UsageError, OSError) as error:
        show_error(ls, describe(error))
        return
    ls.checker.request(rescan=True)
    if place and ls.client_has("window.show_document.support"):
        shown = types.ShowDocumentParams(snapshot.uri(file), take_focus=True, selection=place)
        ls.window_show_document(shown)
    elif place:
        text = f"detlint: write the reason in {file}, line {place.start.line + 1}"
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Info, text))
