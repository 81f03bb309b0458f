"""Runs the command once under given conditions and records what came out."""

import contextlib
import hashlib
import io
import json
import os
import shutil
import signal
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any, Final, NamedTuple

from detlint.verify import documents, listed
from detlint.verify.conditions import Conditions
from detlint.verify.credentials import credential_names
from detlint.verify.lookout import Lookout
from detlint.verify.process import run_process
from detlint.verify.request import Request, VerifyError
from detlint.verify.shuffle import shuffle_lines

_STARTUP_PACKAGE: Final = "_detlint_startup"
# Our own bytecode is kept, in our own folder, to spare every process the compiling.
_SITECUSTOMIZE: Final = f"""\
import sys
names = [name for name in ("dont_write_bytecode", "pycache_prefix") if hasattr(sys, name)]
usual = {{name: getattr(sys, name) for name in names}}
vars(sys).update(dict.fromkeys(usual))
try:
    import {_STARTUP_PACKAGE}
finally:
    vars(sys).update(usual)
{_STARTUP_PACKAGE}.start()
"""
_SHELL_CANNOT_START: Final = (126, 127)


class Stream(NamedTuple):
    name: str
    is_file: bool = False  # a listed file may be called "stdout"


STDOUT: Final = Stream("stdout")
STDERR: Final = Stream("stderr")
EXIT_STATUS: Final = Stream("exit status")


@dataclass(frozen=True)
class Observation:
    conditions: Conditions
    status: int
    digests: dict[Stream, str]  # all that is compared
    copies: dict[Stream, Path]  # empty unless the run was kept
    documents: frozenset[Stream]  # the streams of which only a part of the JSON was compared
    matches: dict[str, list[str]]  # the files that each --files pattern found
    written: frozenset[str]  # those of them that this run wrote
    events: frozenset[str]  # what the start-up code reported
    last_error: str
    seconds: float

    def discard_copies(self) -> None:
        for copy in self.copies.values():
            copy.unlink(missing_ok=True)


class _Recording:
    """Hashes a stream as it passes, so that its size costs no memory."""

    def __init__(self, copy: Path | None) -> None:
        self.copy = copy
        self.hash = hashlib.sha256()
        self._tail = b""
        self._file = copy.open("wb") if copy else None

    def write(self, chunk: bytes) -> None:
        self.hash.update(chunk)
        self._tail = (self._tail + chunk[-300:])[-300:]
        if self._file:
            self._file.write(chunk)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def last_line(self) -> str:
        return self._tail.decode(errors="replace").strip().rpartition("\n")[2]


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
def open_runner(request: Request) -> Iterator["Runner"]:
    with tempfile.TemporaryDirectory(prefix="detlint-verify-") as scratch:
        yield Runner(request, Path(scratch).resolve())


