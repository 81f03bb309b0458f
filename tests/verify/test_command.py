"""Verdicts, differences, errors and clean-up, through the command line."""

import os
import select
import signal
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import pytest

from detlint.verify import canary, runner
from detlint.verify.credentials import credential_names
from detlint.verify.shuffle import shuffle_lines

pytestmark = pytest.mark.usefixtures("no_suspects")


def by_seed(first, other):
    return f'if [ "$PYTHONHASHSEED" = 1 ]; then {first}; else {other}; fi'


def test_boundary_names_what_was_and_was_not_tried(verifier):
    status, out, _ = verifier.text("open('out', 'w')", "--files", "out", "--ignore-stderr")
    assert status == 0
    assert out.splitlines() == [
        "INVARIANT",
        "In 5 fresh processes, with hash seed, directory order and clock varied, stdout, out and "
        "the exit status were identical; not varied: time zone, locale, input order, machine, "
        "working folder and other environment variables; stderr was not compared.",
    ]


@pytest.mark.parametrize("command", [["echo", "hi"], [sys.executable, "-I", "-c", "pass"]])
def test_python_factors_are_not_claimed_without_python(verifier, command):
    status, out, _ = verifier.run("--vary", "hash-seed,clock,timezone", "--", *command)
    assert status == 0
    assert "with time zone varied" in out
    assert "No claim for hash seed and clock: no Python process" in out


def test_hash_seed_that_the_command_overrides_is_not_claimed(verifier):
    _, out, _ = verifier.run("--cmd", f"PYTHONHASHSEED=1 '{sys.executable}' -c pass")
    assert "with directory order and clock varied" in out
    assert "sets PYTHONHASHSEED itself" in out


def test_time_zone_reaches_any_program(verifier):
    status, out, _ = verifier.run("--vary", "timezone", "--", "date", "+%z")
    assert status == 1
    assert "Cause: timezone (TZ=" in out


@pytest.mark.parametrize(
    ("command", "how"), [("exit 3", "exit status 3"), ("kill $$", "signal 15")]
)
def test_failing_alike_is_said(verifier, command, how):
    status, out, _ = verifier.run("--cmd", command)
    assert status == 0
    assert f"Every run failed alike, with {how}" in out


@pytest.mark.parametrize(
    ("first", "other", "shown"),
    [
        (r"printf 'a\nb\n'", r"printf 'a\nc\n'", "stdout, line 2, byte offset 2|b|c"),
        (r"printf 'a\n'", r"printf 'a\nb\n'", "stdout, line 2, byte offset 2|(absent)|b"),
        (r"printf 'a\n'", "printf a", r"stdout, line 1, byte offset 1|a\n|a"),
        (r"printf 'a\n'", r"printf 'a\r\n'", r"stdout, line 1, byte offset 1|a|a\r"),
        ("echo a >&2", r"printf '\033[2J' >&2", r"stderr, line 1, byte offset 0|a|\x1b[2J"),
        ("true", "exit 4", "exit status|exit status 0|exit status 4"),
        (r"printf '\0\1' >out", r"printf '\0\2' >out", "out, byte offset 1|01|02"),
        ("rm out", "true", "out|(absent)|the file exists"),
        ("echo [1,2]", "echo [2,1]", "stdout at $ (only the order differs)|[1, 2]|[2, 1]"),
        ("echo [1,2]", "echo [1,3]", "stdout at $[1] (the values differ)|2|3"),
        ("echo [1]", "echo [ 1]", "stdout, line 1, byte offset 1|[1]|[ 1]"),
    ],
)
def test_first_difference(verifier, first, other, shown):
    command = "set -f; " + by_seed(first, other)
    status, out, _ = verifier.run("--files", "out", "--prepare", ": >out", "--cmd", command)
    place, one, two = shown.split("|")
    assert status == 1
    assert out.splitlines()[:4] == [
        "VARYING",
        f"First difference: {place}",
        f"  run 1: {one}",
        f"  run 2: {two}",
    ]


@pytest.mark.parametrize("pattern", ["out", "out/", "out/**/*.txt", "out/[d]eep/*", "in, out/*"])
def test_files_may_be_folders_or_globs(verifier, pattern):
    command = 'mkdir -p out/deep; : >in; echo "$PYTHONHASHSEED" >out/deep/a.txt'
    assert (
        "First difference: out/deep/a.txt" in verifier.run("--files", pattern, "--cmd", command)[1]
    )


