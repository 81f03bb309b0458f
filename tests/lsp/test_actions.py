"""Fixing and allowing findings from the editor."""

import pytest
import tomli
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from workspaces import BROKEN, UNSTABLE

pytestmark = pytest.mark.asyncio

CLOCK = "import time\nprint(time.time())\n"
WALK = "import os\nfor top, folders, files in os.walk('.'):\n    print(top, files)\n"
SHOWS_DOCUMENTS = {"window": {"showDocument": {"support": True}}}


def applied(text, edits):
    def offset(position):
        return len("".join(text.splitlines(True)[: position.line])) + position.character

    spans = [(offset(edit.range.start), offset(edit.range.end), edit.new_text) for edit in edits]
    for start, end, new_text in sorted(spans, reverse=True):
        text = text[:start] + new_text + text[end:]
    return text


@pytest.mark.parametrize("text", [UNSTABLE, WALK, WALK.replace("\n", "\r\n")])
async def test_a_fix_is_the_one_that_the_command_line_makes(editor, workspace, text):
    await editor.start({"workspace": {"workspaceEdit": {"documentChanges": True}}})
    editor.open("app.py", text)
    [found] = await editor.pushed("app.py")

    fix, _ = await editor.actions("app.py", 2)

    [change] = fix.edit.document_changes
    assert (change.text_document.uri, change.text_document.version) == (editor.uri("app.py"), 1)
    assert (fix.kind, list(fix.diagnostics)) == ("quickfix", [found])
    workspace.write({"app.py": text.encode()})
    workspace.run("--fix")
    assert applied(text, change.edits) == workspace.read("app.py") != text
    editor.edit("app.py", workspace.read("app.py"))
    assert await editor.places("app.py") == []


async def test_what_is_offered_where(editor):
    await editor.start()
    editor.open("app.py", UNSTABLE + CLOCK)
    await editor.pull("app.py")

    assert await editor.actions("app.py", 1) == []
    assert [a.title for a in await editor.actions("app.py", 4)] == ["Allow this finding (DET203)"]
    assert await editor.actions("app.py", 2, only=["source.organizeImports"]) == []
    assert len(await editor.actions("app.py", 2, only=["quickfix"])) == 2

    editor.edit("app.py", "\n" + UNSTABLE)
    assert await editor.actions("app.py", 2) == []
    assert len(await editor.actions("app.py", 3)) == 2

    editor.edit("app.py", "\n" + UNSTABLE + BROKEN)
    assert await editor.actions("app.py", 3) == await editor.actions("app.py", 4) == []


async def test_an_unsafe_fix_says_so_and_is_not_preferred(editor):
    await editor.start()
    editor.open("app.py", UNSTABLE + "def show(tags: set[str]):\n    print(','.join(tags))\n")
    await editor.pull("app.py")

    (safe, _), (unsafe, _) = await editor.actions("app.py", 2), await editor.actions("app.py", 4)

    assert ("unsafe" in safe.title, safe.is_preferred) == (False, True)
    assert unsafe.title == "Sort with sorted() (DET101) [unsafe: it may not always be a set]"
    assert unsafe.is_preferred is False


async def test_no_fix_for_a_set_that_another_open_file_uses(editor):
    await editor.start()
    editor.open("lib.py", 'TAGS = {"a", "b"}\nprint(list(TAGS))\n')
    await editor.pull("lib.py")
    assert len(await editor.actions("lib.py", 2)) == 2

    editor.open("app.py", "from lib import TAGS\nfirst, second = TAGS\n")

    assert [a.title for a in await editor.actions("lib.py", 2)] == ["Allow this finding (DET101)"]


