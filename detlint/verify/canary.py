"""Tests the checker itself: each stable command must pass, and each varying one be caught."""

import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

from detlint.verify.request import (
    CLOCK,
    DIRECTORY_ORDER,
    ENTROPY,
    HASH_SEED,
    INPUT_ORDER,
    LOCALE,
    TIMEZONE,
    Request,
    VerifyError,
)
from detlint.verify.session import Outcome, verify

_LETTERS: Final = "abcdefghijklmnop"
_PRELUDE: Final = f"""\
import os, sys, time
letters = {_LETTERS!r}
noise = os.urandom(16).hex()
def emit(**document):
    import json
    print(json.dumps(document))
"""
_SECRET: Final = "DETLINT_CANARY_TOKEN"
_PASSES: Final = "INVARIANT"


class Probe(NamedTuple):
    name: str
    request: Request  # its command is Python source, which follows the prelude
    expected: str


class Trial(NamedTuple):
    name: str
    expected: str
    got: str


def _both_ways(name: str, cause: str, stable: str, varying: str, mode: Request) -> list[Probe]:
    return [
        Probe(f"{name}, stable", replace(mode, command=stable), _PASSES),
        Probe(f"{name}, varying", replace(mode, command=varying), f"VARYING {cause}"),
    ]


def _factor_probes(plain: Request) -> list[Probe]:
    programs = {
        HASH_SEED: ("print(sorted(set(letters)))", "print(list(set(letters)))"),
        DIRECTORY_ORDER: ("print(sorted(os.listdir('tree')))", "print(os.listdir('tree'))"),
        CLOCK: (
            "time.sleep(0.001); print(time.gmtime(0))",
            "import datetime; print(datetime.datetime.now().date())",
        ),
        TIMEZONE: ("print(time.gmtime(0))", "print(time.localtime(0))"),
        LOCALE: ("print(1.5)", "import locale; print(locale.setlocale(locale.LC_ALL, ''))"),
        INPUT_ORDER: ("print(sorted(sys.stdin))", "print(list(sys.stdin))"),
    }
    fed = replace(plain, stdin_file="lines")
    return [
        probe
        for factor, (stable, varying) in programs.items()
        for probe in _both_ways(factor, factor, stable, varying, replace(fed, factors=(factor,)))
    ]


def _mode_probes(plain: Request) -> list[Probe]:
    to_stderr = "print(noise, file=sys.stderr)"
    append = "open('log', 'a').write('x'); print(os.path.getsize('log'))"
    secret = f"print(noise if {_SECRET!r} in os.environ else 0)"
    return [
        *_both_ways(
            "file times",
            CLOCK,
            "open('new', 'w').close(); print(abs(time.time() - os.path.getmtime('new')) < 600)",
            "print(os.path.getmtime('lines'))",
            plain,
        ),
        *_both_ways("stdout", ENTROPY, "print(len(noise))", "print(noise)", plain),
        *_both_ways("stderr", ENTROPY, "print(1, file=sys.stderr)", to_stderr, plain),
        *_both_ways(
            "exit status",
            DIRECTORY_ORDER,
            "sys.exit(3)",
            "sys.exit(os.listdir('tree')[0] == 'a')",
            plain,
        ),
        *_both_ways(
            "--ignore-stderr",
            ENTROPY,
            to_stderr,
            "print(noise)",
            replace(plain, ignore_stderr=True),
        ),
        *_both_ways(
            "--ignore-pattern",
            ENTROPY,
            "print('id', noise)",
            "print(noise)",
            replace(plain, ignore_patterns=(r"id \w+",)),
        ),
        *_both_ways(
            "--files",
            HASH_SEED,
            "open('a.out', 'w').write(letters)",
            "open('a.out', 'w').write(''.join(set(letters)))",
            replace(plain, files=("*.out",)),
        ),
        *_both_ways(
            "--compare data",
            ENTROPY,
            "emit(data=1, meta=noise)",
            "emit(data=noise, meta=1)",
            replace(plain, compare_data=True),
        ),
        Probe("--prepare, given", replace(plain, command=append, prepare="rm -f log"), _PASSES),
        Probe("--prepare, left out", replace(plain, command=append), f"VARYING {ENTROPY}"),
        Probe("--hermetic, given", replace(plain, command=secret, hermetic=True), _PASSES),
        Probe("--hermetic, left out", replace(plain, command=secret), f"VARYING {ENTROPY}"),
        Probe("--timeout, met", replace(plain, command="pass", timeout=600), _PASSES),
        Probe(
            "--timeout, passed", replace(plain, command="time.sleep(60)", timeout=0.2), "TimedOut"
        ),
    ]


def _blame_probes(plain: Request) -> list[Probe]:
    """The guilty line lies between two that use sets, listings and clocks harmlessly."""
    harmless = "sorted(set(letters)), os.listdir('tree'), time.time(), hash(letters)"
    lines = {
        "set": (HASH_SEED, "print(list(set(letters)))"),
        "listing": (DIRECTORY_ORDER, "print(os.listdir('tree'))"),
        "hash()": (HASH_SEED, "print(hash(letters))"),
        "random value": (ENTROPY, "print(os.urandom(16))"),
        "clock": (CLOCK, "print(time.time())"),
    }
    mode, line = replace(plain, blame=True, times=2), _PRELUDE.count("\n") + 2
    return [
        Probe("--blame, stable", replace(mode, command=f"{harmless}\nprint(1)"), _PASSES),
        *(
            Probe(
                f"--blame, {name}",
                replace(mode, command=f"{harmless}\n{source}\n{harmless}"),
                f"VARYING {cause} at line {line}",
            )
            for name, (cause, source) in lines.items()
        ),
    ]


def _score_probes(plain: Request) -> list[Probe]:
    programs = (
        "emit(data=[list(set(letters)), noise])",
        "emit(data=list(set(letters)))",
        "emit(data=1, meta=noise)",
        "emit(data=1) if '--stable-output' in sys.argv else emit(data=1, meta=noise)",
    )
    return [
        Probe(f"--score {grade}", replace(plain, command=program, score=True), f"SCORE {grade}")
        for grade, program in enumerate(programs)
    ]


def run_canary() -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(prefix="detlint-canary-") as scratch:
        folder = Path(scratch)
        (folder / "tree").mkdir()
        for letter in _LETTERS:
            (folder / "tree" / letter).touch()
        (folder / "lines").write_text("\n".join(_LETTERS) + "\n")
        plain = Request("", times=3, folder=folder, environment={**os.environ, _SECRET: "canary"})
        kinds = (_factor_probes, _mode_probes, _blame_probes, _score_probes)
        for probe in (probe for probes in kinds for probe in probes(plain)):
            command = (sys.executable, "-c", f"{_PRELUDE}{probe.request.command}")
            try:
                got = _summary(verify(replace(probe.request, command=command)), probe)
            except VerifyError as error:
                kind = type(error).__name__
                got = kind if kind == probe.expected else f"an error: {error}"
            yield Trial(probe.name, probe.expected, got)


def _summary(outcome: Outcome, probe: Probe) -> str:
    if outcome.score:
        return f"SCORE {outcome.score.grade}"
    if set(outcome.varied) != set(probe.request.factors):
        return " ".join([outcome.verdict, *outcome.notes])
    places = [f"at line {culprit.place[1]}" for culprit in outcome.culprits]
    return " ".join([outcome.verdict, *(cause.name for cause in outcome.causes), *places])
