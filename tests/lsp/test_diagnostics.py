"""What the server reports about open files, and how."""

import json
import random

import pytest
from editors import PULLS
from lsprotocol import converters, types
from pytest_lsp import client_capabilities
from workspaces import BROKEN, UNSTABLE

pytestmark = pytest.mark.asyncio

STABLE = UNSTABLE.replace("list(", "sorted(")
LISTER = "import os\n\ndef names():\n    return os.listdir('.')\n"
PRINTER = "from lister import names\n\nprint(names())\n"
SORTING_PRINTER = PRINTER.replace("names())", "sorted(names()))")


async def test_the_unsaved_buffer_is_analysed_and_findings_are_pushed(editor, workspace):
    workspace.write({"app.py": STABLE})
    await editor.start()

    for version, (send, text, codes) in enumerate(
        [(editor.open, UNSTABLE, ["DET101"]), (editor.edit, STABLE, []), (editor.edit, STABLE, [])]
    ):
        send("app.py", text)
        pushed = await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)

        assert (pushed.uri, pushed.version) == (editor.uri("app.py"), version + 1)
        assert [found.code for found in pushed.diagnostics] == codes
    assert workspace.read("app.py") == STABLE


async def test_diagnostics_are_those_of_the_command_line_with_the_trace(editor, workspace):
    workspace.write({"lister.py": LISTER, "printer.py": PRINTER})
    await editor.start()
    editor.open("lister.py")

    [found] = await editor.pushed("lister.py")

    [printed] = json.loads(workspace.run("--format", "lsp", "lister.py").out)
    assert (
        json.loads(json.dumps(converters.get_converter().unstructure([found])))
        == (printed["diagnostics"])
    )
    first, *_, last = (step.location for step in found.related_information)
    assert (first.uri, first.range.start.line) == (editor.uri("lister.py"), 3)
    assert (last.uri, last.range.start.line) == (editor.uri("printer.py"), 2)


async def test_an_edit_updates_other_open_files_and_closing_undoes_it(editor, workspace):
    workspace.write({"lister.py": LISTER, "printer.py": SORTING_PRINTER})
    await editor.start()
    editor.open("lister.py")
    editor.open("printer.py")
    assert await editor.places("lister.py") == []

    editor.edit("printer.py", PRINTER)
    assert await editor.places("lister.py") == ["4 DET102"]

    editor.close("printer.py")
    assert await editor.places("lister.py") == []


async def test_a_cause_in_a_closed_file_shows_while_its_trace_is_open(editor, workspace):
    workspace.write({"lister.py": LISTER, "printer.py": PRINTER, "other.py": UNSTABLE})
    await editor.start()

    editor.open("printer.py")
    assert await editor.places("lister.py") == ["4 DET102"]
    assert await editor.places("other.py") == []

    editor.close("printer.py")
    assert await editor.places("lister.py") == []


async def test_a_pulling_client_gets_each_finding_once_and_is_told_to_refresh(editor, workspace):
    workspace.write({"lister.py": LISTER, "printer.py": SORTING_PRINTER})
    offered = await editor.start(PULLS)
    editor.open("lister.py")
    editor.open("printer.py")
    assert offered.diagnostic_provider.inter_file_dependencies
    assert await editor.pull("lister.py") == []
    assert editor.client.diagnostic_refresh_count == 0

    editor.edit("printer.py", PRINTER)

    assert [found.code for found in await editor.pull("lister.py")] == ["DET102"]
    assert editor.client.diagnostic_refresh_count == 1
    assert await editor.pushed("lister.py") == []

    editor.close("lister.py")
    assert await editor.places("lister.py") == ["4 DET102"]
    editor.open("lister.py")
    assert await editor.places("lister.py") == []


async def test_a_client_that_cannot_refresh_is_pushed_to_instead(editor):
    offered = await editor.start({"textDocument": {"diagnostic": {}}})
    editor.open("app.py", UNSTABLE)

    assert offered.diagnostic_provider is None
    assert await editor.pushed("app.py") == await editor.pull("app.py") != []


@pytest.mark.parametrize("name", ["neovim", "emacs", "visual-studio-code"])
async def test_with_the_capabilities_of_a_real_editor(editor, name):
    await editor.start(client_capabilities(name))
    editor.open("app.py", UNSTABLE)

    assert [found.code for found in await editor.pull("app.py")] == ["DET101"]
    assert len(await editor.actions("app.py", 2)) == 2
    assert editor.messages() == []


