"""Starting and stopping detlint's own processes.

They are fresh interpreters on pipes. Unlike multiprocessing's, they neither fork nor import the
caller's main script, so they are safe beside threads and under a script with no `__main__` guard.
"""

import os
import subprocess
import sys
from contextlib import suppress
from typing import Final

_PACKAGE_PARENT: Final = os.path.dirname(
    os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
)
_PRELUDE: Final = (
    "import sys; sys.path[:] = sys.argv[1:2]; import detlint; sys.path[:] = sys.argv[2:]"
)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start(code: str, *descriptors: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-c", f"{_PRELUDE}; {code}", _PACKAGE_PARENT, *_import_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=descriptors,
    )


def stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    for stream in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            stream.close()


def _import_path() -> list[str]:
    """This process's path without the working folder, whose files could shadow a library."""
    working = os.getcwd()
    entries = [os.path.abspath(entry) for entry in sys.path]
    return [entry for entry in entries if entry != working or entry == _PACKAGE_PARENT]
