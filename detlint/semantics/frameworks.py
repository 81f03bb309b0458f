"""What a framework learns other than through a plain call of its own functions.

A model for such a thing has a name that no code can spell: `TYPE.<decorate>`, `TYPE.<Meta>`.
"""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import Labels
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.names import index
from detlint.rules.frameworks import frameworks
from detlint.semantics import outputs

_OUTSIDE: Final = (v.EXTERNAL, v.MODELLED, v.LIBRARY, v.TOOL)
OPERATORS: Final = {">>": "<link>", "<<": "<link>", "|": "<pipe>"}


def is_on(frame: Frame, framework: str) -> bool:
    return frameworks()[framework].group in frame.world.options.outputs


def store(
    frame: Frame, framework: str, labels: Labels, node: Node, name: str, ordered: bool = False
) -> None:
    """The framework keeps this, and compares it with what the next run gives."""
    group, phrase, *_ = frameworks()[framework]
    outputs.emit(frame, group, labels, node, phrase.replace("NAME", name), ordered, framework)


def decorated(frame: Frame, decorator: Value, function: Argument, node: Node) -> Value:
    """What a library's decorator makes of a function."""
    for tag, name in decorator.refs:
        model = frame.models.calls.get(f"{name}.<decorate>") if tag in _OUTSIDE else None
        if model is not None:
            return frame.apply_model(model, Call(node, "a decorator", [function]))
    return function.value


def note_instance(frame: Frame, bases: tuple[str, ...], call: Call) -> None:
    """The project's own field or operator is stored as the one that it inherits from is."""
    model = _definer_among(frame, bases) if call.everything() else None
    if model is not None and is_on(frame, model.option.split()[0]):
        frame.apply_model(model._replace(option=f"{model.option} inherited"), call)


def _definer_among(frame: Frame, bases: tuple[str, ...]) -> Model | None:
    found = [frame.models.function(frame.models.canonical(base)) for base in bases]
    return next((model for model in found if model and model.does == "define"), None)


def operate(frame: Frame, symbol: str, left: Argument, right: Argument, node: Node) -> Value | None:
    """An operator that a library gives a meaning, on either side and inside a list."""
    for side in (left, right):
        value = side.value if side.value.refs else side.value.item or side.value
        if symbol != "|" and (left.value.unstable or right.value.unstable):
            frame.want(value, v.LIBRARY_TYPE)
        for tag, name in value.refs:
            if tag in (v.INSTANCE, v.EXACT) and symbol != "|":
                definer = _definer_among(frame, frame.ask((index.CLASS_FACTS, name))[1])
                name = definer.returns if definer else ""
            elif tag not in (v.LIBRARY, v.TOOL):
                continue
            if model := frame.models.calls.get(f"{name}.{OPERATORS[symbol]}"):
                return frame.apply_model(model, Call(node, symbol, [left, right]))
    return None


def options_model(frame: Frame) -> Model | None:
    """If this is the body of an inner class, such as `Meta`, that a base of the outer one reads."""
    outer, _, inner = frame.key.removesuffix(CLASS_BODY).rpartition(".")
    owner = f"{frame.path}::{outer}"
    if not frame.key.endswith(CLASS_BODY) or frame.world.function(owner + CLASS_BODY) is None:
        return None
    for base in frame.ask((index.CLASS_FACTS, owner))[1]:
        if model := frame.models.calls.get(f"{frame.models.canonical(base)}.<{inner}>"):
            return model
    return None


def note_class_body(frame: Frame) -> None:
    model = options_model(frame)
    for node in frame.function.body if model else ():
        name = name_of(node[2][0]) if node[0] == n.ASSIGN and node[3] else None
        value = (frame.exit_env or {}).get(name or "_")
        if model and name and name[0] != "_" and value is not None and value.unstable:
            frame.apply_model(model, Call(node[3], f"`{name}`", [Argument(value, node[3])]))
