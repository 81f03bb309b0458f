"""What turning a value into text or bytes reveals of it."""

import re
import string
from typing import Final, NamedTuple

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import DEFAULT_REPR, Labels, frozen, new_label, of_content, union
from detlint.domain.shapes import carried_labels, keys_of
from detlint.domain.values import Value
from detlint.heap import attributes, classes, exits
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.rules.doubts import COLLAPSED, CROWDED
from detlint.semantics import containers

_MAX_DEPTH: Final = 5
_FEW_ATTRIBUTES: Final = 12
_PERCENT_KEY: Final = re.compile(r"%\((\w+)\)")


class Style(NamedTuple):
    special: tuple[str, ...]  # the methods that an instance is asked for
    sorts_keys: bool = False
    sorts_sets: bool = False
    opens_objects: bool = True  # writes all attributes of an instance, not a choice of them
    leaves: tuple[str, ...] = ()  # what it does not sort after all: variants, tallies, mixed
    converter: Argument | None = None  # what a serialiser calls for an object that it cannot write


STR: Final = Style(("__format__", "__str__", "__repr__"))
REPR: Final = Style(("__repr__",))
DATA: Final = Style(())  # a serialiser, which writes an instance's attributes


def render(frame: Frame, shown: Argument, style: Style = STR) -> Labels:
    value = shown.value
    if value.parameters and style.special:
        frame.want(value, v.ADDRESS)
    if not value.notable:
        return ()
    return frozen(
        _reveal(frame, Argument(exits.without_volatile(frame, value), shown.node), style, 0)
    )


def _reveal(frame: Frame, shown: Argument, style: Style, depth: int) -> Labels:
    value = shown.value
    if not value.notable:
        return ()
    if depth > _MAX_DEPTH:
        # An object may leave out of its text just the attribute that varies.
        doubt = CROWDED if value.offers & v.ADDRESS or (value.item or value).refs else COLLAPSED
        return levels.doubted(of_content(carried_labels(value)), doubt)
    labels = of_content(value.labels)
    is_sorted = (style.sorts_keys and value.kind & v.CONTAINER == v.DICT) or (
        style.sorts_sets and value.kind & v.CONTAINER == v.SET
    )
    if not is_sorted or (style.leaves and _is_left_unsorted(value, style.leaves)):
        labels = union(labels, containers.order_of(frame, value, shown.node, is_shown=True))
    inner = style._replace(special=REPR.special) if style.special else style
    parts = [part for name, part in value.fields if name[0] in "[#"]
    for part in (*parts, value.key, value.item):
        if part is not None:
            labels = union(labels, _reveal(frame, Argument(part, shown.node), inner, depth + 1))
    for tag, name in value.refs:
        labels = union(labels, _reveal_object(frame, shown, (tag, name), style, depth))
    return labels


def _is_left_unsorted(value: Value, leaves: tuple[str, ...]) -> bool:
    keys = keys_of(value).kind if value.kind & v.DICT else 0
    found = {
        "variants": value.field(v.NOT_PLAIN) is not None,
        "tallies": bool(value.kind & v.DEFAULTING),
        "mixed": bool(keys & v.TEXT and keys & v.NUMBER and not keys & v.UNKNOWN),
    }
    return any(found[each] for each in leaves)


def _reveal_object(frame: Frame, shown: Argument, ref: v.Ref, style: Style, depth: int) -> Labels:
    tag, name = ref
    value = shown.value
    if tag == v.FUNCTION or ref == (v.LIBRARY, "builtins.object"):
        return address(frame, shown) if style.special and _is_surely(value, tag) else ()
    if tag == v.METHOD and style.special and value.kind == v.OBJECT:  # it shows its receiver
        receiver = Argument(value.field(v.RECEIVER) or v.ANYTHING, shown.node)
        return _reveal(frame, receiver, REPR, depth + 1)
    if tag not in (v.INSTANCE, v.EXACT):
        fields = [part for field, part in value.fields if field[0] == "."]
        found = [_reveal(frame, Argument(part, shown.node), style, depth + 1) for part in fields]
        return (
            levels.normalise(label for labels in found for label in labels)
            if tag == v.LIBRARY
            else ()
        )
    if not style.opens_objects:
        return _of_public_attributes(frame, shown)
    instance = Argument(v.changed(value, refs=(ref,)), shown.node)
    for special in style.special:
        text = frame.call_special(instance, special)
        if text is not None:
            return text.labels
    state = None if style.special else _converted(frame, instance, style.converter)
    if state is not None:
        return _reveal(frame, Argument(state, shown.node), style, depth + 1)
    _, bases, decorators, _ = frame.ask((index.CLASS_FACTS, name))
    plain_bases = frame.models.words["plain-bases"]
    if style.special and not decorators and all(base in plain_bases for base in bases):
        # What an error is about is seldom of the type that was expected.
        is_sure = tag == v.EXACT or (
            not frame.raising and _has_default_repr(frame, value, name, style)
        )
        is_one_of_many = value.kind & v.TEXT and (depth or value.kind & v.CONTAINER)
        return address(frame, shown) if is_sure and not is_one_of_many else ()
    # Through a plain object's attributes a whole application can often be reached.
    if (style.special or (depth > 1 and tag != v.EXACT)) and not classes.is_record(frame, name):
        return ()
    inner = style._replace(special=REPR.special) if style.special else style
    document = exits.without_volatile(frame, attributes.as_dict(frame, instance, shown.node))
    is_repr = style.special and document.unstable
    for hidden in classes.fields_with(frame, name, "repr", False) if is_repr else ():
        document = v.with_field(document, f"[{hidden}", None)
    return _reveal(frame, Argument(document, shown.node), inner, depth + 1)


