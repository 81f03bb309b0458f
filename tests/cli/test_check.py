import dataclasses
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import jsonschema
import pytest
from workspaces import BROKEN, UNSTABLE

import detlint
from detlint.analysis import Analysis

CLOCK = "import time\nprint(time.time())\n"


def test_findings_go_to_stdout_and_the_summary_to_stderr(workspace):
    workspace.write({"app/a.py": UNSTABLE, "b.py": BROKEN, "c.py": ""})
    status, out, err = workspace.run()
    first, second = out.splitlines()
    assert first.startswith(
        "app/a.py:2:12: DET101 order of `set(names)` reaches print() at app/a.py:2; "
    )
    assert second.startswith("b.py:1:")
    assert (status, err) == (1, "2 findings in 3 files (1 file unreadable).\n")
    assert workspace.run("--exit-zero", "--quiet") == (0, out, "")
    assert workspace.run("c.py") == (0, "", "No findings in 1 file.\n")


def test_paths_are_relative_to_the_working_folder(workspace, monkeypatch):
    workspace.write({"pyproject.toml": "", "a.py": BROKEN, "sub/b.py": BROKEN})
    monkeypatch.chdir("sub")
    assert workspace.places() == ["b.py:1 DET901"]
    assert workspace.places("..") == ["../a.py:1 DET901", "b.py:1 DET901"]
    os.symlink(workspace.root, "../../link")
    assert workspace.places(str(workspace.root.parent / "link/sub")) == ["b.py:1 DET901"]


def test_rules_are_chosen_by_flags_and_per_file(workspace):
    workspace.write({"a.py": UNSTABLE, "b.py": CLOCK, "tests/helper.py": CLOCK})
    assert workspace.places("--select", "DET2,DET901") == ["b.py:2 DET203"]
    assert workspace.places("a.py", "--ignore", "DET203", "b.py") == ["a.py:2 DET101"]
    assert workspace.run("--statistics").out.endswith(
        "1     DET101 set-order\n1     DET203 clock\n"
    )
    workspace.write({"detlint.toml": 'per-file-ignores = { "a.py" = ["DET1"] }'})
    assert workspace.places() == ["b.py:2 DET203"]


def test_escapes_can_be_left_out(workspace):
    workspace.write({"app/__init__.py": "def unique(names):\n    return list(set(names))\n"})
    assert [finding["evidence"] for finding in workspace.findings()] == ["escape"]
    assert workspace.findings("--evidence", "output") == []


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["nowhere.py"], "nowhere.py: No such file or directory"),
        (["--select", "DET1001"], "the nearest valid one is 'DET101'"),
        (["--select", ""], "the list is empty"),
        (["--jobs", "0"], "a whole number from 1"),
        (["--format", "xml"], "invalid choice"),
        (["--config", "gone.toml"], "gone.toml: cannot read the settings"),
        (["--config", "bad.toml"], "bad.toml: unknown key 'selct'"),
        (["-"], "needs --stdin-filename"),
        (["-", ".", "--stdin-filename", "a.py"], "together with other paths"),
        (["explain", "DET11"], "unknown rule 'DET11'"),
    ],
)
def test_wrong_usage_is_explained(workspace, arguments, expected):
    workspace.write({"bad.toml": "selct = []"})
    status, out, err = workspace.run(*arguments)
    assert (status, out) == (2, "")
    assert expected in err


def test_an_internal_error_is_one_line(workspace, monkeypatch):
    workspace.write({"a.py": ""})
    monkeypatch.setattr(Analysis, "update", lambda *_: 1 / 0)
    status, _, err = workspace.run()
    assert (status, err.count("\n")) == (2, 1)
    assert "internal error" in err


def test_a_subcommand_wins_over_a_folder(workspace):
    workspace.write({"explain/a.py": BROKEN, "-odd.py": BROKEN})
    assert "set-order" in workspace.run("explain").out
    assert workspace.run("check", "explain").out.startswith("explain/a.py:1:")
    assert workspace.places("--", "-odd.py") == ["-odd.py:1 DET901"]


