"""A notebook that the editor keeps as one document for each cell."""

import pytest
from lsprotocol import types

pytestmark = pytest.mark.asyncio

CELLS = ["# Trees", "%matplotlib inline\ntags = {'ash', 'elm'}", "é = 1\nlist(tags)"]
NOTEBOOKS = {"notebookDocument": {"synchronization": {}}}


def cell(number):
    return f"vscode-notebook-cell:/nb.ipynb#W{number}%3D"


async def open_notebook(editor):
    capabilities = await editor.start(NOTEBOOKS)
    assert capabilities.notebook_document_sync.notebook_selector
    kinds = [types.NotebookCellKind.Markup, *[types.NotebookCellKind.Code] * 2]
    cells = [types.NotebookCell(kind, cell(at)) for at, kind in enumerate(kinds, 1)]
    texts = [
        types.TextDocumentItem(cell(at), "python" if at > 1 else "markdown", 1, text)
        for at, text in enumerate(CELLS, 1)
    ]
    document = types.NotebookDocument(editor.uri("nb.ipynb"), "jupyter-notebook", 1, cells)
    editor.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(document, texts))


def change(editor, **cells):
    document = types.VersionedNotebookDocumentIdentifier(2, editor.uri("nb.ipynb"))
    event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**cells))
    editor.client.notebook_document_did_change(
        types.DidChangeNotebookDocumentParams(document, event)
    )


def edit(editor, number, text):
    document = types.VersionedTextDocumentIdentifier(2, cell(number))
    whole = types.TextDocumentContentChangeWholeDocument(text)
    change(editor, text_content=[types.NotebookDocumentCellContentChanges(document, [whole])])


async def test_a_finding_and_its_trace_are_placed_in_the_cells(editor):
    await open_notebook(editor)
    [found] = await editor.pushed(cell(3))
    assert found.range == types.Range(types.Position(1, 5), types.Position(1, 9))
    assert "cell 3:2" in found.message
    source = found.related_information[0].location
    assert (source.uri, source.range.start) == (cell(2), types.Position(1, 7))
    assert await editor.pushed(cell(2)) == []


async def test_an_edit_of_one_cell_reaches_the_others(editor):
    await open_notebook(editor)
    assert await editor.places(cell(3)) == ["2 DET101"]
    edit(editor, 2, "tags = (:")
    assert (await editor.places(cell(2)), await editor.places(cell(3))) == (["1 DET901"], [])
    edit(editor, 2, "tags = ['ash']")
    assert (await editor.places(cell(2)), await editor.places(cell(3))) == ([], [])


async def test_deleting_the_cell_takes_its_finding_away(editor):
    await open_notebook(editor)
    assert await editor.places(cell(3)) == ["2 DET101"]
    removal = types.NotebookDocumentCellChangeStructure(
        types.NotebookCellArrayChange(2, 1), did_close=[editor.identify(cell(3))]
    )
    change(editor, structure=removal)
    assert await editor.places(cell(3)) == []


async def test_a_cell_offers_its_fix_and_can_be_allowed(editor):
    await open_notebook(editor)
    await editor.pushed(cell(3))
    fix, allowing = await editor.actions(cell(3), 2)
    [(uri, edits)] = fix.edit.changes.items()
    assert uri == cell(3)
    assert {each.range.start.line for each in edits} == {1}
    assert "sorted" in "".join(each.new_text for each in edits)
    await editor.execute(allowing.command, "Only a preview.")
    assert await editor.places(cell(3)) == []
