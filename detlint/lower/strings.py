"""Handlers for string literals. However a string is quoted or split, it lowers alike."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import libcst as cst

from detlint.ir import nodes as ir
from detlint.ir.nodes import Node
from detlint.lower.literals import format_text_value, string_pieces, string_value
from detlint.lower.visitor import Visitor

_Part = str | bytes | Node  # literal text, or a FIELD


class Strings(Visitor):
    def lower_SimpleString(self, node: cst.SimpleString) -> Node:
        return ir.CONSTANT, self.site(self.take(node.value)), string_value(node.value)

    def lower_ConcatenatedString(self, node: cst.BaseExpression) -> Node:
        starts = []
        parts: list[_Part] = []
        for piece in string_pieces(node):
            if type(piece) is cst.SimpleString:
                starts.append(self.take(piece.value))
                parts.append(string_value(piece.value))
            else:
                assert isinstance(piece, (cst.FormattedString, cst.TemplatedString))
                starts.append(self.take(piece.start))
                parts += self._parts(piece.parts, is_raw="r" in piece.start.lower())
                self.take(piece.end)
        if any(type(part) is tuple for part in parts):
            return self._format(parts, starts[0])
        return ir.CONSTANT, self.site(starts[0]), _joined(parts)

    lower_FormattedString = lower_TemplatedString = lower_ConcatenatedString

    def _parts(self, contents: Sequence[Any], is_raw: bool) -> list[_Part]:
        parts: list[_Part] = []
        for content in contents:
            if type(content) in (cst.FormattedStringText, cst.TemplatedStringText):
                self.take(content.value)
                parts.append(format_text_value(content.value, is_raw))
            else:
                parts += self._field(content, is_raw)
        return parts

    def _field(self, node: cst.FormattedStringExpression, is_raw: bool) -> list[_Part]:
        start = self.take("{")
        value = self.expression(node.expression)
        label = ""
        conversion = node.conversion or ""
        if node.equal:
            self.take("=")
            # Without its layout, which a formatter may change.
            label = "".join(self.text[start + 1 : self.offset].split())
            conversion = conversion or ("r" if node.format_spec is None else "")
        if node.conversion:
            self.take(node.conversion)
        specification = None
        if node.format_spec is not None:
            colon = self.take(":")
            specification = self._format(self._parts(node.format_spec, is_raw), colon)
        self.take("}")
        return [label, (ir.FIELD, self.site(start), value, conversion, specification)]

    def _format(self, parts: list[_Part], start: int) -> Node:
        merged: list[Any] = []
        for is_field, run in groupby(parts, lambda part: type(part) is tuple):
            if is_field:
                merged += run
            elif text := _joined(list(run)):
                merged.append((ir.CONSTANT, self.site(start), text))
        return ir.FORMAT, self.site(start), tuple(merged)


def _joined(texts: list[Any]) -> str | bytes:
    return b"".join(texts) if texts and type(texts[0]) is bytes else "".join(texts)
