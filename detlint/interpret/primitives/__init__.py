"""The behaviours that a model can name with `does`. docs/models.md lists them."""

from collections.abc import Callable
from importlib import import_module
from typing import Final

from detlint.interpret.arguments import Call
from detlint.interpret.frame import Frame
from detlint.models import Model
from detlint.taint.values import Value

_MODULES: Final = (
    "archives", "chance", "commands", "databases", "general", "iteration", "lookalikes", "machine",
    "mail", "orders", "patterns", "records", "routes", "streams", "tables", "templates", "trees",
    "workers",
)  # fmt: skip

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
    for module in _MODULES:
        import_module(f"{__name__}.{module}")
