"""Assignment in all its forms, and deletion."""

from detlint.domain import contents, messages
from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, at_level, frozen, of_order, union
from detlint.domain.values import ANYTHING, Value, labelled
from detlint.engine import searches
from detlint.heap import declared, identity, places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, contains, name_of, names_in, shape, texts_among
from detlint.machine.arguments import Argument
from detlint.machine.frame import Frame, Loop
from detlint.semantics import (
    aftermath,
    carrying,
    containers,
    dependence,
    displays,
    effects,
    helpers,
    operators,
    sorting,
    temporaries,
)


def run_assign(frame: Frame, node: Node) -> None:
    _, _, targets, source, annotation = node
    if source is None:
        return
    value = frame.evaluate(source)
    if annotation is not None:
        is_empty_set = value.kind == v.SET and value.item is None
        value = declared.refine(
            value, declared.annotated(frame, annotation, frame.site(targets[0]))
        )
        if is_empty_set and targets[0][0] == n.LOCAL and _is_counted(frame, targets[0]):
            value = v.changed(value, constant=v.SINGLETON)  # its declared items are yet to come
    if len(targets) > 1:  # `a = b = []` is one list
        value = identity.bound(frame, Argument(value, source))
        frame.copied |= value.addresses
    for target in targets:
        assign(frame, target, Argument(value, source))


def _is_counted(frame: Frame, variable: Node) -> bool:
    return contains(frame.function.body, (n.CALL, 0, (n.GLOBAL, 0, "len"), (variable,), ()))


def assign(frame: Frame, target: Node, source: Argument) -> None:
    if frame.condition:
        source = Argument(labelled(source.value, frame.condition), source.node)
    bind(frame, target, source)
    if frame.unordered:
        _note_carried(frame, target, source)


def _note_carried(frame: Frame, target: Node, source: Argument) -> None:
    written = temporaries.definition_of(frame, source.node) if target[0] == n.TUPLE else source.node
    if target[0] == written[0] == n.TUPLE and len(target[2]) == len(written[2]):
        for position, pair in enumerate(zip(target[2], written[2], strict=True)):
            part = source.value.field(f"#{position}") or ANYTHING
            _note_carried(frame, pair[0], Argument(part, pair[1]))
    elif target[0] == n.ATTRIBUTE or (target[0] == n.GLOBAL and frame.unordered[0].is_a_call):
        carrying.overwriting(frame, target, source.node)
    elif target[0] != n.SUBSCRIPT:
        for name in sorted(names_in(target)):
            carrying.assignment(frame, name, source.node, source.value)


def bind(frame: Frame, target: Node, source: Argument) -> None:
    opcode = target[0]
    if opcode == n.LOCAL or (opcode == n.GLOBAL and frame.is_module):
        _bind_variable(frame, target[2], source)
    elif opcode == n.GLOBAL:
        _note_sorting(frame, target, source)
        places.set_global(frame, target, source.value)
    elif opcode == n.TUPLE:
        _unpack(frame, target[2], source)
    elif opcode == n.ATTRIBUTE:
        _note_sorting(frame, target, source)
        places.forget_paths(frame, target)
        places.set_attribute(frame, target, source)
        _note_sharing(frame, source, target)
    elif opcode == n.SUBSCRIPT:
        _store_item(frame, target, source)


