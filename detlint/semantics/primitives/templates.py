"""The calls with which Python code sets up, loads and renders templates."""

import re
from string import Template
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label, Labels, frozen, of_content, union
from detlint.domain.values import ANYTHING, Value
from detlint.ir import nodes as n
from detlint.ir import templates as t
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, texts_among, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.rules.doubts import CASE_TIES
from detlint.semantics import derivation, displays, outputs, processors, rendering, templating
from detlint.semantics.registry import primitive
from detlint.semantics.templating import DIALECT, FOLDER, SOURCES, UNREAD, Variables

# The fields of a template.
_TEXT: Final = "<text>"
_CODE: Final = "<code>"  # has a reference for each template that it may be
_DOLLAR: Final = "dollar"  # the dialect of string.Template
_DELIMITER: Final = re.compile(
    r"(block|variable|comment)_(start|end)_string|line_(statement|comment)_prefix"
)
_FARTHEST: Final = 3  # variables between a path and where it is used


@primitive("template-loader", typed=True)
def _loader(frame: Frame, call: Call, model: Model) -> Value:
    fields = {}
    if sources := call.role(model, "sources"):
        frame.want(sources.value, v.CONSTANTS)
        fields[SOURCES] = _with_literals(frame, sources)
    folder = call.role(model, "folder")
    if names := _texts_behind(frame, folder.node) if folder else model.option.split():
        fields[FOLDER] = v.constant_value(names[-1].rstrip("/").rpartition("/")[2])
    return v.reference(v.TOOL, model.returns, v.sorted_fields(fields))


def _with_literals(frame: Frame, mapping: Argument) -> Value:
    """A global's value has lost its strings."""
    node, value = templating.written_as(frame, mapping.node), mapping.value
    for key, text in node[2] if node[0] == n.DICT else ():
        if key and key[0] == text[0] == n.CONSTANT and value.field(f"[{key[2]}") is None:
            value = v.with_field(value, f"[{key[2]}", v.constant_value(text[2]))
    return value


def _texts_behind(frame: Frame, node: Node, depth: int = _FARTHEST) -> list[str]:
    """The strings from which a path is put together, in order."""
    texts: list[str] = []
    for each in walk(node):
        if each[0] == n.CALL:
            named = [given for keyword, given in each[4] if keyword]
            is_open = callee_name(each) == "open"
            modes = each[3][each[2][0] != n.ATTRIBUTE :] if is_open else ()
            if named or modes or callee_name(each) in ("read_text", "decode"):
                paths = () if is_open and each[2][0] == n.ATTRIBUTE else each[3][: int(is_open)]
                return texts + _texts_behind(frame, (each[2], *paths), depth)
        texts += texts_among([each])
        if depth and name_of(each) and (source := templating.written_as(frame, each)) is not each:
            texts += _texts_behind(frame, source, depth - 1)
    return texts


@primitive("template-environment", typed=True)
def _environment(frame: Frame, call: Call, model: Model) -> Value:
    loader = call.value("loader")
    frame.want(loader, v.KEPT)
    fields = {name: part for name, part in loader.fields if name in (FOLDER, SOURCES)}
    fields[DIALECT] = v.constant_value(_jinja_dialect(call))
    return v.reference(v.TOOL, model.returns, v.sorted_fields(fields))


def _jinja_dialect(call: Call) -> str:
    """Empty if it cannot be told."""
    given = {key: a.value.constant for key, a in call.keywords.items() if _DELIMITER.fullmatch(key)}
    if any(each is v.VARIES for each in given.values()):
        return ""
    return t.jinja_with({key: each for key, each in given.items() if each and type(each) is str})


@primitive("template", typed=True)
def _template(frame: Frame, call: Call, model: Model) -> Value:
    environment = call.receiver.value if call.receiver else ANYTHING
    frame.want(environment, v.KEPT)
    fields = dict(environment.fields if environment.refs else ())
    if (own := call.role(model, "globals")) and own.value.notable:
        fields[".globals"] = v.join(fields.get(".globals", v.NOTHING), own.value)
    text = call.role(model, "text")
    fields[_TEXT] = text.value if text else ANYTHING
    if model.option == _DOLLAR:
        frame.want(fields[_TEXT], v.CONSTANTS)
        fields[DIALECT] = v.constant_value(_DOLLAR)
    else:
        found = sorted(set(_meant(frame, call, model, environment)))
        fields[_CODE] = v.make(v.OBJECT, refs=tuple([(v.TOOL, each) for each in found]))
    return v.reference(v.TOOL, model.returns, v.sorted_fields(fields))


def _meant(frame: Frame, call: Call, model: Model, environment: Value) -> list[str]:
    dialect = t.DJANGO if model.option == t.DJANGO else _jinja_dialect(call)
    if environment.field(DIALECT) is not None:
        dialect = templating.text_in(environment, DIALECT)
    name, text = call.role(model, "name"), call.role(model, "text")
    if not dialect or not (name or text):
        return [UNREAD]
    if name:
        found = templating.named(frame, name, environment, dialect)
    else:
        assert text is not None
        frame.want(text.value, v.CONSTANTS)
        found = [templating.of_text(frame, displays.literal(frame, text), dialect)]
        if text.value.constant is v.VARIES and found == [UNREAD]:
            found = _read_from_file(frame, text.node, dialect)
    if model.option == "guessed":  # a template with no variables is of another language
        functions = [each and frame.world.function(each) for each in found]
        return [
            e if f and f.parameters[1:] else UNREAD for e, f in zip(found, functions, strict=True)
        ]
    return found


