"""Running detlint and flake8 on a copy of some wheels, and measuring one run."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil
from wheels import BenchmarkError, unpacked

DETLINT = ("detlint", "--exit-zero", "--format", "json", "--stable-output")
FLAKE8 = ("flake8", "--exit-zero", "--isolated")
_CACHE = ".detlint_cache"
_SECONDS_BETWEEN_SAMPLES = 0.01


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all its processes
    output: bytes
    peak_bytes: int  # 0 unless memory was watched


def copy_of(releases: Sequence[str], cache: Path, folder: Path) -> Path:
    """Make `folder` one project that holds all the releases, with the default settings."""
    for release in releases:
        package, _, version = release.partition("==")
        if not version:
            raise BenchmarkError(f"{release!r} is not NAME==VERSION")
        source = unpacked(package, version, cache)
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(_CACHE), dirs_exist_ok=True)
    (folder / "detlint.toml").touch()
    return folder


def commit(project: Path) -> None:
    settings = ("user.name=Benchmark", "user.email=benchmark@example.org", "commit.gpgsign=false")
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for command in ("init", "add --all", "commit --no-verify --message=Round"):
        done = subprocess.run([*git, *command.split()], cwd=project, capture_output=True, text=True)
        if done.returncode:
            raise BenchmarkError(f"git {command}: {done.stderr.strip()}")


def run(command: Sequence[str], project: Path, *, watch_memory: bool = False) -> Run:
    """Watching takes processor time, so the seconds of such a run are not to be used."""
    peak = 0
    # From outside the project, where no wheel can shadow a module that the tools import.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        arguments = [sys.executable, "-m", *command, project.name]
        started, used = time.perf_counter(), _cpu_of_children()
        with subprocess.Popen(arguments, cwd=project.parent, stdout=output, stderr=errors) as child:
            while watch_memory and child.poll() is None:
                peak = max(peak, tree_bytes(child.pid))
                time.sleep(_SECONDS_BETWEEN_SAMPLES)
        seconds = time.perf_counter() - started
        if child.returncode:
            errors.seek(0)
            reason = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise BenchmarkError(f"{command[0]} ended with status {child.returncode}: {reason}")
        output.seek(0)
        return Run(seconds, _cpu_of_children() - used, output.read(), peak)


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run_cold(project: Path, *options: str, watch_memory: bool = False) -> Run:
    """A first run: there is no cache, and writing one is part of the time."""
    shutil.rmtree(project / _CACHE, ignore_errors=True)
    return run([*DETLINT, *options], project, watch_memory=watch_memory)


def tree_bytes(pid: int) -> int:
    """The resident memory of a process and all its descendants. Shared pages count in each."""
    total = 0
    with contextlib.suppress(psutil.Error):
        top = psutil.Process(pid)
        for process in (top, *top.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += process.memory_info().rss
    return total
