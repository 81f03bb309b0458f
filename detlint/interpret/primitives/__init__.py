"""The behaviours that a model can name with `does`. docs/models.md lists them."""

from collections.abc import Callable
from importlib import import_module
from typing import Final

from detlint.interpret.arguments import Call
from detlint.interpret.frame import Frame
from detlint.models import Model
from detlint.taint.values import Value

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


def install() -> None:
    for module in ("archives", "chance", "general", "iteration", "streams", "templates", "workers"):
        import_module(f"{__name__}.{module}")
