"""GitHub's `primaryLocationLineHash`, by which code scanning knows an alert from run to run.

Its upload action computes the same value, and warns of any that differs.
"""

import re
import struct
from collections import Counter
from typing import Final

_WINDOW: Final = 100  # UTF-16 units from a line's start, less spaces and tabs
_BASE: Final = 37
_END_OF_FILE: Final = "\uffff"


class LineHashes:
    def __init__(self, text: str) -> None:
        text = re.sub(r"[ \t]+", "", re.sub(r"\r\n?", "\n", text)) + _END_OF_FILE
        data = text.encode("utf-16-le", "surrogatepass") + bytes(2 * _WINDOW)
        self._lines: list[tuple[bytes, int]] = []
        seen: Counter[bytes] = Counter()
        start = 0
        for line in text.split("\n"):
            window = data[start : start + 2 * _WINDOW]
            seen[window] += 1
            self._lines.append((window, seen[window]))
            start += len(line.encode("utf-16-le", "surrogatepass")) + 2

    def of(self, line: int) -> str:
        window, occurrence = self._lines[min(line, len(self._lines)) - 1]
        value = 0
        for unit in struct.unpack(f"<{_WINDOW}H", window):
            value = (value * _BASE + unit) % 2**64
        return f"{value:x}:{occurrence}"
