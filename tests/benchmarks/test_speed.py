"""The speed benchmark runs from end to end. Nothing here depends on how long it takes."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

SPEED = Path(__file__).resolve().parents[2] / "benchmarks" / "speed.py"
MODULE = '''\
import os

def show(folder):
    """Print a listing."""
    print(os.listdir(folder))

class Greeter:
    def greet(self):
        return "hello"

    def one_liner(self): return 1
'''


@pytest.fixture
def speed(tmp_path):
    for name in ("tiny", "other"):
        (tmp_path / f"{name}-1.0").mkdir()
        (tmp_path / f"{name}-1.0" / f"{name}.py").write_text(MODULE)

    def speed(arguments):
        usual = "--runs 1 --wheel tiny==1.0 --edit tiny.py --open tiny.py --cache ."
        command = [sys.executable, SPEED, *usual.split(), *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return speed


def test_every_figure_is_printed_and_the_wheel_is_left_alone(speed, tmp_path):
    done = speed("--large tiny==1.0 other==1.0")

    assert done.returncode == 0, done.stderr
    figures = dict(line.split(": ", 1) for line in done.stdout.splitlines()[1:])
    assert [
        title for title, text in figures.items() if re.search("of flake8|MB$|per line", text)
    ] == [
        "cold",
        "after adding a function to tiny.py",
        "unchanged",
        "--since, for a commit that adds a function",
        "peak memory, cold",
        "server, a harmless edit",
        "server, an edit that prints a set (2 flagged)",
        "large, cold",
        "large, peak memory",
        "tiny==1.0, cold",
        "other==1.0, cold",
    ]
    assert figures["findings"] == "1, and 0 files or functions not analysed"
    assert figures["large project"] == "2 wheels, 22 lines, 2.0 times as many"
    assert re.match(r"[1-9]\d+ MB", figures["peak memory, cold"])
    assert re.search(r", CPU (?!0\.0)", figures["cold, one job"])
    assert figures["output"].startswith("identical")
    assert figures["output after an edit"].startswith("identical")
    assert [path.name for path in (tmp_path / "tiny-1.0").iterdir()] == ["tiny.py"]
    assert (tmp_path / "tiny-1.0" / "tiny.py").read_text() == MODULE


def test_one_part_runs_alone(speed):
    _, only = speed("memory").stdout.splitlines()

    assert only.startswith("peak memory, cold: ")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("colt", "unknown part 'colt'"),
        ("--runs 0", "at least 1"),
        ("--wheel tiny", "not NAME==VERSION"),
        ("server --open absent.py", "has no file absent.py"),
    ],
)
def test_wrong_usage_is_named(speed, arguments, complaint):
    done = speed(arguments)

    assert done.returncode == 2
    assert complaint in done.stderr