def test_the_language_server_says_what_it_lacks(workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    status, _, err = workspace.run("lsp")
    assert (status, err.count("\n")) == (2, 1)
    assert "pip install" in err


def test_json_follows_the_printed_schema_and_can_drop_meta(workspace):
    workspace.write({"a.py": BROKEN})
    document = json.loads(workspace.run("--format", "json").out)
    jsonschema.validate(document, json.loads(workspace.run("--print-schema", "output").out))
    assert document.pop("meta")["files"] == 1
    assert json.loads(workspace.run("--format", "json", "--stable-output").out) == document


@pytest.mark.parametrize("name", ["main.py", "new/unsaved.py"])
def test_standard_input_is_analysed_with_its_project(workspace, name):
    workspace.write({"pyproject.toml": "", "lib.py": "NAMES = {'a', 'b'}\n", "main.py": BROKEN})
    source = b"from lib import NAMES\nprint(list(NAMES))\n"
    done = workspace.spawn("-", "--stdin-filename", name, input=source)
    assert [line.split()[:2] for line in done.stdout.decode().splitlines()] == [
        [f"{name}:2:12:", "DET101"]
    ]


def test_odd_names_give_the_same_bytes_in_an_ascii_locale(workspace):
    workspace.write({"mes données/été.py": "clés = {'é', 'à'}\nprint(list(clés))\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    plain = workspace.spawn("--no-cache", env=ascii_only).stdout
    assert plain.decode() == workspace.run().out
    assert plain.decode().startswith("mes données/été.py:2:12: DET101 order of `clés`")
    workspace.spawn("allow", "mes données/été.py:2", "--reason", "déjà vu", env=ascii_only)
    assert "déjà vu" in workspace.read("detlint.toml")
    assert workspace.places() == []


def test_a_closed_pipe_is_no_error(workspace):
    workspace.write({"a.py": BROKEN})
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "detlint", "--quiet", "--exit-zero"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def on_terminal(script, **environment):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    output = b""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=theirs, stderr=theirs, env=environment
    ):
        os.close(theirs)
        with suppress(OSError):  # Linux's way of saying that the other side has closed
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output


def test_colour_is_for_terminals_unless_refused(workspace):
    workspace.write({"a.py": BROKEN})
    script = "from detlint.cli import main; main(['--quiet'])"
    assert b"\x1b[1;31mDET901" in on_terminal(script)
    assert b": DET901" in on_terminal(script, NO_COLOR="1")


@pytest.mark.parametrize(("delay", "is_shown"), [(0, True), (3600, False)])
def test_progress_appears_only_after_its_delay(workspace, delay, is_shown):
    workspace.write({"a.py": ""})
    script = f"from detlint.cli import main, progress; progress.DELAY_SECONDS = {delay}; main([])"
    output = on_terminal(script)
    assert output.endswith(b"No findings in 1 file.\r\n")
    assert any(stage in output for stage in (b"Reading", b"Parsing", b"Analysing")) is is_shown


def test_the_python_api_returns_what_json_holds(workspace):
    workspace.write({"a.py": UNSTABLE, "b.py": BROKEN, "only.toml": 'select = ["DET9"]'})
    findings = detlint.check([workspace.root])
    assert json.loads(json.dumps(list(map(dataclasses.asdict, findings)))) == workspace.findings()
    assert all(isinstance(finding, detlint.Finding) for finding in set(findings))
    assert detlint.check(".", config="only.toml") == findings[1:]
    with pytest.raises(FileNotFoundError):
        detlint.check(["nowhere"])
    with pytest.raises(ValueError, match="not valid TOML"):
        detlint.check(["."], config="b.py")


@pytest.mark.parametrize("module", ["typing", "detlint.cli.streams", "detlint.project.run"])
def test_ctrl_c_while_detlint_loads_prints_nothing(workspace, module):
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)
sys.modules.pop("typing", None)
sys.meta_path.insert(0, Interrupter())
from detlint.cli import main
sys.exit(main([]))
"""
    done = workspace.python("-c", script)
    assert (done.returncode, done.stderr) == (130, b"")
