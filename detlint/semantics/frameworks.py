"""What a framework learns other than through a plain call of its own functions.

A model for such a thing has a name that no code can spell: `TYPE.<decorate>`, `TYPE.<Meta>`.
"""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import Labels
from detlint.domain.values import Value
from detlint.heap import namespaces
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.names import index
from detlint.rules.frameworks import frameworks
from detlint.semantics import outputs, queries

_OUTSIDE: Final = (v.EXTERNAL, v.MODELLED, v.LIBRARY, v.TOOL)
_READINGS: Final = ("DET201", "DET202", "DET203")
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


def of_method(frame: Frame, event: str) -> Model | None:
    """What the decorator of the method's class makes of something that the method does."""
    owner = frame.function.owner
    decorators = frame.ask((index.CLASS_FACTS, f"{frame.path}::{owner}"))[2] if owner else ()
    found = [frame.models.calls.get(f"{frame.models.canonical(d)}.<{event}>") for d in decorators]
    return next(filter(None, found), None)


def note_source(frame: Frame, result: Value, call: Call) -> None:
    """In some classes it is a fault to read a clock or to draw at all."""
    site = frame.site(call.node)
    made = tuple([each for each in result.labels if each.place == site and each.code in _READINGS])
    if made and (model := of_method(frame, "source")):
        store(frame, model.option, made, call.node, f"{call.name}()")


def _of_class(frame: Frame, owner: str, part: str) -> Model | None:
    """The model for a part of a class that a framework reads, as its bases or fields show."""
    models = frame.models
    bases = frame.ask((index.CLASS_FACTS, owner))[1]
    for base in bases:
        if model := models.calls.get(f"{models.canonical(base)}.<{part}>"):
            return model
    body = frame.world.function(owner + CLASS_BODY) if bases else None
    made = [each[3] for each in (body.body if body else ()) if each[0] == n.ASSIGN and each[3]]
    for callee in [each[2] for each in made if each[0] == n.CALL]:
        symbols = namespaces.static_symbols(frame, callee)
        field = _definer_among(frame, tuple([s[1] for s in symbols if s[0] == "external"]))
        if field is not None:
            return models.calls.get(f"{field.option.split()[0]}.<{part}>")
    return None


def options_model(frame: Frame) -> Model | None:
    """If this is the body of an inner class, such as `Meta`, that a framework reads."""
    outer, _, inner = frame.key.removesuffix(CLASS_BODY).rpartition(".")
    owner = f"{frame.path}::{outer}"
    if not frame.key.endswith(CLASS_BODY) or frame.world.function(owner + CLASS_BODY) is None:
        return None
    return _of_class(frame, owner, inner)


def is_history(frame: Frame) -> bool:
    """The body of a class that records earlier definitions, as a migration does."""
    owner = frame.identifier.removesuffix(CLASS_BODY)
    bases = frame.ask((index.CLASS_FACTS, owner))[1] if owner != frame.identifier else ()
    return any(f"{frame.models.canonical(base)}.<history>" in frame.models.calls for base in bases)


def note_unmodelled(frame: Frame, call: Call) -> None:
    """In the body of a framework's class, it may make a field from some other package."""
    if frame.key.endswith(CLASS_BODY) and any(each.value.tainted for each in call.everything()):
        model = _of_class(frame, frame.identifier.removesuffix(CLASS_BODY), "field")
        if model is not None:
            frame.apply_model(model, call)


def note_class_body(frame: Frame) -> None:
    owner = frame.identifier.removesuffix(CLASS_BODY)
    if queries.uses_django(frame) and frame.ask((index.CLASS_FACTS, owner))[1]:
        frame.apply_model(frame.models.calls["django.<view>"], Call((n.OPAQUE, 0), "", []))
    model = options_model(frame)
    for node in frame.function.body if model else ():
        name = name_of(node[2][0]) if node[0] == n.ASSIGN and node[3] else None
        value = (frame.exit_env or {}).get(name or "_")
        if model and name and name[0] != "_" and value is not None and value.unstable:
            frame.apply_model(model, Call(node[3], f"`{name}`", [Argument(value, node[3])]))
