import os

import pytest
from workspaces import BROKEN

from detlint.config.settings import Overrides
from detlint.project.discovery import discover
from detlint.project.scope import find_projects


def analysed(workspace, files, *paths, **overrides):
    workspace.write(files if isinstance(files, dict) else dict.fromkeys(files, ""))
    [project] = find_projects(paths or ["."], Overrides(**overrides))
    return list(discover(project).files)


@pytest.mark.parametrize("marker", ["pyproject.toml", "detlint.toml", ".git", ".git/HEAD"])
def test_one_file_brings_in_its_whole_project(workspace, marker):
    files = [marker, "a.py", "app/b.py", "notes.txt"]
    assert analysed(workspace, files, "app/b.py") == ["a.py", "app/b.py"]


def test_without_a_marker_the_project_is_the_paths_and_their_packages(workspace):
    files = ["a.py", "b.py", "app/__init__.py", "app/sub/__init__.py", "app/sub/c.py", "../.git"]
    expected = ["a.py", "app/__init__.py", "app/sub/__init__.py", "app/sub/c.py"]
    assert analysed(workspace, files, "a.py", "app/sub/c.py") == expected


def test_src_narrows_a_folder_that_holds_it_but_not_a_path_outside_it(workspace):
    files = {"detlint.toml": 'src = ["src"]', "src/a.py": "", "tools/b.py": "", "tools/c.py": ""}
    assert analysed(workspace, files) == ["src/a.py"]
    assert analysed(workspace, files, "tools/b.py") == ["src/a.py", "tools/b.py"]


def test_environments_and_tool_folders_are_skipped_but_no_package_is(workspace):
    skipped = ["env9/pyvenv.cfg", "env9/a.py", "c/conda-meta/x", "c/a.py", "build/lib/a.py"]
    skipped += [".tox/a.py", "web/node_modules/a.py", "._a.py"]
    kept = [".github/a.py", "app/build/a.py", "dist/__init__.py", "venv/__init__.py"]
    assert analysed(workspace, skipped + kept) == kept


def test_nested_gitignore_files_work_as_in_git(workspace):
    files = {
        ".git/HEAD": "",
        ".gitignore": "\ufeff*_pb2.py\r\n/top.py\r\nout/\r\nbad\\\r\n",
        "app/.gitignore": "!keep_pb2.py\nlocal.py",
        "app/pyproject.toml": "",
        **dict.fromkeys(["top.py", "local.py", "a_pb2.py", "out/a.py"], ""),
        **dict.fromkeys(["app/top.py", "app/local.py", "app/a_pb2.py", "app/keep_pb2.py"], ""),
    }
    assert analysed(workspace, files) == ["local.py"]
    assert analysed(workspace, files, "app") == ["keep_pb2.py", "top.py"]


def test_a_named_path_is_checked_though_git_ignores_it_or_it_has_no_suffix(workspace):
    files = {".git": "", ".gitignore": "out/", "out/deep/a.py": "", "tool": ""}
    assert analysed(workspace, files, "out", "tool") == ["out/deep/a.py", "tool"]


def test_an_excluded_path_stays_out_even_when_named(workspace):
    files = {"detlint.toml": 'exclude = ["./vendor"]', "vendor/a.py": "", "b.py": "", "c.py": ""}
    assert analysed(workspace, files, "vendor/a.py", exclude=("c.py",)) == ["b.py"]


def test_links_are_followed_once_and_loops_end(workspace):
    workspace.write({"app/a.py": "", "../common/b.py": ""})
    links = {"app/loop": "..", "app/up": "../..", "alias.py": "app/a.py", "again": "app"}
    links |= {"common": "../common", "twice": "../common", "../common/self": ".", "knot": "knot"}
    for name, target in links.items():
        os.symlink(target, name)
    assert analysed(workspace, []) == ["app/a.py", "common/b.py"]


def test_a_nested_project_has_its_own_settings_or_the_nearest_above(workspace):
    workspace.write(
        {
            "detlint.toml": 'exclude = ["heir/old.py"]',
            "own/detlint.toml": 'ignore = ["DET901"]',
            "heir/pyproject.toml": "",
            **dict.fromkeys(["a.py", "own/a.py", "heir/a.py", "heir/old.py"], BROKEN),
        }
    )
    findings = workspace.findings(".", "heir/a.py")
    assert [finding["path"] for finding in findings] == ["a.py", "heir/a.py"]


def test_what_cannot_be_read_is_a_finding(workspace):
    os.symlink("nowhere.py", "dangling.py")
    os.mkfifo("pipe.py")
    messages = [finding["message"] for finding in workspace.findings(".", "pipe.py")]
    assert "No such file" in messages[0]
    assert "not a regular file" in messages[1]


def test_a_refused_file_or_folder_is_a_finding(workspace, monkeypatch):
    workspace.write({"locked/a.py": ""})
    scandir = os.scandir

    def refusing(path):  # a mode would not stop root
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert workspace.places() == ["locked:1 DET901"]
