"""Nameless files that processes share: a journal of messages, and a table of ints.

Each appends its messages and reads the others'. Unlike a pipe, a file never makes a writer wait for
a reader that is busy, and what nobody needs yet takes no process's memory.
"""

import fcntl
import marshal
import mmap
import os
import struct
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Final

_HEADER: Final = struct.Struct("QIB")  # of a message: its size, its checksum and its sender


@contextmanager
def new_file(ints: int) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write(bytes(ints * struct.calcsize("I")))  # a full disk could not fill a hole later
        file.flush()
        fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
        yield file


def shared_ints(file: IO[bytes]) -> memoryview:
    return memoryview(mmap.mmap(file.fileno(), 0)).cast("I")


class Journal:
    def __init__(self, file: IO[bytes], rank: int) -> None:
        self._file = file
        self._rank = rank
        self._read_to = 0
        self._is_broken = False

    def write(self, message: Any) -> bool:
        """False once one has been lost, since those after it would make no sense."""
        if not self._is_broken:
            payload = marshal.dumps(message)
            whole = _HEADER.pack(len(payload), zlib.crc32(payload), self._rank) + payload
            try:
                self._is_broken = os.write(self._file.fileno(), whole) < len(whole)
            except OSError:
                self._is_broken = True
        return not self._is_broken

    def read(self, with_own: bool = False) -> Iterator[tuple[int, Any]]:
        """Up to the first message that is not whole, with each one's sender."""
        descriptor = self._file.fileno()
        while len(header := os.pread(descriptor, _HEADER.size, self._read_to)) == _HEADER.size:
            size, checksum, sender = _HEADER.unpack(header)
            start = self._read_to + _HEADER.size
            if start + size > os.fstat(descriptor).st_size:
                return
            is_wanted = with_own or sender != self._rank
            payload = os.pread(descriptor, size, start) if is_wanted else b""
            if is_wanted and zlib.crc32(payload) != checksum:
                return
            self._read_to = start + size
            if is_wanted:
                yield sender, marshal.loads(payload)
