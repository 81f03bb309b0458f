"""What is left of a value where a test of its type holds, and where it does not."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.shapes import items_of
from detlint.domain.values import VARIES, Value
from detlint.heap import namespaces
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.names.scopes import Symbol
from detlint.semantics import containers

_KINDS: Final = {
    "set": v.SET,
    "list": v.LIST,
    "tuple": v.TUPLE,
    "dict": v.DICT,
    "str": v.TEXT,
    "int": v.INT,
    "float": v.FLOAT,
    "bool": v.BOOL,
}
_ABSTRACT: Final = {
    "typing.Sequence": ("list", "tuple"),
    "typing.Collection": ("list", "tuple", "set", "dict"),
    "typing.Iterable": ("list", "tuple", "set", "dict"),
}
_UNNAMED: Final = ("?", "")


def operands(test: Node) -> tuple[Node, Node, bool] | None:
    """The subject, the types, and whether a true test says that it is one of them."""
    if test[0] == n.CALL:
        is_one = name_of(test[2]) == "isinstance" and len(test[3]) == 2
        return (test[3][0], test[3][1], True) if is_one else None
    asked, (symbol, types) = test[2], test[3][0]
    if len(test[3]) > 1 or symbol[0] in "<>":
        return None
    is_positive = symbol in ("is", "==", "in")
    if asked[0] == n.ATTRIBUTE and asked[3] == "__class__":
        return asked[2], types, is_positive
    is_type = asked[0] == n.CALL and name_of(asked[2]) == "type" and len(asked[3]) == 1
    return (asked[3][0], types, is_positive) if is_type else None


def narrowed(frame: Frame, subject: Node, types: Node, holds: bool, value: Value) -> Value:
    symbols = _symbols(frame, types)
    names = {symbol[1] for symbol in symbols}
    forms = {
        (frame.models.annotations.get(frame.models.canonical(symbol[1])) or "?")
        if symbol[0] == "external"
        else symbol[0]
        for symbol in symbols
    }
    if value.refs and forms == {"class"} and (value.kind == v.OBJECT or not holds):
        return _of_classes(frame, value, names, holds)
    if not holds and "iterable" in forms:
        forms.update(*[_ABSTRACT.get(frame.models.canonical(str(name)), ()) for name in names])
    if not holds and _passes_by_as_frozen(value, names):
        forms -= {"set"}
    if not holds:
        return excluding(value, forms) if value.notable else value
    if forms == {"set"} and not value.kind & v.SET:
        made = containers.new_set(frame, items_of(value), subject, value.labels)
        return v.part_of(made, value.parameters)
    if forms <= _KINDS.keys():
        return of_forms(value, forms)
    if forms == {"?"} and value.kind == v.UNKNOWN and all(s[0] == "external" for s in symbols):
        return v.changed(value, constant=v.FOREIGN.constant)
    if forms == {"class"} and len(symbols) == 1 and _is_only_guessed(frame, value, names):
        known = v.changed(
            value, kind=v.OBJECT, constant=VARIES, refs=((v.INSTANCE, symbols[0][1]),)
        )
        return known if value.kind & v.UNKNOWN else v.NOTHING
    return value


def _is_only_guessed(frame: Frame, value: Value, classes: set[str]) -> bool:
    """Nothing is known of its class, or only that an earlier test asked for another."""
    return not value.refs or all(
        tag == v.INSTANCE
        and value.kind & v.UNKNOWN
        and classes.isdisjoint(frame.ask((index.CLASS_FACTS, name))[0])
        for tag, name in value.refs
    )


def lacking(frame: Frame, name: str, value: Value) -> Value:
    """Where `hasattr(value, name)` is false."""
    if not value.notable:
        return value
    refs = [
        (tag, target)
        for tag, target in value.refs
        if tag not in (v.EXACT, v.INSTANCE) or not frame.ask((index.MEMBER, target, name))[0]
    ]
    if len(refs) < len(value.refs):
        return _only(value, tuple(refs))
    forms = {each.__name__ for each in (set, list, tuple, dict) if hasattr(each, name)}
    return excluding(value, forms) if forms else value


def _symbols(frame: Frame, types: Node) -> list[Symbol]:
    if types[0] in (n.TUPLE, n.LIST, n.SET) and types[2]:
        return [symbol for each in types[2] for symbol in _symbols(frame, each)]
    if types[0] == n.BINARY:
        return _symbols(frame, (n.TUPLE, 0, (types[2], *[operand for _, operand in types[3]])))
    symbol = (namespaces.static_symbols(frame, types) or [_UNNAMED])[0]
    if symbol[0] != "variable" and name_of(types) not in frame.env:
        return [symbol]
    held = frame.evaluate(types)  # a tuple of types that has been given a name
    refs = [part.refs for _, part in held.fields] if held.kind == v.TUPLE else []
    if not refs or held.item or any(len(each) != 1 for each in refs):
        return [symbol]
    sorts = {v.CLASS: "class", v.EXTERNAL: "external", v.MODELLED: "external"}
    return [(sorts.get(tag, "?"), name) for ((tag, name),) in refs]


def _passes_by_as_frozen(value: Value, names: set[str]) -> bool:
    """A frozenset is no `set`. The reverse cannot be told, since not every frozenset is marked."""
    sets = {name for name in names if str(name).endswith(("set", "Set"))}
    return value.kind == v.SET and bool(value.field(v.NOT_PLAIN)) and sets == {"builtins.set"}


def _of_classes(frame: Frame, value: Value, classes: set[str], holds: bool) -> Value:
    def remains(tag: str, name: str) -> bool:
        if tag not in (v.EXACT, v.INSTANCE):
            return True
        is_one = not classes.isdisjoint(frame.ask((index.CLASS_FACTS, name))[0])
        return is_one == holds or (holds and tag == v.INSTANCE)

    return _only(value, tuple([ref for ref in value.refs if remains(*ref)]))


def _only(value: Value, refs: tuple[v.Ref, ...]) -> Value:
    if refs:
        return v.changed(value, refs=refs)
    rest = value.kind & ~v.OBJECT
    return v.changed(value, kind=rest, refs=(), constant=VARIES, fields=()) if rest else v.NOTHING


def of_forms(value: Value, forms: set[str]) -> Value:
    if not forms <= _KINDS.keys():
        return value
    kind = sum(_KINDS[form] for form in forms)
    if not value.kind & (kind | v.UNKNOWN | v.OBJECT):
        return v.NOTHING
    if not kind & v.CONTAINER:
        return v.make(kind, labels=levels.of_content(value.labels), parameters=value.parameters)
    labels = tuple(each for each in value.labels if each.level != levels.SET or kind & v.SET)
    kind = value.kind & (kind | v.DEFAULTING) or kind
    item = value.item or (v.ANYTHING if value.kind & (v.UNKNOWN | v.OBJECT) else None)
    return v.changed(value, kind=kind, labels=labels, item=item, refs=(), constant=VARIES)


def excluding(value: Value, forms: set[str]) -> Value:
    kind = value.kind & ~sum(_KINDS.get(form, 0) for form in forms)
    if not kind & ~v.DEFAULTING:
        return v.NOTHING
    labels = tuple(each for each in value.labels if each.level != levels.SET or "set" not in forms)
    if not kind & (v.CONTAINER | v.OBJECT | v.UNKNOWN):
        return v.make(kind, labels=levels.of_content(labels), parameters=value.parameters)
    if ("dict" in forms or value.kind & v.CONTAINER) and not kind & (v.CONTAINER | v.OBJECT):
        value = v.changed(value, item=None, key=None, fields=())
    return v.changed(value, kind=kind, labels=labels)
