"""A parsed template of either language, in Jinja's nodes, and where its parts lie."""

import re
from typing import Final

from jinja2 import nodes

from detlint.ir.module import Comment, position_at

Extent = tuple[int, int]  # offsets in the text

_DIRECTIVE: Final = re.compile("detlint|noqa", re.IGNORECASE)


class Tree:
    def __init__(self, text: str, is_django: bool) -> None:
        self.text = text
        self.is_django = is_django
        self.body: list[nodes.Node] = []
        self.comments: list[Comment] = []
        self._extents: dict[int, tuple[Extent, nodes.Node]] = {}  # the node keeps its id taken
        self.line_starts = [0, *[found.end() for found in re.finditer("\n", text)]]

    def place(self, node: nodes.Node, start: int, end: int) -> None:
        self._extents.setdefault(id(node), ((start, end), node))

    def extent(self, node: nodes.Node) -> Extent | None:
        return self._extents[id(node)][0] if id(node) in self._extents else None

    def note_comment(self, start: int, end: int) -> None:
        """Given what is between its delimiters. Alone on a line, it is about the next line too."""
        inner = self.text[start:end]
        if not _DIRECTIVE.search(inner):
            return
        line, column = position_at(self.line_starts, start)
        before = self.text[start - column + 1 : start]
        after = self.text[end : end + 200].partition("\n")[0]
        is_alone = len(before.strip()) <= 3 and len(after.strip()) <= 3
        last = position_at(self.line_starts, end)[0] + is_alone
        text = "#" + inner.replace("\n", " ")
        self.comments.append(Comment(line, max(column - 1, 1), text, line, last))
