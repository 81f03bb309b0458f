"""Each page's example is reported under its code, and its remedy is clean."""

import re
from pathlib import Path

import pytest

from detlint.rules import RULES

WITHOUT_EXAMPLE = ["DET905"]


def files_in(code, heading):
    section = RULES[code].page().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    script = "test_example.py" if code.startswith("DET3") else "example.py"
    names = {"python": script, "toml": "pyproject.toml"}
    return {names[kind]: text for kind, text in re.findall(r"```(\w+)\n(.*?)```", section, re.S)}


@pytest.mark.parametrize("code", RULES)
def test_every_rule_is_documented(workspace, code):
    rule = RULES[code]
    status, page, _ = workspace.run("explain", code)
    headings = [line for line in page.splitlines() if line.startswith("#")]
    assert (status, headings) == (0, [f"# {code} {rule.name}", "## Why", "## Example", "## Remedy"])
    assert ("off by default" in page) == rule.opt_in
    manual = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    assert f"[{code}](../detlint/rules/{code}.md) | {rule.name} |" in manual


@pytest.mark.parametrize("code", [code for code in RULES if code not in WITHOUT_EXAMPLE])
def test_the_example_is_flagged_and_the_remedy_is_clean(workspace, code):
    workspace.write(files_in(code, "Example"))
    assert code in [finding["code"] for finding in workspace.findings("--extend-select", code)]
    workspace.write(files_in(code, "Remedy"))
    assert workspace.places("--extend-select", code) == []
