"""Runs a program in conditions that differ from one run to the next, and records what it did."""

import atexit
import os
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

_STARTUP = Path(__file__).resolve().parent / "programs" / "startup"
# Fixed dates, so that no verdict depends on the day the tests are run. The step changes
# every field of a date and time, and the weekday.
_FIRST_CLOCK = 1_700_000_000
_CLOCK_STEP = 400 * 86_400 + 3_671


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    files: dict[str, bytes]


def observe(case, folder, run):
    """Run main.py in a fresh copy of the case, under the conditions numbered `run`."""
    shutil.rmtree(folder, ignore_errors=True)
    case.write(folder)
    clock = _FIRST_CLOCK + run * _CLOCK_STEP
    for path in folder.rglob("*"):
        os.utime(path, (clock, clock))
    launcher = _launcher(run, clock)
    launcher.stdin.write(os.fsencode(folder) + b"\n")
    status = int(launcher.stdout.readline())
    errors = Path(f"{folder}.stderr").read_text("utf-8", "replace")
    if status == -signal.SIGALRM:
        raise RuntimeError(f"{case.name} did not end")
    # A program that crashes would pass for stable.
    for sign in ("Traceback (most recent call last)", "SyntaxError"):
        if sign in errors:
            raise RuntimeError(f"{case.name} did not run:\n{errors}")
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
    return Outcome(status, Path(f"{folder}.stdout").read_bytes(), files)


def first_difference(case, folder, runs):
    """The first outcome and the earliest one unlike it, or None if all `runs` are alike."""
    first = observe(case, folder, 0)
    for run in range(1, runs):
        if (outcome := observe(case, folder, run)) != first:
            return first, outcome
    return None


@cache
def _launcher(run, clock):
    """One for each set of conditions, since an interpreter cannot change its hash seed."""
    launcher = subprocess.Popen(
        [sys.executable, _STARTUP / "launcher.py"],
        cwd=_STARTUP,
        env=_environment(run, clock),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    )
    atexit.register(launcher.communicate)
    return launcher


def _environment(run, clock):
    inherited = {name: value for name, value in os.environ.items() if name != "SOURCE_DATE_EPOCH"}
    return inherited | {
        "PROGRAM_RUN": str(run),
        "PROGRAM_CLOCK": str(clock),
        "PYTHONHASHSEED": str(run + 1),
        "PYTHONPATH": str(_STARTUP),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUTF8": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
