"""The benchmark commands, on tiny releases that pip takes from a local folder."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"
FAULTY = "import os\n\ndef show(folder):\n    print(os.listdir(folder))\n\nshow('.')\n"
FIXED = FAULTY.replace("os.listdir(folder)", "sorted(os.listdir(folder))")
BUG = """
[[bug]]
id = "{id}"
package = "Tiny"
before = "1.0"
after = "{after}"
kind = "{kind}"
path = "tiny.py"
function = "show"
lines = [4, 4]
reach = "local"
origin = "same-function"
clean_after = true
upstream = "example/tiny@0"
note = "A listing was printed."
"""


@pytest.fixture
def run(tmp_path):
    index = tmp_path / "index"
    index.mkdir()
    for version, text in {"1.0": FAULTY, "1.1": FAULTY, "2.0": FIXED}.items():
        with zipfile.ZipFile(index / f"tiny-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("tiny.py", text)
            info = f"tiny-{version}.dist-info"
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n"
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    environment = os.environ | {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": index.as_uri(),
        "DETLINT_BENCHMARK_CACHE": str(tmp_path / "cache"),
    }

    def run(script, *arguments):
        command = [sys.executable, BENCHMARKS / script, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def test_bugs_are_caught_missed_and_cleared(run, tmp_path):
    pytest.importorskip("pip")
    (tmp_path / "bugs.toml").write_text(
        BUG.format(id="fixed", after="2.0", kind="fs-order")
        + BUG.format(id="unfixed", after="1.1", kind="fs-order")
        + BUG.format(id="other-kind", after="2.0", kind="uuid")
    )

    done = run("accuracy.py", "bugs", "--bugs", "bugs.toml")

    assert done.stdout.splitlines() == [
        "unfixed: still reported after its fix",
        "other-kind: missed (uuid, local)",
        "bugs: caught 2/3, cleared 1/2",
        "noise: 1666.7 findings per 10,000 lines (1 in 6 lines), 0 files or functions not analysed",
    ], done.stderr
    assert (tmp_path / "cache" / "tiny-2.0" / "tiny.py").read_text() == FIXED


def test_programs_are_scored_by_set(run, tmp_path):
    def case(name, expect, text):
        return f"[[case]]\nname = '{name}'\nexpect = '{expect}'\nfiles.'main.py' = '''{text}'''\n"

    (tmp_path / "programs" / "mislabelled").mkdir(parents=True)
    (tmp_path / "programs" / "a.toml").write_text(
        case("caught", "fs-order", FAULTY) + case("silent", "stable", FIXED)
    )
    (tmp_path / "programs" / "mislabelled" / "b.toml").write_text(
        case("missed", "fs-order", FIXED) + case("alarm", "stable", FAULTY)
    )

    done = run("accuracy.py", "programs", "--programs", "programs")

    assert done.stdout.splitlines() == [
        "missed: labelled fs-order, found nothing",
        "alarm: labelled stable, found DET102",
        "programs, base: caught 1/1 varying, false alarms on 0/1 stable",
        "programs, mislabelled: caught 0/1 varying, false alarms on 1/1 stable",
        "programs, all: caught 1/2 varying, false alarms on 1/2 stable",
    ], done.stderr


def test_a_sample_shows_source_and_follows_its_seed(run, tmp_path):
    (tmp_path / "many").mkdir()
    for number in range(12):
        (tmp_path / "many" / f"script{number}.py").write_text(FAULTY)

    first, again, other = (
        run("sample.py", "many", "--size", "3", "--seed", seed).stdout for seed in "112"
    )

    assert first.count(">     4 |     print(os.listdir(folder))") == 3
    assert first.endswith("3 of 12 findings, from 1 of 1 packages, seed 1\n")
    assert first == again
    assert first.splitlines()[:-1] != other.splitlines()[:-1]


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("accuracy.py --only no-such-name", "no program or bug was selected"),
        ("accuracy.py bugs --bugs absent.toml", "absent.toml"),
        ("sample.py tiny", "neither a folder nor NAME==VERSION"),
        ("sample.py tiny==9.9", "could not download a wheel of tiny==9.9"),
        ("sample.py tiny==1.0 --cache project/wheels", "lies inside the project"),
    ],
)
def test_wrong_usage_is_named(run, tmp_path, command, complaint):
    (tmp_path / "project" / ".git").mkdir(parents=True)

    done = run(*command.split())

    assert done.returncode == 2
    assert complaint in done.stderr
