"""A nameless file through which processes talk: each appends messages, and reads all the others'.

Unlike a pipe, it never makes a writer wait for a reader that is busy. It starts with a table of
ints that all of them can change.
"""

import fcntl
import marshal
import mmap
import os
import struct
import tempfile
import zlib
from collections.abc import Iterator
from typing import IO, Any, Final

_HEADER: Final = struct.Struct("QIB")  # of a message: its size, its checksum and its sender
_SLOT: Final = struct.Struct("I")


def new_file(slots: int) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(bytes(slots * _SLOT.size))  # not left as a hole, which a full disk could not fill
    file.flush()
    fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
    return file


class Journal:
    def __init__(self, file: IO[bytes], slots: int, rank: int) -> None:
        self._file = file
        self._rank = rank
        self._read_to = slots * _SLOT.size
        self.slots = memoryview(mmap.mmap(file.fileno(), self._read_to)).cast("I")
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

    def read(self) -> Iterator[tuple[int, Any]]:
        """Up to the first message that is not whole, with each one's sender."""
        descriptor = self._file.fileno()
        while len(header := os.pread(descriptor, _HEADER.size, self._read_to)) == _HEADER.size:
            size, checksum, sender = _HEADER.unpack(header)
            start = self._read_to + _HEADER.size
            payload = os.pread(descriptor, size, start)
            if zlib.crc32(payload) != checksum:
                return
            self._read_to = start + size
            if sender != self._rank:
                yield sender, marshal.loads(payload)