def _bind_variable(frame: Frame, name: str, source: Argument) -> None:
    node = source.node
    value = identity.bound(frame, source)
    old = frame.env.get(name)
    if old is not None and old.addresses != value.addresses and old.addresses & frame.copied:
        places.forget_paths(frame, (n.LOCAL, 0, name))
    frame.env[name] = value
    if name in frame.entries:
        frame.rebound.add(name)
    if name in frame.function.nonlocals:
        frame.mutated[name] = source.value
    if frame.lent:
        frame.lent.pop(name, None)
    if frame.holders:
        frame.holders.pop(name, None)
    if frame.mirrors:
        frame.mirrors.pop(name, None)
    place = places.located(frame, node) or places.as_place(node)
    if place is not None and _root_name(place) != name:
        frame.aliases[name] = place
    elif frame.aliases:
        frame.aliases.pop(name, None)
    if node[1] in frame.wrapped:
        frame.wrapped[name] = frame.wrapped[node[1]]
    elif name in frame.wrapped and source.value.field(v.RECEIVER):
        del frame.wrapped[name]  # now a method of some other object
    if node[1] in frame.parents:
        frame.holders[name] = [frame.parents[node[1]]]
    if node[0] == n.DICT:
        for key, part in node[2]:
            if key is not None and key[0] == n.CONSTANT:
                holder = (n.SUBSCRIPT, node[1], (n.LOCAL, node[1], name), key)
                places.remember_holder(frame, part, holder)


def _root_name(node: Node) -> str | None:
    while node[0] in (n.ATTRIBUTE, n.SUBSCRIPT, n.CALL):
        node = node[2]
    return name_of(node)


def _note_sorting(frame: Frame, target: Node, source: Argument) -> None:
    if source.node[0] not in (n.CALL, n.LOCAL) or not source.value.kind & v.LIST:
        return
    node = helpers.written_out(frame, source.node)
    sorts = node[0] == n.CALL and "sort" in callee_name(node)
    if sorts and contains(node[3], temporaries.resolved(frame, target)):
        places.mark_sorted(frame, target)


def _note_sharing(frame: Frame, source: Argument, holder: Node) -> None:
    if source.value.kind & (v.CONTAINER | v.OBJECT):
        places.remember_holder(frame, source.node, holder)
        places.release(frame, source)


def _unpack(frame: Frame, targets: tuple[Node, ...], source: Argument) -> None:
    node = source.node
    has_star = any(target[0] == n.STARRED for target in targets)
    if has_star:
        parts = _round_a_star(frame, targets, source)
    else:
        parts = containers.unpacked(frame, source, len(targets))
    written = node[2] if node[0] == n.TUPLE and len(node[2]) == len(targets) else None
    for position, (target, part) in enumerate(zip(targets, parts, strict=True)):
        origin = written[position] if written and not has_star else (n.OPAQUE, node[1])
        bind(frame, target[2] if target[0] == n.STARRED else target, Argument(part, origin))


def _round_a_star(frame: Frame, targets: tuple[Node, ...], source: Argument) -> list[Value]:
    star = [target[0] for target in targets].index(n.STARRED)
    known, after = contents.positions(source.value), len(targets) - star - 1
    if known and len(known) >= len(targets) - 1:
        end = len(known) - after
        return [*known[:star], v.sequence(v.join_all(known[star:end])), *known[end:]]
    item = containers.picked(frame, source)
    before = [source.value.field(f"#{position}") or item for position in range(star)]
    return [*before, v.sequence(item), *[item] * after]


