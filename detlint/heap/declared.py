"""Values from annotations, and from the type names that models return."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import DECLARED, NOWHERE, Site, new_label, union
from detlint.domain.retention import remembered
from detlint.domain.shapes import map_labels, values_of
from detlint.domain.values import ANYTHING, Value, changed, join_all, make
from detlint.heap import learnt
from detlint.ir.nodes import TypeRef
from detlint.machine.frame import Frame
from detlint.models import Models, facts
from detlint.names import index
from detlint.names.scopes import Type

_SCALARS: Final = {
    "bool": v.A_BOOL,
    "int": v.AN_INT,
    "float": v.A_FLOAT,
    "str": v.SOME_TEXT,
    "none": v.NONE_VALUE,
    "any": ANYTHING,
    "foreign": v.FOREIGN,
}
_A_SET: Final = (new_label(levels.SET, "DET101", NOWHERE, DECLARED),)


def library_object(models: Models, name: str) -> Value:
    is_tool = name in models.types and models.types[name].tool
    return v.reference(v.TOOL if is_tool else v.LIBRARY, name)


@remembered
def named_type(models: Models, name: str) -> Value:
    """ "int", "list[str]", "tuple[int, str]" or a library's type."""
    head, _, inner = name.removesuffix("]").partition("[")
    if head == "tuple" and "," in inner:
        return v.record(*[named_type(models, part.strip()) for part in inner.split(",")])
    if head in ("list", "tuple", "set", "dict"):
        kind = {"list": v.LIST, "tuple": v.TUPLE, "set": v.SET, "dict": v.DICT}[head]
        key = v.SOME_TEXT if kind == v.DICT else None
        return make(kind, item=named_type(models, inner or "any"), key=key)
    return _SCALARS.get(name) or library_object(models, name)


def annotated(frame: Frame, written: TypeRef, site: Site) -> Value:
    return of_type(frame, frame.ask((index.TYPE, frame.path, written)), site)


def of_type(frame: Frame, resolved: Type, site: Site) -> Value:
    value = _convert(frame, resolved)
    if not value.tainted:
        return value
    label = new_label(levels.SET, "DET101", site, DECLARED)
    return map_labels(value, lambda _: (label,))


def _convert(frame: Frame, resolved: Type) -> Value:
    name, arguments = resolved
    models = frame.models
    if "::" in name:
        return _instance(frame, name)
    name = models.canonical(name)
    form = models.annotations.get(name) or ""
    if name == "None":
        return v.NONE_VALUE
    if form in _SCALARS:
        return _SCALARS[form]
    if name in models.types and not form:
        return library_object(models, name) if not models.types[name].tool else ANYTHING
    if not form and name != "|":
        is_vague = name.partition(".")[0] in (
            "?",
            "...",
            "typing",
            "builtins",
            "collections",
            "types",
        )
        fact = models.fact(facts.TYPE, name)
        if fact and fact.instance:
            return learnt.instance(fact.instance)
        return ANYTHING if is_vague else v.FOREIGN
    inner = [_convert(frame, argument) for argument in arguments if argument[0] != "..."]
    first = inner[0] if inner else ANYTHING
    if name == "|" or form == "union":
        return _either(inner)
    if form == "optional":
        return _either([first, v.NONE_VALUE]) if _is_foreign(first) else v.join(first, v.NONE_VALUE)
    if form == "wrapper":
        return first
    if form == "set":
        return make(v.SET, labels=_A_SET, item=first)
    if form == "dict":
        return make(v.DICT, key=first, item=inner[1] if len(inner) > 1 else ANYTHING)
    if form == "tuple" and inner and len(inner) == len(arguments):
        return v.record(*inner)
    return make({"list": v.LIST, "tuple": v.TUPLE}.get(form, v.UNKNOWN), item=first)


def _is_foreign(value: Value) -> bool:
    return bool(value.constant == v.FOREIGN.constant)


def _either(options: list[Value]) -> Value:
    """A set among other choices says no more than `Iterable` does."""
    joined = join_all(options) if options else ANYTHING
    foreign = [each for each in options if _is_foreign(each)]
    if foreign and joined.kind == v.UNKNOWN | v.NONE and ANYTHING not in options:
        return foreign[0] if len(foreign) == 1 else v.FOREIGN
    if joined.kind & v.SET and joined.kind & ~(v.SET | v.NONE):
        return changed(joined, labels=(), kind=joined.kind & ~v.SET | v.UNKNOWN)
    return joined


def _instance(frame: Frame, identifier: str) -> Value:
    _, bases, _, _ = frame.ask((index.CLASS_FACTS, identifier))
    if frame.ask((index.IS_PROTOCOL, identifier)) or any(b.endswith("TypedDict") for b in bases):
        return ANYTHING
    if any(base in ("enum.IntEnum", "enum.IntFlag") for base in bases):
        return v.AN_INT
    if frame.models.declared and declared_model_name(frame, identifier) in frame.models.annotations:
        return make(v.SET, labels=_A_SET, item=ANYTHING)
    return v.reference(v.INSTANCE, identifier)


def declared_model_name(frame: Frame, identifier: str) -> str:
    """A project function's or class's dotted name, as the settings would spell it."""
    path, _, key = identifier.partition("#")[0].rpartition("::")
    exported: str | None = frame.ask((index.DECLARED_AS, f"{path}::{key}"))
    return exported or f"{frame.ask((index.DOTTED_NAME, path))}.{key}"


@remembered
def refine(value: Value, declared: Value) -> Value:
    """Fill in from an annotation what the value itself does not show."""
    if declared is ANYTHING or declared is value:
        return value
    is_scalar = declared.kind & ~v.NONE in (v.TEXT, v.INT)
    if is_scalar and value.tainted and value.kind & v.CONTAINER and value.kind.bit_count() > 1:
        # Any entry of a table of options, of which this is not the collection.
        return v.make(declared.kind, labels=levels.of_content(value.labels))
    if _is_foreign(declared) and value.kind & v.SET and value.kind & ~(v.SET | v.NONE):
        value = changed(value, kind=value.kind & ~v.SET, labels=levels.of_non_set(value.labels))
    if value.kind & v.UNKNOWN or not value.kind:
        known = value.kind & ~v.UNKNOWN
        is_ordered = any(label.level <= levels.ORDER for label in value.labels)
        labels = value.labels if is_ordered else union(value.labels, declared.labels)
        value = changed(value, kind=known | declared.kind, labels=labels)
        if _is_foreign(declared) and value.kind == v.UNKNOWN:
            value = changed(value, constant=declared.constant)
        value = changed(
            value, refs=value.refs or declared.refs, fields=value.fields or declared.fields
        )
    elif not value.kind & declared.kind & v.CONTAINER and not declared.kind & v.UNKNOWN:
        return value
    if declared.item is not None:
        value = changed(value, item=refine(value.item or v.NOTHING, values_of(declared)))
    if declared.key is not None:
        value = changed(value, key=refine(value.key or v.NOTHING, declared.key))
    return value
