"""Settings, files that are not open, and which project a file belongs to."""

import pytest
from lsprotocol import types
from workspaces import UNSTABLE

pytestmark = pytest.mark.asyncio

LISTER = "import os\n\ndef names():\n    return os.listdir('.')\n"
PRINTER = "from lister import names\n\nprint(names())\n"
LOGGED = "import logging, time\nlogging.info(time.time())\n"
IGNORING = "[tool.detlint]\nignore = ['DET101']\n"


async def test_the_server_asks_to_hear_of_changed_files(editor):
    await editor.start({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}})

    await editor.until(lambda: editor.registrations)

    [watch] = editor.registrations
    assert watch.method == types.WORKSPACE_DID_CHANGE_WATCHED_FILES
    assert {watcher["globPattern"] for watcher in watch.register_options["watchers"]} == {
        *(f"**/*.{suffix}" for suffix in ("py", "ipynb", "html", "j2", "jinja", "jinja2")),
        "**/.gitignore",
        "**/detlint.toml",
        "**/pyproject.toml",
    }


async def test_settings_are_reloaded(editor):
    await editor.start()
    editor.open("app.py", UNSTABLE + LOGGED)
    assert await editor.places("app.py") == ["2 DET101"]

    for settings, places in [
        ("extend-outputs = ['logging']", ["2 DET101", "4 DET203"]),
        ("ignore = ['DET101']", []),
        ("", ["2 DET101"]),
        ("exclude = ['app.py']", []),
        ("", ["2 DET101"]),
        ("tests = ['app.py']", []),
        (None, ["2 DET101"]),
    ]:
        editor.change_on_disk("detlint.toml", settings)
        assert await editor.places("app.py") == places, settings


async def test_new_settings_are_noticed_without_any_message(editor, workspace):
    await editor.start()
    editor.open("app.py", UNSTABLE)
    assert await editor.places("app.py") == ["2 DET101"]

    workspace.write({"pyproject.toml": IGNORING})

    await editor.until(lambda: not editor.client.diagnostics[editor.uri("app.py")])


async def test_a_new_entry_in_the_allowlist_file_is_noticed(editor, workspace):
    workspace.write({"detlint.toml": 'allowlist = "allowed.toml"\n'})
    await editor.start()
    editor.open("app.py", UNSTABLE)
    assert await editor.places("app.py") == ["2 DET101"]

    workspace.write({"allowed.toml": '[[allow]]\ncode="DET101"\npath="app.py"\nreason="known"\n'})

    await editor.until(lambda: not editor.client.diagnostics[editor.uri("app.py")])


async def test_bad_settings_are_named_once_and_the_last_good_ones_stay(editor, workspace):
    workspace.write({"pyproject.toml": "[tool.detlint]\nextend-outputs = ['logging']\n"})
    await editor.start()
    editor.open("app.py", LOGGED)
    assert await editor.places("app.py") == ["2 DET203"]

    editor.change_on_disk("pyproject.toml", "[tool.detlint]\nexlude = []\n")
    await editor.pull("app.py")
    editor.edit("app.py", "\n" + LOGGED)

    assert await editor.places("app.py") == ["3 DET203"]
    [message] = editor.messages()
    assert all(word in message for word in ("pyproject.toml", "'exlude'", "'exclude'"))


async def test_checking_starts_once_bad_settings_are_mended(editor, workspace):
    workspace.write({"detlint.toml": "select = ["})
    await editor.start()
    editor.open("app.py", UNSTABLE)
    assert await editor.places("app.py") == []
    assert "not valid TOML" in editor.messages()[0]

    editor.change_on_disk("detlint.toml", "")

    assert await editor.places("app.py") == ["2 DET101"]


async def test_an_unused_entry_is_reported_in_the_settings_file(editor, workspace):
    entry = "# ours\n[[allow]]\ncode = 'DET101'\npath = 'app.py'\nreason = 'a demo'\n"
    workspace.write({"detlint.toml": entry, "app.py": UNSTABLE})
    await editor.start()
    editor.open("app.py")
    assert await editor.places("app.py") == await editor.places("detlint.toml") == []

    editor.edit("app.py", "")
    assert await editor.places("detlint.toml") == ["2 DET902"]

    editor.edit("app.py", UNSTABLE)
    assert await editor.places("detlint.toml") == []


async def test_files_that_are_not_open_are_read_again(editor, workspace):
    workspace.write({"lister.py": LISTER})
    await editor.start()
    editor.open("lister.py")
    assert await editor.places("lister.py") == []

    editor.change_on_disk("printer.py", PRINTER)
    assert await editor.places("lister.py") == ["4 DET102"]

    editor.change_on_disk("printer.py", None)
    assert await editor.places("lister.py") == []

    workspace.write({"printer.py": PRINTER})  # in an editor that watches no files
    editor.save("lister.py")
    assert await editor.places("lister.py") == ["4 DET102"]


async def test_each_project_has_its_own_settings_and_paths(editor, workspace):
    workspace.write({"quiet/pyproject.toml": IGNORING, "loud/detlint.toml": ""})
    await editor.start()
    editor.open("quiet/app.py", UNSTABLE)
    editor.open("loud/app.py", UNSTABLE)

    assert await editor.places("quiet/app.py") == []
    [found] = await editor.pushed("loud/app.py")
    assert " at app.py:2;" in found.message


async def test_projects_can_be_left_and_come_back_to(editor, workspace):
    names = [f"{folder}/app.py" for folder in "abcd"]
    workspace.write({f"{folder}/detlint.toml": "" for folder in "abcd"})
    await editor.start()

    for name in [*names, names[-2], names[0]]:
        editor.open(name, UNSTABLE)
        assert await editor.places(name) == ["2 DET101"]
        editor.close(name)
        assert await editor.places(name) == []


async def test_the_editors_folder_stands_in_for_an_unmarked_project(editor, workspace):
    (workspace.root / "pyproject.toml").unlink()
    workspace.write({"lister.py": LISTER, "printer.py": PRINTER})
    await editor.start()
    editor.open("lister.py")

    assert await editor.places("lister.py") == ["4 DET102"]


async def test_only_a_project_gets_a_cache_and_the_command_line_can_use_it(editor, workspace):
    stray = workspace.root.parent / "downloads" / "stray.py"
    stray.parent.mkdir()
    workspace.write({"app.py": "", "other.py": UNSTABLE})
    await editor.start(has_folder=False)
    editor.open("app.py", UNSTABLE)
    await editor.pull("app.py")
    editor.open(stray.as_uri(), UNSTABLE)

    assert await editor.places(stray.as_uri()) == ["2 DET101"]
    await editor.until(lambda: list(workspace.root.glob(".detlint_cache/causes.*")))
    assert list(stray.parent.iterdir()) == []
    assert workspace.places() == ["other.py:2 DET101"]


async def test_an_open_template_is_checked_as_it_is_typed(editor):
    await editor.start()
    render = "import flask\nprint(flask.render_template('page.html', tags={'a', 'b'}))\n"
    editor.change_on_disk("app.py", render)
    editor.change_on_disk("page.html", "{{ tags | sort }}")
    editor.open("page.html", "{{ tags | sort }}", language="html")
    assert await editor.places("page.html") == []

    editor.edit("page.html", "\n{{ tags }}")

    assert await editor.places("page.html") == ["2 DET101"]
    titles = [action.title for action in await editor.actions("page.html", 2)]
    assert titles == ["Allow this finding (DET101)"]