def _store_item(frame: Frame, target: Node, source: Argument, existing: bool = False) -> None:
    _, _, container, key = target
    is_namespace = container[0] == n.ATTRIBUTE and container[3] == "__dict__"
    if is_namespace and key[0] == n.CONSTANT and type(key[2]) is str and key[2].isidentifier():
        bind(frame, (n.ATTRIBUTE, target[1], container[2], key[2]), source)
        return
    owner = Argument(places.peek(frame, container), container)
    if key[0] == n.SLICE:
        _store_slice(frame, owner, key, source)
        return
    index = Argument(frame.evaluate(key), key)
    if source.node[0] == n.CALL and name_of(source.node[2]) == "sorted" and source.node[3]:
        unsorted = places.resolved(frame, source.node[3][0])
        if contains(unsorted, container) and sorting.is_sorted(source.value):
            places.mark_sorted(frame, target)
            existing = True
    if frame.call_special(owner, "__setitem__", index, source) is not None:
        return
    frame.want(source.value, v.KEPT)
    if source.value.unstable and not frame.loops:
        frame.want(index.value, v.CONSTANTS * (source.value.parameters != 0))
        index = Argument(displays.as_key(frame, index), key)
    if key[0] == n.CONSTANT:
        places.forget_paths(frame, target)
    value, order = source.value, frame.condition
    if frame.unordered and not existing:
        value = labelled(value, effects.extended_entry(frame, target, source))
    is_list = owner.value.kind & v.LIST or (
        index.value.kind == v.INT and not owner.value.kind & v.DICT
    )
    if key[0] == n.CONSTANT:
        for loop in effects.shared_by(frame, container) if frame.unordered and not existing else ():
            meant = temporaries.resolved(frame, source.node)
            is_new = dependence.depends(meant, loop) and not contains(meant, container)
            if is_new and not carrying.is_a_record(frame, loop, target, meant):
                aftermath.note(loop, target, aftermath.CHOSEN)
    else:
        is_tally = source.node[0] == n.AUGMENT and source.node[3] in "+-|"
        may_add = not existing or (is_tally and owner.value.kind & v.DEFAULTING)
        if not is_list and may_add:
            is_replacing = bool(frame.loops) and (
                contains(source.node, target)
                or _runs_over_keys(frame.loops[-1], container, key)
                or _has_read(frame.loops[-1], target)
            )
            is_replacing |= owner.value.constant == v.PREFILLED
            if not is_replacing or owner.value.kind & v.DEFAULTING:
                order = effects.key_order(frame, container, target)
        if frame.unordered and not existing and not searches.is_distance(frame, source.node):
            value = labelled(value, effects.collisions(frame, container, key, source.node))
            if _is_first_of_its_key(frame, container, key) and not contains(source.node, key):
                value = labelled(value, effects.first_wins(frame, container, key, source.node))
            value = labelled(value, effects.reads_neighbours(frame, target, source.node))
    changed = labelled(contents.with_item(owner.value, index.value, value), order)
    if container[0] == n.SUBSCRIPT and shape(container[3]) == (n.CONSTANT, 0):
        changed = messages.first_rewritten(owner.value, changed)
    if changed is not owner.value:
        places.mutate(frame, container, changed)
    places.note_entry(frame, target, value)
    places.remember_holder(frame, source.node, target)


def _is_first_of_its_key(frame: Frame, container: Node, key: Node) -> bool:
    """Under `if key not in table`, which is only asked where keys are expected to come again."""
    asked = shape((temporaries.resolved(frame, key), (("not in", container),)))
    return any(
        guard[0] == n.COMPARE and shape(temporaries.resolved(frame, guard)[2:]) == asked
        for guard in frame.guards
    )


def _has_read(loop: Loop, entry: Node) -> bool:
    """Each pass starts with `old = table[key]`, which a missing key would not survive."""
    first = loop.body[0] if loop.body else (n.OPAQUE,)
    return first[0] == n.ASSIGN and first[3] is not None and shape(first[3]) == shape(entry)


def _runs_over_keys(loop: Loop, container: Node, key: Node) -> bool:
    """As in `for name in set(table)` and `for name in table.keys() & wanted`."""
    source = loop.source
    if source is None or loop.target is None or name_of(key) != name_of(loop.target):
        return False
    if source[0] == n.BINARY and all(operator in "&-" for operator, _ in source[3]):
        source = source[2]
    while source[0] == n.CALL and callee_name(source) in ("set", "list", "keys"):
        if not source[3] and source[2][0] != n.ATTRIBUTE:
            return False
        source = source[3][0] if source[3] else source[2][2]
    return bool(shape(source) == shape(container))