def test_large_output_is_not_held_in_memory(verifier):
    command = 'head -c 40000000 /dev/zero; echo "$PYTHONHASHSEED"'
    tracemalloc.start()
    try:
        _, out, _ = verifier.run("--times", "2", "--cmd", command)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "First difference: stdout, byte offset 40000000" in out
    assert peak < 10_000_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a command"),
        (["--"], "give a command"),
        (["--cmd", " "], "give a command"),
        (["true"], "put -- before"),
        (["--cmd", "true", "--", "true"], "not both"),
        (["--times", "1", "--", "true"], "2 or more"),
        (["--timeout", "nan", "--", "true"], "positive number"),
        (["--vary", "clok", "--", "true"], "did you mean 'clock'"),
        (["--vary", "input-order", "--", "true"], "needs --shuffle-stdin"),
        (["--files", ",", "--", "true"], "the list is empty"),
        (["--ignore-pattern", "(", "--", "true"], "no regular expression"),
        (["--replay", "clock=5", "--", "true"], "to 0"),
        (["--replay", "seed=1", "--", "true"], "expected NAME=VALUE"),
        (["--replay", "pins=1", "--blame", "--", "true"], "only runs the command"),
        (["--canary", "--", "true"], "--canary takes no command"),
        (["--", "./missing"], "cannot start: ./missing"),
        (["--cmd", "./missing"], "cannot start (exit status 127)"),
        (["--cmd", "./detlint.toml"], "cannot start (exit status 126)"),
        (["--files", "*.out", "--", "true"], "*.out never appeared"),
        (["--files", "out", "--cmd", "echo why >&2; exit 3"], "exit status 3: why"),
        (["--shuffle-stdin", "missing", "--", "cat"], "cannot read missing"),
        (["--prepare", "echo why >&2; exit 3", "--", "true"], "--prepare failed"),
        (["--prepare", "sleep 60", "--timeout", "0.1", "--", "true"], "--prepare timed out"),
        (["--timeout", "0.1", "--cmd", "exec >&- 2>&-; sleep 60"], "timed out after 0.1 s"),
        (["--compare", "data", "--", "echo", "{}"], 'a JSON object with a "data" key'),
        (["--score", "--", "echo", "hi"], "--score needs a JSON"),
    ],
)
def test_no_verdict(verifier, arguments, message):
    status, out, err = verifier.run(*arguments)
    assert (status, out) == (2, "")
    assert message in err


