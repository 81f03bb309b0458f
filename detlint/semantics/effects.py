"""What the order of an enclosing loop, or an unstable condition, does to each thing written."""

from collections.abc import Sequence
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import Labels, at_level, frozen, normalise, union
from detlint.domain.summary import FAR, Target
from detlint.domain.values import Value, labelled
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, contains, name_of, names_in, shape, walk
from detlint.machine.arguments import Argument
from detlint.machine.environments import Environment
from detlint.machine.frame import Frame, Loop
from detlint.names import index
from detlint.rules.doubts import LOW_WEIGHT, weight_of
from detlint.semantics import aftermath, dependence, guards, helpers, keys, temporaries

_MAX_APPENDS: Final = 16
_FAMILIES: Final = {"+": "+", "-": "+", "*": "*", "<<": "*", "^": "^"}  # each commutes in itself
_COMMUTING_CALLS: Final = frozenset(
    {"max", "min", "union", "intersection", "difference", "gcd", "filter"}
)


def active_loops(frame: Frame) -> list[Loop]:
    """The unordered loops in which the statement can run for more than one item."""
    return [
        loop
        for loop in frame.unordered
        if not dependence.singles_out(
            frame, frame.guards, loop.items - loop.parts | loop.sought, loop.derived
        )
        if not any(guard is loop.sieve for guard in frame.guards)
    ]


def sequence_labels(frame: Frame, node: Node, kind: int = trail.REPEATED) -> Labels:
    """The labels on the order in which this statement runs for the items of enclosing loops."""
    order = [label for loop in active_loops(frame) for label in loop.labels]
    return normalise([frame.trail.step(label, node[1], kind) for label in order])


def item_labels(frame: Frame, node: Node) -> Labels:
    """The labels on an expression's value when only one pass of the enclosing loops gets to it."""
    loops = [loop for loop in active_loops(frame) if dependence.depends(node, loop)]
    return frozen(normalise(label for loop in loops for label in loop.labels))


def growth(frame: Frame, container: Node, node: Node, outlives: bool = True) -> Labels:
    """Note that something is added at the end of a container; say what that does to it."""
    if outlives and (target := places.target_of(frame, container)):
        note_append(frame, target)
    labels = frame.condition
    for loop in shared_by(frame, container) if frame.unordered else ():
        order = [
            frame.trail.step(each, node[1], trail.ADDED, "", frame.growth_doubt)
            for each in loop.labels
        ]
        labels = union(labels, normalise(order))
    return labels


def adds_the_same(frame: Frame, container: Node, added: Node) -> bool:
    """An unordered loop does nothing to the list but append this, whatever the item."""
    if len(frame.unordered) != 1 or frame.unordered[0].target is None:
        return False
    loop = frame.unordered[0]
    written, added = added, temporaries.resolved(frame, added)
    if not (loop.assigned | loop.carried.keys() | loop.counters).isdisjoint(names_in(added)):
        return False
    if any(node[0] in (n.ATTRIBUTE, n.SUBSCRIPT, n.OPAQUE) for node in walk(added)):
        return False
    form, nodes = shape(container), list(walk(loop.body))
    mentions = sum(node[0] == container[0] and shape(node) == form for node in nodes)
    alike = sum(
        node[0] == n.CALL and contains(node[2], container) and shape(node[3]) == shape((written,))
        for node in nodes
    )
    return mentions in (1, alike)


def note_append(frame: Frame, target: Target) -> None:
    steps = target[1]
    distance = frame.distance
    is_remote = distance >= FAR or weight_of(frame.growth_doubt) >= LOW_WEIGHT
    if target in frame.appends:
        frame.appends[target] = min(distance, frame.appends[target])
    elif is_remote or len(frame.appends) >= _MAX_APPENDS or len(steps) > places.MAX_TARGET_STEPS:
        frame.adds_far_below = True
    else:
        frame.appends[target] = distance


def shared_by(frame: Frame, container: Node) -> list[Loop]:
    """The unordered loops in which every pass sees this same container."""
    loops = [loop for loop in active_loops(frame) if not is_per_item(frame, loop, container)]
    for loop in loops:
        loop.grown[repr(shape(container))] = container
    return loops


def so_far(frame: Frame, container: Node) -> Labels:
    """Labels on what a pass finds in a container that the passes before it have added to."""
    if container[0] == n.CALL and callee_name(container) in ("items", "values", "keys"):
        container = container[2][2] if container[2][0] == n.ATTRIBUTE else container
    form = repr(shape(container)) if places.as_place(container) else ""
    loops = [loop for loop in frame.unordered if form in loop.grown and loop.drained is None]
    return normalise(label.at(levels.CHOICE) for loop in loops for label in loop.labels)


