"""Code actions: the fixes, and allowing a finding."""

from typing import Final

from lsprotocol import types

from detlint.config.errors import UsageError
from detlint.lsp.snapshot import CONVERTER, Shown, Snapshot, count_mark, range_in
from detlint.lsp.workspace import Workspace
from detlint.project.allowing import allow_findings
from detlint.rules import ALLOWABLE_CODES
from detlint.source import split_lines

ALLOW_COMMAND: Final = "detlint.allow"
FIX_COMMAND: Final = "detlint.fix"
# The protocol has no way to ask for text, so the user is shown this to write over.
_STAND_IN_REASON: Final = "Allowed from the editor, with no reason given."


def findings_in(snapshot: Snapshot, path: str, selection: types.Range) -> list[Shown]:
    """Those on the selected lines. While a file does not parse, nothing can be done about them."""
    if path not in snapshot.buffers or path in snapshot.unparsed:
        return []
    return [
        shown
        for shown in snapshot.findings.get(path, ())
        if shown.diagnostic.range.start.line <= selection.end.line
        and selection.start.line <= shown.diagnostic.range.end.line
    ]


def fix_actions(
    snapshot: Snapshot, workspace: Workspace, path: str, chosen: list[Shown], versioned: bool
) -> list[types.CodeAction]:
    from detlint.fix import propose_fixes  # imports libcst

    buffer, encoding = snapshot.buffers[path], snapshot.encoding
    if (surroundings := workspace.surroundings(buffer.notebook or path)) is None:
        return []
    notebook = chosen[0].item.excerpts.notebook(chosen[0].item.cause.place.path)
    lines = split_lines(buffer.text)
    text = notebook.python() if notebook else buffer.text
    fixes = propose_fixes(text, [shown.item.cause for shown in chosen], surroundings)
    actions = []
    for shown, fix in zip(chosen, fixes, strict=True):
        if fix is None:
            continue
        placed = [(*(notebook.in_cell(at) if notebook else (0, at)), new) for at, new in fix.edits]
        if any(cell != buffer.cell for cell, _, _ in placed):
            continue  # it would also change another cell
        edits = [
            types.TextEdit(count_mark(range_in(lines, span, encoding), buffer, encoding), new_text)
            for _, span, new_text in placed
        ]
        document = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, buffer.version)
        warning = f" [unsafe: {fix.risk}]" if fix.risk else ""
        actions.append(
            types.CodeAction(
                f"{fix.title} ({shown.item.finding.code}){warning}",
                types.CodeActionKind.QuickFix,
                diagnostics=[shown.diagnostic],
                is_preferred=not fix.risk,  # editors apply a preferred fix unseen
                edit=types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])
                if versioned
                else types.WorkspaceEdit(changes={buffer.uri: edits}),
            )
        )
    return actions


def as_command(action: types.CodeAction, snapshot: Snapshot, path: str) -> types.Command:
    """For a client that takes no code action literals. A fix comes back to be applied."""
    buffer = snapshot.buffers[path]
    arguments = [buffer.uri, buffer.version, CONVERTER.unstructure(action.edit)]
    return action.command or types.Command(action.title, FIX_COMMAND, arguments=arguments)


def allow_actions(uri: str, chosen: list[Shown]) -> list[types.CodeAction]:
    """A command, not an edit: the server sees only the saved text of a settings file."""
    return [
        types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            diagnostics=[shown.diagnostic],
            command=types.Command(title, ALLOW_COMMAND, arguments=[uri, shown.item.finding.id]),
        )
        for shown in chosen
        if shown.item.finding.code in ALLOWABLE_CODES
        for title in [f"Allow this finding ({shown.item.finding.code})"]
    ]


def allow(
    snapshot: Snapshot, path: str, finding_id: str, reason: str
) -> tuple[str, types.Range | None]:
    """Add an entry. Returns the settings file, and where in it a reason is still to be given."""
    items = [shown.item for shown in snapshot.findings.get(path, ())]
    items = [i for i in items if i.finding.id == finding_id and i.finding.code in ALLOWABLE_CODES]
    if not items:
        raise UsageError("that finding is no longer reported")
    [edit] = allow_findings(items, reason or _STAND_IN_REASON)
    edit.write()
    if reason:
        return edit.path, None
    text = edit.after.removeprefix("\ufeff")
    lines = split_lines(text[: text.rindex(_STAND_IN_REASON) + len(_STAND_IN_REASON)])
    end = len(lines[-1]) + 1
    span = len(lines), end - len(_STAND_IN_REASON), len(lines), end
    return edit.path, range_in(lines, span, snapshot.encoding)
