"""Calling a class."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import at_level, doubted
from detlint.domain.shapes import bounded, is_seed_name, keep_labels, portable, values_of
from detlint.domain.summary import ATTRIBUTE_CELL, CLASS_CELL
from detlint.domain.values import NOTHING, Value, labelled
from detlint.engine import numbering
from detlint.heap import cells, classes, layout, lending, places, switches
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.rules.doubts import IN_AN_ERROR
from detlint.semantics import (
    containers,
    derivation,
    displays,
    effects,
    frameworks,
    library,
    rendering,
)

_COLLECTING: Final = ("__getitem__", "__iter__")
_IMMUTABLE: Final = frozenset({"builtins.str", "builtins.bytes", "builtins.int", "builtins.tuple"})
_NEW: Final = "<new>"  # the variable that holds an instance while it is being built


def construct(frame: Frame, identifier: str, call: Call) -> Value:
    _, bases, _, fields = frame.ask((index.CLASS_FACTS, identifier))
    if bases and any(base.endswith("TypedDict") for base in bases):
        return library.call_external(frame, "builtins.dict", call)
    if bases and any(base.startswith("enum.") for base in bases):
        return labelled(v.reference(v.INSTANCE, identifier), derivation.derive(frame, call).labels)
    if frame.raising is call.node and not any(each.value.tainted for each in call.everything()):
        return v.reference(v.INSTANCE, identifier)
    if not _IMMUTABLE.isdisjoint(bases):
        content = _content(frame, identifier, call)
        if content.unstable:
            return v.changed(
                content, kind=content.kind | v.OBJECT, refs=((v.INSTANCE, identifier),)
            )
    if other := _of_another_class(frame, identifier, call):
        return other
    for each in (*call.arguments, *call.keywords.values()):
        if (
            each.node[0] == n.CALL
            and each.value.offers & v.IDENTITY
            and each.value.kind == v.OBJECT
        ):
            each.value = v.changed(each.value, constant=v.PART)
    if bases:
        frameworks.note_instance(frame, bases, call)
    variable = (n.LOCAL, call.node[1], _NEW)
    frame.env[_NEW] = _empty(frame, identifier, bases, call)
    built = frame.call_special(Argument(frame.env[_NEW], variable), "__init__", call=call)
    if built is None and classes.is_record(frame, identifier):
        frame.env[_NEW] = _fill_record(frame, frame.env[_NEW], identifier, fields, call)
        _finish_record(frame, identifier, variable, call)
    elif built is None and not classes.is_exception(bases) and call.everything():
        frame.env[_NEW] = _fill_inherited(frame, frame.env[_NEW], call)
    result = frame.env.pop(_NEW)
    if frame.unordered and built is not None:
        result = _numbered(frame, result, identifier, call)
    if classes.is_exception(bases):
        text = frame.call_special(call.made(result), "__str__")
        if text is not None or built is None:
            shown = [call.made(text)] if text else call.positional()
            result = labelled(result, doubted(rendering.render_all(frame, shown), IN_AN_ERROR))
    lending.note_loans(frame, result, identifier, call)
    for argument in call.everything():
        places.release(frame, argument)
    return bounded(result)


def _numbered(frame: Frame, instance: Value, identifier: str, call: Call) -> Value:
    """Instances that count themselves get their numbers in the order in which they are made."""
    constructor = classes.method_of(frame, identifier, "__init__")
    for name in numbering.numbered_attributes(constructor) if constructor else ():
        order = at_level(effects.sequence_labels(frame, call.node), levels.TOKEN)  # each is unique
        instance = v.with_field(instance, f".{name}", labelled(v.ANYTHING, order))
    return instance


def _of_another_class(frame: Frame, identifier: str, call: Call) -> Value | None:
    """What `__new__` makes, in a class that only serves as a factory."""
    if frame.ask((index.MEMBER, identifier, "__init__"))[0]:
        return None
    if not frame.ask((index.MEMBER, identifier, "__new__"))[0]:
        return None
    made = _content(frame, identifier, call)
    is_other = made.kind == v.OBJECT and all(name != identifier for _, name in made.refs)
    return made if is_other else None


def _content(frame: Frame, identifier: str, call: Call) -> Value:
    """What a subclass of an immutable builtin is made of."""
    owner = call.made(v.reference(v.CLASS, identifier))
    if not frame.ask((index.MEMBER, identifier, "__new__"))[0]:
        return derivation.derive(frame, call)
    return frame.call_method(owner, "__new__", call.with_arguments([owner, *call.arguments]))


def _empty(frame: Frame, identifier: str, bases: tuple[str, ...], call: Call) -> Value:
    instance = v.reference(v.EXACT, identifier)
    if any(classes.defines(frame, instance, name) for name in _COLLECTING):
        instance = v.changed(instance, constant=v.PART)  # only its class says what its items are
    if not bases:
        return instance
    forms = {frame.models.annotations.get(frame.models.canonical(base)) for base in bases}
    if "set" in forms and any(base.startswith("builtins.") for base in bases):
        made = containers.new_set(frame, v.ANYTHING, call.node)
        return v.changed(made, kind=v.SET | v.OBJECT, refs=instance.refs)
    kind = v.DICT if "dict" in forms else v.LIST if "list" in forms else 0
    return v.changed(instance, kind=v.OBJECT | kind | v.TUPLE * ("typing.NamedTuple" in bases))


def _fill_inherited(frame: Frame, instance: Value, call: Call) -> Value:
    """The constructor is a library's."""
    if instance.kind & v.CONTAINER:
        name = "builtins.dict" if instance.kind & v.DICT else "builtins.list"
        content = library.call_external(frame, name, call)
        if instance.kind & v.SET:
            return v.changed(instance, item=content.item)
        return v.changed(content, kind=instance.kind, refs=instance.refs)
    bases = frame.ask((index.CLASS_FACTS, instance.refs[0][1]))[1]
    models = [frame.models.function(frame.models.canonical(base)) for base in bases]
    if settings := next((each for each in models if each and each.does == "namespace"), None):
        return v.changed(instance, fields=library.apply(frame, settings, call).fields)
    if part := next((each for each in models if each and each.does == "page-part"), None):
        library.apply(frame, part, call)
    else:
        library.call_unknown(frame, call)
    fields = {f".{name}": each.value for name, each in call.keywords.items() if each.value.notable}
    return v.changed(instance, fields=v.sorted_fields(fields))


