"""Calls that leave the project: modelled ones, and those that we can only guess at."""

import sys
from typing import Final

from detlint.interpret import (
    calls,
    containers,
    declared,
    effects,
    exceptions,
    methods,
    outputs,
    places,
    primitives,
    protocols,
    rendering,
)
from detlint.interpret.arguments import Argument, Call
from detlint.interpret.frame import Frame
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, walk
from detlint.models import Model
from detlint.names import index
from detlint.taint import labels as levels
from detlint.taint import values as v
from detlint.taint.labels import Labels, frozen, new_label, of_comparison, union
from detlint.taint.shapes import (
    bounded,
    carried_labels,
    keep_labels,
    map_labels,
    values_of,
    without_order,
)
from detlint.taint.values import ANYTHING, Value, labelled, make

_MAX_DOTS: Final = 6
_OPT_IN: Final = ("DET106", "DET207")
_LEVELS: Final = {
    "order": levels.ORDER,
    "value": levels.VALUE,
    "token": levels.TOKEN,
    "scratch": levels.SCRATCH,
}
_SOURCES: Final = {
    "DET101": ("order", "`{}` has a set's order"),
    "DET102": ("order", "`{}` lists in the file system's order"),
    "DET103": ("order", "`{}` gives results as they finish"),
    "DET104": ("order", "`{}` leaves ties"),
    "DET105": ("order", "`{}` has a dict's order"),
    "DET106": ("order", "`{}` has no ORDER BY"),
    "DET201": ("value", "`{}` is random"),
    "DET202": ("token", "`{}` makes a new uuid"),
    "DET203": ("value", "`{}` reads a clock"),
    "DET204": ("token", "`{}` is salted per process"),
    "DET205": ("token", "`{}` differs per process"),
    "DET206": ("value", "`{}` stamps the time"),
    "DET207": ("value", "`{}` depends on the machine"),
}
_BUILTIN_TYPES: Final = {
    "builtins.set": v.SET,
    "builtins.frozenset": v.SET,
    "builtins.list": v.LIST,
    "builtins.dict": v.DICT,
    "builtins.str": v.TEXT,
}


def external(frame: Frame, name: str, node: Node) -> Value:
    models = frame.models
    value: Value | None = models.externals.get(name)
    if value is not None:
        return value
    canonical = models.canonical(name)
    if canonical in models.attributes:
        return apply(frame, models.attributes[canonical], Call(node, name, []))
    model = models.calls.get(canonical)
    matters = model is not None and (
        model.source or model.output or model.does[:3] in ("set", "dra", "has")
    )
    ref = (v.MODELLED if matters else v.EXTERNAL, canonical)
    is_dull = name.count(".") > _MAX_DOTS or name in (
        "builtins.NotImplemented",
        "builtins.Ellipsis",
    )
    value = ANYTHING if is_dull else make(v.OBJECT | v.UNKNOWN, refs=(ref,))
    models.externals[name] = value
    return value


def attribute(frame: Frame, owner: Argument, type_name: str, name: str, node: Node) -> Value:
    models = frame.models
    found = models.member(models.attributes, type_name, name)
    if found is not None:
        call = Call(node, name, [])
        call.receiver = owner
        return apply(frame, found[1], call)
    if type_name != "?" and models.member(models.calls, type_name, name):
        return v.reference(v.MODELLED, f"{type_name}.{name}", ((v.RECEIVER, owner.value),))
    return ANYTHING


def call_external(frame: Frame, name: str, call: Call, receiver: Argument | None = None) -> Value:
    owner, _, method = name.rpartition(".")
    if receiver is not None:
        return call_method(frame, receiver, owner, method, call)
    model = frame.models.function(name)
    if model is not None:
        return apply(frame, model, call)
    if owner in _BUILTIN_TYPES and (given := call.positional()):
        return _call_unbound(frame, _BUILTIN_TYPES[owner], method, given[0], call)
    if method.endswith(("Error", "Exception", "Warning")) or exceptions.is_builtin_exception(name):
        labels = rendering.render_all(frame, call.everything())
        return labelled(v.reference(v.LIBRARY, name), labels)
    if name.partition(".")[0] in sys.stdlib_module_names:
        return derive(frame, call)
    result = call_untyped_method(frame, call.made(ANYTHING), method, call, f"{name}()")
    return v.FOREIGN if result is ANYTHING and method[:1].isupper() else result