class Runner:
    def __init__(self, request: Request, scratch: Path) -> None:
        self.request = request
        self.removed = credential_names(request.environment) if request.hermetic else []
        self._scratch = scratch
        self._site = scratch / "detlint-site"
        self._copies_made = 0
        self._input = self._read_input()
        self._environment = {
            name: value for name, value in request.environment.items() if name not in self.removed
        }
        # Leaves no __pycache__, and warnings from the compiler show in every run or in none.
        self._environment["PYTHONDONTWRITEBYTECODE"] = "1"
        self._write_startup_code()

    def _read_input(self) -> bytes | None:
        name = self.request.stdin_file
        try:
            return None if name is None else (self.request.folder / name).read_bytes()
        except OSError as error:
            raise VerifyError(f"--shuffle-stdin: cannot read {name}: {error.strerror}") from None

    def input_can_be_shuffled(self) -> bool:
        return self._input is not None and shuffle_lines(self._input, 1) != self._input

    def _write_startup_code(self) -> None:
        package = self._site / _STARTUP_PACKAGE
        package.mkdir(parents=True)
        for source in resources.files("detlint.verify").joinpath("startup").iterdir():
            if source.name.endswith(".py"):
                (package / source.name).write_bytes(source.read_bytes())
        (self._site / "sitecustomize.py").write_text(_SITECUSTOMIZE)

    def _python_path(self) -> str:
        inherited = self._environment.get("PYTHONPATH")
        entries = inherited.split(os.pathsep) if inherited else []
        # The start-up code of an enclosing `detlint verify` gives way to ours.
        own = [entry for entry in entries if not os.path.isdir(Path(entry, _STARTUP_PACKAGE))]
        return os.pathsep.join([str(self._site), *own])

    def observe(
        self, conditions: Conditions, *, keep: bool = False, timeout: float | None = None
    ) -> Observation:
        """`keep` saves copies of the outputs; `timeout` takes the place of the request's."""
        request = self.request
        self._prepare()
        events = self._site / "events"
        shutil.rmtree(events, ignore_errors=True)
        events.mkdir(exist_ok=True)
        (self._site / "conditions").write_text(conditions.for_startup_code())
        variables = {"PYTHONPATH": self._python_path(), **conditions.variables()}
        parsed = request.compare_data or request.score
        before = listed.versions(request.folder, _all_names(self._matches()))
        listed.wait_until_writes_show(before)
        lookout = Lookout(self._site)
        started = time.monotonic()
        with (
            self._record(keep or parsed) as stdout,
            self._record(keep and not request.ignore_stderr) as stderr,
        ):
            status = run_process(
                request.command,
                label="the command",
                folder=request.folder,
                environment=self._environment | variables,
                stdin=self._write_input(conditions.shuffle),
                stdout=stdout.write,
                stderr=stderr.write,
                timeout=timeout or request.timeout,
                watch=lookout.look,
            )
        seconds = time.monotonic() - started
        recordings = {STDOUT: stdout} if request.ignore_stderr else {STDOUT: stdout, STDERR: stderr}
        matches = self._matches()
        after = listed.versions(request.folder, _all_names(matches))
        for name in after:
            recordings[Stream(name, is_file=True)] = self._record_file(name, keep or parsed)
        copies = {stream: made.copy for stream, made in recordings.items() if made.copy}
        parts = self._digest_documents(copies) if parsed else {}
        digests = {stream: made.hash.hexdigest() for stream, made in recordings.items()}
        observation = Observation(
            conditions=conditions,
            status=status,
            digests={**digests, **parts, EXIT_STATUS: str(status)},
            copies=copies,
            documents=frozenset(parts),
            matches=matches,
            written=frozenset(name for name in after if after[name] != before.get(name)),
            events=_read_events(events, lookout),
            last_error=stderr.last_line(),
            seconds=seconds,
        )
        if not keep:
            observation.discard_copies()
            copies.clear()
        return observation

    def _prepare(self) -> None:
        if self.request.prepare is None:
            return
        errors = _Recording(None)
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

    def _record(self, keep: bool) -> "contextlib.closing[_Recording]":
        self._copies_made += 1
        copy = self._scratch / f"copy-{self._copies_made}" if keep else None
        return contextlib.closing(_Recording(copy))

    def _matches(self) -> dict[str, list[str]]:
        folder = self.request.folder
        return {
            pattern: listed.expand(folder, pattern, self._scratch) for pattern in self.request.files
        }

    def _record_file(self, name: str, keep: bool) -> _Recording:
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


def _read_events(folder: Path, lookout: Lookout) -> frozenset[str]:
    events = set(os.listdir(folder))
    reached = (folder / "python").read_text().split() if "python" in events else []
    if lookout.shut_out.difference(map(int, reached)):
        events.add("unreached")
    return frozenset(events)


def require_started(observation: Observation) -> None:
    if observation.status in _SHELL_CANNOT_START:
        problem = f"the command cannot start ({describe_status(observation.status)})"
        raise VerifyError(with_detail(problem, observation.last_error))


def with_detail(problem: str, detail: str) -> str:
    return f"{problem}: {detail}" if detail else problem