def _fill_record(
    frame: Frame, instance: Value, identifier: str, names: tuple[str, ...], call: Call
) -> Value:
    fields = {}
    positional = _positional(frame, identifier, names) if call.positional() else []
    for position, name in enumerate(names):
        place = positional.index(name) if name in positional else None
        given = call.find((place, (name, name.lstrip("_"))))
        if given is None:
            value = _default(frame, identifier, name, call)
            if call.star_keywords is not None:
                value = v.join(value, values_of(call.star_keywords.value))
        else:
            value = given.value
            frame.want(value, v.KEPT)
            _share_with_class(frame, instance, name, given)
        has_more_to_tell = value.unstable or value.offers & v.KEPT
        # A value that replaces an unstable default must be remembered to have done so.
        replaces = given is not None and _default(frame, identifier, name, call).notable
        if has_more_to_tell or replaces or (given and is_seed_name(name)):
            fields[f".{name}"] = v.changed(
                portable(value, is_seed_name(name)), kind=value.kind or v.TEXT
            )
            if not has_more_to_tell and not value.tainted and not is_seed_name(name):
                fields[f".{name}"] = v.make(v.UNKNOWN | v.TEXT)
        if not value.notable and switches.is_switch(frame, name):
            frame.want(value, v.FLAGS)
            setting = value if given else _literal_default(frame, identifier, name, call)
            if setting.kind in (v.BOOL, v.NONE):
                fields[f".{name}"] = portable(setting, True)
        if instance.kind & v.TUPLE:
            fields[f"#{position}"] = value
    return v.changed(instance, fields=v.sorted_fields(fields))


def _positional(frame: Frame, identifier: str, names: tuple[str, ...]) -> list[str]:
    others = classes.fields_with(frame, identifier, "init", False)
    others += classes.fields_with(frame, identifier, "kw_only", True)
    return [name for name in names if name not in others]


def _finish_record(frame: Frame, identifier: str, variable: Node, call: Call) -> None:
    """`__post_init__` takes the fields that are only there for it."""
    finisher = classes.method_of(frame, identifier, "__post_init__")
    extra = [each[0] for each in finisher.parameters[1:]] if finisher else []
    fields = frame.ask((index.CLASS_FACTS, identifier))[3]
    names = _positional(frame, identifier, fields) if extra else []
    given = [call.find((names.index(each) if each in names else None, (each,))) for each in extra]
    arguments = [each or call.made(v.ANYTHING) for each in given]
    frame.call_special(Argument(frame.env[_NEW], variable), "__post_init__", *arguments)
    frame.call_special(Argument(frame.env[_NEW], variable), "__attrs_post_init__")


def _default(frame: Frame, identifier: str, name: str, call: Call) -> Value:
    value = NOTHING
    for definition in frame.ask((index.MEMBER, identifier, name))[0]:
        if definition[0] == "variable":
            value = cells.read(frame, (CLASS_CELL, definition[1], name), call.node)
    return value


def _literal_default(frame: Frame, identifier: str, name: str, call: Call) -> Value:
    written = displays.in_classes(frame, v.reference(v.EXACT, identifier), name)
    is_literal = len(written) == 1 and written[0][0] == n.CONSTANT and not call.star_keywords
    return v.constant_value(written[0][2]) if is_literal else v.ANYTHING


def _share_with_class(frame: Frame, instance: Value, name: str, given: Argument) -> None:
    """The class's methods learn the field's type, and of what could escape through it."""
    if given.value.notable:
        value = keep_labels(
            given.value, lambda label: label.level == levels.SET or label.can_escape
        )
        for cell in layout.attribute_cells(frame, instance, name):
            cells.write(frame, (ATTRIBUTE_CELL, cell[1], name), value, given.node)


def initialised(frame: Frame, instance: Value, identifier: str, call: Call) -> Value | None:
    """After `super().__init__(...)`, where that is a record's or a builtin container's."""
    _, bases, _, fields = frame.ask((index.CLASS_FACTS, identifier))
    if classes.is_record(frame, identifier):
        return _fill_record(frame, instance, identifier, fields, call)
    empty = _empty(frame, identifier, bases, call)
    if not empty.kind & v.CONTAINER:
        return None
    content = _fill_inherited(frame, empty, call)
    return v.changed(v.join(instance, content), refs=instance.refs)