def _store_slice(frame: Frame, owner: Argument, bounds: Node, source: Argument) -> None:
    new = containers.listed(frame, source)
    if bounds[2:] == (None, None, None):
        if sorting.is_sorted(new):
            _note_sorting(frame, owner.node, source)
        changed = v.changed(owner.value, labels=new.labels, item=new.item, fields=())
    else:
        order = union(new.labels, effects.growth(frame, owner.node, bounds))
        changed = contents.with_element(owner.value, new.item or v.NOTHING, order)
    places.mutate(frame, owner.node, changed)


def run_augment(frame: Frame, node: Node) -> None:
    _, _, target, symbol, operand = node
    old = Argument(places.peek(frame, target), target)
    right = Argument(frame.evaluate(operand), operand)
    if old.value.refs and operators.in_place(frame, symbol, old, right):
        return
    extends = symbol == "+" and (old.value.kind & v.LIST or right.value.kind & (v.LIST | v.SET))
    if extends:
        added = containers.listed(frame, right)
        labels = union(added.labels, effects.growth(frame, target, node))
        extended = v.changed(old.value, kind=old.value.kind | v.LIST)
        item = messages.added_to(old.value, added.item or v.NOTHING)
        places.mutate(frame, target, contents.with_element(extended, item, labels))
        return
    result = labelled(operators.apply(frame, symbol, old, right, node), frame.condition)
    if frame.unordered and symbol == "|" and result.kind & v.DICT:
        result = effects.with_clashes(frame, target, Argument(result, operand))
    name = name_of(target)
    if name is None:
        result = labelled(result, _accumulated(frame, target, symbol, result, node))
        if frame.unordered and symbol in "+-":
            result = labelled(result, effects.steered(frame, target))
    else:
        for loop in effects.active_loops(frame) if frame.unordered else ():
            carrying.update(loop, name, symbol, operand, result)
        if symbol == "+" and name in frame.function.nonlocals and _starts_as_text(frame, name):
            effects.note_append(frame, (frame.entries[name], ()))
        elif symbol == "+" and result.kind & v.TEXT and target[0] == n.GLOBAL:
            effects.growth(frame, target, node)
    if result.kind & (v.SET | v.DICT) and name is not None:
        places.mutate(frame, target, result)
    elif target[0] == n.SUBSCRIPT:
        _store_item(frame, target, Argument(result, node), existing=True)
    else:
        bind(frame, target, Argument(result, node))


def _starts_as_text(frame: Frame, name: str) -> bool:
    """Of a variable of the enclosing function."""
    outer = frame.world.function(frame.identifier.rpartition(".")[0])
    bindings = temporaries.bindings(outer.body) if outer else []
    return bool(texts_among([source for target, source, _ in bindings if name_of(target) == name]))


def _accumulated(frame: Frame, target: Node, symbol: str, result: Value, node: Node) -> Labels:
    level = carrying.accumulation_level(symbol, result)
    if level is None:
        return ()
    order = of_order(effects.growth(frame, target, node, outlives=bool(result.kind & ~v.FLOAT)))
    return frozen(order) if level == levels.VALUE else at_level(order, level)


def run_delete(frame: Frame, node: Node) -> None:
    for target in node[2]:
        name = name_of(target)
        if name is not None:
            frame.env.pop(name, None)
        elif target[0] == n.SUBSCRIPT and target[3][0] == n.CONSTANT:
            places.remove_key(frame, target[2], frame.evaluate(target[3]))
        elif target[0] == n.SUBSCRIPT and name_of(target[3]):
            places.note_entry(frame, target, v.NOTHING)
            for key in displays.choices(frame, target[3]) or ():
                places.remove_key(frame, target[2], v.constant_value(key))
        elif target[0] == n.SUBSCRIPT and target[3][0] == n.SLICE and target[3][2:] == (None,) * 3:
            places.update(frame, target[2], contents.emptied)
        elif target[0] == n.ATTRIBUTE:
            places.put(frame, target, ANYTHING)
        if target[0] == n.SUBSCRIPT:
            places.update(frame, target[2], contents.rearranged)