def steered(frame: Frame, place: Node) -> Labels:
    """A greedy choice: what is left of a budget or a set decides whether an item takes from it."""
    tests = [guard for guard in frame.guards if _weighs(guard, place)]
    loops = [
        loop
        for loop in (active_loops(frame) if tests else ())
        if loop.drained is None and not is_per_item(frame, loop, place)
        if any(dependence.depends(test, loop) for test in tests)
    ]
    return frozen(normalise(label for loop in loops for label in loop.labels))


def _weighs(test: Node, place: Node) -> bool:
    """Whether the test asks more of it than if it is empty, or holds one item."""
    form = shape(place)
    for node in walk(test):
        if node[0] == n.BINARY or (node[0] == n.COMPARE and node[3][0][0][0] in "<>"):
            operands = (node[2], *[operand for _, operand in node[3]])
            if any(shape(operand) == form for operand in operands):
                return True
    return False


def is_per_item(frame: Frame, loop: Loop, node: Node) -> bool:
    for _ in range(12):
        place = places.located(frame, node) or places.as_place(node)
        if node[0] == n.CONDITIONAL:
            return all(is_per_item(frame, loop, branch) for branch in node[3:5])
        if place is None:
            return node[0] != n.CALL or dependence.depends(node, loop)
        name = name_of(place)
        if name is None:
            if place[0] == n.SUBSCRIPT and _selects_own_entry(frame, loop, place[3]):
                return True
            if place[0] == n.ATTRIBUTE and _is_class_variable(frame, place):
                return False
            node = place[2]
        elif name in loop.assigned and name in frame.wrapped:
            node = frame.wrapped[name]
        elif (
            name in loop.assigned
            and name in frame.aliases
            and (name not in loop.items or name_of(frame.aliases[name]))
        ):
            node = frame.aliases[name]
        else:
            return name in loop.assigned
    return True


def _is_class_variable(frame: Frame, attribute: Node) -> bool:
    """Or something that every instance was given."""
    if any(cell[2] == attribute[3] for cell in frame.lent.values()):
        return True
    owner = frame.env.get(name_of(attribute[2]) or "", v.ANYTHING)
    return any(
        tag in (v.INSTANCE, v.EXACT)
        and any(each[0] == "variable" for each in frame.ask((index.MEMBER, name, attribute[3]))[0])
        and attribute[3] not in frame.ask((index.ATTRIBUTE_NAMES, name))
        for tag, name in owner.refs
    )


def _selects_own_entry(frame: Frame, loop: Loop, key: Node) -> bool:
    key = temporaries.resolved(frame, key)
    if dependence.groups_by(frame, key):
        return False
    return dependence.distinguishes(frame, key, loop.items - loop.inner - loop.parts, keys.SORTING)


def collisions(frame: Frame, container: Node, key: Node | None, value: Node) -> Labels:
    """Labels on what a dict keeps under a key that several items may share."""
    if _accumulates(temporaries.resolved(frame, value), container):
        return ()
    found: Labels = ()
    for loop in shared_by(frame, container):
        if may_collide(frame, loop, key, value):
            found = union(found, frozen(loop.labels))
    return found


def reads_neighbours(frame: Frame, entry: Node, value: Node) -> Labels:
    """An entry that is computed from other entries, which earlier passes may have replaced."""
    table, key = shape(entry[2]), shape(temporaries.resolved(frame, entry[3]))
    value = temporaries.resolved(frame, value)
    read = [node for node in walk(value) if node[0] == n.SUBSCRIPT and shape(node[2]) == table]
    if all(shape(node[3]) == key or node[3][0] == n.CONSTANT for node in read):
        return ()
    # A worklist takes an entry up when those that it needs are done.
    loops = [loop for loop in shared_by(frame, entry[2]) if loop.drained is None]
    return frozen(normalise(label for loop in loops for label in loop.labels))


def with_clashes(frame: Frame, container: Node, added: Argument) -> Value:
    """A dict that is merged into another for each item, where the last to have a key wins."""
    node, value = added.node, added.value
    key = node[2][0][0] if node[0] == n.DICT and node[2] else None
    return with_entries_labelled(value, collisions(frame, container, key, node))


def with_entries_labelled(table: Value, labels: Labels) -> Value:
    if not labels:
        return table
    fields = tuple([(name, labelled(entry, labels)) for name, entry in table.fields])
    return v.changed(table, item=labelled(table.item or v.ANYTHING, labels), fields=fields)


