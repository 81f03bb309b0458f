"""Templates. One whose text is a literal is read; any other is a place where we lose sight."""

import re
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, of_content, union
from detlint.domain.shapes import items_of, keys_of, values_of, without_order
from detlint.domain.summary import TEMPLATE
from detlint.domain.values import ANYTHING, Value, make
from detlint.heap import attributes, exits
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import containers, derivation, outputs, rendering
from detlint.semantics.registry import primitive

_TEXT: Final = "<text>"
_TAG: Final = re.compile(r"\{\{(.*?)\}\}|\{%[-+]?\s*(\w+)(.*?)%\}|\$\{?(\w+)", re.DOTALL)
_BINDING: Final = re.compile(r"\s*\(?([\w\s,]+?)\)?\s*(?:\bin\b|=)(.*)", re.DOTALL)
_USE: Final = re.compile(
    r"(?<![\w.|])([A-Za-z_]\w*)((?:\.\w+(?:\(\))?|\[['\"]\w+['\"]\])*)((?:\s*\|\s*\w+(?:\([^()]*\))?)*)"
)
_SORTING: Final = ("sort", "dictsort", "tojson")
_COUNTING: Final = ("length", "count", "min", "max", "sum")


@primitive("template", typed=True)
def _template(frame: Frame, call: Call, model: Model) -> Value:
    text = call.role(model, "text")
    if text is not None:
        frame.want(text.value, v.CONSTANTS)
    source = text.value if text else ANYTHING
    if call.receiver is not None:
        source = v.labelled(source, _from_environment(frame, call, call.receiver.value, source))
    return v.reference(v.TOOL, model.returns, ((_TEXT, source),))


def _from_environment(frame: Frame, call: Call, environment: Value, source: Value) -> Labels:
    """What the globals and filters that a template may name add to its text."""
    words = re.findall(r"\w+", source.constant) if type(source.constant) is str else None
    tables = [environment.field(name) or ANYTHING for name in (".globals", ".filters")]
    used = [
        call.made(entry)
        for table in tables
        for name, entry in table.fields
        if entry.notable and (words is None or name[1:] in words)
    ]
    return frozen(derivation.derive(frame, Call(call.node, call.name, used)).labels)


@primitive("render-template")
def _render_template(frame: Frame, call: Call, model: Model) -> Value:
    if model.option == "guessed" and any(name_of(each.node) == "self" for each in call.arguments):
        return derivation.derive(
            frame, call, call.receiver
        )  # a template takes variables, not `self`
    written = call.role(model, "text")
    text = (
        written.value if written else (call.receiver.value.field(_TEXT) if call.receiver else None)
    )
    text = text or ANYTHING
    frame.want(text, v.CONSTANTS if written else 0)
    skipped = (written, call.role(model, "request"))
    given = [argument for argument in call.everything() if argument not in skipped]
    if type(text.constant) is str and not re.search(
        r"\{%-?\s*(include|extends|import)", text.constant
    ):
        labels = _read(frame, text.constant, _variables(call, given))
    else:
        # A template looks its variables up by name.
        shown = [
            each
            if each in call.keywords.values() or not each.value.kind & v.DICT
            else Argument(without_order(each.value), each.node)
            for each in given
        ]
        labels = rendering.render_all(frame, shown, rendering.Style((), opens_objects=False))
        exits.escape(
            frame, labels, call.node, f"is handed to a template by {call.name}()", TEMPLATE
        )
        # The template may sort, so what comes out is only known to differ for other causes.
        labels = tuple(label for label in labels if label.code not in levels.ORDER_CODES)
    if model.output:
        outputs.emit(
            frame, model.output, labels, call.node, f"reaches {call.name}()", ordered=False
        )
    return make(v.TEXT, labels=union(labels, of_content(text.labels)))


def _variables(call: Call, given: list[Argument]) -> dict[str, Argument]:
    scope = dict(call.keywords)
    for mapping in given:
        if mapping not in call.keywords.values() or mapping is call.keywords.get("context"):
            for name, part in mapping.value.fields:
                scope[name[1:]] = Argument(part, mapping.node)
            if mapping.value.item is not None:
                scope["*"] = Argument(mapping.value.item, mapping.node)
    return scope


def _read(frame: Frame, text: str, scope: dict[str, Argument]) -> Labels:
    labels: Labels = ()
    for shown, keyword, rest, dollar in _TAG.findall(text):
        binding = _BINDING.match(rest) if keyword in ("for", "set") else None
        if binding is None:
            for use in _uses(frame, shown or dollar, scope):
                labels = union(labels, rendering.render(frame, use, rendering.STR))
            continue
        names = re.findall(r"\w+", binding[1])
        for use in _uses(frame, binding[2], scope)[:1]:
            parts = [use.value]
            if keyword == "for":
                item, order = containers.iterate(frame, use)
                labels = union(labels, frozen(order))
                parts = (
                    containers.unpacked(frame, Argument(item, use.node), len(names))
                    if names[1:]
                    else [item]
                )
            scope |= {
                name: Argument(part, use.node) for name, part in zip(names, parts, strict=False)
            }
    return labels


def _uses(frame: Frame, expression: str, scope: dict[str, Argument]) -> list[Argument]:
    found = []
    for name, path, filters in _USE.findall(re.sub(r"\|\s+", "|", expression)):
        variable = scope.get(name) or scope.get("*")
        if variable is not None:
            value = variable.value
            for step in re.findall(r"\w+", path):
                value = _step(frame, Argument(value, variable.node), step)
            for applied in re.findall(r"\|\s*(\w+)", filters):
                value = _filtered(frame, Argument(value, variable.node), applied)
            found.append(Argument(value, variable.node))
    return found


def _step(frame: Frame, owner: Argument, name: str) -> Value:
    value = owner.value
    if name in ("items", "keys", "values") and not value.refs and not value.field(f"[{name}"):
        pair = v.record(keys_of(value), values_of(value))
        item = {"items": pair, "keys": keys_of(value), "values": values_of(value)}[name]
        return v.sequence(item, value.labels)
    if value.kind & v.DICT:
        return containers.item_at(frame, owner, v.constant_value(name))
    return attributes.load(frame, owner, name, owner.node)


def _filtered(frame: Frame, source: Argument, name: str) -> Value:
    value = source.value
    if name in _COUNTING:
        return make(v.INT, labels=of_content(value.labels))
    if name == "dictsort":
        return v.sequence(v.record(keys_of(value), values_of(value)), of_content(value.labels))
    if name == "tojson":
        return make(v.TEXT, labels=rendering.render(frame, source, rendering.Style((), True)))
    return v.sequence(items_of(without_order(value))) if name in _SORTING else value
