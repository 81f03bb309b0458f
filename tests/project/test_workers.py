import os
import signal
import subprocess
import sys

import pytest
from workspaces import BROKEN, UNSTABLE

from detlint.project import pool

# Runs in the worker, and stands in for a parser that dies or hangs on certain text.
FAULTY_PARSER = """\
from detlint.project import worker
import os, time
lower = worker._lower
def faulty(content):
    if b"crash" in content:
        os._exit(139)
    if b"hang" in content:
        with open("started", "w") as fifo:
            fifo.write(str(os.getpid()))
        time.sleep(600)
    return lower(content)
worker._lower = faulty
worker.serve()
"""


@pytest.fixture
def shared_worker():
    """Each of these tests starts its own."""


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_crash_costs_that_file_and_is_not_remembered(workspace, monkeypatch, jobs):
    workspace.write({"a.py": "# crash, the largest file and so the first\n" * 3, "b.py": UNSTABLE})
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_SERVE", FAULTY_PARSER)
        patch.setattr(pool, "_BYTES_PER_WORKER", 1)
        assert workspace.places("--jobs", jobs) == ["a.py:1 DET901", "b.py:2 DET101"]
    assert workspace.places() == ["b.py:2 DET101"]


def test_a_worker_that_cannot_start_is_an_error_and_not_a_finding(workspace, monkeypatch):
    workspace.write({"a.py": ""})
    monkeypatch.setattr(pool, "_SERVE", "import sys; sys.modules['libcst'] = None; " + pool._SERVE)
    status, out, err = workspace.run()
    assert (status, out) == (2, "")
    assert "cannot start a worker process" in err
    assert "libcst" in err


def test_an_interrupt_ends_the_run_and_its_workers(workspace):
    workspace.write({"a.py": "# hang\n"})
    os.mkfifo("started")
    script = (
        "import signal, sys; from detlint.project import pool; from detlint.cli import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "pool._SERVE = sys.argv[1]; sys.exit(main([]))"
    )
    command = [sys.executable, "-c", script, FAULTY_PARSER]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        worker = int(workspace.read("started"))
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_script_needs_no_main_guard(workspace):
    script = "import detlint\nprint([finding.code for finding in detlint.check(['a.py'])])\n"
    workspace.write({"a.py": BROKEN, "script.py": script})
    assert workspace.python("script.py").stdout == b"['DET901']\n"


def test_checked_files_never_stand_in_for_libraries(workspace):
    names = ["argparse", "ast", "dataclasses", "hashlib", "libcst", "pathspec", "signal", "typing"]
    workspace.write({f"{name}.py": "open('imported', 'w').close()\n" for name in names})
    done = workspace.spawn()
    assert (done.returncode, os.path.exists("imported")) == (0, False), done.stderr


def test_output_is_the_same_bytes_for_any_hash_seed_job_count_and_cache(workspace):
    padding = "# enough text for several workers\n" * 1500
    workspace.write({f"m{n}.py": f"{UNSTABLE}x = {n}\n{padding}" for n in range(7)})
    workspace.write({"broken.py": BROKEN})
    runs = [("1", "--jobs", "1", "--no-cache"), ("2", "--jobs", "3"), ("3", "--jobs", "2")]
    outputs = {
        workspace.spawn(
            "--format=json", "--stable-output", *flags, env={"PYTHONHASHSEED": seed}
        ).stdout
        for seed, *flags in runs
    }
    [output] = outputs
    assert output.count(b'"DET101"') == 7
