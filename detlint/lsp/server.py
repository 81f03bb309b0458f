"""The protocol's messages, each handed to the part that deals with it."""

import logging
import sys
from functools import partial
from typing import Any, Final

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from detlint.config.errors import UsageError, describe
from detlint.config.files import OWN_FILE, PYPROJECT
from detlint.lsp import actions
from detlint.lsp.checker import Checker
from detlint.lsp.publisher import Publisher, can_pull, relies_on_pulling, show_error
from detlint.lsp.snapshot import open_buffers, path_of
from detlint.version import __version__

_WATCHED: Final = ("*.py", ".gitignore", OWN_FILE, PYPROJECT)
_AFTER_WHICH_TO_RESCAN: Final = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
)


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls misplaces incremental edits after a form feed.
        super().__init__("detlint", __version__, types.TextDocumentSyncKind.Full)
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
    try:
        server.start_io()
    finally:
        server.checker.close()
    return 0 if server.was_shut_down else 1


def _initialize(ls: Server, params: types.InitializeParams) -> None:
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


def _edited(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.checker.request(rescan=False)


def _rescan(ls: Server, params: object) -> None:
    ls.checker.request(rescan=True)


async def _pull_diagnostics(
    ls: Server, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    snapshot, path = await ls.checker.current(), path_of(params.text_document.uri)
    # Findings in any other file are pushed.
    found = snapshot.diagnostics(path) if path in snapshot.buffers else []
    return types.RelatedFullDocumentDiagnosticReport(found)


async def _code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, kinds = params.text_document.uri, params.context.only
    path = path_of(uri)
    # Editors ask at each move of the cursor, and some wait for the answer before saving.
    if path not in ls.checker.latest.buffers or (kinds and "quickfix" not in kinds):
        return []
    snapshot = await ls.checker.current()
    if not (chosen := actions.findings_in(snapshot, path, params.range)):
        return []
    versioned = ls.client_has("workspace.workspace_edit.document_changes")
    propose = partial(actions.fix_actions, snapshot, path, chosen, versioned)
    fixes = await ls.checker.background.run(propose)
    if open_buffers(ls.workspace).get(path) != snapshot.buffers[path]:
        return []  # the edits would land in the wrong places
    return fixes + actions.allow_actions(uri, chosen)


async def _allow(ls: Server, *arguments: Any) -> None:
    if len(arguments) not in (2, 3) or not all(isinstance(item, str) for item in arguments):
        raise JsonRpcInvalidParams("expected a URI, a finding's id and, optionally, a reason")
    uri, finding_id, reason = (*arguments, "")[:3]
    ls.checker.request(rescan=True)  # the entry is added to the settings as they are now
    snapshot = await ls.checker.current()
    try:
        file, place = actions.allow(snapshot, path_of(uri), finding_id, reason.strip())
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
