import os

import pytest
from workspaces import BROKEN, UNSTABLE

from detlint.project.pool import Pool

pytestmark = pytest.mark.usefixtures("no_workers")

OLD = """\
def tags(names):
    unique = set(names)
    print(list(unique))

tags(["a", "b"])
"""
MENDED = OLD.replace("list(", "sorted(")
LIBRARY = "TAGS = {'a', 'b'}\n"
LITERAL = "print(list({'a', 'b'}))\n"
USER = "import lib\nprint(list(lib.TAGS))\n"


def change(workspace, files):
    """None deletes a file."""
    for name in [name for name, content in files.items() if content is None]:
        os.remove(name)
    workspace.write({name: content for name, content in files.items() if content is not None})


def renamed(text, old, new):
    assert old in text
    return text.replace(old, new)


NOTHING_NEW = {
    "no change": ({"a.py": OLD}, {}),
    "lines moved": ({"a.py": OLD}, {"a.py": "import os\n\n" + OLD}),
    "laid out anew": ({"a.py": OLD}, {"a.py": renamed(OLD, "(unique)", "(\n  unique,\n)")}),
    "line ends": ({"a.py": OLD}, {"a.py": OLD.replace("\n", "\r\n").encode()}),
    "file renamed": ({"a.py": OLD}, {"a.py": None, "pkg/b.py": OLD}),
    "function renamed": ({"a.py": OLD}, {"a.py": renamed(OLD, "tags", "labels")}),
    "both renamed": ({"a.py": OLD}, {"a.py": None, "b.py": renamed(OLD, "tags", "labels")}),
    "variable renamed": ({"a.py": OLD}, {"a.py": renamed(OLD, "unique", "seen")}),
    "item added": ({"a.py": LITERAL}, {"a.py": renamed(LITERAL, "'b'", "'b', 'c'")}),
    "function moved": ({"a.py": OLD + "x = 1\n", "b.py": ""}, {"a.py": "x = 1\n", "b.py": OLD}),
    "imported module moved": (
        {"lib.py": LIBRARY, "a.py": USER},
        {"lib.py": None, "core/lib.py": LIBRARY, "a.py": renamed(USER, "lib", "core.lib")},
    ),
    "script renamed": (
        {"tool": "#!/usr/bin/python\n" + OLD},
        {"tool": None, "bin/run": "#!/usr/bin/python\n" + OLD},
    ),
    "unreadable file renamed": ({"a.py": BROKEN}, {"a.py": None, "b.py": BROKEN}),
    "project moved": (
        {"one/pyproject.toml": "", "one/a.py": OLD},
        {"one/pyproject.toml": None, "one/a.py": None, "two/pyproject.toml": "", "two/a.py": OLD},
    ),
    "moved between projects": (
        {"one/pyproject.toml": "", "one/a.py": OLD, "two/pyproject.toml": ""},
        {"one/a.py": None, "two/a.py": OLD},
    ),
    "folder made a project": ({"one/a.py": OLD}, {"one/pyproject.toml": ""}),
    "src moved": (
        {"detlint.toml": 'src = ["app"]', "app/a.py": OLD},
        {"detlint.toml": 'src = ["src"]', "app/a.py": None, "src/a.py": OLD},
    ),
    "settings mended": ({"detlint.toml": "selct = []", "a.py": OLD}, {"detlint.toml": ""}),
    "entry that was stale": (
        {"detlint.toml": '[[allow]]\ncode = "DET101"\npath = "gone.py"\nreason = "x"', "a.py": ""},
        {"a.py": "x = 1"},
    ),
}
ADDED = {
    "new file": ({"a.py": OLD}, {"b.py": UNSTABLE}, "b.py:2"),
    "copy": ({"b.py": OLD}, {"a.py": OLD}, "a.py:3"),
    "twin before it": (
        {"a.py": OLD},
        {"a.py": renamed(OLD, "    print", "    print(1, list(unique))\n    print")},
        "a.py:3",
    ),
    "one mended, one added": ({"a.py": OLD}, {"a.py": MENDED, "b.py": OLD}, "b.py:3"),
    "one removed, another added": (
        {"a.py": OLD},
        {"a.py": renamed(OLD, "print(list(unique))", "other = {*names}; print(list(other))")},
        "a.py:3",
    ),
    "another in its place": ({"a.py": LITERAL}, {"a.py": renamed(LITERAL, "'b'", "'c'")}, "a.py:1"),
    "moved and added to": ({"a.py": OLD}, {"a.py": None, "b.py": OLD + UNSTABLE}, "b.py:7"),
    "in a file that was not touched": (
        {"lib.py": "TAGS = ['a', 'b']\n", "a.py": USER},
        {"lib.py": LIBRARY},
        "a.py:2",
    ),
    "exception taken away": (
        {"detlint.toml": '[[allow]]\ncode = "DET101"\npath = "a.py"\nreason = "x"', "a.py": OLD},
        {"detlint.toml": ""},
        "a.py:3",
    ),
}


