"""Where the code of each cell lies in a notebook's JSON, so that it can be changed in place."""

import json
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Final

from detlint.source import split_lines

_TOKEN: Final = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{},]')
# How one character is written in a string.
_CHARACTER: Final = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|.")


class Saved:
    def __init__(self, data: bytes | str) -> None:
        """`data` is known to be a notebook."""
        text = data if isinstance(data, str) else data.decode("utf-8")
        self._text = text.removeprefix("\ufeff")
        self._mark = text[: len(text) - len(self._text)]
        self._strings: dict[int, list[tuple[int, int]]] = {}  # by cell, without their quotes
        self._listed: set[int] = set()  # where those start that are lines in a list
        path: list[str | int | None] = []  # None in an object, until the next key
        for token in _TOKEN.finditer(self._text):
            first = self._text[token.start()]
            if first in "[{":
                path.append(0 if first == "[" else None)
            elif first in "]}":
                path.pop()
            elif first == ",":
                path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
            elif path[-1] is None:
                path[-1] = json.loads(token[0])
            elif path[:3:2] == ["cells", "source"] and isinstance(path[1], int):
                start = token.start() + 1
                self._strings.setdefault(path[1] + 1, []).append((start, token.end() - 1))
                self._listed.update([start] * (len(path) > 3))

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self._text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines[:-1]))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def extent(self, cell: int, start: int, end: int) -> tuple[int, int]:
        """From offsets in a cell's code to offsets in the JSON."""
        strings = self._strings.get(cell, [(0, 0)])
        spans = [
            each.span() for string in strings for each in _CHARACTER.finditer(self._text, *string)
        ]
        first = spans[start][0] if start < len(spans) else strings[-1][1]
        return first, spans[end - 1][1] if start < end <= len(spans) else first

    def edited(self, edits: list[tuple[int, int, str]]) -> tuple[bytes, bytes]:
        pieces: list[str] = []
        offset = 0
        for start, end, text in sorted(edits):
            pieces += self._text[offset:start], self._written(text, start)
            offset = end
        after = "".join(pieces) + self._text[offset:]
        return (self._mark + self._text).encode(), (self._mark + after).encode()

    def _written(self, text: str, offset: int) -> str:
        """As Jupyter would have saved it, with a string for each line."""
        lines = [json.dumps(line, ensure_ascii=False)[1:-1] for line in re.split(r"(?<=\n)", text)]
        opening = max(s for strings in self._strings.values() for s, _ in strings if s <= offset)
        if opening not in self._listed:
            return "".join(lines)
        before = self._text[max(opening - 200, 0) : opening - 1]
        return f'",{before[len(before.rstrip()) :]}"'.join(lines)
