"""Calls that leave the project: modelled ones, and those that we can only guess at."""

import sys
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import frozen, of_comparison, union
from detlint.domain.shapes import (
    bounded,
    carried_labels,
    keep_labels,
    map_labels,
    values_of,
    without_order,
)
from detlint.domain.values import ANYTHING, Value, labelled, make
from detlint.heap import classes, declared, exits
from detlint.ir import nodes as n
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.rules.doubts import IN_AN_ERROR, JOBS, THROUGH_UNKNOWN
from detlint.semantics import (
    containers,
    derivation,
    effects,
    frameworks,
    learnt,
    protocols,
    registry,
    rendering,
    sources,
    temporaries,
)

_BUILTIN_TYPES: Final = {
    "builtins.set": v.SET,
    "builtins.frozenset": v.SET,
    "builtins.list": v.LIST,
    "builtins.dict": v.DICT,
    "builtins.str": v.TEXT,
}


def call_external(frame: Frame, name: str, call: Call, receiver: Argument | None = None) -> Value:
    owner, _, method = name.rpartition(".")
    if receiver is not None:
        return call_method(frame, receiver, owner, method, call)
    if name.partition(".")[0] not in sys.stdlib_module_names and frame.models.leaves_open(name):
        return learnt.call_function(frame, name, call, lambda rest: _call_named(frame, name, rest))
    return _call_named(frame, name, call)


def _call_named(frame: Frame, name: str, call: Call) -> Value:
    owner, _, method = name.rpartition(".")
    model = frame.models.function(name)
    if model is not None:
        return apply(frame, model, call)
    frameworks.note_unmodelled(frame, call)
    if owner in _BUILTIN_TYPES and (given := call.positional()):
        return _call_unbound(frame, _BUILTIN_TYPES[owner], method, given[0], call)
    if method.endswith(("Error", "Exception", "Warning")) or classes.is_builtin_exception(name):
        labels = levels.doubted(rendering.render_all(frame, call.everything()), IN_AN_ERROR)
        return labelled(v.reference(v.LIBRARY, name), labels)
    if name.partition(".")[0] in sys.stdlib_module_names:
        return derivation.derive(frame, call)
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
    return found or derivation.derive(frame, call)


def call_method(frame: Frame, receiver: Argument, type_name: str, name: str, call: Call) -> Value:
    found = frame.models.member(frame.models.calls, type_name, name)
    if found is not None:
        return _apply_to(frame, found[1], receiver, call)
    result = protocols.call(frame, receiver, name, call) or derivation.derive(frame, call, receiver)
    result = learnt.of_classes(frame, (type_name,), name, call, result)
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
    if not shown:
        result = learnt.of_namesake(frame, receiver, name, call, result)
    if name.partition("_")[0] in frame.models.words["adding"] and name != "add":
        order = effects.growth(frame, receiver.node, call.node)
        exits.escape(frame, order, call.node, f"is passed to {shown or name + '()'}")
        is_own = receiver.node[0] <= n.GLOBAL and not receiver.value.parameters
        if is_own and not shown and not receiver.value.refs:
            derivation.absorb(frame, receiver, union(order, derivation.derive(frame, call).labels))
    return result


def is_logger(frame: Frame, receiver: Argument) -> bool:
    name = temporaries.given_name(frame, receiver.node)
    return name.lower().strip("_").endswith(("log", "logger", "logging"))


def call_unknown(
    frame: Frame, call: Call, callee: Argument | None = None, shown: str = ""
) -> Value:
    if frame.raising is call.node:
        return make(v.UNKNOWN, labels=rendering.render_all(frame, call.everything()))
    # A question, or a removal, comes out the same for any order.
    first_word = call.name.strip("_").partition("_")[0]
    if frame.tested is call.node or first_word in frame.models.words["indifferent"]:
        labels = derivation.derive(frame, call, callee).labels
        return make(v.UNKNOWN, labels=levels.of_content(labels))
    for argument in call.everything():
        # What can be called is there to be called, and its class shows what it does then.
        if argument.value.unstable and not classes.defines(frame, argument.value, "__call__"):
            if _only_selects(frame, call, argument) or derivation.is_own_partial(argument.value):
                continue
            is_by_name = argument is call.star_keywords
            exits.hand_over(
                frame,
                without_order(argument.value) if is_by_name else argument.value,
                argument.node,
                f"is passed to {shown or call.name + '()'}",
                JOBS * _hands_out_work(frame, call),
            )
    result = derivation.derive(frame, call, callee)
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
    through = (call.node[1], trail.THROUGH_UNKNOWN, call.name, THROUGH_UNKNOWN)
    return map_labels(
        result, lambda each: (frame.trail.step(each, *through) if each.can_escape else each,)
    )


def _only_selects(frame: Frame, call: Call, argument: Argument) -> bool:
    """As `exclude=names` does."""
    words = frame.models.words["indifferent"]
    names = [name for name, each in call.keywords.items() if each is argument]
    return any(name == "include" or name.partition("_")[0] in words for name in names)


def apply(frame: Frame, model: Model, call: Call) -> Value:
    result = registry.TABLE[model.does](frame, call, model)
    if model.returns and model.does not in registry.TYPED:
        result = _retyped(frame, result, model.returns, call)
    if model.source and not any(_is_given(frame, call.find(spec)) for spec in model.unless):
        detail = levels.SECRET if model.option == levels.SECRET else ""
        made = sources.source_labels(frame, model.source, call.node, model.level, detail)
        result = labelled(result, made)
    if result.labels and frame.function.owner:
        frameworks.note_source(frame, result, call)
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


def _hands_out_work(frame: Frame, call: Call) -> bool:
    """It is given one of the project's functions too, and what it returns is dropped."""
    return frame.discarded is call.node and any(
        derivation.is_own_function(each.value) or derivation.is_own_partial(each.value)
        for each in call.arguments
    )
