"""Passing values on, and the builtins that look at objects."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import ORDER_CODES, as_data, computed, frozen, of_comparison, union
from detlint.domain.shapes import carried_labels, is_numeric, items_of, parts, rebuild, values_of
from detlint.domain.values import ANYTHING, Value, join, labelled, make
from detlint.heap import attributes, classes, identity, layout, places
from detlint.ir import nodes as n
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import (
    containers,
    derivation,
    effects,
    library,
    rendering,
    sources,
)
from detlint.semantics.registry import primitive

_MAX_RECORD_DEPTH: Final = 2


def subject(call: Call, model: Model) -> Argument:
    """The `data` argument if the model names one, else the receiver, else the first."""
    found = call.role(model, "data") if "data" in model.roles else call.receiver or call.get("0")
    return found or call.made(ANYTHING)


@primitive("derive")
def _derive(frame: Frame, call: Call, model: Model) -> Value:
    return derivation.derive(frame, call, call.receiver, paths=model.option == "path")


@primitive("compute")
def _compute(frame: Frame, call: Call, model: Model) -> Value:
    return make(v.UNKNOWN, labels=computed(derivation.derive(frame, call, call.receiver).labels))


@primitive("digest")
def _digest(frame: Frame, call: Call, model: Model) -> Value:
    return make(v.UNKNOWN, labels=as_data(derivation.derive(frame, call, call.receiver).labels))


@primitive("run")
def _run(frame: Frame, call: Call, model: Model) -> Value:
    """Starts another program, which is unknown code."""
    frame.acts += 1
    return library.call_unknown(frame, call, call.receiver)


@primitive("clean")
def _clean(frame: Frame, call: Call, model: Model) -> Value:
    return ANYTHING


@primitive("unknown")
def _unknown(frame: Frame, call: Call, model: Model) -> Value:
    return library.call_unknown(frame, call, call.receiver)


@primitive("same")
def _same(frame: Frame, call: Call, model: Model) -> Value:
    return subject(call, model).value


@primitive("copy")
def _copy(frame: Frame, call: Call, model: Model) -> Value:
    value = subject(call, model).value
    value = value if model.option == "shallow" else identity.anonymous(value)
    value = v.changed(value, parameters=0)
    for name, argument in call.keywords.items():
        value = v.with_field(value, f".{name}", join(argument.value, v.SOME_TEXT))
    return value


@primitive("content")
def _content(frame: Frame, call: Call, model: Model) -> Value:
    return values_of(subject(call, model).value)


@primitive("render")
def _render(frame: Frame, call: Call, model: Model) -> Value:
    style = {"repr": rendering.REPR, "data": rendering.DATA}.get(model.option, rendering.STR)
    labels = rendering.render_all(frame, call.everything(), style)
    return make(
        v.UNKNOWN,
        labels=union(labels, carried_labels(call.receiver.value) if call.receiver else ()),
    )


@primitive("add")
def _add(frame: Frame, call: Call, model: Model) -> Value:
    """Adds its arguments to a document that is being built."""
    document = call.role(model, "target") or call.receiver or call.made(ANYTHING)
    added = [argument for argument in call.everything() if argument is not document]
    labels = rendering.render_all(frame, added)
    derivation.absorb(
        frame, document, union(labels, effects.growth(frame, document.node, call.node))
    )
    for argument in added:
        places.remember_holder(frame, argument.node, places.any_item(document.node))
    frame.parents[call.node[1]] = places.any_item(document.node)
    return ANYTHING


@primitive("override")
def _override(frame: Frame, call: Call, model: Model) -> Value:
    """Loads its argument's items into the receiver, where later ones replace earlier ones."""
    if call.receiver is not None and call.arguments:
        order = union(call.value().labels, effects.growth(frame, call.receiver.node, call.node))
        kept = frozen(tuple([label for label in order if label.code in ORDER_CODES]))
        places.update(frame, call.receiver.node, lambda old: labelled(old, kept))
    return ANYTHING


@primitive("own-content")
def _own_content(frame: Frame, call: Call, model: Model) -> Value:
    """A look-up, which inherits only what holds for all of the receiver's content."""
    return labelled(ANYTHING, of_comparison(subject(call, model).value.labels))


@primitive("enter")
def _enter(frame: Frame, call: Call, model: Model) -> Value:
    """Enters a context manager, and leaves it later."""
    manager = call.get("0|cm") or call.made(ANYTHING)
    entered = frame.call_special(manager, "__enter__")
    frame.call_special(manager, "__exit__", *[call.made(ANYTHING)] * 3)
    return entered or manager.value


@primitive("layers")
def _layers(frame: Frame, call: Call, model: Model) -> Value:
    """One mapping made of several, of which the first that has a key wins."""
    layers = v.join_all([each.value for each in call.positional()])
    return v.changed(layers, kind=v.DICT | v.UNKNOWN, refs=(), parameters=0)


@primitive("pipe")
def _pipe(frame: Frame, call: Call, model: Model) -> Value:
    """Calls its first argument with the receiver and the other arguments."""
    if call.receiver is None or not call.arguments:
        return ANYTHING
    inner = call.with_arguments([call.receiver, *call.arguments[1:]])
    return frame.call_back(call.arguments[0], inner)


