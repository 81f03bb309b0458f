"""What the user asked to have verified."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

HASH_SEED: Final = "hash-seed"
DIRECTORY_ORDER: Final = "directory-order"
CLOCK: Final = "clock"
TIMEZONE: Final = "timezone"
LOCALE: Final = "locale"
INPUT_ORDER: Final = "input-order"
ENTROPY: Final = "entropy-or-scheduling"

PYTHON_FACTORS: Final = (HASH_SEED, DIRECTORY_ORDER, CLOCK)
FACTORS: Final = (*PYTHON_FACTORS, TIMEZONE, LOCALE, INPUT_ORDER)
DEFAULT_TIMES: Final = 5


class VerifyError(Exception):
    """There can be no verdict. The message says why."""


class TimedOut(VerifyError):
    pass


@dataclass(frozen=True)
class Request:
    command: str | tuple[str, ...]  # a shell string, or a program and its arguments
    times: int = DEFAULT_TIMES
    factors: tuple[str, ...] = PYTHON_FACTORS
    files: tuple[str, ...] = ()
    stdin_file: str | None = None
    compare_data: bool = False
    ignore_stderr: bool = False
    hermetic: bool = False
    prepare: str | None = None
    timeout: float | None = None
    score: bool = False
    blame: bool = False
    ignore_patterns: tuple[str, ...] = ()
    folder: Path = Path()
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ), repr=False)

    def with_argument(self, argument: str) -> "Request":
        if isinstance(self.command, str):
            return replace(self, command=f"{self.command.rstrip()} {argument}")
        return replace(self, command=(*self.command, argument))

    def command_line(self, factors: tuple[str, ...]) -> str:
        """The `detlint verify` command that repeats this request with only these factors."""
        options = {
            "--vary": ",".join(factors) or "none",
            "--times": str(self.times) if self.times != DEFAULT_TIMES else None,
            "--files": ",".join(self.files),
            "--compare": "data" if self.compare_data else None,
            "--timeout": self.timeout and f"{self.timeout:g}",
            "--ignore-stderr": self.ignore_stderr,
            "--score": self.score,
            "--blame": self.blame,
        }
        patterns = [f"--ignore-pattern={pattern}" for pattern in self.ignore_patterns]
        return shlex.join(["detlint", "verify", *_words(options), *patterns, *self._how_to_run()])

    def replay_arguments(self, conditions: str) -> list[str]:
        return ["--replay", conditions, *self._how_to_run()]

    def _how_to_run(self) -> list[str]:
        options = {
            "--shuffle-stdin": self.stdin_file,
            "--prepare": self.prepare,
            "--hermetic": self.hermetic,
        }
        if isinstance(self.command, str):
            return [*_words(options), "--cmd", self.command]
        return [*_words(options), "--", *self.command]


def _words(options: Mapping[str, object]) -> list[str]:
    words = []
    for flag, value in options.items():
        if value:
            words += [flag] if value is True else [flag, str(value)]
    return words
