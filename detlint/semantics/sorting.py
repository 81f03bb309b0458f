"""Sorting, and whether a key leaves ties."""

from detlint.domain import labels as levels
from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import Label, Labels, at_level, frozen, normalise, of_content, union
from detlint.domain.shapes import carried_labels
from detlint.domain.trail import Edge
from detlint.domain.values import Value, labelled
from detlint.heap import classes
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, shape, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.rules.doubts import KEY_MAY_BE_UNIQUE, KEY_SEEMS_UNIQUE
from detlint.semantics import containers, keys, temporaries

_CALLABLES = (v.FUNCTION, v.METHOD)
_DOUBTS = {keys.NO: 0, keys.UNKNOWN: KEY_MAY_BE_UNIQUE, keys.LIKELY: KEY_SEEMS_UNIQUE}
_UNRANKED = ("DET201", "DET202", "DET204", "DET205")  # unlike clocks, they do not rise


def sort(frame: Frame, iterable: Argument, key: Argument | None, call: Call) -> Value:
    item, order = containers.iterate(frame, iterable)
    labels = of_content(iterable.value.labels)
    if key is not None and key.value.kind != v.NONE:
        rank = frame.call_back(key, call.passing(item))
        inherited = {label[1:4] for label in carried_labels(item)}
        own = tuple(label for label in carried_labels(rank) if label[1:4] not in inherited)
        labels = union(labels, at_level(of_content(own), levels.ORDER))
        answer = _tells_apart(frame, key, rank, iterable, item) if order else keys.YES
        if answer != keys.YES:
            labels = union(labels, as_ties(frame, order, call.node, _DOUBTS[answer]))
    elif item.kind == v.SET:  # `<` on sets asks for a subset, so that most pairs tie
        labels = union(labels, as_ties(frame, order, call.node))
    elif order and item.refs and (doubt := _own_ties(frame, item)) is not None:
        labels = union(labels, as_ties(frame, order, call.node, doubt))
    elif first := item.field("#0"):
        drawn = tuple([each for each in of_content(first.labels) if each.code in _UNRANKED])
        labels = union(labels, at_level(drawn, levels.ORDER))
    else:  # what is looked up by a token is stable, but not when the tokens decide the order
        tokens = tuple([each for each in item.labels if each.level == levels.TOKEN])
        labels = union(labels, at_level(tokens, levels.ORDER))
    return v.sequence(item, labels)


def _own_ties(frame: Frame, item: Value) -> int | None:
    """The doubt that items tie which their class's `<` compares by only some of their parts."""
    tag, name = item.refs[0]
    if len(item.refs) > 1 or tag not in (v.INSTANCE, v.EXACT):
        return None
    found = frame.ask((index.MEMBER, name, "__lt__"))[0]
    if found:
        kept = _compared(frame, found[0][1][1]) if found[0][0] == "method" else None
    else:
        left_out = classes.fields_with(frame, name, "compare", False)
        fields = frame.ask((index.CLASS_FACTS, name))[3] if left_out else ()
        kept = {(each,): keys.YES for each in fields if each not in left_out} or None
    answer = keys.YES if kept is None else keys.tells_apart(frame, kept, keys.SORTING, item)
    return _DOUBTS[answer] if answer == keys.NO or (answer == keys.UNKNOWN and not found) else None


def _compared(frame: Frame, identifier: str) -> keys.Kept | None:
    """What `return self.size < other.size` keeps of the item."""
    method = frame.world.function(identifier)
    if method is None or len(method.body) != 1 or not method.parameters:
        return None
    test = method.body[0][2] if method.body[0][0] == n.RETURN else None
    if test is None or test[0] != n.COMPARE:
        return None
    own = {method.parameters[0][0]: keys.WHOLE}
    return keys.Reading(frame, keys.SORTING, own, identifier).kept(test[2])


def extreme(frame: Frame, iterable: Argument, key: Argument | None, call: Call) -> Value:
    ranked = sort(frame, iterable, key, call)
    return labelled(ranked.item or v.ANYTHING, frozen(ranked.labels))


def past_its_ties(frame: Frame, part: Node, value: Value) -> Value:
    """In `max(files, key=lambda f: f.size).size`, all that tie have the same part."""
    if not any(label.code == "DET104" for label in value.labels):
        return value
    best = temporaries.definition_of(frame, part[2])
    key = dict(best[4]).get("key") if best[0] == n.CALL else None
    if key is None or key[0] != n.FUNCTION or callee_name(best) not in ("max", "min"):
        return value
    function = frame.world.function(f"{frame.path}::{key[2]}")
    if function is None or not function.parameters:
        return value
    same = (n.RETURN, 0, (*part[:2], (n.LOCAL, 0, function.parameters[0][0]), part[3]))
    if shape(function.body) != shape((same,)):
        return value
    return v.changed(value, labels=tuple([e for e in value.labels if e.code != "DET104"]))


def is_sorted(value: Value) -> bool:
    """Or has only ties that are unlikely."""
    return all(label.doubts & KEY_SEEMS_UNIQUE for label in levels.of_order(value.labels))


def as_ties(frame: Frame, order: Labels, node: Node, doubt: int = 0) -> Labels:
    ties = []
    for label in order:
        tie = label.doubted(doubt)
        if label.code in levels.ORDER_CODES - {"DET105", "DET106"}:
            tie = Label(
                levels.ORDER, "DET104", label.slot, frame.site(node), "", *tie[5:7], node[1]
            )
            frame.trail.link(tie, Edge(tie.doubts, 0, trail.TIED, "", label))
        ties.append(tie)
    return normalise(ties)


def _tells_apart(frame: Frame, key: Argument, rank: Value, iterable: Argument, item: Value) -> int:
    functions = [(name, tag == v.METHOD) for tag, name in key.value.refs if tag in _CALLABLES]
    # A pair from a dict starts with its key; a tuple in a set may share its first part.
    first_is_unique = not iterable.value.kind & v.SET
    answers = [
        max(
            keys.tells_apart(frame, kept, keys.SORTING, item, first_is_unique),
            keys.LIKELY * _picks_a_name(frame, kept, iterable.node),
        )
        for kept in keys.applied(frame, key.node, functions, item)
    ]
    answer = min(answers)
    return keys.UNKNOWN if answer == keys.LIKELY and _is_score(frame, key, rank) else answer


def _picks_a_name(frame: Frame, kept: keys.Kept, rows: Node) -> bool:
    """`itemgetter(1)`, where the function appends rows such as `(entry.path, entry.name)`."""
    for path, grade in kept.items():
        if len(path) == 1 and isinstance(position := path[0], int) and grade >= keys.LIKELY:
            added = [row[2] if row[0] == n.TUPLE else () for row in _appended(frame, rows)]
            cells = [row[position:][:1] for row in added]
            names = [cell[0][3] if cell and cell[0][0] == n.ATTRIBUTE else "" for cell in cells]
            if names and all(name in ("name", "path", "module") for name in names):
                return True
    return False


def _appended(frame: Frame, rows: Node) -> list[Node]:
    return [
        temporaries.resolved(frame, node[3][0])
        for node in walk(frame.function.body)
        if node[0] == n.CALL and node[3] and node[2][0] == n.ATTRIBUTE and node[2][3] == "append"
        if shape(node[2][2]) == shape(rows)
    ]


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
            name in ("int", "float", "ord", "hash") or keys.by_name(frame, name) == keys.LIKELY
            for name in names
        ):
            return True
    return False