@pytest.mark.parametrize(("before", "after"), NOTHING_NEW.values(), ids=NOTHING_NEW)
def test_a_change_that_adds_nothing_passes(workspace, before, after):
    workspace.commit(before)
    change(workspace, after)
    status, out, err = workspace.run("--since", "HEAD")
    assert (status, out) == (0, "")
    assert "(1 already in HEAD" in err


@pytest.mark.parametrize(("before", "after", "place"), ADDED.values(), ids=ADDED)
def test_just_what_is_added_is_reported(workspace, before, after, place):
    workspace.commit(before)
    change(workspace, after)
    assert workspace.places("--since", "HEAD") == [f"{place} DET101"]


def test_the_merge_base_counts_and_nothing_of_gits_is_touched(workspace, monkeypatch):
    workspace.commit({"pkg/a.py": OLD})
    workspace.git("branch", "topic")
    workspace.commit({"pkg/a.py": MENDED})
    workspace.git("switch", "topic")
    workspace.commit({"pkg/b.py": UNSTABLE})
    os.utime("pkg/a.py", (0, 0))  # which would make git refresh its index

    def state():
        return {path: path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()}

    before = state()
    monkeypatch.chdir("pkg")
    assert workspace.places("--since", "main", "--no-cache") == ["b.py:2 DET101"]
    assert state() == before


def test_only_what_differs_is_parsed_and_only_once(workspace, monkeypatch):
    workspace.commit({"a.py": OLD, "b.py": "x = 1\n"})
    workspace.write({"b.py": UNSTABLE})
    parsed, lower = [], Pool.lower
    monkeypatch.setattr(Pool, "lower", lambda s, c: parsed.append(len(c)) or lower(s, c))
    for flags, expected in (["--no-cache"], [2, 1]), ([], [2, 1]), ([], []):
        parsed.clear()
        assert workspace.places("--since", "HEAD", *flags) == ["b.py:2 DET101"]
        assert parsed == expected
    assert len(workspace.places()) == 2


def test_a_submodule_is_compared_with_the_commit_that_was_pinned(workspace, monkeypatch):
    os.mkdir("inner")
    monkeypatch.chdir("inner")
    workspace.commit({"inner/a.py": OLD})
    monkeypatch.chdir("..")
    workspace.commit()
    workspace.git("tag", "release")
    workspace.write({"inner/b.py": UNSTABLE})
    assert workspace.places("--since", "release") == ["inner/b.py:2 DET101"]


def test_a_file_behind_a_link_is_not_new(workspace):
    workspace.write({"../common/a.py": OLD, "code.txt": UNSTABLE})
    os.symlink("../common", "common")
    os.symlink("code.txt", "b.py")
    workspace.commit()
    assert (len(workspace.places()), workspace.places("--since", "HEAD")) == (2, [])


def test_only_new_findings_are_fixed(workspace):
    bug = "def show():\n    print(list({'a', 'b'}))\n"
    workspace.commit({"a.py": bug})
    workspace.write({"b.py": bug})
    assert workspace.run("--since", "HEAD", "--fix").status == 0
    assert (workspace.read("a.py"), workspace.read("b.py") != bug) == (bug, True)


def test_what_cannot_be_compared_gets_an_error_with_the_remedy(workspace, monkeypatch):
    def error(ref):
        status, out, err = workspace.run(f"--since={ref}")
        assert (status, out, err.count("\n")) == (2, "", 1)
        return err

    workspace.write({"a.py": ""})
    assert "not in a git repository" in error("main")
    workspace.commit()
    assert "the nearest is 'main'" in error("mian")
    assert "knows no commit" in error("") + error("--all")
    workspace.git("branch", "old")
    workspace.commit()
    workspace.git("clone", "--depth=1", "--no-single-branch", workspace.root.as_uri(), "../thin")
    monkeypatch.chdir("../thin")
    assert "git fetch --unshallow" in error("origin/old")
    assert "fetch-depth: 0" in error("HEAD~1")
    assert "write origin/old" in error("old")
    assert "git fetch origin next:refs/remotes/origin/next" in error("origin/next")