@pytest.mark.parametrize(("encoding", "codec"), [("utf-8", "utf-8"), ("utf-16", "utf-16-le")])
async def test_places_on_line_1_count_a_byte_order_mark(editor, encoding, codec):
    text = "\ufeffprint(list({'a', 'b'}))\n"
    await editor.start({"general": {"positionEncodings": [encoding]}})
    editor.open("app.py", text)
    [found] = await editor.pushed("app.py")

    fix, _ = await editor.actions("app.py", 1)

    def covered(where):
        data, unit = text.encode(codec), len("a".encode(codec))
        return data[where.start.character * unit : where.end.character * unit].decode(codec)

    assert covered(found.range) == "{'a', 'b'}"
    assert covered(found.related_information[0].location.range) == "{'a', 'b'}"
    assert [covered(edit.range) for edit in fix.edit.changes[editor.uri("app.py")]] == ["{", "}"]


async def test_a_client_without_literals_gets_commands(editor):
    server = await editor.start({"workspace": {"applyEdit": True}}, literals=False)
    editor.open("app.py", UNSTABLE)
    await editor.pull("app.py")

    fix, allow = await editor.actions("app.py", 2)
    await editor.execute(fix)

    assert server.code_action_provider is True
    assert (fix.command, allow.command) == ("detlint.fix", "detlint.allow")
    [edit] = editor.edits
    assert "dict.fromkeys(names)" in applied(UNSTABLE, edit.changes[editor.uri("app.py")])

    editor.edit("app.py", "\n" + UNSTABLE)
    await editor.execute(fix)
    with pytest.raises(JsonRpcInvalidParams):
        await editor.execute(fix, "more")
    assert len(editor.edits) == 1
    assert editor.messages() == ["detlint: the file has changed since that fix was offered"]


async def test_a_client_that_takes_no_edits_can_still_allow(editor):
    await editor.start(literals=False)
    editor.open("app.py", UNSTABLE)
    await editor.pull("app.py")

    assert [action.command for action in await editor.actions("app.py", 2)] == ["detlint.allow"]


async def allow_command(editor, capabilities=None):
    await editor.start(capabilities)
    editor.open("app.py", CLOCK + UNSTABLE)
    await editor.pull("app.py")
    [action] = await editor.actions("app.py", 2)
    return action.command


async def test_allowing_adds_the_entry_that_the_command_line_would(editor, workspace):
    before = "# Ours.\n[project]\nname = 'app'\n"
    workspace.write({"pyproject.toml": before, "app.py": CLOCK + UNSTABLE})

    await editor.execute(await allow_command(editor, SHOWS_DOCUMENTS), 'A "banner".')

    assert await editor.places("app.py") == ["4 DET101"]
    assert editor.client.shown_documents == editor.messages() == []
    written = workspace.read("pyproject.toml")
    workspace.write({"pyproject.toml": before})
    workspace.run("allow", "app.py:2", "--reason", 'A "banner".')
    assert written == workspace.read("pyproject.toml") != before


async def test_without_a_reason_the_stand_in_is_selected(editor, workspace):
    await editor.execute(await allow_command(editor, SHOWS_DOCUMENTS))

    assert await editor.places("app.py") == ["4 DET101"]
    [shown] = editor.client.shown_documents
    assert shown.uri == editor.uri("pyproject.toml")
    typed = applied(workspace.read("pyproject.toml"), [types.TextEdit(shown.selection, "Mine.")])
    assert [entry["reason"] for entry in tomli.loads(typed)["tool"]["detlint"]["allow"]] == [
        "Mine."
    ]


async def test_an_editor_that_cannot_show_the_reason_is_told_where_it_is(editor, workspace):
    await editor.execute(await allow_command(editor))

    [message] = editor.messages()
    line = int(message.rpartition("pyproject.toml, line ")[2])
    assert workspace.read("pyproject.toml").splitlines()[line - 1].startswith("reason = ")


async def test_a_finding_that_is_gone_and_wrong_arguments_change_nothing(editor, workspace):
    command = await allow_command(editor)
    with pytest.raises(JsonRpcInvalidParams):
        await editor.execute(command, 7)

    editor.edit("app.py", UNSTABLE)
    await editor.execute(command)

    assert editor.messages() == ["detlint: that finding is no longer reported"]
    assert workspace.read("pyproject.toml") == ""
