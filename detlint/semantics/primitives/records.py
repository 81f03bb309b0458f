"""Turning the instances of record classes into dicts, and back."""

from collections.abc import Iterator

from detlint.domain import values as v
from detlint.domain.labels import as_data
from detlint.domain.shapes import values_of
from detlint.domain.values import ANYTHING, Value, make
from detlint.heap import attributes
from detlint.ir import nodes as n
from detlint.ir.module import DECORATION
from detlint.ir.walk import texts_among, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.names import index
from detlint.semantics import containers, derivation, rendering
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import primitive


def written_names(argument: Argument | None) -> list[str] | None:
    """The strings in a literal, or None if the argument is something else."""
    if argument is None:
        return None
    node = argument.node
    written = node[2] if node[0] in (n.SET, n.LIST, n.TUPLE) else (node,)
    names = [each[2] for each in written if each[0] == n.CONSTANT and type(each[2]) is str]
    return names if len(names) == len(written) else None


@primitive("dump-record")
def _dump_record(frame: Frame, call: Call, model: Model) -> Value:
    """`option` is "text" for JSON, or "lists" if sets always become lists."""
    record = subject(call, model)
    whole = _as_serialised(frame, record, attributes.as_dict(frame, record, call.node), call)
    included = written_names(call.role(model, "include"))
    excluded = written_names(call.role(model, "exclude")) or ()
    mode = call.role(model, "mode")
    makes_lists = model.option == "lists" or (mode is not None and mode.value.constant == "json")
    fields = tuple(
        (name, _as_list(frame, Argument(part, record.node)) if makes_lists else part)
        for name, part in whole.fields
        if name[1:] not in excluded and (included is None or name[1:] in included)
    )
    dumped = v.changed(whole, fields=fields)
    if model.option != "text":
        return dumped
    labels = rendering.render(frame, Argument(dumped, record.node), rendering.DATA)
    return make(v.TEXT, labels=as_data(labels))


def _as_serialised(frame: Frame, record: Argument, fields: Value, call: Call) -> Value:
    """A method under `@field_serializer("name")` gives what is written for that field."""
    for method, names in _serialisers(frame, record.value) if fields.tainted else ():
        for name, part in fields.fields:
            if name[1:] in names or "*" in names:
                written = frame.call_method(record, method, call.passing(part))
                fields = v.with_field(fields, name, written)
    return fields


def _serialisers(frame: Frame, record: Value) -> Iterator[tuple[str, list[str]]]:
    for target in [name for tag, name in record.refs if tag in (v.INSTANCE, v.EXACT)]:
        for method, identifier in frame.ask((index.METHODS_UNDER, target, "field_serializer")):
            decoration = frame.world.function(identifier + DECORATION)
            yield method, texts_among(walk(decoration.body if decoration else ()))


def _as_list(frame: Frame, field: Argument) -> Value:
    return containers.listed(frame, field) if field.value.kind & v.SET else field.value


@primitive("build-record")
def _build_record(frame: Frame, call: Call, model: Model) -> Value:
    """A class method that fills the fields from a mapping."""
    owner, mapping = call.receiver, call.value("0|obj")
    if owner is None or not any(tag == v.CLASS for tag, _ in owner.value.refs):
        return derivation.derive(frame, call)
    inner = call.passing()
    inner.keywords = {name[1:]: call.made(part) for name, part in mapping.fields if name[0] == "["}
    if mapping.item is not None or mapping.kind != v.DICT:
        rest = v.join(values_of(v.changed(mapping, fields=())), ANYTHING)
        inner.star_keywords = call.made(make(v.DICT, item=rest))
    return frame.call_value(owner, inner)