def first_wins(frame: Frame, container: Node, key: Node, value: Node) -> Labels:
    """For `setdefault`, which is only called where keys are expected to come again."""
    found: Labels = ()
    key, value = temporaries.resolved(frame, key), temporaries.resolved(frame, value)
    for loop in shared_by(frame, container):
        own = loop.items - loop.inner - loop.parts
        is_whole = any(name_of(part) in own for part in (key[2] if key[0] == n.TUPLE else (key,)))
        if (
            not is_whole
            and (names_in(value) - (names_in(key) - loop.items)) & loop.derived
            and shape(key) != shape(value)
        ):
            found = union(found, frozen(loop.labels))
    return found


def may_collide(frame: Frame, loop: Loop, key: Node | None, value: Node) -> bool:
    key, value = key and temporaries.resolved(frame, key), temporaries.resolved(frame, value)
    whole = loop.items - loop.values
    if key is not None and _merges_a_table(frame, loop, key, value):
        return True
    if key is not None and dependence.distinguishes(frame, helpers.written_out(frame, key), whole):
        return False
    if key is not None and dependence.names_only_folder(loop, key):
        return False
    if tests := [test for test in _rankings(frame.guards) if contains(test, value)]:
        return _is_ranked_with_ties(frame, loop, tests, value)  # keeps the largest or smallest
    if key is not None and not _reads_beside(value, key) & loop.derived:
        return False  # the same for all that share the key
    return bool((names_in(value) - (names_in(key) - whole if key else set())) & loop.derived)


def _merges_a_table(frame: Frame, loop: Loop, key: Node, value: Node) -> bool:
    """`for key, value in load(item).items(): table[key] = value` is `update` written out."""
    inner = frame.loops[-1] if frame.loops else loop
    if inner is loop or inner.source is None or inner.target is None or frame.guards:
        return False
    is_table = inner.source[0] == n.CALL and callee_name(inner.source) == "items"
    is_copy = shape(inner.target) == shape((n.TUPLE, 0, (key, value)))
    return is_table and is_copy and dependence.depends(inner.source, loop)


def _reads_beside(tree: Node, part: Node) -> set[str]:
    """The variables that an expression reads other than through this part of it."""
    form = shape(part)
    inside = {each[1] for node in walk(tree) if shape(node) == form for each in walk(node)}
    return {name for each in walk(tree) if (name := name_of(each)) and each[1] not in inside}


def extended_entry(frame: Frame, entry: Node, source: Argument) -> Labels:
    """`table[key] = table[key] + text`, where several passes may have the same key."""
    meant = temporaries.resolved(frame, source.node)
    if meant[0] != n.BINARY or not contains(meant, entry[2]) or not source.value.kind & v.TEXT:
        return ()
    loops = [loop for loop in shared_by(frame, entry) if dependence.depends(meant[3], loop)]
    return frozen(normalise(label for loop in loops for label in loop.labels))


def _accumulates(value: Node, container: Node) -> bool:
    return value[0] in (n.BINARY, n.CALL, n.BOOLEAN) and contains(value, container)


def assignment(frame: Frame, name: str, source: Node, value: Value) -> None:
    """Note what a variable will be once the enclosing unordered loops have run."""
    loops = active_loops(frame)
    meant = helpers.written_out(frame, source) if loops else source
    for loop in loops:
        if name in names_in(meant) and _is_update(meant):
            operator = meant[3][0][0] if meant[0] == n.BINARY else ""
            update(loop, name, operator, meant, value)
            for symbol in _operators_on(meant, name) if value.kind == v.INT else ():
                _note_operator(loop, name, symbol, meant)
        elif _only_filters(meant, name):
            continue
        elif dependence.depends(meant, loop):
            if not _keeps_extreme(frame, loop, name, meant):
                loop.carried[name] = levels.VALUE
        elif loop.constants.setdefault(name, shape(meant)) != shape(meant):
            loop.carried[name] = levels.VALUE


def _only_filters(source: Node, name: str) -> bool:
    """`rows = [row for row in rows if ...]` leaves the same rows in whatever order it is done."""
    if source[0] != n.COMPREHENSION or len(source[5]) != 1:
        return False
    target, rows, tests = source[5][0]
    kept = (n.TUPLE, 0, source[3:5]) if source[3] else source[4]
    is_its_own = names_in(rows) == {name} and name not in names_in(tests)
    return is_its_own and shape(kept) == shape(target)


def _operators_on(source: Node, name: str) -> list[str]:
    """Those that are applied to the variable, or to what has been made of it."""
    found = []
    for node in walk(source):
        is_reached = node[0] == n.BINARY and name in names_in(node[2])
        for symbol, operand in node[3] if node[0] == n.BINARY else ():
            is_reached = is_reached or name in names_in(operand)
            found += [symbol] * is_reached
    return found


