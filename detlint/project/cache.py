"""The files in a cache folder. Whatever is wrong with one, it only reads as missing."""

import hashlib
import marshal
import mmap
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import chain
from typing import Any, Final

from detlint.project.atomic import replace_file

FOLDER_NAME: Final = ".detlint_cache"
_PACKAGE: Final = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_LOWERING_CODE: Final = ("source.py", "notebook", "ir", "lower", "project")
_AFTER_THE_ANALYSIS: Final = ("cli", "fix", "lsp", "report", "verify")
_HEADER_BYTES: Final = 12  # of a part: its size and its checksum
_MARKERS: Final = {
    ".gitignore": b"*\n",
    "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n",
}


class Cache:
    """Named records of plain data. A record is its key's digest, and parts in marshal's form."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def read(self, name: str, key: bytes) -> Any:
        return next(iter(self.read_parts(name, key)), None)

    def read_parts(self, name: str, key: bytes) -> list[Any]:
        """None at all if the record is missing. One that was cut short may lack its last ones."""
        path = self._path(name)
        if not os.path.isfile(path):
            return []
        with suppress(OSError, ValueError, EOFError, TypeError), open(path, "rb") as stream:
            if stream.read(len(key)) == key:
                # Reading tens of megabytes into fresh memory takes longer than unpacking them.
                with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as record:
                    return list(_unpacked(record, len(key)))
        return []

    def write(self, name: str, key: bytes, value: Any) -> None:
        self.write_parts(name, key, [value])

    def write_parts(self, name: str, key: bytes, parts: Iterable[Any]) -> None:
        """Making and packing a large value part by part takes far less memory."""
        above = os.path.dirname(self._folder)
        if os.path.islink(self._folder) or (above.endswith(FOLDER_NAME) and os.path.islink(above)):
            return  # a checkout could point it anywhere
        with suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            for marker, content in _MARKERS.items():
                if not os.path.exists(path := os.path.join(self._folder, marker)):
                    replace_file(path, [content])
            replace_file(self._path(name), chain([key], _packed(parts)))

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, f"{name}.{sys.implementation.cache_tag}")


def _packed(parts: Iterable[Any]) -> Iterator[bytes]:
    for payload in map(marshal.dumps, parts):
        yield _header(payload)
        yield payload


def _unpacked(record: mmap.mmap, start: int) -> Iterator[Any]:
    while header := record[start : start + _HEADER_BYTES]:
        start += _HEADER_BYTES
        size = int.from_bytes(header[:8], "big")
        with memoryview(record)[start : start + size] as payload:
            if header != _header(payload):
                raise ValueError("the record is damaged")
            yield marshal.loads(payload)
        start += size


def _header(payload: bytes | memoryview) -> bytes:
    return len(payload).to_bytes(8, "big") + zlib.crc32(payload).to_bytes(4, "big")


def digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()


@cache
def lowering_key() -> bytes:
    """Changes with anything, other than a file's content, that can change its lowered form."""
    own = [_code_digest(os.path.join(_PACKAGE, name)) for name in _LOWERING_CODE]
    return digest(sys.version, sys.byteorder, _libcst_version(), own)


@cache
def analysis_key() -> bytes:
    """Changes with detlint's models, and with any of its code that the analysis may run."""
    names = [name for name in _names_in(_PACKAGE) if name not in _AFTER_THE_ANALYSIS]
    return digest(lowering_key(), [(n, _code_digest(os.path.join(_PACKAGE, n))) for n in names])


def _libcst_version() -> bytes:
    # Importing libcst, or importlib.metadata, would take longer than an unchanged run.
    spec = find_spec("libcst")
    folder = os.path.dirname(spec.origin) if spec and spec.origin else ""
    return _code_digest(os.path.join(folder, "_version.py"))


@cache
def _code_digest(path: str) -> bytes:
    if not path.endswith((".py", ".toml", ".json")):
        return digest([(name, _code_digest(path + os.sep + name)) for name in _names_in(path)])
    with suppress(OSError), open(path, "rb", buffering=0) as stream:
        return hashlib.sha256(stream.read()).digest()
    return b""


def _names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(name for name in os.listdir(folder) if name != "__pycache__")
    return []
