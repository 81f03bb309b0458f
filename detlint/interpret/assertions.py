"""Comparisons in tests."""

from detlint.interpret import expressions
from detlint.interpret.frame import Frame
from detlint.ir.nodes import Node


def check_statement(frame: Frame, test: Node) -> None:
    expressions.evaluate(frame, test)


def check_function(frame: Frame) -> None:
    return
