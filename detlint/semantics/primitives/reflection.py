"""`getattr` and `setattr`, and which attributes a computed name may mean."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import of_comparison, union
from detlint.domain.summary import ATTRIBUTE_CELL
from detlint.domain.values import ANYTHING, Value, join, labelled
from detlint.heap import attributes, cells, exits, layout, namespaces, places
from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import contains, name_of, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame, Loop
from detlint.models import Model
from detlint.names import index
from detlint.semantics import (
    displays,
    temporaries,
)
from detlint.semantics.registry import primitive

_LISTING: Final = ("builtins.vars", "builtins.dir", "dataclasses.fields", "attrs.fields")


@primitive("getattr")
def _getattr(frame: Frame, call: Call, model: Model) -> Value:
    owner, name, default = call.get("0"), call.value("1"), call.get("2")
    if frame.key.endswith(".__getattr__") or call.value().unstable:
        frame.want(name, v.CONSTANTS)
        frame.want(call.value(), v.IDENTITY)
    if owner is not None and type(name.constant) is str and name.constant.isidentifier():
        # With a default, the object may be anything, so the name is no guide to its class.
        is_probe = default is not None and not owner.value.refs and not owner.value.fields
        if is_probe:
            loose = cells.read(frame, (ATTRIBUTE_CELL, "", name.constant), call.node)
            found = v.part_of(join(ANYTHING, loose), owner.value.parameters)
        else:
            found = attributes.load(frame, owner, name.constant, call.node)
    else:
        found = labelled(ANYTHING, of_comparison(union(name.labels, call.value().labels)))
        if owner is not None and len(call.arguments) > 1:
            written = temporaries.definition_of(frame, call.arguments[1].node)
            found = join(found, _by_prefix(frame, owner, written))
            for listed in _looped_names(frame, owner, written):
                found = join(found, attributes.load(frame, owner, listed, call.node))
    if owner is not None and places.as_place(owner.node) and found.field(v.RECEIVER):
        frame.wrapped[call.node[1]] = owner.node
    return found if default is None else join(found, default.value)


def _looped_names(frame: Frame, owner: Argument, name: Node) -> list[str]:
    """Those that a loop takes from a literal, or from the owner itself, as `fields(owner)` does."""
    loop = displays.loop_of(frame, name[2] if name[0] == n.ATTRIBUTE else name)
    if loop is None or loop.source is None:
        return []
    source = temporaries.resolved(frame, loop.source)
    is_its_own = contains(source, owner.node)
    if is_its_own and source[0] == n.ATTRIBUTE and source[3] != "__dict__":
        names = displays.of_classes(frame, owner.value, source[3])
    elif is_its_own and _lists_attributes(frame, source):
        names = layout.declared_names(frame, owner.value)
    else:
        find = displays.keys if owner.value.unstable else displays.texts
        names = find(frame, loop.source) or []
    frame.want(owner.value, v.IDENTITY * bool(names or is_its_own))
    return _not_skipped(frame, loop, name, [each for each in names if each.isidentifier()])


def _lists_attributes(frame: Frame, source: Node) -> bool:
    called = [each[2] for each in walk(source) if each[0] == n.CALL]
    symbols = [symbol for each in called for symbol in namespaces.static_symbols(frame, each)]
    return any(each[0] == n.ATTRIBUTE and each[3] == "__dict__" for each in walk(source)) or any(
        each[0] == "external" and frame.models.canonical(each[1]) in _LISTING for each in symbols
    )


def _not_skipped(frame: Frame, loop: Loop, name: Node, names: list[str]) -> list[str]:
    """A test of the name either holds here, or is taken to have skipped the pass."""
    for test in _tests_in(loop.body):
        is_negated = test[0] == n.UNARY
        asked = test[3] if is_negated else test
        if asked[0] not in (n.CALL, n.COMPARE) or not contains(asked[2], name):
            continue
        if passes := displays.as_filter(frame, asked):
            holds = any(each is test for each in walk(tuple(frame.guards))) != is_negated
            names = [each for each in names if passes(each) == holds]
    return names


def _tests_in(body: Body) -> list[Node]:
    found = [test for each in walk(body) if each[0] == n.IF for test, _ in each[2]]
    found += [t for each in walk(body) if each[0] == n.COMPREHENSION for c in each[5] for t in c[2]]
    return [part for test in found for part in (test[3] if test[0] == n.BOOLEAN else (test,))]


def _by_prefix(frame: Frame, owner: Argument, name: Node) -> Value:
    """The methods that `"visit_" + kind` or `f"do_{command}"` may name."""
    first = (
        name[2][0] if name[0] == n.FORMAT and name[2] else name[2] if name[0] == n.BINARY else None
    )
    if first is None or first[0] != n.CONSTANT or type(first[2]) is not str:
        return v.NOTHING
    prefix = first[2].partition("%")[0]
    found = v.NOTHING
    if not owner.value.refs:
        frame.want(owner.value, v.IDENTITY)
    for tag, target in owner.value.refs if len(prefix) > 1 else ():
        if tag in (v.INSTANCE, v.EXACT):
            frame.might_want |= owner.value.parameters * v.IDENTITY
            for each in frame.ask((index.METHODS_STARTING, target, prefix)):
                found = join(found, attributes.load(frame, owner, each, name))
    return found


@primitive("setattr")
def _setattr(frame: Frame, call: Call, model: Model) -> Value:
    owner, name, stored = call.get("0"), call.value("1"), call.get("2")
    if owner is not None and stored is not None:
        if type(name.constant) is str and name.constant.isidentifier():
            places.put(frame, (n.ATTRIBUTE, call.node[1], owner.node, name.constant), stored.value)
        elif entries := _entries_copied(frame, call):
            for key, entry in entries:
                places.put(frame, (n.ATTRIBUTE, call.node[1], owner.node, key), entry)
        else:
            exits.hand_over(frame, stored.value, stored.node, "is stored by setattr()")
    return v.NONE_VALUE


def _entries_copied(frame: Frame, call: Call) -> list[tuple[str, Value]]:
    """In `for key, value in record.items(): setattr(owner, key, value)`."""
    table = frame.loops[-1].table if frame.loops and len(call.arguments) == 3 else None
    if table is None or name_of(call.arguments[1].node) != table.key:
        return []
    record = frame.env.get(table.candidates, ANYTHING)
    if places.mirror_of(frame, call.arguments[2].node) != table.entry:
        return []
    if record.item is not None and record.item.unstable:
        return []
    named = [(name[1:], part) for name, part in record.fields if name[0] == "["]
    return [(name, part) for name, part in named if name.isidentifier()]
