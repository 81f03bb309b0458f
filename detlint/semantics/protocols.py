"""The methods of lists, sets, dicts and texts, also on values whose type is not known."""

from collections.abc import Callable
from typing import Final

from detlint.domain import contents, messages
from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, of_comparison, of_content, of_order, union
from detlint.domain.shapes import items_of, keys_of, values_of, without_order
from detlint.domain.values import ANYTHING, NONE_VALUE, NOTHING, Value, join, labelled, make
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.semantics import (
    containers,
    dependence,
    derivation,
    displays,
    effects,
    integers,
    operators,
    outputs,
    passes,
    rendering,
    sorting,
)

Method = Callable[[Frame, Argument, Call], Value | None]
_METHODS: Final[dict[str, tuple[int, Method]]] = {}


def call(frame: Frame, receiver: Argument, name: str, given: Call) -> Value | None:
    """None if this is no builtin's method."""
    kinds, method = _METHODS.get(name, (0, None))
    if method is None or not (receiver.value.kind or v.UNKNOWN) & (kinds | v.UNKNOWN):
        return None
    given.name = name
    return method(frame, receiver, given)


def _method(kinds: int, names: str) -> Callable[[Method], Method]:
    def register(method: Method) -> Method:
        _METHODS.update(dict.fromkeys(names.split(), (kinds, method)))
        return method

    return register


def _change(frame: Frame, receiver: Argument, value: Value) -> Value:
    old = receiver.value
    if old.kind & v.UNKNOWN:
        frame.want(old, v.IDENTITY | v.LIBRARY_TYPE)
    if value is not old and (
        value.notable or old.notable or old.addresses or receiver.node[0] <= n.GLOBAL
    ):
        places.mutate(frame, receiver.node, value)
    return NONE_VALUE


