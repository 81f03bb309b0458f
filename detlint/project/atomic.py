"""Replacing a file so that a reader, or a crash, sees either all of the old or all of the new."""

import errno
import os
import stat
from collections.abc import Iterable
from contextlib import suppress


def replace_file(path: str, parts: Iterable[bytes], like: os.stat_result | None = None) -> None:
    temporary = os.path.join(os.path.dirname(path), f".detlint-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as stream:
            if like is not None:
                if hasattr(os, "chown"):
                    with suppress(PermissionError):
                        os.chown(temporary, like.st_uid, like.st_gid)
                os.chmod(temporary, stat.S_IMODE(like.st_mode))
            stream.writelines(parts)
            if like is not None:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def rewrite_users_file(path: str, data: bytes) -> None:
    """Keep the file's mode and owner, and write through a symbolic link rather than over it."""
    path = os.path.realpath(path)
    if not os.path.exists(path):
        replace_file(path, [data])
    elif os.access(path, os.W_OK):
        replace_file(path, [data], like=os.stat(path))
    else:
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
