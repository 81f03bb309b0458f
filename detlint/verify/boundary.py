"""Says what the runs do and do not show."""

from collections.abc import Sequence
from typing import Final

from detlint.verify.request import (
    CLOCK,
    DIRECTORY_ORDER,
    FACTORS,
    HASH_SEED,
    INPUT_ORDER,
    LOCALE,
    PYTHON_FACTORS,
    TIMEZONE,
)
from detlint.verify.runner import EXIT_STATUS, Observation, Runner, Stream, describe_status

_NOUNS: Final = {
    HASH_SEED: "hash seed",
    DIRECTORY_ORDER: "directory order",
    CLOCK: "clock",
    TIMEZONE: "time zone",
    LOCALE: "locale",
    INPUT_ORDER: "input order",
}
_NEVER_VARIED: Final = ("machine", "working folder", "other environment variables")
_MAX_FILES_NAMED: Final = 4


def factors_varied(runner: Runner, runs: Sequence[Observation]) -> list[str]:
    """The chosen factors that are known to have reached the command."""
    return [factor for factor in runner.request.factors if not _why_not(factor, runner, runs)]


def _why_not(factor: str, runner: Runner, runs: Sequence[Observation]) -> str | None:
    if factor == LOCALE and len({run.conditions.locale for run in runs}) < 2:
        return "only one locale is installed"
    if factor == INPUT_ORDER and not runner.input_can_be_shuffled():
        return "the input's lines have no other order"
    if factor not in PYTHON_FACTORS:
        return None
    if sum("python" in run.events for run in runs) < 2:
        return (
            "no Python process loaded detlint's start-up code (the command is not Python, "
            "runs it with -E, -I or -S, or replaces PYTHONPATH instead of adding to it)"
        )
    if factor == CLOCK and any("clock-given-up" in run.events for run in runs):
        return "the command imports time-machine, which needs the real clock functions"
    if sum(factor in run.events for run in runs) < 2:
        if factor == HASH_SEED:
            return "the command sets PYTHONHASHSEED itself"
        return "the start-up code does not work in this interpreter"
    return None


def caveats(runner: Runner, runs: Sequence[Observation]) -> list[str]:
    missed: dict[str, list[str]] = {}
    for factor in runner.request.factors:
        if reason := _why_not(factor, runner, runs):
            missed.setdefault(reason, []).append(_NOUNS[factor])
    notes = [f"No claim for {_join(nouns)}: {reason}." for reason, nouns in missed.items()]
    if runs[0].status and all(run.status == runs[0].status for run in runs):
        notes.append(f"Every run failed alike, with {describe_status(runs[0].status)}.")
    return notes


def boundary(runner: Runner, runs: Sequence[Observation]) -> str:
    """One sentence for a README, about runs that all agree."""
    request, first = runner.request, runs[0]
    varied = factors_varied(runner, runs)
    sentence = f"In {len(runs)} fresh processes"
    if varied:
        sentence += f", with {_join([_NOUNS[factor] for factor in varied])} varied"
    if request.hermetic:
        sentence += ", without credentials in the environment"
    files = [stream for stream in first.digests if stream.is_file]
    many = len(files) > _MAX_FILES_NAMED
    compared = [
        _describe_output(stream, first, request.score)
        for stream in first.digests
        if stream != EXIT_STATUS and not (many and stream.is_file)
    ]
    if many:
        part = " (of JSON, only the data)" if first.documents.intersection(files) else ""
        compared.append(f"{len(files)} files{part}")
    failure = f" (every run failed with {describe_status(first.status)})" if first.status else ""
    sentence += f", {_join([*compared, 'the exit status'])} were identical{failure}"
    unvaried = [_NOUNS[factor] for factor in FACTORS if factor not in varied]
    sentence += f"; not varied: {_join([*unvaried, *_NEVER_VARIED])}"
    return sentence + ("; stderr was not compared." if request.ignore_stderr else ".")


def _describe_output(stream: Stream, run: Observation, scored: bool) -> str:
    if stream not in run.documents:
        return stream.name
    return f'{stream.name} without its "meta"' if scored else f'the "data" of {stream.name}'


def _join(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"