@primitive("hash")
def _hash(frame: Frame, call: Call, model: Model) -> Value:
    value = call.value()
    for part in (value, *parts(value)):
        frame.want(part, v.NUMBERS)
    labels = () if value.kind & v.SET else frozen(carried_labels(value))
    if not is_numeric(value) and "__hash__" not in frame.key:
        labels = union(labels, sources.source_labels(frame, "DET204", call.node))
    return make(v.INT, labels=labels)


@primitive("vars")
def _vars(frame: Frame, call: Call, model: Model) -> Value:
    """`option` is "dict" or "tuple" for a record that is taken apart with those that it holds."""
    if call.receiver is None and not call.everything():
        return _variables(frame)
    owner = subject(call, model)
    if model.option:
        return _taken_apart(frame, owner, model.option, _MAX_RECORD_DEPTH)
    return attributes.as_dict(frame, owner, call.node)


def _variables(frame: Frame) -> Value:
    named = {f"[{name}": value for name, value in frame.env.items() if name.isidentifier()}
    tainted = {name: value for name, value in named.items() if value.tainted}
    return make(v.DICT, item=ANYTHING, fields=v.sorted_fields(tainted))


def _taken_apart(frame: Frame, record: Argument, form: str, depth: int) -> Value:
    def converted(part: Value) -> Value:
        if not part.notable or not depth:
            return part
        if len(part.refs) == 1 and not part.kind & v.CONTAINER and _is_record(frame, part):
            return _taken_apart(frame, Argument(part, record.node), form, depth - 1)
        return rebuild(part, part.labels, converted) if part.kind & v.CONTAINER else part

    table = attributes.as_dict(frame, record, record.node)
    table = rebuild(table, table.labels, converted)
    if form != "tuple":
        return table
    names = layout.declared_names(frame, record.value)
    found = [table.field(f"[{name}") or ANYTHING for name in names]
    return labelled(v.record(*found) if found else v.sequence(ANYTHING), table.labels)


def _is_record(frame: Frame, value: Value) -> bool:
    tag, name = value.refs[0]
    return tag in (v.INSTANCE, v.EXACT) and classes.is_record(frame, name)


@primitive("type")
def _type(frame: Frame, call: Call, model: Model) -> Value:
    if bases := call.get("1"):  # a new subclass, which is as good as its bases
        return items_of(bases.value)
    return attributes.class_of(call.value())


@primitive("super")
def _super(frame: Frame, call: Call, model: Model) -> Value:
    function = frame.function
    if not function.owner or not function.parameters:
        return ANYTHING
    instance = frame.env.get(function.parameters[0][0], ANYTHING)
    return v.reference(v.SUPER, f"{frame.path}::{function.owner}", ((v.RECEIVER, instance),))


def _given(call: Call, skip: int, prefixes: str) -> dict[str, Value]:
    fields = {f"#{position}": each.value for position, each in enumerate(call.arguments[skip:])}
    return fields | {
        prefix + name: each.value for name, each in call.keywords.items() for prefix in prefixes
    }


@primitive("partial")
def _partial(frame: Frame, call: Call, model: Model) -> Value:
    frame.want(call.value(), v.CALLEE)
    fields = _given(call, 1, "[") | {v.WRAPPED: call.value()}
    return v.reference(v.PARTIAL, "", v.sorted_fields(fields))


@primitive("call")
def _call(frame: Frame, call: Call, model: Model) -> Value:
    """Calls its `function` with the positional arguments after it."""
    position = model.roles["function"][0] or 0
    function = call.role(model, "function") or call.made(ANYTHING)
    return frame.call_back(function, call.with_arguments(call.arguments[position + 1 :]))


@primitive("field")
def _field(frame: Frame, call: Call, model: Model) -> Value:
    """A record's field is what its default, or its default's factory, gives."""
    factory, default = call.role(model, "factory"), call.role(model, "default")
    if factory is not None:
        return frame.call_back(factory, Call(factory.node, call.name, []))
    return ANYTHING if default is None else default.value


@primitive("namespace", typed=True)
def _namespace(frame: Frame, call: Call, model: Model) -> Value:
    """An object whose attributes are its keywords, and the arguments that `roles` name."""
    fields = {f".{name}": each.value for name, each in call.keywords.items()}
    fields |= {f".{role}": each.value for role in model.roles if (each := call.role(model, role))}
    return v.reference(v.LIBRARY, model.returns, v.sorted_fields(fields))


@primitive("tuple-class")
def _tuple_class(frame: Frame, call: Call, model: Model) -> Value:
    written = call.get("1|field_names")
    names = written.value.constant if written else ""
    if written is not None and written.node[0] in (n.LIST, n.TUPLE):
        names = " ".join(str(each[2]) for each in written.node[2] if each[0] == n.CONSTANT)
    text = v.constant_value(names.replace(",", " ") if type(names) is str else "")
    return v.reference(v.TOOL, "collections.tuple_class", (("<names>", text),))


@primitive("named-tuple")
def _named_tuple(frame: Frame, call: Call, model: Model) -> Value:
    names = (subject(call, model).value.field("<names>") or ANYTHING).constant
    if type(names) is not str or not names:
        return derivation.derive(frame, call)
    fields = {}
    for position, name in enumerate(names.split()):
        given = call.find((position, (name,)))
        fields[f"#{position}"] = fields[f".{name}"] = given.value if given else ANYTHING
    return make(v.TUPLE, fields=v.sorted_fields(fields))


@primitive("first")
def _first(frame: Frame, call: Call, model: Model) -> Value:
    return containers.picked(frame, subject(call, model))
