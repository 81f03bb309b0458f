"""What the order of an enclosing loop, or an unstable condition, does to each thing written."""

from collections.abc import Sequence
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, normalise, union
from detlint.domain.summary import FAR, Target
from detlint.domain.values import Value, labelled
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, contains, name_of, names_in, shape, walk
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame, Loop
from detlint.names import index
from detlint.rules.doubts import LOW_WEIGHT, weight_of
from detlint.semantics import dependence, guards, helpers, keys, temporaries

_MAX_APPENDS: Final = 16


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


def cut_short(frame: Frame, container: Node) -> Labels:
    """What is returned from inside the loop that fills it holds only the items that came first."""
    form = repr(shape(container))
    loops = [each for each in active_loops(frame) if form in each.grown and each.drained is None]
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


def is_taken_back(frame: Frame, stack: Node, push: Node) -> bool:
    """The pass, or else the function, ends by popping what it has pushed."""
    body = frame.loops[-1].body if frame.loops else frame.function.body
    last = body[-1] if body else push
    last = last[5][-1] if last[0] == n.TRY and last[5] else last
    if last[0] != n.EXPRESSION or last[2] is push or push[0] != n.CALL:
        return False
    if not contains(last, (n.CALL, 0, (n.ATTRIBUTE, 0, stack, "pop"), (), ())):
        return False
    return sum(each[0] == n.CALL and shape(each[2]) == shape(push[2]) for each in walk(body)) == 1


def hands_out(frame: Frame, stock: Node) -> bool:
    """Each pass takes the next item from a list, which nothing else in the loop looks at."""
    loop, form = frame.unordered[-1], shape(stock)
    if loop.target is None or loop not in frame.loops[-1:]:
        return False
    return sum(each[0] == stock[0] and shape(each) == form for each in walk(loop.body)) == 1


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
        if loop.renewed and shape(place) in loop.renewed:
            return True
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
            and (not loop.is_a_call or may_collide(frame, loop, key, value))  # or it is idempotent
            and (names_in(value) - (names_in(key) - loop.items)) & loop.derived
            and shape(key) != shape(value)
        ):
            found = union(found, frozen(loop.labels))
    return found


def first_of_its_kind(frame: Frame, kept: Node) -> Labels:
    """Under `if key not in seen`, where items that differ may have one key."""
    found: Labels = ()
    for guard in frame.guards:
        if not guards.compares(guard, ("not in",)):
            continue
        key, seen = guard[2], guard[3][0][1]
        for loop in active_loops(frame):
            is_own = dependence.depends(key, loop)
            if is_own and loop.drained is None and _notes_keys(frame, loop, seen, key):
                found = union(found, frozen(loop.labels) * may_collide(frame, loop, key, kept))
    return found


def _notes_keys(frame: Frame, loop: Loop, seen: Node, key: Node) -> bool:
    added = [
        shape(helpers.written_out(frame, each[3][0]))
        for each in walk(loop.body)
        if each[0] == n.CALL and len(each[3]) == 1 and each[2][0] == n.ATTRIBUTE
        if each[2][3] == "add" and shape(each[2][2]) == shape(seen)
    ]
    return shape(key) in added and not is_per_item(frame, loop, seen)


def may_collide(frame: Frame, loop: Loop, key: Node | None, value: Node) -> bool:
    key, value = key and temporaries.resolved(frame, key), temporaries.resolved(frame, value)
    whole = loop.items - loop.values
    if loop.is_a_call and key is not None and _is_folded(key):
        key = key[2][2]  # a table that ignores case expects no two keys to differ only by it
    if key is not None and _merges_a_table(frame, loop, key, value):
        return True
    if key is not None and dependence.distinguishes(frame, helpers.written_out(frame, key), whole):
        return False
    if key is not None and dependence.names_only_folder(loop, key):
        return False
    if key is not None and dependence.drops_a_fixed_suffix(frame, loop, key):
        return False
    if tests := [test for test in rankings(frame.guards) if contains(test, value)]:
        return is_ranked_with_ties(frame, loop, tests, value)  # keeps the largest or smallest
    if key is not None and not _reads_beside(value, key) & loop.derived:
        return False  # the same for all that share the key
    return bool((names_in(value) - (names_in(key) - whole if key else set())) & loop.derived)


def _is_folded(key: Node) -> bool:
    is_method = key[0] == n.CALL and key[2][0] == n.ATTRIBUTE
    return is_method and key[2][3] in ("lower", "upper", "casefold")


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


def rankings(tests: Sequence[Node]) -> list[Node]:
    return [each for each in walk(tuple(tests)) if guards.compares(each, ("<", "<=", ">", ">="))]


def leaves_no_ties(frame: Frame, rank: Node, items: set[str]) -> bool:
    """What a function makes of the item, to be compared with a record, is a score."""
    is_score = dependence.groups_by(frame, rank)
    return not is_score and dependence.distinguishes(frame, rank, items, keys.SORTING)


def is_ranked_with_ties(frame: Frame, loop: Loop, tests: list[Node], candidate: Node) -> bool:
    sides = [side for test in tests for side in (test[2], test[3][0][1])]
    ranks = [side for side in sides if contains(side, candidate)]
    return bool(ranks and dependence.depends(candidate, loop)) and not any(
        shape(rank) == shape(candidate) or leaves_no_ties(frame, rank, loop.items) for rank in ranks
    )


def key_order(frame: Frame, container: Node, node: Node) -> Labels:
    """What storing under a computed key does to a dict's order."""
    for guard in frame.guards:
        if guard[0] == n.COMPARE and guard[3][0][0] == "in" and contains(guard[3], container):
            return frame.condition  # the key is there already
    if frame.unordered and node[0] == n.SUBSCRIPT and _has_been_found(frame, container, node[3]):
        return frame.condition
    return growth(frame, container, node)


def _has_been_found(frame: Frame, table: Node, key: Node) -> bool:
    """Under `if table.get(key) is not None`, or just `if table.get(key)`."""
    call: Node = (n.CALL, 0, (n.ATTRIBUTE, 0, table, "get"), (key,), ())
    lookup = shape(helpers.written_out(frame, call))
    for guard in frame.guards:
        is_some = guards.compares(guard, ("is not",)) and guard[3][0][1][2:] == (None,)
        found = guard[2] if is_some else guard
        if shape(found[3] if found[0] == n.NAMED else found) == lookup:
            return True
    return False
