"""The source text that steps point at."""

from collections.abc import Callable
from contextlib import suppress

from detlint.causes import Step
from detlint.ir.module import Span
from detlint.notebook import Notebook, is_notebook
from detlint.source import UnreadableSource, decode_source, split_lines


class Excerpts:
    """Decodes a file only once something in it is quoted."""

    def __init__(self, content_of: Callable[[str], bytes | str | Notebook]) -> None:
        self._content_of = content_of
        self._notebooks: dict[str, Notebook | None] = {}
        self._lines: dict[str, list[str]] = {}

    def line(self, path: str, number: int) -> str:
        """Without its line end; empty past the end of the file."""
        return "".join(self.lines(path)[number - 1 : number]).rstrip("\r\n")

    def at(self, step: Step) -> str:
        line, column, end_line, end_column = step.span
        lines = [self.line(step.path, number) for number in range(line, end_line + 1)] or [""]
        lines[-1] = lines[-1][: end_column - 1]
        lines[0] = lines[0][column - 1 :]
        return "\n".join(lines)

    def placed(self, step: Step) -> tuple[int | None, Span]:
        """The cell, if it is in a notebook, and the span as people count it."""
        notebook = self.notebook(step.path)
        return notebook.in_cell(step.span) if notebook else (None, step.span)

    def saved(self, step: Step) -> tuple[Span, list[str]]:
        """The span in the file, for tools that know nothing of cells, and the file's lines."""
        notebook = self.notebook(step.path)
        return notebook.in_file(step.span) if notebook else (step.span, self.lines(step.path))

    def notebook(self, path: str) -> Notebook | None:
        if is_notebook(path) and path not in self._notebooks:
            content, self._notebooks[path] = self._content_of(path), None
            if isinstance(content, Notebook):
                self._notebooks[path] = content
            else:
                with suppress(UnreadableSource):
                    self._notebooks[path] = Notebook(content, lambda: content)
        return self._notebooks.get(path)

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            content = self.notebook(path) or self._content_of(path)
            if isinstance(content, Notebook):
                return content.lines
            try:
                text = content if isinstance(content, str) else decode_source(content).text
            except UnreadableSource:
                text = ""
            self._lines[path] = split_lines(text)
        return self._lines[path]
