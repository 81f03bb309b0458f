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
    folder: Path = Path()
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ), repr=False)

    def with_argument(self, argument: str) -> "Request":
        if isinstance(self.command, str):
            return replace(self, command=f"{self.command.rstrip()} {argument}")
        return replace(self, command=(*self.command, argument))

    def command_line(self, factors: tuple[str, ...]) -> str:
        """The `detlint verify` command that repeats this request with only these factors."""
        words = ["detlint", "verify", "--vary", ",".join(factors) or "none"]
        values = {
            "--times": str(self.times) if self.times != DEFAULT_TIMES else None,
            "--files": ",".join(self.files),
            "--shuffle-stdin": self.stdin_file,
            "--compare": "data" if self.compare_data else None,
            "--prepare": self.prepare,
            "--timeout": self.timeout and f"{self.timeout:g}",
        }
        for flag, value in values.items():
            if value:
                words += [flag, value]
        switches = {
            "--ignore-stderr": self.ignore_stderr,
            "--hermetic": self.hermetic,
            "--score": self.score,
        }
        words += [flag for flag, given in switches.items() if given]
        if isinstance(self.command, str):
            return shlex.join([*words, "--cmd", self.command])
        return shlex.join([*words, "--", *self.command])
