"""Runs the command once under given conditions and records what came out."""

import contextlib
import hashlib
import io
import json
import os
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, NamedTuple

from detlint.verify import documents, listed
from detlint.verify.conditions import Conditions
from detlint.verify.credentials import credential_names
from detlint.verify.hook import Hook
from detlint.verify.lookout import Lookout
from detlint.verify.process import Sink, run_process
from detlint.verify.recording import Recording
from detlint.verify.request import Request, VerifyError
from detlint.verify.shuffle import shuffle_lines
from detlint.verify.suite import Suite, read_suite

_SHELL_CANNOT_START: Final = (126, 127)


class Stream(NamedTuple):
    name: str
    is_file: bool = False  # a listed file may be called "stdout"


STDOUT: Final = Stream("stdout")
STDERR: Final = Stream("stderr")
EXIT_STATUS: Final = Stream("exit status")
TESTS: Final = Stream("test outcomes")
COLLECTION: Final = Stream("collection order")

# Is told the number of each run as it starts, and what it is for.
Progress = Callable[[int, str], None]


@dataclass(frozen=True)
class Observation:
    number: int  # among all runs, from 1
    conditions: Conditions
    status: int
    digests: dict[Stream, str]  # all that is compared
    copies: dict[Stream, Path]  # empty unless the run was kept
    documents: frozenset[Stream]  # the streams of which only a part of the JSON was compared
    matches: dict[str, list[str]]  # the files that each --files pattern found
    written: frozenset[str]  # those of them that this run wrote
    events: frozenset[str]  # what the start-up code reported
    trace: list[Any]  # and the sites or lines that it was asked for
    suite: Suite | None
    last_error: str
    seconds: float

    def discard_copies(self) -> None:
        for copy in self.copies.values():
            copy.unlink(missing_ok=True)


