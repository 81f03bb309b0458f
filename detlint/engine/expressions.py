"""The value of each kind of expression."""

from collections.abc import Callable
from functools import lru_cache
from typing import Final

from detlint.domain import contents, messages, trail
from detlint.domain import values as v
from detlint.domain.labels import SCRATCH, Labels, frozen, of_comparison, of_content, union
from detlint.domain.shapes import bounded, keep_labels, without_positions
from detlint.domain.values import ANYTHING, NOTHING, Value, join, labelled, make
from detlint.engine import assignment, calls, comprehensions, conditions, narrowing
from detlint.heap import attributes, classes, lending, places, switches, variables
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.machine.arguments import Argument
from detlint.machine.environments import merge
from detlint.machine.frame import Frame
from detlint.semantics import (
    carrying,
    containers,
    displays,
    effects,
    operators,
    outputs,
    rendering,
    sorting,
)

Handler = Callable[[Frame, Node], Value]
_MAX_POSITIONS: Final = 12
_MAX_ROW_ITEM: Final = 8  # parts; a list of larger things is hardly a record


def _constant(frame: Frame, node: Node) -> Value:
    return v.constant_value(node[2])


def _attribute(frame: Frame, node: Node) -> Value:
    base = node[2]
    value = attributes.load(frame, Argument(frame.evaluate(base), base), node[3], node)
    if value.labels:
        value = sorting.past_its_ties(frame, node, value)
    return carrying.as_read(frame, node, value) if frame.unordered else value


def _item(frame: Frame, node: Node) -> Value:
    value = _subscript(frame, node)
    if value.labels:
        value = sorting.past_its_ties(frame, node, value)
    return carrying.as_read(frame, node, value) if frame.unordered else value


def _subscript(frame: Frame, node: Node) -> Value:
    _, _, base, key = node
    owner = Argument(frame.evaluate(base), base)
    index = frame.evaluate(key)
    if key[0] == n.SLICE and not (
        owner.value.refs and classes.defines(frame, owner.value, "__getitem__")
    ):
        if key[2] is None and key[3] is None:
            whole = without_positions(owner.value) if key[4] else owner.value
            return v.changed(whole, parameters=0)
        known = contents.positions(owner.value) if owner.value.tainted else []
        if known and key[4] is None and all(not each or _is_number(each) for each in key[2:4]):
            known = known[slice(*[each and each[2] for each in key[2:4]])]
            return contents.row(known) if known and owner.value.kind == v.LIST else _record(*known)
        part = containers.sliced(frame, owner, index.labels)
        # From a computed start to the end of a path is what lies below its folder.
        is_tail = key[2] is not None and key[2][0] != n.CONSTANT and key[3] is None
        return keep_labels(part, lambda label: label.level != SCRATCH) if is_tail else part
    value = owner.value
    if value.refs:
        found = frame.call_special(owner, "__getitem__", Argument(index, key))
        if found is not None:
            return found
        if made := frame.call_special(owner, "__missing__", Argument(index, key)):
            return join(made, containers.item_at(frame, owner, index))
    if frame.unordered and value.fields and value.field(containers.NUMBERING):
        order = effects.key_order(frame, base, node)
        value = labelled(effects.with_entries_labelled(value, frozen(order)), order)
        places.mutate(frame, base, value)
        owner = Argument(value, base)
    elif value.kind & v.DEFAULTING and key[0] != n.CONSTANT and frame.adding:
        order = effects.key_order(frame, base, node)
        places.mutate(frame, base, labelled(contents.with_item(value, index, NOTHING), order))
    if value.fields and value.offers & v.CALLEE:  # a table of functions
        frame.might_want |= index.parameters * v.CONSTANTS
    if value.tainted and _is_number(key) and -len(known := contents.positions(value)) <= key[2] < 0:
        return known[int(key[2])]
    if value.tainted and key[0] != n.CONSTANT:
        if frame.mirrors and (entry := places.mirror_of(frame, node)):
            return labelled(frame.env[entry], of_comparison(index.labels))
        return containers.item_under(frame, owner, Argument(index, key))
    return containers.item_at(frame, owner, index)


def _is_number(node: Node) -> bool:
    return node[0] == n.CONSTANT and type(node[2]) is int


def _slice(frame: Frame, node: Node) -> Value:
    labels: Labels = ()
    for bound in node[2:]:
        if bound is not None:
            labels = union(labels, of_comparison(frame.evaluate(bound).labels))
    return make(v.UNKNOWN, labels=labels)


