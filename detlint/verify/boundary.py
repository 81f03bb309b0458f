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
from detlint.verify.runner import (
    COLLECTION,
    EXIT_STATUS,
    TESTS,
    Observation,
    Runner,
    Stream,
    describe_status,
)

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
    if any("unreached" in run.events for run in runs):
        return (
            "one of the command's Python processes did not load detlint's start-up code (it was "
            "started with -E, -I or -S, or without the PYTHONPATH that detlint set)"
        )
    if factor == HASH_SEED and any("own-hash-seed" in run.events for run in runs):
        return "the command sets PYTHONHASHSEED itself"
    if factor == CLOCK and any("clock-given-up" in run.events for run in runs):
        return "the command uses time-machine, which needs the real clock functions"
    if sum(factor in run.events for run in runs) < 2:
        return "the start-up code does not work in this interpreter"
    return None


def caveats(runner: Runner, runs: Sequence[Observation]) -> list[str]:
    missed: dict[str, list[str]] = {}
    for factor in runner.request.factors:
        if reason := _why_not(factor, runner, runs):
            missed.setdefault(reason, []).append(_NOUNS[factor])
    notes = [f"No claim for {_join(nouns)}: {reason}." for reason, nouns in missed.items()]
    if stale := _stale_files(runs):
        notes.append(
            f"No claim for {_name_files(stale)}: not written by every run, so what was compared "
            "was left over. Remove it before each run with --prepare."
        )
    if any("file-spared" in run.events for run in runs):
        notes.append(
            "With the clock set back, the command tried to delete a file that is older than this "
            "check and that its first run had left. The file was kept."
        )
    if runs[0].status and all(run.status == runs[0].status for run in runs):
        notes.append(f"Every run failed alike, with {describe_status(runs[0].status)}.")
    return notes


def _stale_files(runs: Sequence[Observation]) -> list[str]:
    """A file that no run wrote may be an input, unless nothing that its pattern found was."""
    written = {name for run in runs for name in run.written}
    stale = set()
    for run in runs:
        for names in run.matches.values():
            outputs = written.intersection(names) or set(names)
            stale |= outputs - run.written
    return sorted(stale)


def _name_files(names: Sequence[str]) -> str:
    if len(names) <= _MAX_FILES_NAMED:
        return _join(names)
    return f"{', '.join(names[:_MAX_FILES_NAMED])} and {len(names) - _MAX_FILES_NAMED} more"


def boundary(runner: Runner, runs: Sequence[Observation]) -> str:
    """One sentence for a README, about runs that all agree."""
    request, first = runner.request, runs[0]
    varied = factors_varied(runner, runs)
    sentence = f"In {len(runs)} fresh processes"
    if varied:
        sentence += f", with {_join([_NOUNS[factor] for factor in varied])} varied"
    if request.hermetic:
        sentence += ", without credentials in the environment"
    listed = [stream for stream in first.digests if stream.is_file]
    files = [stream for stream in listed if all(stream.name in run.written for run in runs)]
    many = len(files) > _MAX_FILES_NAMED
    compared = [
        _describe_output(stream, first, request.score)
        for stream in first.digests
        if stream != EXIT_STATUS and (not stream.is_file or (stream in files and not many))
    ]
    if many:
        part = " (of JSON, only the data)" if first.documents.intersection(files) else ""
        compared.append(f"{len(files)} files{part}")
    failure = f" (every run failed with {describe_status(first.status)})" if first.status else ""
    sentence += f", {_join([*compared, 'the exit status'])} were identical{failure}"
    unvaried = [_NOUNS[factor] for factor in FACTORS if factor not in varied]
    sentence += f"; not varied: {_join([*unvaried, *_NEVER_VARIED])}"
    if left_over := [stream.name for stream in listed if stream not in files]:
        sentence += f"; not written by every run: {_name_files(left_over)}"
    if request.ignore_patterns:
        sentence += "; text that matches --ignore-pattern was left out"
    if first.suite:
        return sentence + "; what the command printed was not compared."
    return sentence + ("; stderr was not compared." if request.ignore_stderr else ".")


def _describe_output(stream: Stream, run: Observation, scored: bool) -> str:
    if stream == TESTS and run.suite:
        count = len(run.suite.outcomes)
        return f"the outcomes of {count} test{'s' * (count != 1)}"
    if stream == COLLECTION:
        return "the order of their collection"
    if stream not in run.documents:
        return stream.name
    return f'{stream.name} without its "meta"' if scored else f'the "data" of {stream.name}'


def _join(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"
