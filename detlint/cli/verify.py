"""`detlint verify`: arguments, output and exit status."""

import argparse
import contextlib
import difflib
import math
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from detlint.cli.streams import complain, is_terminal, write
from detlint.report.escaping import printable
from detlint.verify import render
from detlint.verify.canary import run_canary
from detlint.verify.conditions import Conditions, conditions_from_text
from detlint.verify.request import (
    DEFAULT_TIMES,
    FACTORS,
    INPUT_ORDER,
    PYTHON_FACTORS,
    Request,
    VerifyError,
)
from detlint.verify.runner import Progress, open_runner
from detlint.verify.session import verify
from detlint.verify.suspects import find_suspects

_NO_VERDICT: Final = 2
_CLEAR_LINE: Final = "\r\x1b[K"
_USAGE: Final = """\
%(prog)s [options] -- PROGRAM [ARG ...]
       %(prog)s [options] --cmd "SHELL STRING"
       %(prog)s --canary"""


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    try:
        arguments = parser.parse_args(argv)
        request = _request(parser, arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        with _unwinding_on_signals():
            as_json = arguments.format == "json"
            if request and arguments.replay:
                return _replay(request, arguments.replay)
            return _verify(request, as_json) if request else _canary(as_json)
    except VerifyError as error:
        complain(str(error))
        return _NO_VERDICT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="detlint verify",
        usage=_USAGE,
        description="Run a command several times, see whether its output varies, and name the "
        "cause. Exit status: 0 INVARIANT, 1 VARYING, 2 no verdict.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("program", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    add("--cmd", metavar="STRING", help="the command, as a string for /bin/sh")
    add("--blame", action="store_true", help="name the lines that make the output vary")
    add("--times", type=_times, default=DEFAULT_TIMES, metavar="N", help="runs (default: 5)")
    add(
        "--files",
        type=_comma_separated,
        action="extend",
        metavar="A,B",
        help="also compare these files, folders or globs after each run",
    )
    add("--shuffle-stdin", metavar="FILE", help="feed FILE's lines, as they are and shuffled")
    add(
        "--vary",
        type=_factors,
        action="extend",
        metavar="LIST",
        help=f"factors from {', '.join(FACTORS)}, or none (default: the first three)",
    )
    add("--compare", choices=["data"], help='compare only the "data" of a JSON document')
    add("--ignore-stderr", action="store_true", help="do not compare standard error")
    add(
        "--ignore-pattern",
        type=_pattern,
        action="append",
        metavar="REGEX",
        help="leave text that matches out of every comparison; may be repeated",
    )
    add("--hermetic", action="store_true", help="remove credential-like environment variables")
    add("--prepare", metavar="CMD", help="a shell command to run before each run")
    add("--timeout", type=_seconds, metavar="S", help="seconds allowed for each run")
    add("--score", action="store_true", help="grade a command that prints JSON, from 0 to 3")
    add("--format", choices=["text", "json"], default="text", help="default: text")
    add(
        "--replay",
        type=_conditions,
        metavar="CONDITIONS",
        help="run the command once, as given in a flaky test's report, and exit as it does",
    )
    add("--canary", action="store_true", help="test the checker itself")
    return parser


def _times(text: str) -> int:
    if not text.isdecimal() or int(text) < 2:
        raise argparse.ArgumentTypeError(f"expected a whole number of 2 or more, not {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not {text!r}")


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None
    return text


def _conditions(text: str) -> Conditions:
    try:
        return conditions_from_text(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _comma_separated(text: str) -> list[str]:
    if items := [item.strip() for item in text.split(",") if item.strip()]:
        return items
    raise argparse.ArgumentTypeError("the list is empty")


def _factors(text: str) -> list[str]:
    names = _comma_separated(text)
    for name in names:
        if name not in (*FACTORS, "none"):
            [nearest] = difflib.get_close_matches(name, FACTORS, n=1, cutoff=0)
            raise argparse.ArgumentTypeError(
                f"unknown factor {name!r}; did you mean {nearest!r}? ({', '.join(FACTORS)}, none)"
            )
    return names


def _request(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> Request | None:
    """None stands for --canary."""
    if arguments.canary:
        if arguments != parser.parse_args(["--canary", "--format", arguments.format]):
            parser.error("--canary takes no command, and no option but --format")
        return None
    program = arguments.program
    if program and program[0] != "--":
        # Else `detlint verify prog --times 9` would quietly hand our option to the program.
        parser.error(f"put -- before the command: detlint verify [options] -- {program[0]} ...")
    if program[1:] and arguments.cmd is not None:
        parser.error("give the command either with --cmd or after --, not both")
    if not program[1:] and not (arguments.cmd or "").strip():
        parser.error('give a command: -- PROGRAM [ARG ...] or --cmd "SHELL STRING"')
    if os.name != "posix":
        parser.error("this command needs Linux or macOS")
    if arguments.replay and (arguments.blame or arguments.score or arguments.format == "json"):
        parser.error("--replay only runs the command: leave out --blame, --score and --format")
    chosen = set(arguments.vary or PYTHON_FACTORS)
    if arguments.shuffle_stdin is not None:
        chosen.add(INPUT_ORDER)
    elif INPUT_ORDER in chosen:
        parser.error(f"--vary {INPUT_ORDER} needs --shuffle-stdin FILE")
    return Request(
        command=tuple(program[1:]) or arguments.cmd,
        times=arguments.times,
        factors=tuple(factor for factor in FACTORS if factor in chosen),
        files=tuple(arguments.files or ()),
        stdin_file=arguments.shuffle_stdin,
        compare_data=arguments.compare == "data",
        ignore_stderr=arguments.ignore_stderr,
        hermetic=arguments.hermetic,
        prepare=arguments.prepare,
        timeout=arguments.timeout,
        score=arguments.score,
        blame=arguments.blame,
        ignore_patterns=tuple(arguments.ignore_pattern or ()),
    )


def _verify(request: Request, as_json: bool) -> int:
    started = time.monotonic()
    with _progress_line(request) as progress:
        outcome = verify(request, progress)
    if not as_json:
        # Now, as the search for suspects takes a while in a large project.
        write(sys.stdout, render.as_text(outcome, suggests_blame=not request.blame))
    causes = [cause.name for cause in outcome.causes if outcome.ran_python and not outcome.culprits]
    with _progress_line(request, outcome.all_runs) as progress:
        suspects = find_suspects(causes, request, progress)
    if as_json:
        write(sys.stdout, render.as_json(outcome, suspects, _milliseconds_since(started)))
    else:
        write(sys.stdout, render.suspects_as_text(suspects))
    return int(outcome.difference is not None and not request.score)


@contextlib.contextmanager
def _progress_line(request: Request, runs_before: int = 0) -> Iterator[Progress | None]:
    def show(number: int, stage: str) -> None:
        purpose = f": {stage}" if stage else f" of {request.times}"
        write(sys.stderr, f"{_CLEAR_LINE}run {runs_before + number}{purpose}")

    if not is_terminal(sys.stderr):
        yield None
        return
    try:
        yield show
    finally:
        write(sys.stderr, _CLEAR_LINE)


def _replay(request: Request, conditions: Conditions) -> int:
    with open_runner(request) as runner:
        sinks = (partial(write, stream) for stream in (sys.stdout, sys.stderr))
        status = runner.replay(conditions, *sinks)
    return status if status >= 0 else 128 - status


def _canary(as_json: bool) -> int:
    started = time.monotonic()
    trials = list(run_canary())
    failed = [trial for trial in trials if trial.got != trial.expected]
    passed = len(trials) - len(failed)
    if as_json:
        data = {"passed": passed, "total": len(trials), "failed": [bad._asdict() for bad in failed]}
        write(sys.stdout, render.envelope(not failed, data, _milliseconds_since(started)))
    else:
        for trial in failed:
            write(
                sys.stdout, f"{trial.name}: expected {trial.expected}, got {printable(trial.got)}\n"
            )
        write(sys.stdout, f"CANARY {'FAIL' if failed else 'PASS'} {passed}/{len(trials)}\n")
    return int(bool(failed))


def _milliseconds_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)


@contextlib.contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """The command has a session of its own, so a signal to us would leave it running."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, lambda received, _: sys.exit(128 + received))
        for number in (signal.SIGTERM, signal.SIGHUP)
        if on_main_thread and signal.getsignal(number) == signal.SIG_DFL
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