def _read_from_file(frame: Frame, node: Node, dialect: str) -> list[str]:
    """As in `Template(path.read_text())`."""
    node = templating.written_as(frame, node)
    is_read = node[0] == n.CALL and callee_name(node) in ("read", "read_text")
    names = _texts_behind(frame, node) if is_read else []
    if not names:
        return [UNREAD]
    folder = v.make(v.OBJECT, fields=((FOLDER, v.constant_value("".join(names[-2:-1]))),))
    return templating.called(frame, names[-1], folder, dialect)


@primitive("render-template")
def _render_template(frame: Frame, call: Call, model: Model) -> Value:
    if model.option == "guessed" and any(name_of(each.node) == "self" for each in call.arguments):
        return derivation.derive(frame, call, call.receiver)  # a template takes no `self`
    template = call.receiver.value if call.receiver else ANYTHING
    frame.want(template, v.KEPT)
    written = call.role(model, "text")
    text = written.value if written else template.field(_TEXT) or ANYTHING
    found = [name for _, name in (template.field(_CODE) or ANYTHING).refs] or [UNREAD]
    if written or call.role(model, "name"):
        found = _meant(frame, call, model, ANYTHING)
    skipped = [call.role(model, role) for role in ("text", "name", "request")]
    given = [argument for argument in call.everything() if argument not in skipped]
    labels = of_content(text.labels)
    if templating.text_in(template, DIALECT) == _DOLLAR and type(text.constant) is str:
        labels = union(labels, _substituted(frame, text.constant, call, given))
    else:
        for each in found:
            labels = union(labels, _rendered(frame, each, template, call, model, given))
    if model.output:
        phrase = f"reaches {call.name}()"
        outputs.emit(frame, model.output, labels, call.node, phrase, ordered=False)
    return templating.text_of(labels)


def _rendered(
    frame: Frame, identifier: str, template: Value, call: Call, model: Model, given: list[Argument]
) -> Labels:
    tables = [template.field(name) or ANYTHING for name in (".globals", ".filters")]
    if identifier == UNREAD:
        shown = [e if e in call.keywords.values() else templating.looked_up(e) for e in given]
        phrase = f"is handed to a template by {call.name}()"
        used = [call.made(entry) for table in tables for _, entry in table.fields if entry.notable]
        added = derivation.derive(frame, Call(call.node, call.name, used)).labels
        return union(frozen(added), templating.hand_over(frame, shown, call, phrase))
    variables, rest = _variables(frame, call, given, call.role(model, "context"))
    shared = {name[1:]: call.made(part) for name, part in tables[0].fields if name[0] == "["}
    if "request" in model.roles and (model.output or call.role(model, "request")):
        shared |= processors.variables(frame, call)
    kept = tuple([field for field in template.fields if field[0] in (FOLDER, SOURCES)])
    settings = {templating.ENVIRONMENT: call.made(v.make(v.OBJECT, fields=kept))}
    settings |= {f"<filter>{name[1:]}": call.made(part) for name, part in tables[1].fields}
    labels = templating.run(frame, identifier, call, shared | variables | settings, rest)
    return levels.normalise(each for label in labels for each in _settled(frame, label))


def _variables(
    frame: Frame, call: Call, given: list[Argument], context: Argument | None
) -> tuple[Variables, Argument | None]:
    """Those whose names are known, and the value of any other."""
    named = {key: each for key, each in call.keywords.items() if each in given and each != context}
    variables, rest = {}, None
    for argument in given:
        value = argument.value
        frame.want(value, v.IDENTITY | v.KEPT)
        if argument in named.values():
            continue
        inherited = of_content(value.labels)
        for name, part in value.fields:
            if name[0] == "[" and name[1:2] not in "<":
                variables[name[1:]] = Argument(v.labelled(part, inherited), argument.node)
        if (other := v.labelled(value.item or ANYTHING, inherited)).notable:
            rest = Argument(v.join(rest.value, other) if rest else other, argument.node)
    return variables | {key: each for key, each in named.items() if key[:1] not in "<"}, rest


def _substituted(frame: Frame, text: str, call: Call, given: list[Argument]) -> Labels:
    variables, rest = _variables(frame, call, given, None)
    names = [each["named"] or each["braced"] for each in Template.pattern.finditer(text)]
    shown = [variables.get(name, rest) for name in names if name]
    return rendering.render_all(frame, [each for each in shown if each])


def _settled(frame: Frame, label: Label) -> list[Label]:
    """Whether items differ only in case can be seen if the set is written out."""
    maker = frame.world.function(label.origin[0]) if label.doubts & CASE_TIES else None
    for node in walk(maker.body) if maker else ():
        if node[0] == n.SET and node[1] == label.origin[1]:
            texts = set(texts_among(node[2]))
            if len({text.lower() for text in texts}) < len(texts):
                return [label._replace(doubts=label.doubts & ~CASE_TIES)]
            if all(item[0] == n.CONSTANT for item in node[2]):
                return []
    return [label]