def _call_unbound(frame: Frame, kind: int, method: str, first: Argument, call: Call) -> Value:
    """`set.union(a, b)`."""
    value = first.value
    if kind == v.SET and call.star is not None and not call.arguments:
        value = values_of(call.star.value)  # all of them take part, so which is first is moot
    if kind == v.SET and not value.kind & v.SET:
        value = containers.new_set(frame, values_of(value), call.node)
    receiver = Argument(v.changed(value, kind=value.kind | kind), first.node)
    found = protocols.call(frame, receiver, method, call.with_arguments(call.arguments[1:]))
    return found or derive(frame, call)


def call_method(frame: Frame, receiver: Argument, type_name: str, name: str, call: Call) -> Value:
    found = frame.models.member(frame.models.calls, type_name, name)
    if found is not None:
        return _apply_to(frame, found[1], receiver, call)
    result = protocols.call(frame, receiver, name, call) or derive(frame, call, receiver)
    return v.FOREIGN if result is ANYTHING else result


def _apply_to(frame: Frame, model: Model, receiver: Argument, call: Call) -> Value:
    bound = call.with_arguments(call.arguments)
    bound.receiver = receiver
    return apply(frame, model, bound)


def call_untyped_method(
    frame: Frame, receiver: Argument, name: str, call: Call, shown: str = ""
) -> Value:
    """Nothing is known but the method's name."""
    model = frame.models.calls.get(f"?.{name}")
    if model is not None:
        return _apply_to(frame, model, receiver, call)
    result = call_unknown(frame, call, receiver, shown)
    if name.partition("_")[0] in frame.models.words["adding"] and name != "add":
        order = effects.growth(frame, receiver.node, call.node)
        outputs.escape(frame, order, call.node, f"is passed to {shown or name + '()'}")
        is_own = receiver.node[0] <= n.GLOBAL and not receiver.value.parameters
        if is_own and not shown and not receiver.value.refs:
            absorb(frame, receiver, union(order, derive(frame, call).labels))
    return result


def is_logger(receiver: Argument) -> bool:
    node = receiver.node
    name = node[3] if node[0] == n.ATTRIBUTE else name_of(node) or ""
    return name.lower().strip("_").endswith(("log", "logger", "logging"))


def call_unknown(
    frame: Frame, call: Call, callee: Argument | None = None, shown: str = ""
) -> Value:
    if frame.raising is call.node:
        return make(v.UNKNOWN, labels=rendering.render_all(frame, call.everything()))
    # A question, or a removal, comes out the same for any order.
    first_word = call.name.strip("_").partition("_")[0]
    if frame.tested is call.node or first_word in frame.models.words["indifferent"]:
        labels = derive(frame, call, callee).labels
        return make(v.UNKNOWN, labels=levels.of_content(labels))
    for argument in call.everything():
        # What can be called is there to be called, and its class shows what it does then.
        if argument.value.unstable and not methods.defines(frame, argument.value, "__call__"):
            if _only_selects(frame, call, argument) or _is_own_partial(argument.value):
                continue
            is_by_name = argument is call.star_keywords
            hand_over(
                frame,
                without_order(argument.value) if is_by_name else argument.value,
                argument.node,
                f"is passed to {shown or call.name + '()'}",
            )
    result = derive(frame, call, callee)
    if not result.labels:
        return result
    # A time deep inside a request says little about the reply.
    near = {
        label for each in (*call.arguments, *call.keywords.values()) for label in each.value.labels
    }
    near.update(carried_labels(callee.value) if callee else ())
    if not any(each.value.kind & v.DICT for each in call.everything()):
        near.update(result.labels)
    result = keep_labels(result, lambda label: label.can_escape or label in near)
    site, note = frame.site(call.node), f"{levels.PASSED_THROUGH} {call.name}()"
    return map_labels(result, lambda each: (each.via(site, note) if each.can_escape else each,))


def _is_own_partial(value: Value) -> bool:
    """What it binds is for the project's function, which is followed when it is called back."""
    wrapped = value.field(v.WRAPPED) if value.refs == ((v.PARTIAL, ""),) else None
    return wrapped is not None and _is_own_function(wrapped)


def _is_own_function(value: Value) -> bool:
    return 0 < len(value.refs) <= 2 and all(tag in (v.FUNCTION, v.METHOD) for tag, _ in value.refs)


