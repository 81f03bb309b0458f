"""What a framework stores and compares between runs. `option` starts with the framework's name."""

from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, of_content, of_order, union
from detlint.domain.shapes import carried_labels
from detlint.domain.values import ANYTHING, Value
from detlint.heap import declared
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, names_in, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame, Loop
from detlint.models import Model
from detlint.semantics import effects, frameworks, library, outputs, rendering
from detlint.semantics.registry import TABLE, primitive


@primitive("define", typed=True)
def _define(frame: Frame, call: Call, model: Model) -> Value:
    """Stores its arguments. docs/writing-models.md has its roles and options."""
    framework, *habits = model.option.split()
    is_meant = "needs" not in model.roles or call.role(model, "needs") is not None
    if not is_meant or not frameworks.is_on(frame, framework):
        result = ANYTHING if "inherited" in habits else library.call_unknown(frame, call)
        return v.FOREIGN if result is ANYTHING else result
    if frameworks.is_history(frame):
        return v.FOREIGN
    if "opens" in habits:
        outputs.open_document(frame, framework)
    owner = call.role(model, "owner")
    is_shared = owner is None or not frame.unordered or effects.shared_by(frame, owner.node)
    labels = _stored(frame, call, model, habits)
    name = f"{call.name}()" if call.name.isidentifier() else call.name
    frameworks.store(
        frame, framework, labels, call.node, name, "ordered" in habits and bool(is_shared)
    )
    return declared.named_type(frame.models, model.returns or "foreign")


def _stored(frame: Frame, call: Call, model: Model, habits: list[str]) -> Labels:
    style = rendering.Style((), "sorts-keys" in habits, "sorts-sets" in habits)
    listed, unordered = call.role(model, "listed"), model.roles.get("unordered", (None, ()))[1]
    ignored = [call.role(model, "owner"), *map(call.keywords.get, unordered)]
    labels: Labels = ()
    for each in call.everything():
        if each in ignored or ("links" in habits and each is not call.star):
            labels = union(labels, of_content(carried_labels(each.value)))
        else:
            own = rendering.DATA if each is listed else style
            labels = union(labels, rendering.render(frame, each, own))
    return labels


@primitive("link")
def _link(frame: Frame, call: Call, model: Model) -> Value:
    """Joins two tasks, or lists of them. Edges are a set, so only which tasks they are counts."""
    sides = [*filter(None, [call.receiver]), *call.everything()]
    labels = frame.condition
    for each in sides:
        labels = union(labels, of_content(carried_labels(each.value)))
        if frame.unordered and _moves_on(frame.unordered[-1], each.node):
            labels = union(labels, effects.sequence_labels(frame, call.node))
    frameworks.store(frame, model.option, labels, call.node, f"`{call.name}`")
    return sides[-1].value


def _moves_on(loop: Loop, task: Node) -> bool:
    """As `last` does in `last = last >> task`."""
    name = name_of(task)
    steps = [node for node in walk(loop.body) if node[0] == n.ASSIGN and node[3]]
    return any(name in names_in(step[2]) & names_in(step[3]) for step in steps)


@primitive("run-now")
def _run_now(frame: Frame, call: Call, model: Model) -> Value:
    """A function that runs the task which it has made is itself a task's body."""
    for label, sink in list(frame.hits):
        if sink.kind == model.option and sink.site[0] == frame.identifier:
            del frame.hits[label, sink]
    frame.emits.pop(model.option, None)
    return ANYTHING


@primitive("condition")
def _condition(frame: Frame, call: Call, model: Model) -> Value:
    """A `lookup`, unless it is among a model's options, where it is stored as it is written."""
    if frameworks.options_model(frame) is None:
        return TABLE["lookup"](frame, call, model)
    labels: Labels = ()
    for each in call.everything():
        labels = union(labels, carried_labels(each.value))
    return v.make(v.UNKNOWN, labels=union(of_content(labels), frozen(of_order(labels))))


@primitive("timer")
def _timer(frame: Frame, call: Call, model: Model) -> Value:
    """Harmless, unless a decorator of the method's class has a `<timer>` model."""
    if real := frameworks.of_method(frame, "timer"):
        frame.apply_model(real, call)
    return ANYTHING


@primitive("store-result", typed=True)
def _store_result(frame: Frame, call: Call, model: Model) -> Value:
    """A decorator whose framework calls the function, and keeps what it returns."""
    function = call.get("0") or call.made(ANYTHING)
    for tag, identifier in function.value.refs if frameworks.is_on(frame, model.option) else ():
        if tag == v.FUNCTION:
            inner = Call(call.node, identifier.rpartition("::")[2].rpartition(".")[2], [])
            inner.star_keywords = call.made(v.make(v.DICT, item=ANYTHING))
            result = Argument(frame.call_value(function, inner), call.node)
            labels = rendering.render(frame, result, rendering.Style((), sorts_keys=True))
            frameworks.store(frame, model.option, labels, call.node, f"{inner.name}()")
    return function.value
