"""Sorting, and whether a key leaves ties."""

from detlint.domain import labels as levels
from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import Label, Labels, at_level, frozen, normalise, of_content, union
from detlint.domain.shapes import carried_labels, items_of
from detlint.domain.trail import Edge
from detlint.domain.values import Value, labelled
from detlint.heap import classes, namespaces
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, shape, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame, Loop
from detlint.names import index
from detlint.semantics import containers, dependence

_ITEM = "<item>"
_UNRANKED = ("DET201", "DET202", "DET204", "DET205")  # unlike clocks, they do not rise


def sort(frame: Frame, iterable: Argument, key: Argument | None, call: Call) -> Value:
    item, order = containers.iterate(frame, iterable)
    labels = of_content(iterable.value.labels)
    if key is not None and key.value.kind != v.NONE:
        rank = frame.call_back(key, call.passing(item))
        inherited = {label[1:4] for label in carried_labels(item)}
        own = tuple(label for label in carried_labels(rank) if label[1:4] not in inherited)
        labels = union(labels, at_level(of_content(own), levels.ORDER))
        if order and _leaves_ties(frame, key, rank, iterable):
            labels = union(labels, as_ties(frame, order, call.node))
    elif item.kind == v.SET:  # `<` on sets asks for a subset, so that most pairs tie
        labels = union(labels, as_ties(frame, order, call.node))
    elif first := item.field("#0"):
        drawn = tuple([each for each in of_content(first.labels) if each.code in _UNRANKED])
        labels = union(labels, at_level(drawn, levels.ORDER))
    else:  # what is looked up by a token is stable, but not when the tokens decide the order
        tokens = tuple([each for each in item.labels if each.level == levels.TOKEN])
        labels = union(labels, at_level(tokens, levels.ORDER))
    return v.sequence(item, labels)


def extreme(frame: Frame, iterable: Argument, key: Argument | None, call: Call) -> Value:
    ranked = sort(frame, iterable, key, call)
    return labelled(ranked.item or v.ANYTHING, frozen(ranked.labels))


def as_ties(frame: Frame, order: Labels, node: Node) -> Labels:
    ties = []
    for label in order:
        tie = label
        if label.code in levels.ORDER_CODES - {"DET105", "DET106"}:
            tie = Label(
                levels.ORDER, "DET104", label.slot, frame.site(node), "", *label[5:7], node[1]
            )
            frame.trail.link(tie, Edge(label.doubts, 0, trail.TIED, "", label))
        ties.append(tie)
    return normalise(ties)


def _leaves_ties(frame: Frame, key: Argument, rank: Value, iterable: Argument) -> bool:
    if _is_score(frame, key, rank):
        return True
    return not (
        _is_total(frame, key, iterable.value)
        or _reads_every_field(frame, key, iterable.value)
        or _picks_a_name(frame, key, iterable.node)
    )


def _picks_a_name(frame: Frame, key: Argument, rows: Node) -> bool:
    """`itemgetter(1)`, where the function appends rows such as `(entry.path, entry.name)`."""
    function = frame.world.function(key.value.refs[0][1]) if key.node[0] == n.FUNCTION else None
    picked = function.body[0][2] if function else _applied(key.node)
    picked = picked[2][0] if picked[0] == n.TUPLE and picked[2] else picked
    position = picked[3][2] if picked[0] == n.SUBSCRIPT and picked[3][0] == n.CONSTANT else None
    if type(position) is not int:
        return False
    cells = [row[2][position:][:1] if row[0] == n.TUPLE else () for row in _appended(frame, rows)]
    names = [cell[0][3] if cell and cell[0][0] == n.ATTRIBUTE else "" for cell in cells]
    return bool(names) and all(name in ("name", "path", "module") for name in names)


def _appended(frame: Frame, rows: Node) -> list[Node]:
    return [
        node[3][0]
        for node in walk(frame.function.body)
        if node[0] == n.CALL and node[3] and node[2][0] == n.ATTRIBUTE and node[2][3] == "append"
        if shape(node[2][2]) == shape(rows)
    ]