def _of_public_attributes(frame: Frame, shown: Argument) -> Labels:
    """What unseen code is likely to show of an instance."""
    labels: Labels = ()
    fields = attributes.as_dict(frame, shown, shown.node).fields
    for name, part in fields:
        if part.tainted and not name.startswith("[_"):
            labels = union(labels, containers.order_of(frame, part, shown.node))
            labels = union(labels, carried_labels(part))
    labels = levels.doubted(labels, CROWDED * (len(fields) > _FEW_ATTRIBUTES))
    return tuple([label for label in labels if label.code != "DET205"])  # ids are for bookkeeping


def _converted(frame: Frame, instance: Argument, converter: Argument | None) -> Value | None:
    """What a serialiser writes in an instance's place."""
    if converter is None or not converter.value.refs:
        return frame.call_special(instance, "__getstate__")
    call = Call(instance.node, "default", [instance])
    tag, name = converter.value.refs[0]
    if tag == v.CLASS:
        encoder = call.made(v.reference(v.INSTANCE, name))
        return frame.call_special(encoder, "default", call=call)
    return frame.call_value(converter, call)


def _is_surely(value: Value, tag: str) -> bool:
    """A list of functions is filled from parameters, so that its items may also be unknown."""
    return value.kind == v.OBJECT or (tag == v.FUNCTION and value.kind == v.OBJECT | v.UNKNOWN)


def _has_default_repr(frame: Frame, value: Value, name: str, style: Style) -> bool:
    """For an instance of the class or a subclass."""
    if value.kind & v.CONTAINER or len(value.refs) > 1:
        return False
    if frame.ask((index.MEMBER, name, "__new__"))[0]:  # which may make something else
        return False
    return all(frame.ask((index.MEMBER, name, each))[1] == () for each in style.special)


def address(frame: Frame, shown: Argument) -> Labels:
    return (new_label(levels.TOKEN, "DET205", frame.site(shown.node), DEFAULT_REPR),)


def render_all(frame: Frame, shown: list[Argument], style: Style = STR) -> Labels:
    labels: Labels = ()
    for argument in shown:
        labels = union(labels, render(frame, argument, style))
    return labels


def percent_arguments(frame: Frame, template: Value, operand: Argument) -> Labels:
    value = operand.value
    text = template.constant if type(template.constant) is str else ""
    style = REPR if "%r" in text and "%s" not in text else STR
    keys = _PERCENT_KEY.findall(text)
    if keys or (value.kind & v.DICT and "%s" not in text and "%r" not in text):
        return _named_parts(frame, operand, keys or None)
    if value.kind == v.TUPLE and value.fields:
        shown = [Argument(part, operand.node) for _, part in value.fields]
        return union(frozen(value.labels), render_all(frame, shown, style))
    return render(frame, operand, style)


def _named_parts(frame: Frame, mapping: Argument, keys: list[str] | None) -> Labels:
    names = [v.constant_value(key) for key in keys] if keys is not None else [v.SOME_TEXT]
    parts = [containers.item_at(frame, mapping, name) for name in names]
    return render_all(frame, [Argument(part, mapping.node) for part in parts])


def format_arguments(frame: Frame, template: Value, call: Call) -> Labels:
    """For str.format: only what the template names is shown, if the template is known."""
    if not any(argument.value.notable for argument in call.everything()):
        return render_all(frame, call.everything())
    replacements = _replacement_fields(template.constant)
    if replacements is None:
        labels = render_all(frame, [*call.positional(), *call.keywords.values()])
        rest = call.star_keywords
        return union(labels, _named_parts(frame, rest, None)) if rest else labels
    labels = ()
    for position, (field, conversion) in enumerate(replacements):
        first, *path = re.split(r"[.\[]", field)
        argument = call.get(first or str(position))
        if argument is None and call.star_keywords is not None:
            labels = union(labels, _named_parts(frame, call.star_keywords, [first]))
        if argument is not None:
            for step in path:
                argument = Argument(_step(frame, argument, step), argument.node)
            labels = union(labels, render(frame, argument, REPR if conversion == "r" else STR))
    return labels


def _replacement_fields(template: object) -> list[tuple[str, str | None]] | None:
    if type(template) is not str:
        return None
    try:
        parsed = list(string.Formatter().parse(template))
    except ValueError:
        return None
    return [(field, conversion) for _, field, _, conversion in parsed if field is not None]


def _step(frame: Frame, owner: Argument, step: str) -> Value:
    if not step.endswith("]"):
        return attributes.load(frame, owner, step, owner.node) if step else owner.value
    key = step[:-1]
    return containers.item_at(frame, owner, v.constant_value(int(key) if key.isdecimal() else key))