@_method(v.LIST | v.TEXT, "append appendleft insert put put_nowait")
def _append(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if not given.arguments:
        return None
    if receiver.value.kind == v.TEXT:
        return _extend_bytes(frame, receiver, given)
    added = given.arguments[-1] if given.name == "insert" else given.arguments[0]
    frame.want(added.value, v.KEPT)
    labels = frame.condition
    is_passing = given.name == "append" and effects.is_taken_back(frame, receiver.node, given.node)
    if not is_passing and not effects.adds_the_same(frame, receiver.node, added.node):
        labels = effects.growth(frame, receiver.node, given.node)
    places.remember_holder(frame, added.node, places.any_item(receiver.node))
    item = messages.added_to(receiver.value, added.value) if given.name == "append" else added.value
    if frame.unordered:
        item = labelled(item, effects.first_of_its_kind(frame, added.node))
    return _change(frame, receiver, contents.with_element(receiver.value, item, labels))


def _extend_bytes(frame: Frame, receiver: Argument, given: Call) -> Value:
    labels = rendering.render_all(frame, given.arguments, rendering.DATA)
    labels = union(labels, frozen(effects.growth(frame, receiver.node, given.node)))
    return _change(frame, receiver, labelled(receiver.value, labels))


@_method(v.LIST | v.TEXT, "extend extendleft")
def _extend(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if len(given.arguments) != 1:
        return None
    if receiver.value.kind == v.TEXT:
        return _extend_bytes(frame, receiver, given)
    added = containers.listed(frame, given.arguments[0])
    labels = union(added.labels, effects.growth(frame, receiver.node, given.node))
    item = messages.added_to(receiver.value, values_of(added))
    return _change(frame, receiver, contents.with_element(receiver.value, item, labels))


@_method(v.SET, "add")
def _add(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if len(given.arguments) != 1 or given.keywords:
        return None
    if any(dependence.depends(given.arguments[0].node, loop) for loop in frame.unordered[-1:]):
        effects.shared_by(frame, receiver.node)
    added = given.arguments[0].value
    frame.want(added, v.NUMBERS * bool(receiver.value.kind & v.SET))
    added = integers.as_member(frame, added, given.arguments[0].node)
    return _change(frame, receiver, contents.with_element(receiver.value, added, frame.condition))


@_method(v.SET | v.DICT, "update symmetric_difference_update subtract")
def _update(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    value = receiver.value
    for other in given.positional():
        is_mapping = value.kind & v.DICT or (not value.kind & v.SET and other.value.kind & v.DICT)
        if is_mapping:
            value = _updated(frame, Argument(value, receiver.node), other, given)
        elif value.kind & v.SET or other.value.kind & (v.SET | v.LIST):
            value = contents.with_element(value, items_of(other.value), frame.condition)
        elif other.value.kind == v.TEXT:  # a digest
            order = effects.growth(frame, receiver.node, given.node)
            value = labelled(value, frozen(union(other.value.labels, order)))
        else:
            value = contents.with_element(value, values_of(without_order(other.value)))
    for name, argument in given.keywords.items():
        value = contents.with_item(value, v.constant_value(name), argument.value)
    return _change(frame, receiver, value)


def _updated(frame: Frame, mapping: Argument, other: Argument, given: Call) -> Value:
    is_tally = mapping.value.kind & v.DEFAULTING and (mapping.value.item or NOTHING).kind == v.INT
    added = tally(frame, other) if is_tally else containers.as_mapping(frame, other)
    if other.node[0] != n.DICT or added.key is not None:
        added = labelled(added, effects.growth(frame, mapping.node, given.node))
    if frame.unordered and not is_tally:
        added = effects.with_clashes(frame, mapping.node, Argument(added, other.node))
    return containers.overridden(frame, mapping.value, added, other.value)


def tally(frame: Frame, source: Argument) -> Value:
    key, order = containers.iterate(frame, source)
    labels = union(order, of_comparison(union(source.value.labels, key.labels)))
    return make(v.DICT | v.DEFAULTING, labels=labels, item=v.AN_INT, key=key)


@_method(v.SET, "union intersection difference symmetric_difference")
def _algebra(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    others = [argument.value for argument in given.arguments]
    others += [values_of(given.star.value)] if given.star else []
    if not any(value.kind & v.SET for value in (receiver.value, *others)):
        return None
    node = receiver.node
    if (
        node[0] == n.ATTRIBUTE
        and node[3] in ("columns", "index")
        and not receiver.value.kind & v.SET
    ):
        return None  # a table's labels, which stay in an order
    symbol = {"union": "|", "intersection": "&", "difference": "-"}.get(given.name, "^")
    return operators.set_algebra(frame, symbol, receiver.value, others, given.node)


@_method(v.CONTAINER, "discard remove difference_update intersection_update reverse rotate")
def _remove(frame: Frame, receiver: Argument, given: Call) -> Value:
    chosen = union(of_comparison(given.value().labels), frame.condition)
    if frame.unordered:
        chosen = union(chosen, effects.steered(frame, receiver.node))
    return _change(frame, receiver, labelled(contents.rearranged(receiver.value), chosen))


@_method(v.CONTAINER, "clear")
def _clear(frame: Frame, receiver: Argument, given: Call) -> Value:
    return _change(frame, receiver, contents.emptied(receiver.value))


@_method(v.CONTAINER, "copy")
def _copy(frame: Frame, receiver: Argument, given: Call) -> Value:
    return v.changed(receiver.value, parameters=0)


@_method(v.TUPLE, "_replace")
def _replace(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    """Of a named tuple, which holds each part under its name and under its position."""
    fields = dict(receiver.value.fields)
    if not all(f".{name}" in fields for name in given.keywords) or given.star_keywords:
        return None
    for name, new in given.keywords.items():
        same = [each for each in fields if each[0] == "#" and fields[each] is fields[f".{name}"]]
        fields |= dict.fromkeys([f".{name}", *same[: len(same) == 1]], new.value)
    return v.changed(receiver.value, fields=v.sorted_fields(fields), parameters=0)


@_method(v.TUPLE, "_asdict")
def _as_dict(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    value = receiver.value
    named = tuple([("[" + name[1:], part) for name, part in value.fields if name[0] == "."])
    return make(v.DICT, labels=value.labels, fields=named) if named and not value.refs else None


@_method(v.SET | v.VIEW, "issubset issuperset isdisjoint __contains__")
def _relation(frame: Frame, receiver: Argument, given: Call) -> Value:
    return labelled(v.A_BOOL, of_comparison(union(receiver.value.labels, given.value().labels)))


@_method(v.LIST, "sort")
def _sort(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if given.arguments:
        return None
    result = sorting.sort(frame, receiver, given.keywords.get("key"), given)
    if sorting.is_sorted(result):
        places.mark_sorted(frame, receiver.node)
    return _change(
        frame, receiver, v.changed(contents.rearranged(receiver.value), labels=result.labels)
    )


@_method(v.LIST | v.TUPLE | v.TEXT, "index count find rfind rindex")
def _position(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if not given.arguments:
        return None
    # What has these methods is no set, whatever was guessed of it.
    labels = union(levels.of_non_set(receiver.value.labels), of_comparison(given.value().labels))
    return labelled(v.AN_INT, of_comparison(labels if given.name == "count" else frozen(labels)))


@_method(v.LIST | v.SET | v.DICT, "pop popleft popitem get_nowait")
def _pop(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    value, index = receiver.value, given.value()
    if given.arguments and (value.kind & v.DICT or index.kind != v.INT):
        result = _get(frame, receiver, given)
        if value.fields:
            names = displays.choices(frame, given.arguments[0].node) or ()
            for key in map(v.constant_value, names) if names else (index,):
                places.remove_key(frame, receiver.node, key)
        return result
    if known := contents.positions(value):
        position = index.constant if given.arguments else -(given.name == "pop")
        if type(position) is int and -len(known) <= position < len(known):
            item = known.pop(position)
            _change(frame, receiver, contents.row(known) if known else contents.emptied(value))
            return item
    if value.fields:
        _change(frame, receiver, contents.rearranged(value))
    taken = _viewed(frame, receiver, "items") if given.name == "popitem" else value
    if given.name.startswith("get") and value.labels:
        passes.take_from_queue(frame, given.node, of_order(value.labels))
    if passes.is_drained(frame, given.node):
        return items_of(taken)
    if frame.unordered and value.kind == v.LIST and effects.hands_out(frame, receiver.node):
        order = effects.growth(frame, receiver.node, given.node, outlives=False)
        taken = labelled(taken, frozen(order))
    item = containers.picked(
        frame, Argument(taken, given.node if value.kind & v.SET else receiver.node)
    )
    return labelled(item, of_comparison(index.labels))


@_method(v.DICT | v.LIST, "get")
def _get(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    value = receiver.value
    if not given.arguments:
        return _pop(frame, receiver, given) if value.kind & v.LIST else None
    mapping = Argument(
        v.changed(value, kind=value.kind | v.DICT) if value.labels else value, receiver.node
    )
    found = containers.item_under(frame, mapping, given.arguments[0])
    default = given.get("1|default")
    if default is not None and default.value.kind == v.BOOL and value.parameters:
        frame.might_want |= value.parameters * v.CONSTANTS  # an option
        if not frame.generic and _has_key(frame, receiver, given):
            return found
        if not frame.generic and not found.kind:
            return v.part_of(default.value, value.parameters)
    if default is not None and default.value.unstable and _has_key(frame, receiver, given):
        return found
    if found is ANYTHING and default is not None and value.kind == v.DICT:
        return default.value
    return join(found, NONE_VALUE if default is None else default.value)


def _has_key(frame: Frame, mapping: Argument, given: Call) -> bool:
    key, value = given.value().constant, mapping.value
    frame.want(value, v.CONSTANTS * given.value("1|default").unstable)
    if type(key) is not str or value.constant == v.PATCHY:
        return False
    is_followed = mapping.node[0] <= n.GLOBAL and mapping.node[2] in frame.env
    if is_followed and value.kind == v.DICT:
        return value.field("[" + key) is not None
    return displays.has_key(frame, mapping.node, key)


@_method(v.DICT, "setdefault")
def _setdefault(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if not given.arguments:
        return None
    key, default = given.arguments[0], given.get("1") or given.made(NONE_VALUE)
    value = default.value
    if value.unstable and _has_key(frame, receiver, given):
        return containers.item_at(frame, receiver, key.value)
    order: Labels = ()
    if key.node[0] != n.CONSTANT:
        order = effects.key_order(frame, receiver.node, given.node)
    if frame.unordered:
        value = labelled(value, effects.first_wins(frame, receiver.node, key.node, default.node))
    if receiver.value.item or receiver.value.fields:
        mapping = Argument(v.changed(receiver.value, kind=v.DICT), receiver.node)
        old = containers.item_at(frame, mapping, key.value)
        value = value if old is ANYTHING else join(old, value)
    _change(frame, receiver, labelled(contents.with_item(receiver.value, key.value, value), order))
    return value


@_method(v.DICT, "keys values items iterkeys itervalues iteritems elements")
def _view(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    return None if given.arguments else _viewed(frame, receiver, given.name.removeprefix("iter"))


def _viewed(frame: Frame, receiver: Argument, name: str) -> Value:
    value = receiver.value
    if value.kind & v.UNKNOWN:
        value = containers.new_dict(frame, value, receiver.node)
    labels = levels.of_non_set(value.labels)
    if name == "values":
        return v.sequence(values_of(value), labels)
    item = v.record(keys_of(value), values_of(value)) if name == "items" else keys_of(value)
    return v.sequence(item, labels, v.VIEW)


@_method(v.DEFAULTING, "total")
def _total(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    is_tally = receiver.value.kind & v.DEFAULTING
    return labelled(v.AN_INT, of_content(receiver.value.labels)) if is_tally else None


@_method(v.DICT, "most_common")
def _most_common(frame: Frame, receiver: Argument, given: Call) -> Value:
    value = receiver.value
    ties = sorting.as_ties(frame, of_order(value.labels), given.node)
    labels = union(frozen(ties) if given.arguments else ties, of_content(value.labels))
    return v.sequence(v.record(keys_of(value), v.AN_INT), labels)


@_method(v.TEXT, "join")
def _join(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if len(given.arguments) != 1:
        return None
    item, order = containers.iterate(frame, given.arguments[0])
    labels = union(union(receiver.value.labels, item.labels), of_content(given.value().labels))
    return make(v.TEXT, labels=frozen(union(labels, order)))


@_method(v.TEXT, "format format_map")
def _format(frame: Frame, receiver: Argument, given: Call) -> Value:
    if given.name == "format_map" and given.arguments:
        mapping, given = given.arguments[0], given.with_arguments([])
        given.star_keywords = mapping
    labels = rendering.format_arguments(frame, displays.literal(frame, receiver), given)
    return make(v.TEXT, labels=union(of_content(receiver.value.labels), labels))


@_method(
    v.TEXT,
    "lower upper title capitalize casefold swapcase strip lstrip rstrip replace encode decode "
    "ljust rjust center zfill expandtabs removeprefix removesuffix translate hex",
)
def _transform(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if given.name == "replace" and len(given.arguments) < 2:
        return None
    if given.name == "encode" and receiver.value.field(messages.REQUEST):
        return receiver.value
    if given.name.endswith(("strip", "translate")):  # which characters counts, not their order
        given = given.with_arguments([])
    return make(v.TEXT, labels=frozen(derivation.derive(frame, given, receiver, paths=True).labels))


@_method(v.TEXT, "split rsplit splitlines partition rpartition")
def _split(frame: Frame, receiver: Argument, given: Call) -> Value:
    labels = of_content(receiver.value.labels)
    # Splitting what was joined from a set gives back the right items in any order.
    order = [
        each.at(levels.ORDER)
        for each in labels
        if each.code in levels.ORDER_CODES and each.level == levels.VALUE
    ]
    rest = [each for each in labels if each.code not in levels.ORDER_CODES]
    return v.sequence(make(v.TEXT, labels=tuple(rest)), levels.normalise(order))


@_method(v.TEXT, "startswith endswith isdigit isalpha isalnum isspace islower isupper isidentifier")
def _test(frame: Frame, receiver: Argument, given: Call) -> Value:
    return labelled(v.A_BOOL, of_comparison(receiver.value.labels))


@_method(v.UNKNOWN, "write writelines")
def _write(frame: Frame, receiver: Argument, given: Call) -> Value | None:
    if len(given.arguments) != 1:
        return None
    frame.want(receiver.value, v.IDENTITY)
    labels = rendering.render(frame, given.arguments[0], rendering.DATA)
    outputs.write(frame, receiver.value, receiver.node, labels, given.node, given.name)
    return ANYTHING
