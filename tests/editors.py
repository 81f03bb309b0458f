"""An editor for tests of the language server, on top of pytest-lsp's client."""

import asyncio
from textwrap import dedent

from lsprotocol import converters, types

PATIENCE = 120  # seconds; only keeps a broken server from hanging the tests
LITERALS = {
    "textDocument": {
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}
    }
}
PULLS = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}


class Editor:
    def __init__(self, client, workspace):
        self.client = client
        self.workspace = workspace
        self.versions = {}
        self.registrations = []
        self.edits = []

        # lsprotocol would take any action that has a command for a bare command.
        converter = client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction,
            lambda action, _: converter.structure(
                action,
                types.Command if isinstance(action.get("command"), str) else types.CodeAction,
            ),
        )

        @client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            self.registrations += params.registrations

        @client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply_edit(params):
            self.edits.append(params.edit)
            return types.ApplyWorkspaceEditResult(applied=True)

    async def start(self, capabilities=None, *, has_folder=True, literals=True):
        """Takes the client's capabilities, also as JSON, and returns the server's."""
        if not isinstance(capabilities, types.ClientCapabilities):
            structure = converters.get_converter().structure
            given = dict(capabilities or {})
            if literals:
                given["textDocument"] = LITERALS["textDocument"] | given.get("textDocument", {})
            capabilities = structure(given, types.ClientCapabilities)
        root = self.workspace.root.as_uri() if has_folder else None
        params = types.InitializeParams(capabilities, root_uri=root)
        return (await self.client.initialize_session(params)).capabilities

    async def quit(self):
        process = self.client._server
        try:
            if process.returncode is None:
                await asyncio.wait_for(self.client.shutdown_session(), PATIENCE)
        finally:
            if process.returncode is None:
                process.kill()
            await self.client.stop()

    def uri(self, name):
        return name if ":" in name else (self.workspace.root / name).as_uri()

    def identify(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text=None, language="python"):
        text = self.workspace.read(name) if text is None else dedent(text)
        self.versions[name] = 1
        item = types.TextDocumentItem(self.uri(name), language, 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def edit(self, name, text):
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(dedent(text))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, name):
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.identify(name)))

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identify(name)))

    def change_on_disk(self, name, text):
        """As an editor that watches files reports it. None deletes the file."""
        if text is None:
            (self.workspace.root / name).unlink()
        else:
            self.workspace.write({name: text})
        kind = types.FileChangeType.Deleted if text is None else types.FileChangeType.Changed
        events = types.DidChangeWatchedFilesParams([types.FileEvent(self.uri(name), kind)])
        self.client.workspace_did_change_watched_files(events)

    async def pull(self, name):
        request = self.client.text_document_diagnostic_async(
            types.DocumentDiagnosticParams(self.identify(name))
        )
        return list((await asyncio.wait_for(request, PATIENCE)).items)

    async def pushed(self, name):
        await self.pull(name)  # answered only after all that is due has been pushed
        return list(self.client.diagnostics.get(self.uri(name), ()))

    async def places(self, name):
        """The line, from 1, and the code of each diagnostic that was pushed."""
        return [f"{found.range.start.line + 1} {found.code}" for found in await self.pushed(name)]

    async def actions(self, name, line, only=None):
        cursor = types.Position(line - 1, 0)
        params = types.CodeActionParams(
            self.identify(name), types.Range(cursor, cursor), types.CodeActionContext([], only)
        )
        request = self.client.text_document_code_action_async(params)
        return list(await asyncio.wait_for(request, PATIENCE))

    async def execute(self, command, *more):
        params = types.ExecuteCommandParams(command.command, [*command.arguments, *more])
        await asyncio.wait_for(self.client.workspace_execute_command_async(params), PATIENCE)

    async def until(self, condition):
        async def poll():
            while not condition():
                await asyncio.sleep(0.02)

        await asyncio.wait_for(poll(), PATIENCE)

    def messages(self):
        return [message.message for message in self.client.messages]