def _elements(frame: Frame, elements: tuple[Node, ...]) -> tuple[Value, Labels]:
    item = NOTHING
    labels: Labels = ()
    for element in elements:
        if element[0] == n.STARRED:
            spread = containers.listed(frame, Argument(frame.evaluate(element[2]), element[2]))
            item = join(item, messages.following(item, spread.item or NOTHING))
            labels = union(labels, spread.labels)
        else:
            item = join(item, messages.following(item, frame.evaluate(element)))
    return item, labels


def _tuple(frame: Frame, node: Node) -> Value:
    elements = node[2]
    if len(elements) > _MAX_POSITIONS or any(element[0] == n.STARRED for element in elements):
        return bounded(v.sequence(*_elements(frame, elements), v.TUPLE))
    return _record(*[frame.evaluate(element) for element in elements])


@lru_cache(maxsize=4096)
def _record(*parts: Value) -> Value:
    return bounded(v.record(*parts))


def _list(frame: Frame, node: Node) -> Value:
    elements = node[2]
    if not 1 < len(elements) <= _MAX_POSITIONS or any(each[0] == n.STARRED for each in elements):
        return bounded(v.sequence(*_elements(frame, elements)))
    item, parts = NOTHING, []
    for element in elements:
        parts.append(messages.following(item, frame.evaluate(element)))
        item = join(item, parts[-1])
    is_row = item.tainted and item.size <= _MAX_ROW_ITEM and not all(e.tainted for e in parts)
    is_row |= len(item.refs) > 1 and bool(item.offers & v.KEPT) and item.depth <= 1  # stages
    return bounded(contents.row(parts) if is_row and not item.kind & v.DICT else v.sequence(item))


def _set(frame: Frame, node: Node) -> Value:
    item, labels = _elements(frame, node[2])
    made = containers.new_set(frame, item, node, labels)
    is_single = len(node[2]) == 1 and node[2][0][0] != n.STARRED
    return v.changed(made, constant=v.SINGLETON) if is_single else made


def _dict(frame: Frame, node: Node) -> Value:
    result = make(v.DICT)
    fields: dict[str, Value] = {}
    for key, source in node[2]:
        value = frame.evaluate(source)
        if key is None:
            result = v.changed(result, fields=v.sorted_fields(fields))
            entries = containers.as_mapping(frame, Argument(value, source))
            result = containers.overridden(frame, result, entries, value)
            fields = dict(result.fields)
        elif key[0] == n.CONSTANT and type(key[2]) is str:
            fields["[" + key[2]] = value
        elif value.tainted and (name := _named_key(frame, key)):
            fields[name] = value
        else:
            result = contents.with_item(
                result, v.changed(frame.evaluate(key), constant=v.VARIES), value
            )
    result = v.changed(result, fields=v.sorted_fields(fields)) if fields else result
    if not messages.KEYS.isdisjoint(fields):
        for name in ("[role", "[content") if "[role" in fields else ():
            frame.want(fields.get(name, NOTHING), v.CONSTANTS)
        result = messages.recognised(result)
    result = bounded(result)
    return (
        result if len(node[2]) == 1 and node[2][0][0] else containers.new_dict(frame, result, node)
    )


def _named_key(frame: Frame, key: Node) -> str | None:
    """The field for a key that a module or a class has given a name."""
    if key[0] != n.ATTRIBUTE and (key[0] != n.GLOBAL or frame.loops):
        return None
    text = displays.as_key(frame, Argument(frame.evaluate(key), key)).constant
    return "[" + text if type(text) is str else None


def _format(frame: Frame, node: Node) -> Value:
    labels: Labels = ()
    for part in node[2]:
        if part[0] == n.FIELD:
            shown = Argument(frame.evaluate(part[2]), part[2])
            style = rendering.REPR if part[3] in ("r", "a") else rendering.STR
            labels = union(labels, rendering.render(frame, shown, style))
            if part[4] is not None:
                labels = union(labels, frame.evaluate(part[4]).labels)
    labels = labels and outputs.in_description(labels, node[2])
    return make(v.TEXT, labels=operators.in_pattern(outputs.in_name(labels, node[2]), node[2]))


def _unary(frame: Frame, node: Node) -> Value:
    value = frame.evaluate(node[3])
    if node[2] != "not":
        return make(value.kind, labels=of_content(value.labels))
    known = conditions.truth(frame, value)
    constant = v.VARIES if known is None else not known
    return make(v.BOOL, constant, labels=conditions.choice(value), parameters=value.parameters)


