"""A Jupyter notebook as one Python text, in which a line of its own comes before each cell.

Spans count in that text everywhere, until a finding is worded or a fix is written.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final

from detlint.ir.module import Span
from detlint.ir.module import is_notebook as is_notebook
from detlint.notebook.shown import shown_by
from detlint.source import UnreadableSource, split_lines

if TYPE_CHECKING:
    from detlint.notebook.saved import Saved

MAX_NOTEBOOK_BYTES: Final = 200_000_000  # most of which is outputs
CELL_MARK: Final = "#\f cell\n"
_INDENTED: Final = "if 1: "  # before the mark of a cell whose lines IPython would move left
_SYNTAX_ERRORS: Final = ("SyntaxError", "IndentationError", "TabError")
_FIRST_CODE: Final = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)


def as_saved(sources: Mapping[int, str]) -> str:
    """The JSON of a notebook with these code cells, by their numbers, and nothing in the others."""
    cells = [
        {"cell_type": "code" if number in sources else "raw", "source": sources.get(number, "")}
        for number in range(1, max(sources) + 1)
    ]
    return json.dumps({"cells": cells})


class Notebook:
    def __init__(self, data: bytes | str, reread: Callable[[], bytes | str]) -> None:
        """Raises `UnreadableSource`. The outputs are large, so `data` is not kept."""
        self._reread = reread
        cells = _code_cells(data)
        self._cells = _sources(cells)
        has_outputs = any(cell.get("outputs") for cell in cells.values())  # or they were cleared
        self._shown = {n: shown_by(cells[n], self._cells[n]) for n in cells if has_outputs}
        self._numbers = list(self._cells)
        self._starts: list[int] = []  # the line of each cell's mark
        self.lines: list[str] = []  # as they were written, with blank ones for the marks
        for source in self._cells.values():
            self._starts.append(len(self.lines) + 1)
            self.lines += ["\n", *split_lines(_ended(source))]

    def python(self) -> str:
        """With the same lines and columns, and without what only IPython understands."""
        from detlint.notebook.magics import masked

        pieces = []
        for number, source in self._cells.items():
            text = masked(_ended(source))
            first = _FIRST_CODE.search(text)
            shown = self._shown.get(number, "")
            pieces += [_INDENTED * bool(first and first[1]), shown and f"#{shown}", CELL_MARK, text]
        return "".join(pieces)

    def cell_lines(self, line: int) -> range:
        """Those of the cell that holds this one."""
        at = max(bisect_right(self._starts, line), 1)
        bounds = [*(self._starts or [0]), len(self.lines) + 1]
        return range(bounds[at - 1] + 1, bounds[at])

    def in_cell(self, span: Span) -> tuple[int | None, Span]:
        """The cell's number among all cells, and the span within it."""
        if not self._starts:
            return None, span
        # The parser may notice that a cell is unfinished only at the next one's mark.
        at = max(bisect_right(self._starts, span[0] - 1) - 1, 0)
        line, end_line = (max(each - self._starts[at], 1) for each in (span[0], span[2]))
        return self._numbers[at], (line, span[1], end_line, span[3])

    def in_file(self, span: Span) -> tuple[Span, list[str]]:
        """The span in the JSON text, and the lines of that."""
        if self._saved is None or not self._starts:
            return (1, 1, 1, 1), []
        start, end = map(self._saved.position, self._offsets(self._saved, span))
        return (*start, *end), self._saved.lines

    def edited(self, edits: Iterable[tuple[Span, str]]) -> tuple[bytes, bytes] | None:
        """The file before and after. None if its code has changed since it was read."""
        if (saved := self._saved) is None:
            return None
        return saved.edited([(*self._offsets(saved, span), text) for span, text in edits])

    @cached_property
    def _saved(self) -> "Saved | None":
        from detlint.notebook.saved import Saved

        try:
            data = self._reread()
            return Saved(data) if _sources(_code_cells(data)) == self._cells else None
        except (OSError, UnreadableSource):
            return None

    def _offsets(self, saved: "Saved", span: Span) -> tuple[int, int]:
        number, (line, column, end_line, end_column) = self.in_cell(span)
        assert number is not None
        lines = split_lines(self._cells[number])
        start = sum(map(len, lines[: line - 1])) + column - 1
        end = sum(map(len, lines[: end_line - 1])) + end_column - 1
        return saved.extent(number, start, end)


def _ended(source: str) -> str:
    return source if source.endswith(("\n", "\r")) else source + "\n"


def _sources(cells: dict[int, dict[str, Any]]) -> dict[int, str]:
    return {number: "".join(cell["source"]) for number, cell in cells.items()}


def _code_cells(data: bytes | str) -> dict[int, dict[str, Any]]:
    """By number. None of a notebook in another language."""
    document = _document(data)
    cells = document.get("cells") if isinstance(document, dict) else None
    if not isinstance(cells, list):
        if isinstance(document, dict) and "worksheets" in document:
            raise UnreadableSource("the notebook is in format 3; save it again with Jupyter")
        raise UnreadableSource("the file is not a notebook: it has no list of cells")
    language = _within(document, "metadata", "kernelspec", "language") or _within(
        document, "metadata", "language_info", "name"
    )
    if "python" not in str(language or "python").lower():
        return {}
    found = {}
    for number, cell in enumerate(cells, 1):
        kind, source = _within(cell, "cell_type"), _within(cell, "source")
        parts = source if isinstance(source, list) else [source]
        if not kind or (kind == "code" and not all(isinstance(part, str) for part in parts)):
            raise UnreadableSource(f"cell {number} of the notebook lacks its type or its source")
        editor_language = _within(cell, "metadata", "vscode", "languageId") or "python"
        if kind == "code" and editor_language == "python" and not _shows_a_syntax_error(cell):
            found[number] = cell
    return found


def _shows_a_syntax_error(cell: Any) -> bool:
    """It was saved with the error as its output, and still has it: a lesson, not an accident."""
    outputs = _within(cell, "outputs")
    errors = [_within(each, "ename") for each in outputs] if isinstance(outputs, list) else []
    if not any(name in _SYNTAX_ERRORS for name in errors):
        return False
    from detlint.notebook.magics import is_python

    return not is_python("".join(cell["source"]))


def _document(data: bytes | str) -> Any:
    if len(data) > MAX_NOTEBOOK_BYTES:
        raise UnreadableSource(f"the file is larger than the limit of {MAX_NOTEBOOK_BYTES:,} bytes")
    try:
        text = data if isinstance(data, str) else data.decode("utf-8-sig")
        return json.loads(text.removeprefix("\ufeff"))
    except UnicodeDecodeError:
        raise UnreadableSource("the notebook is not UTF-8, as Jupyter requires") from None
    except json.JSONDecodeError as error:
        reason = f"the notebook is not valid JSON: {error.msg.removesuffix(' at')}"
        raise UnreadableSource(reason, error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise UnreadableSource("the notebook's JSON is past what Python can read") from None


def _within(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
