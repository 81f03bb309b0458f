"""The action's script, in checkouts like those that actions/checkout makes."""

import json
import os
from pathlib import Path

import pytest
import yaml
from workspaces import UNSTABLE

ROOT = Path(__file__).resolve().parents[1]
ODD = "print(list({'<b>|*', '[x](y)'}))\n"


def head(workspace):
    return workspace.git("rev-parse", "HEAD").strip()


@pytest.fixture
def commits(workspace):
    """A topic with 12 new findings, and its merge with a main that has gained one of its own."""
    workspace.commit({"old.py": UNSTABLE})
    found = {"start": head(workspace)}
    workspace.git("switch", "--create", "topic")
    workspace.commit({"new.py": ODD * 12})
    workspace.commit({"notes.txt": ""})
    found["topic"] = head(workspace)
    workspace.git("switch", "main")
    workspace.commit({"other.py": "import time\nprint(time.time())\n"})
    workspace.git("switch", "--create", "merged")
    workspace.git("merge", "--no-edit", "topic")
    return found | {"merge": head(workspace)}


def act(workspace, commit, event, **variables):
    """The exit status, the annotations and the summary."""
    workspace.git("init", "../checkout")
    os.chdir("../checkout")
    workspace.git("remote", "add", "origin", workspace.root.as_uri())
    workspace.git("fetch", "--depth=1", "origin", commit)
    workspace.git("checkout", commit)
    workspace.write({"../event.json": json.dumps(event), "../summary": "", "../output": ""})
    variables |= {"GITHUB_SHA": commit, "GITHUB_EVENT_PATH": "../event.json"}
    variables |= {"GITHUB_STEP_SUMMARY": "../summary", "GITHUB_OUTPUT": "../output"}
    done = workspace.python("-I", ROOT / "action" / "run.py", env=variables, text=True)
    return done.returncode, done.stdout.splitlines(), workspace.read("../summary")


def test_a_pull_request_gets_just_its_own_findings_and_a_full_summary(workspace, commits):
    event = {"pull_request": {"base": {"sha": commits["start"]}}}
    where = {"GITHUB_SERVER_URL": "https://example.org", "GITHUB_REPOSITORY": "a/b"}
    status, lines, summary = act(
        workspace, commits["merge"], event, GITHUB_REF="refs/pull/1/merge", **where
    )
    assert (status, [line.split(",")[0] for line in lines]) == (1, ["::error file=new.py"] * 12)
    assert summary.startswith("### detlint: 12 new findings\n")
    assert f"[new.py:12](https://example.org/a/b/blob/{commits['merge']}/new.py#L12)" in summary
    assert [line.count("|") for line in summary.splitlines() if "new.py" in line] == [5] * 12
    assert "<b>" not in summary and "[x]" not in summary
    assert workspace.read("../output") == "findings=12\n"


@pytest.mark.parametrize("before", ["start", "a new branch"])
def test_a_push_is_compared_with_what_came_before(workspace, commits, before):
    event = {"before": commits.get(before, "0" * 40), "repository": {"default_branch": "main"}}
    status, lines, _ = act(workspace, commits["topic"], event)
    assert (status, len(lines)) == (1, 12)


def test_an_event_with_no_change_checks_everything_and_args_count(workspace, commits):
    status, lines, summary = act(workspace, commits["topic"], {}, INPUT_ARGS="--exit-zero 'old.py'")
    assert (status, len(lines), summary.splitlines()[0]) == (0, 1, "### detlint: 1 finding")


def test_a_branch_that_is_named_is_fetched(workspace, commits):
    status, lines, _ = act(workspace, commits["topic"], {}, INPUT_SINCE="main")
    assert (status, len(lines)) == (1, 12)


def test_an_error_fails_the_job_and_is_shown(workspace, commits):
    status, [line], summary = act(workspace, commits["topic"], {}, INPUT_SINCE="nowhere")
    assert (status, line.startswith("::error"), "knows no commit" in summary) == (2, True, True)


def test_the_action_runs_the_script_and_gives_no_input_to_a_shell():
    action = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
    steps = action["runs"]["steps"]
    assert "action/run.py" in steps[-1]["run"]
    assert not any("${{" in step.get("run", "") for step in steps)
