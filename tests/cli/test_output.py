"""The flags that say where output goes, what is checked and what counts as output."""

import json
import os

import pytest
from workspaces import UNSTABLE

pytestmark = pytest.mark.usefixtures("no_workers")


def test_the_report_goes_to_the_file_even_when_it_is_empty(workspace):
    workspace.write({"a.py": UNSTABLE})
    status, out, err = workspace.run("--output-file", "new/report.txt")
    assert (status, out, err) == (1, "", "1 finding in 1 file.\n")
    assert workspace.read("new/report.txt") == workspace.run().out
    workspace.write({"a.py": ""})
    assert workspace.run("-o", "new/report.txt", "--format", "gitlab").status == 0
    assert json.loads(workspace.read("new/report.txt")) == []


def test_a_pipe_is_written_to_and_not_replaced(workspace):
    workspace.write({"a.py": UNSTABLE})
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    workspace.run("-o", "pipe")
    assert os.read(reader, 5) == b"a.py:"
    os.close(reader)


@pytest.mark.parametrize("name", ["a.py", "pyproject.toml", ".", "", "a.py/report"])
def test_an_output_file_that_would_do_harm_or_cannot_be_written_is_refused(workspace, name):
    workspace.write({"a.py": UNSTABLE, "pyproject.toml": "# Ours."})
    status, _, err = workspace.run("--output-file", name)
    assert (status, err.startswith("detlint: --output-file: ")) == (2, True)
    assert (workspace.read("a.py"), workspace.read("pyproject.toml")) == (UNSTABLE, "# Ours.")


def test_show_files_lists_what_would_be_checked(workspace):
    files = dict.fromkeys(["a.py", "old/b.py", "inner/c.py", "inner/pyproject.toml"], "")
    workspace.write({"detlint.toml": 'exclude = ["old"]', "run": "#!/usr/bin/python", **files})
    assert workspace.run("--show-files") == (0, "a.py\ninner/c.py\nrun\n", "")
    assert workspace.run("--show-files", "a.py", "old").out == "a.py\n"


def test_outputs_can_be_extended_from_the_command_line(workspace):
    source = "import sys\ndef send(x): ...\nsend(list({'a', 'b'}))\n"
    workspace.write({"bus.py": source + "print(list({'c', 'd'}), file=sys.stderr)\n"})
    assert workspace.places() == []
    assert workspace.places("--extend-outputs", "stderr,bus.send") == [
        "bus.py:3 DET101",
        "bus.py:4 DET101",
    ]
    assert "'stderr'" in workspace.run("--extend-outputs", "sterr").err