@pytest.fixture
def lifeline(verifier):
    """A FIFO that the command's child holds open; reading it ends when the child does."""
    os.mkfifo("lifeline")
    with open(os.open("lifeline", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as fifo:
        yield fifo


def readable(fifo):
    assert select.select([fifo], [], [], 30)[0], "the child is still running"
    return fifo.read(100)


def assert_child_ends(fifo):
    while readable(fifo):
        pass


def test_time_out_ends_the_whole_group(verifier, lifeline):
    status, _, _ = verifier.run("--timeout", "1", "--cmd", "exec 3>lifeline; sleep 90 & wait")
    assert status == 2
    assert_child_ends(lifeline)


def test_background_child_does_not_outlive_its_run(verifier, lifeline, monkeypatch):
    monkeypatch.setattr("detlint.verify.process._GRACE_SECONDS", 0.1)
    status, _, _ = verifier.run("--times", "2", "--cmd", "exec 3>lifeline; sleep 90 &")
    assert status == 0
    assert_child_ends(lifeline)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_ends_the_command_and_cleans_up(lifeline, tmp_path, number):
    (tmp_path / "temp").mkdir()
    command = "exec 3>lifeline; sleep 0.2; echo up >&3; sleep 90"
    with subprocess.Popen(
        [sys.executable, "-m", "detlint", "verify", "--cmd", command],
        env={**os.environ, "TMPDIR": str(tmp_path / "temp")},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        assert readable(lifeline) == b"up\n"
        process.send_signal(number)
        assert process.communicate()[1] == b""
    assert process.returncode == 128 + number
    assert_child_ends(lifeline)
    assert os.listdir(tmp_path / "temp") == []


def test_nothing_is_left_behind(verifier, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    Path("module.py").write_text("print(hash('a'))\n")
    assert verifier.causes("import module") == ["hash-seed"]
    assert sorted(os.listdir()) == ["detlint.toml", "module.py"]
    assert os.listdir(tmp_path / "temp") == []


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("echo took $$ s; echo took $$ s >&2; echo took $$ s >out", ["--files", "out"]),
        (by_seed("echo a", "echo DEBUG; echo a"), []),
        ("""echo '{"data": {"pid": '$$', "n": 1}}'""", ["--compare", "data"]),
        ("""echo '{"data": ["took '$$' s"]}'""", ["--compare", "data"]),
    ],
)
def test_ignore_pattern(verifier, command, options):
    patterns = [f"--ignore-pattern={p}" for p in (r"took \d+ s", r"^DEBUG\n", r'"pid": \d+')]
    assert verifier.run(*options, "--times", "2", "--cmd", command)[0] == 1
    status, out, _ = verifier.run(*options, *patterns, "--times", "2", "--cmd", command)
    assert status == 0
    assert "text that matches --ignore-pattern was left out" in out


def test_ignore_pattern_hides_nothing_else(verifier):
    command = "echo took $$ s, seed $PYTHONHASHSEED"
    _, out, _ = verifier.run("--ignore-pattern", r"took \d+ s", "--cmd", command)
    assert "  run 1: , seed 1\n  run 2: , seed 2\nCause: hash-seed" in out
    assert r"'--ignore-pattern=took \d+ s'" in out


def test_replay_runs_once_and_ends_as_the_command_does(verifier):
    command = "echo $PYTHONHASHSEED $TZ; exit 7"
    assert verifier.run("--replay", "hash-seed=9,timezone=UTC", "--cmd", command) == (
        7,
        "9 UTC\n",
        "",
    )


def test_progress_line_shows_on_a_terminal_and_is_cleared(verifier, monkeypatch):
    monkeypatch.setattr("detlint.cli.verify.is_terminal", lambda stream: True)
    shown = verifier.run("--times", "2", "--cmd", "echo $$")[2].split("\r\x1b[K")
    assert shown[:4] == ["", "run 1 of 2", "run 2 of 2", "run 3: isolating the cause"]
    assert shown[-1] == ""


def test_shuffled_input(verifier):
    Path("lines").write_text("b\na")
    assert "with input order varied" in verifier.run("--shuffle-stdin", "lines", "--", "sort")[1]
    _, out, _ = verifier.run("--shuffle-stdin", "lines", "--", "cat")
    assert "  run 1: b\n  run 2: a\nCause: input-order" in out
    Path("lines").write_text("a\na\n")
    assert "No claim for input order" in verifier.run("--shuffle-stdin", "lines", "--", "cat")[1]


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize(
    ("given", "shuffled"),
    [
        (b"", b""),
        (b"a\n", b"a\n"),
        (b"a\nb\n", b"b\na\n"),
        (b"a\r\nb", b"b\r\na"),
        (b"\na", b"\na"),
        (b"\xef\xbb\xbfa\n\xff\n", b"\xef\xbb\xbf\xff\na\n"),
    ],
)
def test_shuffle_changes_only_the_order(given, shuffled, seed):
    assert shuffle_lines(given, seed) == shuffled


def test_hermetic_lists_names_and_never_values(verifier, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "made-up-value")
    absent = 'test -z "$SHOP_API_KEY"'
    for form in ("text", "json"):
        options = ["--hermetic", "--format", form, "--prepare", absent]
        status, out, err = verifier.run(*options, "--cmd", absent)
        assert status == 0
        assert "SHOP_API_KEY" in out
        assert "failed" not in out
        assert "made-up-value" not in out + err


def test_credential_names():
    secret = [
        "AWS_ACCESS_KEY_ID",
        "GH_TOKEN",
        "MYSQL_PWD",
        "PGPASSWORD",
        "SSH_AUTH_SOCK",
        "x_secret",
    ]
    plain = [
        "GIT_AUTHOR_NAME",
        "GIT_CONFIG_KEY_0",
        "KEYMAP",
        "PATH",
        "PWD",
        "TOKENIZERS_PARALLELISM",
    ]
    assert credential_names(dict.fromkeys(secret + plain, "1")) == secret
    urls = {"DB": "postgres://ann:made-up@db.example/shop", "SITE": "https://example.org:8/a@b"}
    assert credential_names(urls) == ["DB"]


def test_canary_passes(verifier):
    assert verifier.run("--canary") == (0, "CANARY PASS 44/44\n", "")


def test_canary_fails_when_the_checker_is_blind(verifier, monkeypatch):
    probes = canary._factor_probes
    monkeypatch.setattr(canary, "_factor_probes", lambda plain: probes(plain)[-2:])
    monkeypatch.setattr(canary, "_mode_probes", lambda plain: [])
    monkeypatch.setattr(canary, "_blame_probes", lambda plain: [])
    monkeypatch.setattr(canary, "_score_probes", lambda plain: [])
    monkeypatch.setattr(runner.Recording, "write", lambda self, chunk: None)
    status, out, _ = verifier.run("--canary")
    assert status == 1
    assert out.splitlines() == [
        "input-order, varying: expected VARYING input-order, got INVARIANT",
        "CANARY FAIL 1/2",
    ]