def _note_operator(loop: Loop, name: str, symbol: str, operand: Node) -> None:
    """Adding commutes and so does multiplying, but not both in turn, as in a rolling hash."""
    seen = loop.operators.setdefault(name, {})
    if symbol in _FAMILIES:
        seen[_FAMILIES[symbol]] = seen.get(_FAMILIES[symbol]) or dependence.depends(operand, loop)
    if len(seen) > 1 and any(seen.values()):
        loop.carried.setdefault(name, levels.VALUE)


def _is_update(source: Node) -> bool:
    if source[0] == n.CALL:
        has_key = any(keyword == "key" for keyword, _ in source[4])
        return callee_name(source) in _COMMUTING_CALLS and not has_key
    return source[0] in (n.BINARY, n.BOOLEAN)


def _rankings(tests: Sequence[Node]) -> list[Node]:
    return [each for each in walk(tuple(tests)) if guards.compares(each, ("<", "<=", ">", ">="))]


def _leaves_no_ties(frame: Frame, rank: Node, items: set[str]) -> bool:
    """What a function makes of the item, to be compared with a record, is a score."""
    is_score = dependence.groups_by(frame, rank)
    return not is_score and dependence.distinguishes(frame, rank, items, keys.SORTING)


def _keeps_extreme(frame: Frame, loop: Loop, name: str, source: Node) -> bool:
    """A running maximum or minimum, which no two different candidates tie for."""
    tests = frame.guards
    if source[0] == n.CONDITIONAL and name in (name_of(source[3]), name_of(source[4])):
        tests, source = [source[2]], source[4] if name_of(source[3]) == name else source[3]
    elif source[0] == n.CALL and callee_name(source) in ("max", "min") and name in names_in(source):
        return dependence.is_total_key(frame, dict(source[4])["key"])
    for test in _rankings(tests):
        for rank, record in ((test[2], test[3][0][1]), (test[3][0][1], test[2])):
            if name in names_in(record) and shape(rank) == shape(source):
                return True
            is_record = names_in(record) & (loop.assigned - names_in(loop.target or ()))
            if is_record and _leaves_no_ties(frame, rank, loop.items - loop.parts):
                return True
    return False


def overwriting(frame: Frame, place: Node, source: Node) -> None:
    """An attribute or a global keeps what one pass gives it: the last, or the first of the best."""
    meant, rankings = temporaries.resolved(frame, source), _rankings(frame.guards)
    tests = [test for test in rankings if contains(test, place)]
    for loop in active_loops(frame):
        if is_per_item(frame, loop, place):
            continue
        if tests and _is_ranked_with_ties(frame, loop, tests, meant):
            aftermath.note(loop, place, aftermath.CHOSEN)
        elif not dependence.depends(meant, loop):
            aftermath.forget(loop, place)
        elif not rankings and not contains(meant, place):
            aftermath.note(loop, place, aftermath.LEFT_OVER)


def _is_ranked_with_ties(frame: Frame, loop: Loop, tests: list[Node], candidate: Node) -> bool:
    sides = [side for test in tests for side in (test[2], test[3][0][1])]
    ranks = [side for side in sides if contains(side, candidate)]
    return bool(ranks and dependence.depends(candidate, loop)) and not any(
        shape(rank) == shape(candidate) or _leaves_no_ties(frame, rank, loop.items)
        for rank in ranks
    )


def update(loop: Loop, name: str, operator: str, operand: Node, result: Value) -> None:
    level = accumulation_level(operator, result)
    if level is not None and dependence.depends(operand, loop):
        loop.carried[name] = level
    elif operator in ("+", "-", "*") and not result.kind & v.CONTAINER:
        loop.counters.add(name)
    if result.kind == v.INT:
        _note_operator(loop, name, operator, operand)


def accumulation_level(operator: str, result: Value) -> int | None:
    """How the result of repeating an operation depends on the order, if it does."""
    if result.kind & (v.DICT | (v.LIST | v.TUPLE) * (operator == "+")) and not (
        operator == "+" and result.kind & v.NUMBER
    ):
        return levels.ORDER
    if operator in ("+", "-", "*", "%") and result.kind & (v.TEXT | v.FLOAT):
        return levels.VALUE
    is_built = result.kind == v.OBJECT and result.refs and result.refs[0][0] == v.EXACT
    return levels.VALUE if is_built and operator in ("/", "<<", ">>") else None


def settle(frame: Frame, loop: Loop, env: Environment) -> None:
    """Label the variables that carry something from one pass of the loop to what follows."""
    for name, level in loop.carried.items():
        if name in env:
            env[name] = labelled(env[name], at_level(loop.labels, level))


def key_order(frame: Frame, container: Node, node: Node) -> Labels:
    """What storing under a computed key does to a dict's order."""
    for guard in frame.guards:
        if guard[0] == n.COMPARE and guard[3][0][0] == "in" and contains(guard[3], container):
            return frame.condition  # the key is there already
    return growth(frame, container, node)
