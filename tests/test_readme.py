"""The README's first screen is true, and its commands work."""

import re
import shlex
from pathlib import Path

import pytest

from detlint.cli import main

ROOT = Path(__file__).resolve().parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_demo_prints_what_the_readme_shows(monkeypatch, capsys):
    [shown] = re.findall(r"^fixtures/demo/.*", README, re.MULTILINE)
    monkeypatch.chdir(ROOT)

    status = main(["--no-cache", "fixtures/demo"])

    printed = capsys.readouterr().out.splitlines()
    assert (status, len(printed)) == (1, 4)
    assert shown in printed


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .*pytest.*", README.partition("\n## ")[0], re.MULTILINE)

    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["README.md", "docs/adopting.md"])
def test_the_commands_work_in_the_order_given(workspace, no_workers, page):
    text = (ROOT / page).read_text(encoding="utf-8")
    text = text.replace("$CI_MERGE_REQUEST_DIFF_BASE_SHA", "HEAD")
    blocks = "".join(re.findall(r"```(?:sh|yaml)\n(.*?)```", text, re.DOTALL))
    lines = re.findall(r"^(?: *- (?:run: )?)?(detlint(?: .*)?)$", blocks, re.MULTILINE)
    lines += re.findall(r"\| `(detlint(?: .*?)?)` \| [a-z]", text)
    commands = [shlex.split(line, comments=True)[1:] for line in lines]
    workspace.commit({"app.py": "import time" + "\n" * 40 + "print(time.time())\n"})
    workspace.git("update-ref", "refs/remotes/origin/main", "HEAD")

    # The other two run a command of the user's, and wait for an editor.
    runs = [workspace.run(*words) for words in commands if words[:1] not in (["verify"], ["lsp"])]

    assert len(runs) >= 10
    assert [run.err for run in runs if run.status > 1] == []
