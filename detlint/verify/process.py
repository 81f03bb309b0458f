"""Runs one command in a process group of its own, and leaves none of that group running."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Final

from detlint.verify.request import TimedOut, VerifyError

Sink = Callable[[bytes], object]

_POLL_SECONDS: Final = 0.004
# How long children may keep the output open once the command itself has ended.
_GRACE_SECONDS: Final = 2.0


def run_process(
    command: str | tuple[str, ...],
    *,
    label: str,
    folder: Path,
    environment: Mapping[str, str],
    stdin: Path | None,
    stdout: Sink,
    stderr: Sink,
    timeout: float | None,
    watch: Callable[[int], None] = lambda session: None,
) -> int:
    """Return the exit status, which is negative for a signal. `watch` is called all the while."""
    with open(stdin or os.devnull, "rb") as source:
        try:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=folder,
                env=environment,
                stdin=source,
                # Pipes, not files: `echo > /dev/stderr` would truncate a file.
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            program = error.filename or command[0]
            raise VerifyError(f"{label} cannot start: {program}: {error.strerror}") from None
    with process:
        try:
            return _drain(process, stdout, stderr, timeout, watch)
        except subprocess.TimeoutExpired:
            raise TimedOut(f"{label} timed out after {timeout:g} s and was ended") from None
        finally:
            # macOS answers EPERM for a group that holds only zombies.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _drain(
    process: "subprocess.Popen[bytes]",
    stdout: Sink,
    stderr: Sink,
    timeout: float | None,
    watch: Callable[[int], None],
) -> int:
    assert process.stdout and process.stderr
    started = watched = time.monotonic()
    ended = None
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, stdout)
        selector.register(process.stderr, selectors.EVENT_READ, stderr)
        while selector.get_map():
            for key, _ in selector.select(_POLL_SECONDS):
                if chunk := os.read(key.fd, 1 << 20):
                    key.data(chunk)
                else:
                    selector.unregister(key.fileobj)
            now = time.monotonic()
            if now - watched >= _POLL_SECONDS:
                watch(process.pid)
                watched = now
            if timeout is not None and now - started > timeout:
                raise subprocess.TimeoutExpired(process.args, timeout)
            if ended is None:
                ended = None if process.poll() is None else now
            elif now - ended > _GRACE_SECONDS:
                break
    return process.wait(None if timeout is None else started + timeout - time.monotonic())