def describe_status(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    return f"signal {-status} ({signal.strsignal(-status)})"


def compared_part(request: Request, document: Any) -> Any:
    """What counts of a JSON document; NOT_JSON if the bytes count."""
    if request.score:
        return documents.without_meta(document)
    return documents.only_data(document) if request.compare_data else documents.NOT_JSON


@contextlib.contextmanager
def open_runner(request: Request, progress: Progress | None = None) -> Iterator["Runner"]:
    with tempfile.TemporaryDirectory(prefix="detlint-verify-") as scratch:
        yield Runner(request, Path(scratch).resolve(), progress)


class Runner:
    def __init__(self, request: Request, scratch: Path, progress: Progress | None) -> None:
        self.request = request
        self.removed = credential_names(request.environment) if request.hermetic else []
        self.stage = ""  # what the runs are for, once the plain ones are over
        self.count = 0
        self._progress = progress
        self._scratch = scratch
        self._hook = Hook(scratch)
        self._copies_made = 0
        self._input = self._read_input()
        # By the second, the start-up code tells a pytest that one of the command's tests runs.
        dropped = (*self.removed, "PYTEST_CURRENT_TEST")
        self._environment = {
            name: value for name, value in request.environment.items() if name not in dropped
        }
        # Leaves no __pycache__, and warnings from the compiler show in every run or in none.
        self._environment["PYTHONDONTWRITEBYTECODE"] = "1"

    def _read_input(self) -> bytes | None:
        name = self.request.stdin_file
        try:
            return None if name is None else (self.request.folder / name).read_bytes()
        except OSError as error:
            raise VerifyError(f"--shuffle-stdin: cannot read {name}: {error.strerror}") from None

    def input_can_be_shuffled(self) -> bool:
        return self._input is not None and shuffle_lines(self._input, 1) != self._input

    def observe(
        self,
        conditions: Conditions,
        *,
        keep: bool = False,
        timeout: float | None = None,
        command: str | tuple[str, ...] | None = None,
    ) -> Observation:
        """`keep` saves copies of the outputs; the others take the place of the request's."""
        request = self.request
        self.count += 1
        if self._progress:
            self._progress(self.count, self.stage)
        self._prepare()
        before = listed.versions(request.folder, _all_names(self._matches()))
        listed.wait_until_writes_show(before)
        parsed = request.compare_data or request.score
        lookout = Lookout(self._hook.folder)
        started = time.monotonic()
        with (
            self._record(keep or parsed) as stdout,
            self._record(keep and not request.ignore_stderr) as stderr,
        ):
            status = self._run(conditions, stdout.write, stderr.write, lookout, timeout, command)
        seconds = time.monotonic() - started
        recordings = {STDOUT: stdout} if request.ignore_stderr else {STDOUT: stdout, STDERR: stderr}
        suite = None if parsed else read_suite(self._hook.rows("tests"))
        if suite:
            for recording in filter(None, (stdout.copy, stderr.copy)):
                recording.unlink()
            texts = {TESTS: suite.outcomes_as_text(), COLLECTION: suite.order_as_text()}
            recordings = {stream: self._record_text(text, keep) for stream, text in texts.items()}
        matches = self._matches()
        after = listed.versions(request.folder, _all_names(matches))
        for name in after:
            recordings[Stream(name, is_file=True)] = self._record_file(name, keep or parsed)
        copies = {stream: made.copy for stream, made in recordings.items() if made.copy}
        parts = self._digest_documents(copies) if parsed else {}
        digests = {stream: made.hash.hexdigest() for stream, made in recordings.items()}
        observation = Observation(
            number=self.count,
            conditions=conditions,
            status=status,
            digests={**digests, **parts, EXIT_STATUS: str(status)},
            copies=copies,
            documents=frozenset(parts),
            matches=matches,
            written=frozenset(name for name in after if after[name] != before.get(name)),
            events=self._hook.events(lookout.shut_out),
            trace=self._hook.rows("ran" if conditions.traced else "trace"),
            suite=suite,
            last_error=stderr.last_line(),
            seconds=seconds,
        )
        if not keep:
            observation.discard_copies()
            copies.clear()
        return observation

    def replay(self, conditions: Conditions, stdout: Sink, stderr: Sink) -> int:
        self._prepare()
        return self._run(conditions, stdout, stderr, Lookout(self._hook.folder))

    def _run(
        self,
        conditions: Conditions,
        stdout: Sink,
        stderr: Sink,
        lookout: Lookout,
        timeout: float | None = None,
        command: str | tuple[str, ...] | None = None,
    ) -> int:
        self._hook.arm(conditions.orders())
        variables = conditions.variables()
        variables["PYTHONPATH"] = self._hook.python_path(self._environment.get("PYTHONPATH"))
        if conditions.pins:
            # Pinned runs make up the same names, and must not find those of the last one taken.
            variables["TMPDIR"] = str(self._hook.temporary)
        return run_process(
            command or self.request.command,
            label="the command",
            folder=self.request.folder,
            environment=self._environment | variables,
            stdin=self._write_input(conditions.shuffle),
            stdout=stdout,
            stderr=stderr,
            timeout=timeout or self.request.timeout,
            watch=lookout.look,
        )

    def _prepare(self) -> None:
        if self.request.prepare is None:
            return
        errors = Recording(None)
        status = run_process(
            self.request.prepare,
            label="--prepare",
            folder=self.request.folder,
            environment=self._environment,
            stdin=None,
            stdout=lambda chunk: None,
            stderr=errors.write,
            timeout=self.request.timeout,
        )
        if status:
            problem = f"--prepare failed with {describe_status(status)}"
            raise VerifyError(with_detail(problem, errors.last_line()))

    def _write_input(self, shuffle: int) -> Path | None:
        if self._input is None:
            return None
        path = self._scratch / "stdin"
        path.write_bytes(shuffle_lines(self._input, shuffle) if shuffle else self._input)
        return path

    def _record(self, keep: bool) -> "contextlib.closing[Recording]":
        self._copies_made += 1
        copy = self._scratch / f"copy-{self._copies_made}" if keep else None
        request = self.request
        is_parsed = request.compare_data or request.score
        return contextlib.closing(Recording(copy, request.ignore_patterns, is_parsed))

    def _record_text(self, text: str, keep: bool) -> Recording:
        with self._record(keep) as recording:
            recording.write(text.encode(errors="backslashreplace"))
        return recording

    def _matches(self) -> dict[str, list[str]]:
        folder = self.request.folder
        return {
            pattern: listed.expand(folder, pattern, self._scratch) for pattern in self.request.files
        }

    def _record_file(self, name: str, keep: bool) -> Recording:
        path = self.request.folder / name
        try:
            is_link = listed.is_dangling(path)
            file = io.BytesIO(os.readlink(bytes(path))) if is_link else path.open("rb")
        except OSError as error:
            raise VerifyError(f"--files: cannot read {name}: {error.strerror}") from None
        with file, self._record(keep) as recording:
            while chunk := file.read(1 << 20):
                recording.write(chunk)
        return recording

    def _digest_documents(self, copies: dict[Stream, Path]) -> dict[Stream, str]:
        digests = {}
        for stream, copy in copies.items():
            part = compared_part(self.request, documents.read_document(copy))
            if stream != STDERR and part is not documents.NOT_JSON:
                digests[stream] = "json:" + hashlib.sha256(json.dumps(part).encode()).hexdigest()
        return digests


def _all_names(matches: dict[str, list[str]]) -> list[str]:
    return sorted({name for names in matches.values() for name in names})


def require_started(observation: Observation) -> None:
    if observation.status in _SHELL_CANNOT_START:
        problem = f"the command cannot start ({describe_status(observation.status)})"
        raise VerifyError(with_detail(problem, observation.last_error))


def with_detail(problem: str, detail: str) -> str:
    return f"{problem}: {detail}" if detail else problem
