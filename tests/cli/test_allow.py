import os
import subprocess
import sys

import pytest
import tomli
from workspaces import BROKEN, UNSTABLE

from detlint.project.allowing import allow_findings, prune_entries
from detlint.project.run import Request, run

pytestmark = pytest.mark.usefixtures("no_workers")

REPORT = """\
def unique(names):
    return list(set(names + ['x']))

def show(names):
    print(unique(names))

show(["a", "b"])
"""
ENTRY = '[[allow]]\ncode = "DET101"\npath = "{}"\nreason = "Fine."\n'


def test_an_entry_is_as_narrow_as_its_finding(workspace):
    workspace.write({"pyproject.toml": "# Ours.\n", "report.py": REPORT, "other.py": UNSTABLE})
    assert workspace.run("allow", "report.py:2", "--reason", "Read by eye.").status == 0
    assert workspace.read("pyproject.toml").startswith("# Ours.\n")
    [entry] = tomli.loads(workspace.read("pyproject.toml"))["tool"]["detlint"]["allow"]
    assert entry == {
        "code": "DET101",
        "path": "report.py",
        "function": "unique",
        "expression": "set(names + ['x'])",
        "reaches": ["report.show"],
        "count": 1,
        "reason": "Read by eye.",
    }
    assert workspace.places() == ["other.py:2 DET101"]


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("\n\n" + REPORT.replace("names + ['x']", '\n        names+["x"],\n    '), []),
        (
            REPORT.replace("    return", "    print(list(set(names)))\n    return"),
            ["report.py:2 DET101"],
        ),
        (REPORT + 'def again():\n    print(unique(["c"]))\nagain()\n', ["report.py:2 DET101"]),
        (REPORT.replace("list(", "sorted("), ["detlint.toml:1 DET902"]),
    ],
    ids=["reformatted", "new finding", "new way out", "mended"],
)
def test_what_follows_allowing_everything(workspace, changed, expected):
    workspace.write({"report.py": REPORT})
    workspace.run("allow", "--all", "--reason", "Baseline.")
    workspace.write({"report.py": changed})
    assert workspace.places() == expected
    workspace.run("allow", "--all", "--reason", "Later.")
    workspace.run("allow", "--prune")
    assert workspace.places() == []


def test_all_covers_twins_odd_names_and_unreadable_files(workspace):
    workspace.write({"[id].py": UNSTABLE * 2, "old.py": BROKEN})
    assert (
        workspace.run("allow", "--all", "--reason", "x").err == "Added 2 entries to detlint.toml.\n"
    )
    assert workspace.run() == (0, "", "No findings in 2 files (3 allowed, 1 file unreadable).\n")


def test_pruning_needs_a_full_view(workspace):
    live, dead = ENTRY.format("a.py"), ENTRY.format("gone.py")
    workspace.write({"detlint.toml": f"{live}\n{dead}", "a.py": UNSTABLE, "b.py": BROKEN})
    workspace.run("allow", "--prune")
    workspace.write({"b.py": ""})
    for narrowing in (["b.py"], ["--select", "DET2"], ["--exclude", "a.py"]):
        workspace.run("allow", "--prune", *narrowing)
    assert workspace.read("detlint.toml") == f"{live}\n{dead}"
    workspace.run("allow", "--prune")
    assert workspace.read("detlint.toml") == live


def test_an_expired_entry_is_pruned_once_it_has_been_replaced(workspace):
    expired = ENTRY.format("a.py") + "expires = 2001-01-01\n"
    workspace.write({"detlint.toml": expired, "a.py": UNSTABLE})
    workspace.run("allow", "--prune")
    assert workspace.places() == ["a.py:2 DET101", "detlint.toml:1 DET903"]
    workspace.run("allow", "a.py:2:12:", "--reason", "For good.")
    workspace.run("allow", "--prune")
    assert workspace.places() == []


@pytest.mark.parametrize("path", ["inner/a.py", "inner", "**/a.py"])
def test_an_entry_may_serve_a_nested_project(workspace, path):
    files = {"inner/pyproject.toml": "", "inner/a.py": UNSTABLE, "a.py": ""}
    workspace.write({"detlint.toml": ENTRY.format(path), **files})
    assert workspace.places() == workspace.places("a.py") == workspace.places("inner") == []
    workspace.write({"inner/a.py": ""})
    assert workspace.places() == ["detlint.toml:1 DET902"]


def test_the_settings_file_keeps_its_mode_and_its_link(workspace):
    workspace.write({"real.toml": "", "a.py": BROKEN})
    os.chmod("real.toml", 0o640)
    os.symlink("real.toml", "detlint.toml")
    workspace.run("allow", "a.py:1", "--reason", "Python 2.")
    assert "Python 2." in workspace.read("real.toml")
    assert (os.path.islink("detlint.toml"), os.stat("real.toml").st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "give PATH:LINE, --all or --prune"),
        (["a.py:1"], "--reason is required"),
        (["--all", "--reason", " "], "--reason is required"),
        (["a.py", "--reason", "x"], "expected PATH:LINE"),
        (["a.py:9", "--reason", "x"], "no finding to allow there; the lines with findings are 1"),
        (["--all", "--prune"], "not allowed with"),
    ],
)
def test_wrong_usage_writes_nothing(workspace, arguments, expected):
    workspace.write({"a.py": BROKEN})
    status, _, err = workspace.run("allow", *arguments)
    assert (status, os.path.exists("detlint.toml")) == (2, False)
    assert expected in err


def test_several_at_once_keep_every_entry(workspace):
    names = [f"m{number}.py" for number in range(4)]
    workspace.write({"pyproject.toml": "", **dict.fromkeys(names, UNSTABLE)})
    assert len(workspace.places()) == 4  # and the cache is warm, so that the runs end together
    command = [sys.executable, "-m", "detlint", "allow", "--quiet", "--reason", "x"]
    processes = [subprocess.Popen([*command, f"{name}:2"]) for name in names]
    assert [process.wait() for process in processes] == [0] * 4
    assert workspace.places() == []


def test_edits_that_were_planned_on_the_same_text_all_take_effect_once(workspace):
    dead = ENTRY.format("gone.py") + ENTRY.format("lost.py")
    workspace.write({"detlint.toml": dead, "a.py": UNSTABLE, "b.py": UNSTABLE})
    result = run(Request(["."]))
    first, second = result.reported[:2]
    plans = [prune_entries(result.stale[:1]), allow_findings([first], "x")]
    plans += [allow_findings([first, second], "y"), prune_entries(result.stale)]
    workspace.write({"detlint.toml": "# Typed meanwhile.\n\n" + dead})
    for [edit] in plans:
        edit.write()
    text = workspace.read("detlint.toml")
    entries = [(entry["path"], entry["reason"]) for entry in tomli.loads(text)["allow"]]
    assert (entries, "# Typed meanwhile." in text) == ([("a.py", "x"), ("b.py", "y")], True)
