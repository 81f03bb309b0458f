"""Entries outlive the renaming of a function, and still let no new way out through."""

import os

import pytest

pytestmark = pytest.mark.usefixtures("no_workers")

MAIN = """\
import out

def report(names):
    out.show(list(set(names)))

report(["a", "b"])
"""
OUT = "def show(items):\n    print(items)\n"
SAVE = "def save(items):\n    open('x', 'w').write(str(items))\n"
RENAMED = {"main.py": MAIN.replace("show", "display"), "out.py": OUT.replace("show", "display")}


@pytest.fixture
def allowed(workspace):
    workspace.write({"main.py": MAIN, "out.py": OUT})
    assert workspace.run("allow", "--all", "--reason", "x").err.startswith("Added 1 entry")
    return workspace


@pytest.mark.parametrize(
    "files",
    [
        RENAMED,
        {"main.py": MAIN.replace("out", "view"), "view.py": OUT, "out.py": ""},
        {"main.py": MAIN.replace("report", "summarise")},
        {**RENAMED, "main.py": RENAMED["main.py"].replace("report", "summarise")},
    ],
    ids=["helper renamed", "helper moved", "own function renamed", "both renamed"],
)
def test_an_entry_outlives_a_rename(allowed, files):
    allowed.write(files)
    assert allowed.places() == []
    assert allowed.run("allow", "--prune").err == "Nothing to prune.\n"


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": MAIN.replace("show", "save"), "out.py": OUT + SAVE},
        {
            "main.py": MAIN.replace("out", "disk").replace("show", "save"),
            "disk.py": SAVE,
            "out.py": "",
        },
        {**RENAMED, "out.py": RENAMED["out.py"] + "    save(items)\n" + SAVE},
    ],
    ids=["the old one is still there", "unlike the old one", "renamed, and one more"],
)
def test_a_new_way_out_is_no_rename(allowed, files):
    allowed.write(files)
    assert "main.py:4 DET101" in allowed.places()


def test_a_renamed_function_takes_no_copy_with_it(allowed):
    twice = MAIN.replace("report", "first") + MAIN.replace("report", "second")
    allowed.write({"main.py": twice})
    assert allowed.places() == ["main.py:10 DET101"]
    os.remove("main.py")
    assert allowed.places() == ["detlint.toml:1 DET902"]
