"""The highlighted source round each step of a route."""

import re
from collections.abc import Iterable
from typing import Any, Final

from pygments import token
from pygments.lexers.python import PythonLexer

from detlint.causes import Step
from detlint.report.escaping import printable
from detlint.report.excerpts import Excerpts
from detlint.report.wording import Reported

# A piece of a line: its class in the style sheet, with " mark" if it is the step's, and its text.
Piece = tuple[str, str]

_CONTEXT: Final = 2  # lines before and after
_MOST_MARKED: Final = 6  # lines
_LONGEST_LINE: Final = 300  # a longer one is cut, and left plain
_FARTHEST_START: Final = 300  # lines
_DEFINITION: Final = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+\w+\s*[(:\[]")
_CLASSES: Final[tuple[tuple[Any, str], ...]] = (
    (token.Comment, "c"),
    (token.String, "s"),
    (token.Number, "n"),
    (token.Keyword, "k"),
    (token.Operator.Word, "k"),
    (token.Name.Function, "f"),
    (token.Name.Class, "f"),
    (token.Name.Decorator, "f"),
    (token.Name.Builtin, "b"),
)


class Listings:
    """`lines` holds each distinct line once: its number, then its pieces."""

    def __init__(self, reported: Iterable[Reported]) -> None:
        self.lines: list[tuple[int, tuple[Piece, ...]]] = []
        self._positions: dict[tuple[int, tuple[Piece, ...]], int] = {}
        self._lexed: dict[tuple[Excerpts, str, int], list[Piece]] = {}
        ends: dict[tuple[Excerpts, str, int], int] = {}
        for item in reported:
            for step in item.steps():
                if numbers := _window(item.excerpts, step):
                    key = item.excerpts, step.path, _start(item.excerpts, step.path, numbers[0])
                    ends[key] = max(ends.get(key, 0), numbers[-1])
        for (excerpts, path, start), end in ends.items():
            self._lex(excerpts, path, range(start, end + 1))

    def around(self, item: Reported, step: Step) -> list[int]:
        """Positions in `lines`."""
        first, column, last, end_column = step.span
        shift = first - item.excerpts.placed(step)[1][0]
        positions = []
        for number in _window(item.excerpts, step):
            text = item.excerpts.line(step.path, number)
            start = column - 1 if number == first else len(text) - len(text.lstrip())
            end = end_column - 1 if number == last else len(text)
            start, end = (start, end) if first <= number <= last else (0, 0)
            pieces = self._lexed[item.excerpts, step.path, number]
            if len(text) > _LONGEST_LINE:
                cut = max(0, start - _LONGEST_LINE // 3)
                pieces = [("c", "..." * bool(cut)), ("", text[cut : cut + _LONGEST_LINE])]
                pieces.append(("c", "..." * (cut + _LONGEST_LINE < len(text))))
                start, end = (place - cut + len(pieces[0][1]) for place in (start, end))
            line = number - shift, _marked(pieces, start, end)
            if line not in self._positions:
                self._positions[line] = len(self.lines)
                self.lines.append(line)
            positions.append(self._positions[line])
        return positions

    def _lex(self, excerpts: Excerpts, path: str, numbers: range) -> None:
        texts = (excerpts.line(path, number) for number in numbers)
        source = "".join(text * (len(text) <= _LONGEST_LINE) + "\n" for text in texts)
        lines: list[list[Piece]] = [[]]
        for _, kind, text in PythonLexer().get_tokens_unprocessed(source):
            name = next((name for family, name in _CLASSES if kind in family), "")
            first, *rest = text.split("\n")
            lines[-1].append((name, first))
            lines += [[(name, more)] for more in rest]
        for number, pieces in zip(numbers, lines, strict=False):
            self._lexed[excerpts, path, number] = pieces


def _window(excerpts: Excerpts, step: Step) -> range:
    """Without blank lines at its ends."""
    first, last = step.span[0], min(step.span[2], step.span[0] + _MOST_MARKED - 1)
    near = range(max(first - _CONTEXT, 1), last + _CONTEXT + 1)
    if notebook := excerpts.notebook(step.path):
        cell = notebook.cell_lines(first)
        near = range(max(near.start, cell.start), min(near.stop, cell.stop))
    filled = [number for number in near if excerpts.line(step.path, number).strip()]
    return range(filled[0], filled[-1] + 1) if filled else range(0)


def _start(excerpts: Excerpts, path: str, line: int) -> int:
    """A line at or above this one that is not inside a string. Whole files would take too long."""
    for number in range(line, max(line - _FARTHEST_START, 0), -1):
        if _DEFINITION.match(excerpts.line(path, number)):
            return number
    return 1 if line <= _FARTHEST_START else line


def _marked(pieces: list[Piece], start: int, end: int) -> tuple[Piece, ...]:
    result: list[Piece] = []
    offset = 0
    for name, text in pieces:
        left, right = (max(0, place - offset) for place in (start, end))
        offset += len(text)
        for kind, part in (
            (name, text[:left]),
            (f"{name} mark", text[left:right]),
            (name, text[right:]),
        ):
            if not (part := printable(part.replace("\t", "    "))):
                continue
            if result and result[-1][0] == kind:
                part = result.pop()[1] + part
            result.append((kind, part))
    return tuple(result)
