"""Naming the cause, reproducing it, and listing suspects."""

import os
import shlex
import sys
from pathlib import Path

import pytest

PRELUDE = "import datetime, os, sys, time\nletters = set('abcdefghijklmnop')\n"
ENTROPY = "entropy-or-scheduling"


@pytest.mark.parametrize(
    ("source", "causes"),
    [
        ("print(time.time_ns())", ["clock"]),
        ("start = time.perf_counter(); print(time.perf_counter() - start, start)", ["clock"]),
        ("print(os.getpid())", [ENTROPY]),
        ("print(letters, time.time())", ["clock", "hash-seed"]),
        ("print(os.urandom(9).hex(), letters)", [ENTROPY, "hash-seed"]),
        ("print(os.urandom(9).hex(), time.time())", ["clock", ENTROPY]),
        ("time.time(); os.listdir(); print(letters)", ["hash-seed"]),
        ("import asyncio; asyncio.run(asyncio.sleep(0.01)); print(letters)", ["hash-seed"]),
        ("end = time.time() + 0.01\nwhile time.time() < end: pass\nprint(letters)", ["hash-seed"]),
    ],
)
def test_cause(verifier, no_suspects, source, causes):
    assert verifier.causes(PRELUDE + source) == causes


def test_factors_that_only_matter_together(verifier, no_suspects):
    Path("z").touch()
    source = "print(os.listdir()[0] == 'z' and os.environ['PYTHONHASHSEED'] != '1')"
    assert verifier.causes(PRELUDE + source) == ["directory-order", "hash-seed"]


def test_clock_is_named_even_when_it_is_not_shifted(verifier, no_suspects):
    assert verifier.causes(PRELUDE + "print(time.time_ns())", "--vary", "hash-seed") == ["clock"]


def test_factor_that_is_not_chosen_is_held(verifier):
    data = verifier.json(PRELUDE + "print(letters)", "--vary", "clock")["data"]
    assert (data["verdict"], data["varied"]) == ("INVARIANT", ["clock"])


def test_state_from_the_first_run_points_to_prepare(verifier, no_suspects):
    status, out, _ = verifier.text(PRELUDE + "print(os.path.exists('a')); open('a', 'w')")
    assert status == 1
    assert f"Cause: {ENTROPY}" in out
    assert "--prepare" in out


def test_hash_seed_is_named_where_the_startup_code_is_shut_out(verifier):
    Path("main.py").write_text(PRELUDE + "print(letters)")
    command = f"PYTHONPATH=. {shlex.quote(sys.executable)} main.py"
    assert "Cause: hash-seed" in verifier.run("--cmd", command)[1]


def test_printed_command_reproduces_the_difference(verifier, no_suspects):
    source = PRELUDE + "open('my out', 'w').write(str(letters))"
    first = verifier.json(
        source, "--files", "my out", "--times", "3", "--prepare", "rm -f 'my out'"
    )
    words = shlex.split(first["data"]["reproduce"])
    assert words[:4] == ["detlint", "verify", "--vary", "hash-seed"]
    status, out, _ = verifier.run(*words[2:])
    assert status == 1
    assert "First difference: my out" in out


def test_data_is_deterministic_although_the_command_is_not(verifier, no_suspects):
    first, second = (
        verifier.json(PRELUDE + "print(os.urandom(9).hex())", "--times", "2") for _ in range(2)
    )
    assert list(first) == ["ok", "data", "meta"]
    assert first["ok"] is False
    assert first["data"] == second["data"]
    assert first["meta"]["difference"] != second["meta"]["difference"]


def test_suspects_are_the_findings_of_that_kind(verifier):
    Path("report.py").write_text("print(list(set('abcdefghijklmnop')))\n")
    Path("other.py").write_text("import time\nprint(time.time())\n")
    status, out, _ = verifier.text("import report", "--times", "2")
    assert status == 1
    assert "Suspects:\n  report.py:1:12: DET101 " in out
    assert "other.py" not in out
    [suspect] = verifier.json("import report", "--times", "2")["data"]["suspects"]
    assert (suspect["path"], suspect["code"]) == ("report.py", "DET101")
    assert sorted(os.listdir()) == ["detlint.toml", "other.py", "report.py"]


def test_suspects_are_only_in_code_that_ran(verifier):
    line = "print(list(set('abcdefghijklmnop')))"
    Path("unused.py").write_text(line)
    Path("report.py").write_text(f"""\
import sys, threading
def called():
    {line}
def never():
    {line}
if sys.argv[1:]:
    {line}
threading.Thread(target=called).start()
""")
    status, out, _ = verifier.text("import report", "--times", "2")
    assert status == 1
    advice, _, suspects = out.partition("Suspects:\n")
    assert advice.endswith("Add --blame to find the line.\n")
    assert [line.split(":")[:2] for line in suspects.splitlines()] == [["  report.py", "3"]]


def test_bad_settings_do_not_spoil_the_verdict(verifier):
    Path("detlint.toml").write_text("selct = []\n")
    status, out, _ = verifier.text(PRELUDE + "print(letters)")
    assert status == 1
    assert "Cause: hash-seed" in out
    assert "No suspects are listed: " in out
    assert "selct" in out
