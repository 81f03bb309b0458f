"""Positions, found by following the tree through the text.

libcst keeps no positions, and regenerating the code to count them is slow and drifts. Instead the
lowering visits nodes in source order and *takes* each word, literal and bracket as it passes. Only
punctuation, white space and comments can then lie before the next token, so a search finds it.
"""

import re

from detlint.ir.module import position_at
from detlint.source import UnreadableSource


class Cursor:
    """Moves forwards over a text whose line ends are all LF."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.offset = 0  # just past the last token taken
        self.comments: list[tuple[int, str]] = []  # (offset, text) of those passed so far
        self._next_hash = self._find_hash()

    def take(self, token: str) -> int:
        """Move past the next `token`, and return where it starts."""
        start = self.text.find(token, self.offset)
        if not 0 <= start <= self._next_hash:
            start = self._find_past_comments(token)
        self.offset = start + len(token)
        return start

    def take_rest(self) -> None:
        """Pass the comments that follow the last token."""
        self._next_hash = self._find_hash()
        while self._next_hash < len(self.text):
            self._pass_comment()

    def _find_past_comments(self, token: str) -> int:
        self._next_hash = self._find_hash()  # the last one may have been inside a string
        while True:
            start = self.text.find(token, self.offset, self._next_hash + len(token))
            if start >= 0:
                return start
            if self._next_hash == len(self.text):
                reason = f"the parser reported {token[:20]!r} where the text has none"
                raise UnreadableSource.after(reason, self.text[: self.offset])
            self._pass_comment()

    def _pass_comment(self) -> None:
        end = self.text.find("\n", self._next_hash)
        self.offset = len(self.text) if end < 0 else end
        self.comments.append((self._next_hash, self.text[self._next_hash : self.offset]))
        self._next_hash = self._find_hash()

    def _find_hash(self) -> int:
        found = self.text.find("#", self.offset)
        return len(self.text) if found < 0 else found


class LineTable:
    """Converts between offsets and 1-based lines and columns."""

    def __init__(self, text: str) -> None:
        line_end = r"\r\n?|\n" if "\r" in text else "\n"  # the second is far quicker to find
        self.starts = [0, *map(re.Match.end, re.finditer(line_end, text))]

    def position(self, offset: int) -> tuple[int, int]:
        return position_at(self.starts, offset)

    def offset(self, line: int, column: int) -> int:
        return self.starts[line - 1] + column - 1