async def test_findings_stay_and_follow_their_lines_while_a_file_does_not_parse(editor, workspace):
    workspace.write({"lister.py": LISTER, "printer.py": PRINTER})
    await editor.start()
    editor.open("lister.py")
    editor.open("printer.py")
    assert await editor.places("lister.py") == ["4 DET102"]

    editor.edit("printer.py", BROKEN + PRINTER)
    [kept] = await editor.pushed("lister.py")
    assert kept.related_information[-1].location.range.start.line == 3
    assert await editor.places("printer.py") == ["1 DET901"]

    editor.edit("lister.py", "\n" + BROKEN + LISTER)
    assert sorted(await editor.places("lister.py")) == ["2 DET901", "6 DET102"]

    editor.edit("printer.py", SORTING_PRINTER)
    assert await editor.places("lister.py") == ["2 DET901"]
    assert await editor.places("printer.py") == []


@pytest.mark.parametrize(
    ("wanted", "agreed", "units"),
    [
        (None, "utf-16", 3),
        (["utf-8", "utf-16"], "utf-8", 6),
        (["utf-32", "utf-16"], "utf-32", 2),
        (["ebcdic"], "utf-16", 3),
    ],
)
async def test_positions_count_in_the_agreed_encoding(editor, wanted, agreed, units):
    offered = await editor.start({"general": {"positionEncodings": wanted}})
    editor.open("app.py", 'print("é😀", list({"a", "b"}))\n')

    [found] = await editor.pushed("app.py")
    fix, _ = await editor.actions("app.py", 1)

    assert offered.position_encoding == agreed
    start = len('print("", list(') + units
    assert (found.range.start.character, found.range.end.character) == (start, start + 10)
    assert fix.edit.changes[editor.uri("app.py")][0].range.start.character == start


async def test_lines_are_split_as_python_does(editor):
    offered = await editor.start()
    editor.open("app.py", "")

    assert offered.text_document_sync.change == types.TextDocumentSyncKind.Full
    for start in (
        "\f\n",
        "# \u2028 \x85 \v\n",
        "#\r\n",
        "#\r",
        "\ufeff#\n",
        "# coding: latin-1 €\n",
    ):
        editor.edit("app.py", start + UNSTABLE)
        assert await editor.places("app.py") == ["3 DET101"], ascii(start)


async def test_after_a_burst_of_edits_the_result_is_that_of_a_cold_run(editor, workspace):
    forms = {
        "lister.py": [LISTER, LISTER.replace("os.listdir('.')", "[]"), "\n" + LISTER, BROKEN],
        "printer.py": [PRINTER, SORTING_PRINTER, PRINTER + UNSTABLE, BROKEN],
    }
    await editor.start()
    chance = random.Random(0)
    for name in forms:
        editor.open(name, "")

    for _ in range(5):
        for _ in range(10):
            name = chance.choice(list(forms))
            editor.edit(name, chance.choice(forms[name]))
        texts = {name: chance.choice(choices[:-1]) for name, choices in forms.items()}
        for name, text in texts.items():
            editor.edit(name, text)
        shown = [f"{name}:{place}" for name in forms for place in await editor.places(name)]

        workspace.write(texts)
        assert shown == workspace.places("--no-cache")


async def test_the_editors_spelling_of_a_uri_is_kept(editor, workspace):
    uri = workspace.root.as_uri() + "/caf%c3%a9%20%61pp.py"
    await editor.start()
    editor.open(uri, UNSTABLE)

    [found] = await editor.pushed(uri)

    assert "at café app.py:2" in found.message


async def test_which_documents_are_checked(editor, workspace):
    workspace.write({"pyproject.toml": "[tool.detlint]\nexclude = ['vendor']\n"})
    await editor.start()
    skipped = ["untitled:Untitled-1", "vendor/a.py", "env/site-packages/a.py", "stub.pyi"]
    for name in [*skipped, "bin/script", "new/folder/unsaved.py"]:
        editor.open(name, UNSTABLE)
    editor.open("notes.txt", UNSTABLE, language="plaintext")

    for name in [*skipped, "notes.txt"]:
        assert await editor.places(name) == [], name
    assert await editor.places("bin/script") == ["2 DET101"]
    assert await editor.places("new/folder/unsaved.py") == ["2 DET101"]
    assert editor.messages() == []
