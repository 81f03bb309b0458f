import os

import pytest
import tomli
from workspaces import BROKEN, UNSTABLE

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
