"""Starting, staying responsive, and ending."""

import asyncio
import os

import pytest
from editors import PATIENCE
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidRequest
from workspaces import UNSTABLE

pytestmark = pytest.mark.asyncio


@pytest.fixture
def pipe(workspace):
    """Holds up the first analysis until it is written to."""
    os.mkfifo(path := workspace.root / ".gitignore")
    return path


async def exit_status(editor):
    return await asyncio.wait_for(editor.client._server.wait(), PATIENCE)


async def test_a_long_first_analysis_shows_progress_and_blocks_nothing(editor, pipe):
    reports = editor.client.progress_reports
    await editor.start({"window": {"workDoneProgress": True}})
    editor.open("app.py", "")
    await editor.until(lambda: any(reports.values()))

    editor.edit("app.py", UNSTABLE)
    pull = asyncio.create_task(editor.pull("app.py"))
    assert await editor.actions("app.py", 2) == []
    assert not pull.done()
    assert editor.client.diagnostics == {}

    pipe.write_text("")
    assert [found.code for found in await pull] == ["DET101"]
    first = next(iter(reports.values()))
    assert isinstance(first[0], types.WorkDoneProgressBegin)
    await editor.until(lambda: isinstance(first[-1], types.WorkDoneProgressEnd))


async def test_shutting_down_does_not_wait_for_the_analysis(editor, pipe):
    await editor.start({"window": {"workDoneProgress": True}})
    editor.open("app.py", UNSTABLE)
    await editor.until(lambda: any(editor.client.progress_reports.values()))

    await asyncio.wait_for(editor.client.shutdown_session(), PATIENCE)

    assert await exit_status(editor) == 0


async def test_a_request_after_shutdown_gets_an_error(editor):
    await editor.start()
    await asyncio.wait_for(editor.client.shutdown_async(None), PATIENCE)

    editor.open("app.py", UNSTABLE)
    with pytest.raises(JsonRpcInvalidRequest):
        await editor.pull("app.py")

    editor.client.exit(None)
    assert await exit_status(editor) == 0


async def test_an_old_pygls_gets_the_install_hint(workspace):
    workspace.write({f"../old/pygls/{name}.py": "" for name in ("__init__", "lsp/__init__")})

    done = workspace.spawn("lsp", env={"PYTHONPATH": str(workspace.root.parent / "old")}, input=b"")

    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"pip install 'pygls>=2,<3'" in done.stderr


async def test_the_server_ends_quietly_when_the_editor_vanishes(editor, capsys):
    await editor.start()
    editor.open("app.py", UNSTABLE)
    await editor.pull("app.py")

    editor.client._server.stdin.close()

    assert await exit_status(editor) == 1
    assert capsys.readouterr().err == ""


async def test_a_malformed_message_does_not_end_the_server(editor):
    await editor.start()

    editor.client._server.stdin.write(b"Content-Length: 5\r\n\r\n{oops")
    editor.open("app.py", "'\ud800'\n" + UNSTABLE)
    await editor.pull("app.py")
    editor.edit("app.py", UNSTABLE)

    assert await editor.places("app.py") == ["2 DET101"]
    assert not any("internal error" in message for message in editor.messages())
