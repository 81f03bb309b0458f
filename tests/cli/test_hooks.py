"""The hooks, called as pre-commit calls them: the entry, the user's `args`, then the files."""

import shlex
from pathlib import Path

import pytest
import yaml
from workspaces import UNSTABLE

pytestmark = pytest.mark.usefixtures("no_workers")

MANIFEST = Path(__file__).resolve().parents[2] / ".pre-commit-hooks.yaml"
HOOKS = {hook["id"]: hook for hook in yaml.safe_load(MANIFEST.read_text("utf-8"))}


def hook(workspace, name, *files):
    """The files with findings."""
    files = files if HOOKS[name].get("pass_filenames", True) else ()
    status, out, err = workspace.run(*shlex.split(HOOKS[name]["entry"])[1:], "--quiet", *files)
    assert (status, err) == (int(bool(out)), "")
    return [line.partition(":")[0] for line in out.splitlines()]


def test_the_hook_agrees_with_a_full_run(workspace):
    checked = {"-x.py": UNSTABLE, "bin/tool": "#!/usr/bin/python\n" + UNSTABLE}
    checked |= {"build/gen.py": UNSTABLE}
    others = {
        "README": "Not Python.",
        "data.toml": "a = 1",
        "--exit-zero": "",
        "stub.pyi": UNSTABLE,
    }
    workspace.commit(checked | others)
    assert hook(workspace, "detlint", *checked, *others) == list(checked)
    assert [finding["path"] for finding in workspace.findings()] == list(checked)
    assert hook(workspace, "detlint", *others) == []


def test_changed_settings_bring_in_their_project(workspace):
    workspace.commit({"a.py": UNSTABLE, "pkg/b.py": UNSTABLE, "pkg/pyproject.toml": ""})
    workspace.commit({"detlint.toml": ""})
    assert hook(workspace, "detlint", "pkg/pyproject.toml") == ["pkg/b.py"]
    assert hook(workspace, "detlint", "detlint.toml") == ["a.py", "pkg/b.py"]


def test_an_untracked_file_blocks_no_commit(workspace):
    workspace.commit({"lib.py": "TAGS = {'a', 'b'}\n", "detlint.toml": ""})
    workspace.write({"scratch.py": "from lib import TAGS\nprint(list(TAGS))\n"})
    assert workspace.places("lib.py") == ["scratch.py:2 DET101"]
    assert hook(workspace, "detlint", "lib.py", "detlint.toml") == []
    workspace.git("add", "scratch.py")
    assert hook(workspace, "detlint", "lib.py") == ["scratch.py"]


def test_a_changed_allowlist_counts_as_settings(workspace):
    workspace.commit(
        {"detlint.toml": 'allowlist = "ci/ok.toml"', "ci/ok.toml": "", "a.py": UNSTABLE}
    )
    assert hook(workspace, "detlint", "ci/ok.toml") == ["a.py"]


def test_the_hook_for_new_findings_blocks_only_what_the_commit_adds(workspace):
    workspace.git("init")
    workspace.write({"old.py": UNSTABLE})
    workspace.git("add", "old.py")
    assert hook(workspace, "detlint-new", "old.py") == ["old.py"]  # the first commit
    workspace.commit()
    workspace.write({"old.py": "# Touched.\n" + UNSTABLE, "new.py": UNSTABLE})
    assert hook(workspace, "detlint-new", "old.py") == []
    workspace.git("add", "new.py")
    assert hook(workspace, "detlint-new", "new.py") == ["new.py"]