def _reads_every_field(frame: Frame, key: Argument, iterable: Value) -> bool:
    """Records that tie on all of their fields are equal."""
    owners = [name for tag, name in items_of(iterable).refs if tag in (v.INSTANCE, v.EXACT)]
    function = frame.world.function(key.value.refs[0][1]) if key.value.refs else None
    if len(owners) != 1 or function is None or not classes.is_record(frame, owners[0]):
        return False
    read = {
        (part[3][0] if part[0] == n.BOOLEAN else part)[3:4]
        for node in function.body
        if node[0] == n.RETURN and node[2] and node[2][0] == n.TUPLE
        for part in node[2][2]
    }
    fields = frame.ask((index.CLASS_FACTS, owners[0]))[3]
    return bool(fields) and all((field,) in read for field in fields)


def _is_score(frame: Frame, key: Argument, rank: Value) -> bool:
    """A number that one of the project's functions computes, and that no name calls an index."""
    if not rank.kind & v.NUMBER or rank.kind & ~(v.NUMBER | v.UNKNOWN):
        return False
    functions = [
        frame.world.function(name) for tag, name in key.value.refs if tag in (v.FUNCTION, v.METHOD)
    ]
    for function in filter(None, functions):
        returned = [node[2] for node in walk(function.body) if node[0] == n.RETURN and node[2]]
        names = [callee_name(node) for node in walk(tuple(returned)) if node[0] == n.CALL]
        if names and not any(
            name in ("int", "float", "ord", "hash") or dependence.is_identifying(frame, name, True)
            for name in names
        ):
            return True
    return False


def _is_total(frame: Frame, key: Argument, iterable: Value) -> bool:
    # A pair from a dict starts with its key; a tuple in a set may share its first part.
    first_is_unique = not iterable.kind & v.SET
    functions = [name for tag, name in key.value.refs if tag in (v.FUNCTION, v.METHOD)]
    if not functions:
        applied = _applied(_written_as(frame, key.node))
        return dependence.distinguishes(frame, applied, (_ITEM,), True, first_is_unique)
    for identifier in functions:
        function = frame.world.function(identifier)
        if function is None or not function.parameters:
            continue
        position = min(key.value.refs[0][0] == v.METHOD, len(function.parameters) - 1)
        scope = Loop((n.LOCAL, 0, function.parameters[position][0]), function.body)
        dependence.trace_items(frame, scope, sorting=True)
        returned = [node[2] for node in walk(function.body) if node[0] == n.RETURN and node[2]]
        if not any(
            dependence.distinguishes(frame, node, scope.items, True, first_is_unique)
            for node in returned
        ):
            return False
    return True


def _written_as(frame: Frame, key: Node) -> Node:
    """`itemgetter(1)`, for a variable that is only ever given that."""
    name = name_of(key)
    scope = frame.function
    if key[0] == n.GLOBAL and namespaces.global_cell(frame, key):
        scope = frame.world.function(f"{frame.path}::{MODULE_BODY}") or scope
    sources = [
        node[3]
        for node in (scope.body if name else ())
        if node[0] == n.ASSIGN and node[3] and name_of(node[2][0]) == name
    ]
    return sources[0] if len(sources) == 1 else key


def _applied(key: Node) -> Node:
    """The expression that a key such as `len` or `itemgetter(1)` computes."""
    item = (n.LOCAL, 0, _ITEM)
    maker = callee_name(key) if key[0] == n.CALL else ""
    written = [argument for argument in key[3] if argument[0] == n.CONSTANT] if maker else []
    if maker == "itemgetter" and written:
        return (n.TUPLE, 0, tuple((n.SUBSCRIPT, 0, item, index) for index in written))
    if maker == "attrgetter" and written:
        names = [str(name[2]).rpartition(".")[2] for name in written]
        return (n.TUPLE, 0, tuple((n.ATTRIBUTE, 0, item, name) for name in names))
    return (n.CALL, 0, key, (item,), ())
