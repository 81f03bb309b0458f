"""Source text to IR. Importing this package imports libcst, which is slow."""

import libcst as cst

from detlint.ir.module import Module
from detlint.lower.lowerer import Lowerer
from detlint.source import UnreadableSource


def lower_source(text: str) -> Module:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        tree = cst.parse_module(text)
    except cst.ParserSyntaxError as error:
        raise UnreadableSource(error.message, error.raw_line, error.raw_column + 1) from None
    lowerer = Lowerer(text)
    lowerer.run(tree)
    return lowerer.result()