def _only_selects(frame: Frame, call: Call, argument: Argument) -> bool:
    """As `exclude=names` does."""
    words = frame.models.words["indifferent"]
    names = [name for name, each in call.keywords.items() if each is argument]
    return any(name == "include" or name.partition("_")[0] in words for name in names)


def hand_over(frame: Frame, value: Value, node: Node, phrase: str) -> None:
    """The value goes where we cannot follow."""
    if value.unstable:
        outputs.escape(
            frame, carried_labels(rendering.without_volatile(frame, value)), node, phrase
        )


def derive(
    frame: Frame, call: Call, receiver: Argument | None = None, paths: bool = False
) -> Value:
    """Something computed from the arguments. A temporary name stays only in other `paths`."""
    labels = carried_labels(receiver.value) if receiver else ()
    for argument in call.everything():
        if argument.value.unstable and not (
            argument is call.keywords.get("timeout") or _is_own_partial(argument.value)
        ):
            labels = union(labels, carried_labels(argument.value))
        if argument.value.offers & v.KEPT:
            labels = union(labels, _called_back(frame, argument, call))
    if not labels:
        return ANYTHING
    kept = tuple([label for label in labels if paths or label.level != levels.SCRATCH])
    return make(v.UNKNOWN, labels=kept)


def _called_back(frame: Frame, function: Argument, call: Call) -> Labels:
    """A library that is handed a function is taken to call it, and to use what it returns."""
    if not (_is_own_function(function.value) or _is_own_partial(function.value)):
        return ()
    inner = call.passing()
    inner.star = call.made(v.sequence(ANYTHING))
    result = calls.call_value(frame, function, inner)
    hand_over(frame, result, function.node, f"is returned to {call.name}() by a callback")
    return frozen(carried_labels(result))


def absorb(frame: Frame, target: Argument, labels: Labels) -> None:
    """A document takes in something unstable. Its other attributes stay as they were."""
    if labels:
        content = make(v.UNKNOWN, labels=levels.of_content(labels))
        order = levels.of_order(labels)
        places.update(frame, target.node, lambda old: containers.with_element(old, content, order))


def apply(frame: Frame, model: Model, call: Call) -> Value:
    result = primitives.TABLE[model.does](frame, call, model)
    if model.returns and model.does not in primitives.TYPED:
        result = _retyped(frame, result, model.returns, call)
    if model.source and not any(_is_given(frame, call.find(spec)) for spec in model.unless):
        result = labelled(result, source_labels(frame, model.source, call.node, model.level))
    return bounded(result)


def _is_given(frame: Frame, argument: Argument | None) -> bool:
    if argument is not None:
        frame.want(argument.value, v.CONSTANTS)
    return argument is not None and argument.value.kind != v.NONE


def _retyped(frame: Frame, result: Value, returns: str, call: Call) -> Value:
    if returns == "same" and call.receiver is not None:
        typed = make(call.receiver.value.kind, refs=call.receiver.value.refs)
    else:
        typed = declared.named_type(frame.models, returns)
    if typed.kind == v.SET:
        return containers.new_set(frame, values_of(typed), call.node, result.labels)
    if typed.kind == v.BOOL:
        return labelled(typed, of_comparison(result.labels))
    if typed.kind & (v.NUMBER | v.TEXT):
        return labelled(typed, frozen(result.labels))
    return labelled(typed, result.labels if typed.kind != v.NONE else ())


def source_labels(frame: Frame, code: str, node: Node, level: str = "") -> Labels:
    if code in _OPT_IN and code not in frame.world.options.codes:
        return ()
    if code == "DET203" and _honours_source_date_epoch(frame):
        return ()
    usual, note = _SOURCES.get(code, ("value", "`{}` is unstable"))
    return (new_label(_LEVELS[level or usual], code, frame.site(node), note),)


def _honours_source_date_epoch(frame: Frame) -> bool:
    """The function reads the clock only as a fallback for a pinned time."""
    if b"SOURCE_DATE_EPOCH" not in frame.ask((index.CODE, frame.identifier)).upper():
        return False
    for node in walk(frame.function.body):
        text = node[3] if node[0] == n.ATTRIBUTE else node[2] if node[0] <= n.GLOBAL else ""
        if type(text) is str and text.upper().strip("_") == "SOURCE_DATE_EPOCH":
            return True
    return False