def _boolean(frame: Frame, node: Node) -> Value:
    _, _, symbol, operands = node
    result = NOTHING
    outer_env = frame.env
    for operand in operands[:-1]:
        value = frame.evaluate(operand)
        known = conditions.truth(frame, value)
        if known is None:
            result = join(result, _when(value, symbol == "or"))
            if operand[0] in (n.CALL, n.COMPARE, n.UNARY):
                frame.env = frame.env.copy() if frame.env is outer_env else frame.env
                narrowing.narrow(frame, operand, symbol == "and")
        elif known == (symbol == "or"):
            result = join(result, value)
            break
    else:
        result = join(result, frame.evaluate(operands[-1]))
    if frame.env is not outer_env:
        frame.env = merge(outer_env, frame.env)
    return result


def _when(value: Value, is_true: bool) -> Value:
    """What is left of an operand that ends an `and` or an `or`."""
    if is_true:
        return v.changed(value, kind=value.kind & ~v.NONE) if value.kind & v.NONE else value
    if value.notable and not value.kind & v.NUMBER:
        return v.part_of(ANYTHING, value.parameters)
    return value


def _conditional(frame: Frame, node: Node) -> Value:
    sources = frame.sources
    tested = frame.evaluate(node[2])
    known = conditions.truth(frame, tested)
    if known is not None:
        return frame.evaluate(node[3] if known else node[4])
    result, before, after = NOTHING, frame.env, None
    for holds, branch in ((True, node[3]), (False, node[4])):
        frame.env = before.copy()
        narrowing.narrow(frame, node[2], holds)
        result = join(result, frame.evaluate(branch))
        after = frame.env if after is None else merge(after, frame.env)
    frame.env = after or before
    switches.note_test(frame, node[2], node, frame.sources > sources)
    return labelled(result, conditions.choice(tested))


def _named(frame: Frame, node: Node) -> Value:
    value = frame.evaluate(node[3])
    assignment.assign(frame, node[2], Argument(value, node[3]))
    return value


def _await(frame: Frame, node: Node) -> Value:
    frame.suspends = True
    frame.awaited = node[2]
    return frame.evaluate(node[2])


def _yield(frame: Frame, node: Node) -> Value:
    value = v.NONE_VALUE if node[2] is None else frame.evaluate(node[2])
    if node[0] == n.YIELD:
        if frame.unordered and node[2] is not None:
            value = labelled(value, effects.first_of_its_kind(frame, node[2]))
        produced = v.sequence(value)
    else:
        produced = containers.listed(frame, Argument(value, node[2]))
    order = effects.sequence_labels(frame, node, trail.YIELDED_EACH) if frame.unordered else ()
    produced = labelled(produced, union(order, frame.condition))
    produced = frame.trail.step_all(produced, node[1], trail.YIELDED)
    outputs.expose(frame, produced, node, "is yielded by")
    frame.yielded = bounded(join(frame.yielded, produced))
    if frame.function.is_manager and node[2] is not None:
        frame.returned.add(places.handed_back(frame, node[2], value))
        lending.note_yield(frame, Argument(value, node[2]))
    return ANYTHING


def _class(frame: Frame, node: Node) -> Value:
    return v.reference(v.CLASS, f"{frame.path}::{node[2]}")


def _binary(frame: Frame, node: Node) -> Value:
    left = Argument(frame.evaluate(node[2]), node[2])
    for symbol, operand in node[3]:
        right = Argument(frame.evaluate(operand), operand)
        left = Argument(operators.apply(frame, symbol, left, right, node), node)
    if left.value.labels and left.value.kind == v.TEXT:
        parts = (node[2], *[operand for _, operand in node[3]])
        return v.changed(
            left.value,
            labels=operators.in_pattern(outputs.in_description(left.value.labels, parts), parts),
        )
    return left.value


HANDLERS: Final[dict[int, Handler]] = {
    n.CONSTANT: _constant,
    n.LOCAL: variables.load_local,
    n.GLOBAL: variables.load_global,
    n.ATTRIBUTE: _attribute,
    n.SUBSCRIPT: _item,
    n.SLICE: _slice,
    n.CALL: calls.evaluate_call,
    n.STARRED: lambda frame, node: frame.evaluate(node[2]),
    n.TUPLE: _tuple,
    n.LIST: _list,
    n.SET: _set,
    n.DICT: _dict,
    n.COMPREHENSION: comprehensions.comprehension,
    n.FORMAT: _format,
    n.BINARY: _binary,
    n.UNARY: _unary,
    n.BOOLEAN: _boolean,
    n.COMPARE: conditions.compare,
    n.CONDITIONAL: _conditional,
    n.NAMED: _named,
    n.AWAIT: _await,
    n.YIELD: _yield,
    n.YIELD_FROM: _yield,
    n.FUNCTION: variables.make_closure,
    n.CLASS: _class,
    n.DECORATE: calls.decorate,
    n.IMPORT: variables.load_import,
    n.OPAQUE: lambda frame, node: ANYTHING,
}
