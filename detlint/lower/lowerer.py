"""The whole visitor, and the `Module` that it leaves."""

import re
from bisect import bisect_left
from typing import Final

import libcst as cst

from detlint.ir.module import (
    CLASS_BODY,
    Class,
    Comment,
    Module,
    Outline,
    pack_function,
    pack_offsets,
)
from detlint.lower.control import Control
from detlint.lower.cursor import LineTable
from detlint.lower.definitions import Definitions
from detlint.lower.displays import Displays
from detlint.lower.expressions import Expressions
from detlint.lower.imports import Imports
from detlint.lower.patterns import Patterns
from detlint.lower.scopes import Kind
from detlint.lower.statements import Statements
from detlint.lower.strings import Strings
from detlint.source import UnreadableSource

_DIRECTIVE: Final = re.compile("detlint|noqa", re.IGNORECASE)


class Lowerer(Expressions, Strings, Displays, Statements, Imports, Control, Patterns, Definitions):
    def run(self, tree: cst.Module) -> None:
        self.module.body = self.block(tree)
        self.take_rest()
        for scope in self.scopes:
            scope.capture_through_siblings()

    def result(self) -> Module:
        lines = LineTable(self.text)
        code, spans, classes = {}, {}, {}
        for scope in self.scopes:
            key = scope.key
            if scope.kind is Kind.CLASS:
                members = scope.declared_names()
                classes[key] = Class(
                    scope.bases, scope.decorators, members, scope.annotations, scope.attributes
                )
                key += CLASS_BODY
            try:
                code[key] = pack_function(scope.function())
            except ValueError:  # several kinds of nesting at once, each near its own limit
                reason = "blocks, brackets and expressions together are nested too deeply"
                raise UnreadableSource(reason, *lines.position(scope.offsets[0])) from None
            spans[key] = pack_offsets(scope.offsets)
        names, annotations = self.module.declared_names(), self.module.annotations
        outline = Outline(
            names, annotations, self.star_imports, self.exports, self.typing_only, classes
        )
        return Module(outline, code, spans, pack_offsets(lines.starts), self._directives(lines))

    def _directives(self, lines: LineTable) -> tuple[Comment, ...]:
        directives = []
        for offset, text in self.comments:
            if not _DIRECTIVE.search(text):
                continue
            line, column = lines.position(offset)
            first = last = line
            # Several statements may share the comment's line, as in `if a: b; c`.
            index = bisect_left(self.logical_lines, (offset,))
            while index and (end := lines.position(self.logical_lines[index - 1][1])[0]) >= first:
                index -= 1
                first, last = lines.position(self.logical_lines[index][0])[0], max(last, end)
            directives.append(Comment(line, column, text, first, last))
        return tuple(directives)
