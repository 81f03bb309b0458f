"""The source text that steps point at."""

from collections.abc import Callable

from detlint.causes import Step
from detlint.source import UnreadableSource, decode_source, split_lines


class Excerpts:
    """Decodes a file only once something in it is quoted."""

    def __init__(self, content_of: Callable[[str], bytes | str]) -> None:
        self._content_of = content_of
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

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            content = self._content_of(path)
            try:
                text = content if isinstance(content, str) else decode_source(content).text
            except UnreadableSource:
                text = ""
            self._lines[path] = split_lines(text)
        return self._lines[path]
