"""Keeping other detlint processes from editing a file at the same time."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def locked(path: str) -> Iterator[None]:
    """The lock is on the file's folder, since the file is replaced and may not exist yet.

    It leaves nothing behind, and ends with its process. Windows has no such lock.
    """
    with ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
