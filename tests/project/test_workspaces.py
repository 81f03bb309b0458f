"""Projects that are one program."""

import pytest

from detlint.lsp.workspace import Workspace as Editor
from detlint.project.session import ignore_progress

UV = {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]'}
LIB = "packages/lib/src/lib/__init__.py"
APP = "packages/app/main.py"
CODE = {
    "packages/lib/pyproject.toml": "",
    LIB: "def tags(text):\n    return set(text.split())\n",
    "packages/app/pyproject.toml": "",
    APP: "import lib\nprint(list(lib.tags('a b')))\n",
}
ORDERED_IN_LIB = {
    LIB: "def tags(text):\n    return list(set(text.split()))\n",
    APP: "import lib\nprint(lib.tags('a b'))\n",
}
FOUND = [f"{APP}:2 DET101"]
pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pyproject.toml", '[tool.uv.sources]\nlib = { path = "../lib", editable = true }'),
        ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\nlib = { path = "../lib" }'),
        ("pyproject.toml", '[project]\ndependencies = ["lib @ {root:uri}/../lib"]'),
        ("pyproject.toml", '[project]\ndependencies = ["lib @ file:///${PROJECT_ROOT}/../lib"]'),
        ("requirements.txt", "\ufeff-e ../lib[fast]  # ours\r\n"),
    ],
)
def test_a_dependency_by_path_ties_both_ways(workspace, file, text):
    workspace.write({".git/HEAD": "", **CODE})
    assert workspace.places() == []
    workspace.write({f"packages/app/{file}": text})
    assert workspace.places() == workspace.places(LIB) == workspace.places(APP) == FOUND


def test_the_hook_agrees_with_a_full_run_from_one_cache(workspace, monkeypatch):
    workspace.commit({**UV, **CODE, "packages/app/other.py": ""})
    whole = workspace.findings()
    assert workspace.places() == FOUND
    assert workspace.findings("--hook", LIB) == workspace.findings("--hook", APP) == whole
    assert workspace.findings("--hook", "packages/app/other.py") == []
    assert list(workspace.root.rglob(".detlint_cache")) == [workspace.root / ".detlint_cache"]
    monkeypatch.chdir("packages/app")
    assert workspace.places() == ["main.py:2 DET101"]


@pytest.mark.parametrize(
    "more", ['exclude = ["packages/lib"]', '[tool.detlint]\nexclude = ["packages/lib"]', "["]
)
def test_an_excluded_member_or_a_broken_file_ties_nothing(workspace, more):
    workspace.write({"pyproject.toml": f"{UV['pyproject.toml']}\n{more}", **CODE})
    assert workspace.places() == []


def test_each_member_keeps_its_settings(workspace):
    logs = "import logging, time\nlogging.warning(time.time())\nprint(list({'a', 'b'}))\n"
    workspace.write({**UV, **CODE, "packages/app/a.py": logs, "packages/lib/a.py": logs})
    workspace.write(
        {"packages/app/detlint.toml": 'extend-outputs = ["logging"]\nignore = ["DET1"]'}
    )
    assert workspace.places() == ["packages/app/a.py:2 DET203", "packages/lib/a.py:3 DET101"]


def test_what_a_member_declares_of_its_own_code_holds_for_all(workspace):
    workspace.write({**UV, **CODE, "packages/lib/detlint.toml": 'sanitizers = ["lib.tags"]'})
    assert workspace.places() == []


def test_an_entry_written_for_a_member_alone_still_covers_its_finding(workspace):
    workspace.write({**CODE, **ORDERED_IN_LIB, "packages/lib/detlint.toml": ""})
    [alone] = workspace.findings("packages/lib")
    workspace.write(UV)
    [together] = workspace.findings()
    assert (together["id"], together["evidence"]) == (alone["id"], "output")
    entry = 'code = "DET101"\npath = "src/lib/__init__.py"\nreaches = ["lib.tags"]\nreason = "x"'
    workspace.write({"packages/lib/detlint.toml": f"[[allow]]\n{entry}"})
    assert workspace.places() == []
    workspace.write({LIB: "def tags(text):\n    return text\n"})
    assert workspace.places() == ["packages/lib/detlint.toml:1 DET902"]


def test_namesakes_stay_with_their_members(workspace):
    use = "from common import names\nprint(list(names()))\n"
    workspace.write({**UV, **CODE, APP: ""})
    for member, value in (("app", "{'a', 'b'}"), ("lib", "['a', 'b']")):
        workspace.write({f"packages/{member}/src/common.py": f"def names(): return {value}"})
        workspace.write({f"packages/{member}/tools/use.py": use})
    assert workspace.places() == ["packages/app/tools/use.py:2 DET101"]


def test_since_sees_a_change_in_one_member_reach_another(workspace):
    workspace.commit({**UV, **CODE, LIB: "def tags(text):\n    return text.split()\n"})
    workspace.write(CODE)
    assert workspace.places("--since", "HEAD") == FOUND
    workspace.commit()
    assert workspace.places("--since", "HEAD") == []


def test_a_fix_lands_in_its_members_file(workspace):
    workspace.write({**UV, **CODE, APP: "print(list({'a', 'b'}))\n"})
    assert workspace.run("--fix", "--unsafe-fixes", APP).status == 0
    assert workspace.read(APP) != "print(list({'a', 'b'}))\n"


def test_an_editor_sees_an_unsaved_change_in_another_member(workspace):
    workspace.write({**UV, **CODE, LIB: ""})
    buffers = {str(workspace.root / name): CODE[name] for name in (APP, LIB)}
    editor = Editor()
    checked = editor.check(buffers, [str(workspace.root)], False, ignore_progress)
    editor.close()
    assert {path: len(found) for path, found in checked.findings.items()} == {min(buffers): 1}
