"""Takes down one of the command's outputs."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from detlint.verify import documents


def masked(text: str, patterns: Sequence[str], filling: str = "") -> str:
    for pattern in patterns:
        text = re.sub(pattern, filling, text, flags=re.MULTILINE)
    return text


class Recording:
    """Hashes a stream as it passes, so that its size costs no memory, unless it is to be masked."""

    def __init__(
        self, copy: Path | None, patterns: Sequence[str] = (), stays_json: bool = False
    ) -> None:
        self.copy = copy
        self.hash = hashlib.sha256()
        self._patterns = patterns
        self._stays_json = stays_json
        self._held: list[bytes] = []
        self._tail = b""
        self._file = copy.open("wb") if copy else None

    def write(self, chunk: bytes) -> None:
        self._tail = (self._tail + chunk[-300:])[-300:]
        if self._patterns:
            self._held.append(chunk)
        else:
            self._take(chunk)

    def _take(self, chunk: bytes) -> None:
        self.hash.update(chunk)
        if self._file:
            self._file.write(chunk)

    def close(self) -> None:
        if self._held:
            text = b"".join(self._held).decode(errors="surrogateescape")
            self._held.clear()
            mask = _masked_json if self._stays_json else masked
            self._take(mask(text, self._patterns).encode(errors="surrogateescape"))
        if self._file:
            self._file.close()

    def last_line(self) -> str:
        return self._tail.decode(errors="replace").strip().rpartition("\n")[2]


def _masked_json(text: str, patterns: Sequence[str]) -> str:
    """A match may be a number, or take a key with it. The document must remain one."""
    for filling in ("", "0"):
        if _parse(result := masked(text, patterns, filling)) is not documents.NOT_JSON:
            return result
    document = _parse(text)
    if not isinstance(document, dict):
        return masked(text, patterns)
    members = {key: masked(json.dumps({key: value}), patterns) for key, value in document.items()}
    return json.dumps(members)


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return documents.NOT_JSON
