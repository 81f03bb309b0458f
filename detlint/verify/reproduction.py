"""Finds, by trying, the simplest shell command under which a test fails."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from detlint.verify.conditions import Conditions, replay_pins
from detlint.verify.request import (
    CLOCK,
    DIRECTORY_ORDER,
    ENTROPY,
    HASH_SEED,
    Request,
    VerifyError,
)
from detlint.verify.runner import Observation, Runner
from detlint.verify.suite import is_failure

Command = str | tuple[str, ...]

_SEEDS_TRIED: Final = 12
_VARIANTS_TRIED: Final = 24
_VARIANTS_TRIED_ON_ALL_TESTS: Final = 4
_REPEATS: Final = 3


def failing_command(runner: Runner, test: str, shown: Observation, causes: Sequence[str]) -> str:
    """`shown` is a plain run: one in which the test failed, if there was one."""
    request = runner.request
    alone = _command_for_one_test(request.command, test, shown)
    failed = bool(shown.suite and is_failure(shown.suite.outcome(test)))

    def fails(command: Command, conditions: Conditions) -> bool:
        try:
            suite = runner.observe(conditions, command=command).suite
        except VerifyError:
            return False
        return bool(suite and is_failure(suite.outcome(test)))

    for command in [alone, request.command] if alone else [request.command]:
        for conditions in _worth_trying(shown.conditions, failed, causes, command == alone):
            if all(fails(command, conditions) for _ in range(_REPEATS if ENTROPY in causes else 1)):
                return replay_command(replace(request, command=command), conditions)
    once = replay_command(request, shown.conditions)
    return f"(for try in $(seq 100); do {once} || exit; done)"


def _worth_trying(
    shown: Conditions, failed: bool, causes: Sequence[str], is_quick: bool
) -> Iterator[Conditions]:
    bare = replace(shown, listing=None, shift=None)
    if ENTROPY not in causes:
        if failed and not {CLOCK, DIRECTORY_ORDER}.intersection(causes):
            yield bare
        if failed and CLOCK not in causes:
            yield replace(shown, shift=None)
        if failed:
            yield shown
        elif HASH_SEED in causes and is_quick:
            yield from (replace(bare, hash_seed=seed + 6) for seed in range(_SEEDS_TRIED))
    for variant in range(_VARIANTS_TRIED if is_quick else _VARIANTS_TRIED_ON_ALL_TESTS):
        yield replace(shown if CLOCK in causes else bare, listing=None, pins=replay_pins(variant))


def _command_for_one_test(command: Command, test: str, run: Observation) -> Command | None:
    """None unless the command ends in pytest's own arguments."""
    if not run.suite or len(run.suite.invocations) != 1:
        return None
    arguments, paths, root = run.suite.invocations[0]
    try:
        words = shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError:
        return None
    start = len(words) - len(arguments)
    if start < 1 or words[start:] != arguments:
        return None
    if isinstance(command, str) and shlex.join(words) != command.strip():
        return None
    kept = arguments[::-1]
    for path in paths:
        if path in kept:
            kept.remove(path)
    file, separator, name = test.partition("::")
    chosen = os.path.normpath(os.path.join(root, file)) + separator + name
    narrowed = (*words[:start], *kept[::-1], chosen)
    return shlex.join(narrowed) if isinstance(command, str) else narrowed


def replay_command(request: Request, conditions: Conditions) -> str:
    """Variables alone, where they are enough."""
    needs_startup_code = conditions.listing is not None or conditions.shift or conditions.pins
    if needs_startup_code or request.stdin_file or request.prepare or request.hermetic:
        return shlex.join([*_detlint(), "verify", *request.replay_arguments(conditions.as_text())])
    command = request.command
    words = ("sh", "-c", command) if isinstance(command, str) else command
    variables = [f"{name}={shlex.quote(value)}" for name, value in conditions.variables().items()]
    return " ".join([*variables, shlex.join(words)])


def _detlint() -> list[str]:
    found = shutil.which("detlint")
    is_this_one = found and os.path.dirname(os.path.realpath(found)) == os.path.realpath(
        os.path.dirname(sys.executable)
    )
    return ["detlint"] if is_this_one else [sys.executable, "-m", "detlint"]
