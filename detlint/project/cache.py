"""The files in a cache folder. Whatever is wrong with one, it only reads as missing."""

import hashlib
import marshal
import mmap
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import Any, Final

from detlint.project.atomic import replace_file

FOLDER_NAME: Final = ".detlint_cache"
_PACKAGE: Final = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_LOWERING_CODE: Final = ("source.py", "notebook", "ir", "lower", "project")
_AFTER_THE_ANALYSIS: Final = ("cli", "fix", "lsp", "report", "verify")
_MARKERS: Final = {
    ".gitignore": b"*\n",
    "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n",
}


class Cache:
    """Named records of plain data. A record is its key's digest, a checksum, and marshal data."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def read(self, name: str, key: bytes) -> Any:
        path = self._path(name)
        if not os.path.isfile(path):
            return None
        with suppress(OSError, ValueError, EOFError, TypeError), open(path, "rb") as stream:
            if stream.read(len(key)) == key:
                checksum = stream.read(4)
                # Reading tens of megabytes into fresh memory takes longer than unpacking them.
                whole = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
                with whole, memoryview(whole)[stream.tell() :] as payload:
                    if checksum == _checksum(payload):
                        return marshal.loads(payload)
        return None

    def write(self, name: str, key: bytes, value: Any) -> None:
        above = os.path.dirname(self._folder)
        if os.path.islink(self._folder) or (above.endswith(FOLDER_NAME) and os.path.islink(above)):
            return  # a checkout could point it anywhere
        payload = marshal.dumps(value)
        with suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            for marker, content in _MARKERS.items():
                if not os.path.exists(path := os.path.join(self._folder, marker)):
                    replace_file(path, [content])
            replace_file(self._path(name), [key, _checksum(payload), payload])

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, f"{name}.{sys.implementation.cache_tag}")


def _checksum(payload: bytes | memoryview) -> bytes:
    return zlib.crc32(payload).to_bytes(4, "big")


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
    if not path.endswith((".py", ".toml")):
        return digest([(name, _code_digest(path + os.sep + name)) for name in _names_in(path)])
    with suppress(OSError), open(path, "rb", buffering=0) as stream:
        return hashlib.sha256(stream.read()).digest()
    return b""


def _names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(name for name in os.listdir(folder) if name != "__pycache__")
    return []
