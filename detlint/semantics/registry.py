"""The behaviours that a model can name with `does`. docs/writing-models.md lists them."""

from collections.abc import Callable
from typing import Final

from detlint.domain.values import Value
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.models import Model

Primitive = Callable[[Frame, Call, Model], Value]
TABLE: Final[dict[str, Primitive]] = {}
TYPED: Final[set[str]] = set()  # those that build their own result from the model's `returns`


def primitive(name: str, typed: bool = False) -> Callable[[Primitive], Primitive]:
    def register(function: Primitive) -> Primitive:
        TABLE[name] = function
        if typed:
            TYPED.add(name)
        return function

    return register
