"""In a repository, the files are those that git lists."""

import os
import random

import pytest
from workspaces import UNSTABLE

from detlint.config.patterns import leaves_out
from detlint.config.settings import Overrides
from detlint.project.discovery import discover
from detlint.project.scope import find_projects

pytestmark = pytest.mark.usefixtures("no_workers")

NAMES = ["a.py", "gen/keep.py", "gen/x.py", "gen/sub/keep.py", "p/gen/a.py", "p/q/c.py", "é x/a.py"]
LINES = ["*", "*/", "*.py", "**", "/*", "gen", "gen/", "/gen", "gen/*", "gen/**", "gen/**/", "p/"]
LINES += [
    "gen/keep.py",
    "keep.py",
    "**/gen",
    "**/gen/*.py",
    "p/**/c.py",
    "sub/ ",
    "é\\ x",
    "[a-c].py",
]


def listed(*paths):
    [project] = find_projects(paths or ["."], Overrides())
    return list(discover(project).files)


def gits(workspace):
    names = workspace.git("ls-files", "-zco", "--exclude-standard").split("\0")
    return sorted(name for name in names if name.endswith(".py"))


def test_git_the_ignore_files_and_exclude_all_agree(workspace):
    workspace.commit()
    workspace.write(dict.fromkeys(NAMES, ""))
    chance = random.Random(1)
    cases = [["*", "!*/", "!*.py"], ["gen/**", "!gen/keep.py"], ["gen/", "!gen/keep.py"]]
    for _ in range(60):
        lines = chance.sample(LINES, 4)
        cases.append([lines[0], *("!" * (chance.random() < 0.6) + line for line in lines[1:])])
    for lines in cases:
        workspace.write({".gitignore": "\n".join(lines)})
        expected = gits(workspace)
        assert listed() == expected, lines
        assert [name for name in NAMES if not leaves_out(tuple(lines), name)] == [
            name for name in NAMES if name in expected
        ], lines
        os.rename(".git", "../aside")
        assert listed() == expected, lines
        os.rename("../aside", ".git")


def test_exclude_can_take_a_file_back(workspace):
    settings = 'exclude = ["gen/**", "!gen/keep.py"]'
    workspace.write({"detlint.toml": settings, "gen/keep.py": "", "gen/x.py": ""})
    assert listed() == listed("gen/x.py") == ["gen/keep.py"]


def test_a_tracked_file_is_checked_wherever_it_lies(workspace):
    tracked = ["app/lib/a.py", "build/gen.py", "env/a.py", "node_modules/a.py"]
    workspace.commit(dict.fromkeys([*tracked, "env/pyvenv.cfg"], ""))
    untracked = ["app/lib/b.py", "build/lib/b.py", "env/b.py", "dist/b.py"]
    workspace.write({".gitignore": "lib/", **dict.fromkeys(untracked, "")})
    assert listed() == tracked


def test_gits_other_ignore_files_count(workspace):
    workspace.commit()
    workspace.write({".git/info/exclude": "a.py", "../.config/git/ignore": "b.py"})
    workspace.write(dict.fromkeys(["a.py", "b.py", "c.py"], ""))
    assert listed() == ["c.py"]


def test_an_ignored_folder_is_checked_when_named(workspace):
    workspace.commit({".gitignore": "out/\n*_pb2.py"})
    workspace.write(dict.fromkeys(["out/deep/a.py", "out/own/pyproject.toml", "out/own/a.py"], ""))
    assert (listed(), listed("out/deep"), listed("out/own")) == ([], ["out/deep/a.py"], ["a.py"])


def test_links_and_inner_repositories_are_entered(workspace, monkeypatch):
    workspace.write({"../common/b.py": UNSTABLE, "inner/c.py": UNSTABLE})
    os.symlink("../common", "common")
    workspace.git("init", "inner")
    workspace.git("init")
    monkeypatch.setenv("GIT_DIR", str(workspace.root / ".git"))  # as in a hook
    assert workspace.places() == ["common/b.py:2 DET101", "inner/c.py:2 DET101"]


def test_without_git_the_ignore_files_stand_in_and_that_is_said(workspace, monkeypatch):
    workspace.commit({"a.py": "", "b.py": ""})
    workspace.write({".git/info/exclude": "b.py"})
    monkeypatch.setenv("PATH", "")
    warning, summary = workspace.run().err.splitlines()
    assert ("git cannot be run" in warning, summary) == (True, "No findings in 1 file.")


def test_a_program_that_the_repository_names_is_not_run(workspace):
    workspace.commit({"a.py": ""})
    workspace.git("config", "core.fsmonitor", "touch ran;:")
    assert (listed(), os.path.exists("ran")) == (["a.py"], False)


@pytest.mark.parametrize(
    ("name", "first_line", "is_python"),
    [
        ("tool", "#!/usr/bin/env python3", True),
        ("tool", "#! /opt/bin/python3.13t -u\r", True),
        ("tool", "#!/usr/bin/env -S uv run --script", True),
        ("form.cgi", "#!/usr/bin/pypy3", True),
        ("app.wsgi", "", True),
        ("window.PYW", "", True),
        ("tool", "#!/opt/python/bin/bash", False),
        ("tool", "#!/bin/sh\n# python", False),
        ("tool.py.orig", "#!/usr/bin/python", False),
        ("tool~", "#!/usr/bin/python", False),
    ],
)
def test_scripts_are_known_by_their_first_line(workspace, name, first_line, is_python):
    workspace.write({name: f"{first_line}\n".encode()})
    os.chmod(name, 0o755 if "." in name else 0o644)
    assert listed() == [name] * is_python
