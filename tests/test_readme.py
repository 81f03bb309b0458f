"""The README's first screen is true."""

import re
from pathlib import Path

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
    [command] = re.findall(r"^.*pytest.*", README.partition("\n## ")[0], re.MULTILINE)

    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
