"""Calling one of the project's functions through its summary.

Every call first consults the generic summary. Only if an argument is unstable, or can tell what
that summary wants to know, is the function evaluated again for a context made of those arguments.
"""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import frozen
from detlint.domain.shapes import all_labels, map_labels, traced
from detlint.domain.slots import Slots
from detlint.domain.summary import (
    ESCAPE,
    RETURNS_NUMBERS,
    STORES_NUMBERS,
    Cell,
    Context,
    Signature,
    Summary,
    Target,
)
from detlint.domain.values import ANYTHING, Value, join, labelled
from detlint.engine import contexts, exceptions, shortcut, uses
from detlint.heap import cells, exits, places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.machine.arguments import Argument, Call, bind
from detlint.machine.frame import SEEDS, Frame
from detlint.semantics import effects, library, outputs, passes, seeding

_CYCLE_WEIGHT: Final = 128
_MAX_REFINEMENTS: Final = 3


def invoke(
    frame: Frame,
    identifier: str,
    call: Call,
    receiver: Argument | None,
    closure: Argument | None = None,
) -> Value:
    if identifier in frame.closures:
        frame.closures[identifier] = None
    generic = frame.world.summary((identifier, ()))
    if generic is None:
        frame.weight += _CYCLE_WEIGHT // (8 if identifier == frame.identifier else 1)
        if frame.unordered and identifier == frame.identifier:
            frame.recursion = levels.union(
                frame.recursion, effects.sequence_labels(frame, call.node)
            )
        if identifier != frame.identifier:
            return ANYTHING
        # What it makes up for its next round shows in what that round gives.
        given = [each for argument in call.everything() for each in argument.value.labels]
        made = tuple([each for each in given if each.slot < 0 and each.level == levels.VALUE])
        return labelled(ANYTHING, levels.normalise(made))
    if identifier not in frame.consulted:
        frame.weight += generic.weight + 4
        frame.nearest_output = min(frame.nearest_output, generic.nearest_output + 1)
    signature = generic.signature
    if signature.is_stub and not frame.has_overrides:
        frame.consulted[identifier] = True
        return join(generic.result, library.call_unknown(frame, call))
    if not frame.takes_seed and (result := shortcut.plain_call(frame, generic, call, receiver)):
        frame.consulted[identifier] = True
        return result
    bound = bind(signature, call, receiver)
    entries = _entries(frame, signature, bound, call, closure)
    slots = Slots(call.name)
    summary, wants = generic, generic.wants
    context: Context = ()
    for _ in range(_MAX_REFINEMENTS if frame.depth < contexts.MAX_CALL_DEPTH else 0):
        attempt = Slots(call.name)
        refined = contexts.context_for(
            frame,
            generic,
            entries,
            wants,
            attempt,
            receiver is not None,
            identifier == frame.identifier,
        )
        if refined == context or not contexts.can_afford(frame, (identifier, refined)):
            break
        special = frame.world.summary((identifier, refined))
        if special is None:
            break
        summary, context, slots = special, refined, attempt
        if not summary.wants & ~wants:
            break
        wants |= summary.wants
    if not context and frame.depth and _holds_own_labels(entries):
        frame.cut_short = True
    if not context and generic.weight and identifier != frame.identifier and not frame.raising:
        _lose_sight(frame, identifier, entries, call)
    if summary.cut_short:
        frame.cut_short = True
        summary = summary._replace(result=join(summary.result, generic.result))
    applies = not context or summary.cut_short
    frame.consulted[identifier] = frame.consulted.get(identifier, False) or applies
    if summary.suspends and frame.loops and not _is_awaited(frame.awaited, call.node):
        with passes.interleaved(frame, call.node):
            _apply_sequence(frame, summary, entries, call)
    elif summary.emits or summary.appends:
        _apply_sequence(frame, summary, entries, call)
    result = _apply(frame, summary, entries, context, slots, call)
    if frame.unordered and signature.numbers & STORES_NUMBERS:
        _number_entries(frame, summary, entries, call)
    counts = signature.numbers & RETURNS_NUMBERS
    if frame.unordered and (counts or seeding.draws_in_turn(generic, result)):
        result = labelled(result, frozen(effects.sequence_labels(frame, call.node)))
    if frame.takes_seed:
        result = seeding.check_passed_on(frame, call, signature, bound, result)
    return result


def _is_awaited(awaited: Node | None, call: Node) -> bool:
    """At once, or through wrappers such as `wait_for(call(), 5)` that run only this coroutine."""
    while awaited is not None and awaited is not call and awaited[0] == n.CALL:
        inner = [each for each in awaited[3] if each[0] == n.CALL]
        awaited = inner[0] if len(inner) == 1 else None
    return awaited is call


def _holds_own_labels(entries: list[Argument]) -> bool:
    return any(
        label.slot < 0 and label.level < levels.CHOICE
        for entry in entries
        if entry.value.unstable
        for label in all_labels(entry.value)
    )


def _lose_sight(frame: Frame, identifier: str, entries: list[Argument], call: Call) -> None:
    """A list or text that is still unordered when the calls get too deep to follow."""
    for position, entry in enumerate(entries):
        value = entry.value
        if value.labels and value.kind and not value.kind & ~(v.LIST | v.TUPLE | v.TEXT | v.NONE):
            callee = frame.world.function(identifier)
            if callee is None or position >= len(callee.parameters):
                continue
            if not uses.ignores_order(callee, callee.parameters[position][0]):
                labels = [each for each in value.labels if levels.SET < each.level < levels.CHOICE]
                # What the function makes itself, its generic evaluation follows further.
                labels = [each for each in labels if frame.generic or each.slot >= 0]
                phrase = f"is passed on, too deep to follow, to {call.name}()"
                exits.escape(frame, tuple(labels), entry.node, phrase)


def _entries(
    frame: Frame,
    signature: Signature,
    bound: list[Argument | None],
    call: Call,
    closure: Argument | None,
) -> list[Argument]:
    entries = [
        argument or Argument(default or ANYTHING, (n.CONSTANT, call.node[1], None))
        for argument, default in zip(bound, signature.defaults, strict=True)
    ]
    for name in signature.free:
        captured = closure.value.field(f"^{name}") if closure else None
        if closure is None or captured is None:
            entries.append(call.made(ANYTHING))
        else:
            node = places.follow(frame, closure.node, (f".^{name}",))
            entries.append(Argument(v.part_of(captured, closure.value.parameters), node))
    entries.append(Argument(seeding.state(frame), (n.LOCAL, call.node[1], SEEDS)))
    return entries


def _apply_sequence(frame: Frame, summary: Summary, entries: list[Argument], call: Call) -> None:
    """What the callee adds to, it adds to in the order of the calls."""
    step = 1 + frame.has_overrides
    for sink, distance in summary.emits:
        outputs.note_emit(frame, sink, distance + step)
        outputs.repeat(frame, sink, call.node)
    if call.node[0] == n.ATTRIBUTE or call.name.lstrip("_").startswith(("is_", "has_")):
        return  # what a property or a question adds to is its memo
    nodes = [entry.node for entry in entries]
    for (root, steps), distance in summary.appends:
        frame.distance = distance + step
        if place := _place_of(frame, (root, steps), nodes, call):
            outputs.grow(frame, place, call.node)
        elif not isinstance(root, int) and not any(each[0] == "#" for each in steps):
            _grow_global(frame, root, steps, call)
    frame.distance = 0


def _number_entries(frame: Frame, summary: Summary, entries: list[Argument], call: Call) -> None:
    """The callee numbers what it adds to its tables, so that sorting them later does not help."""
    nodes = [entry.node for entry in entries]
    for target, distance in summary.appends:
        place = None if distance else _place_of(frame, target, nodes, call)
        if place is None:
            continue
        table = places.peek(frame, place)
        order = frozen(effects.growth(frame, place, call.node, outlives=False))
        if order and not table.kind & (v.LIST | v.SET):
            places.mutate(frame, place, effects.with_entries_labelled(table, order))


def _place_of(frame: Frame, target: Target, nodes: list[Node], call: Call) -> Node | None:
    """What the callee adds to, as this function would name it; None for another file's global."""
    root, steps = target
    if isinstance(root, int):
        return places.follow(frame, nodes[root], steps, nodes)
    if root[1] == frame.path:
        return places.follow(frame, (n.GLOBAL, call.node[1], root[2]), steps, nodes)
    return None


def _grow_global(frame: Frame, cell: Cell, steps: tuple[str, ...], call: Call) -> None:
    effects.note_append(frame, (cell, steps))
    if frame.unordered and not steps:
        order = effects.sequence_labels(frame, call.node)
        cells.write(frame, cell, v.make(v.UNKNOWN, labels=order), call.node)


def _apply(
    frame: Frame,
    summary: Summary,
    entries: list[Argument],
    context: Context,
    slots: Slots,
    call: Call,
) -> Value:
    if summary.wants:
        _pass_wants_up(frame, summary.wants, entries)
    is_raised = frame.raising is call.node  # an exception's text is for whoever catches it
    for label, sink in summary.hits:
        if not is_raised or sink.evidence != ESCAPE:
            exits.report(frame, tuple(slots.expand(label)), sink)
    for cell, value in () if is_raised else summary.writes:
        frame.write(cell, slots.restore(value))
    frame.cells_read += summary.cells_read
    for error, labels in summary.raises:
        passing = [
            each.via(frame.site(call.node), "raised by the call")
            for each in slots.expand_all(labels)
        ]
        exceptions.throw(frame, error, tuple(passing))
    for position, value in summary.mutations:
        was_told = bool(context) and context[position] is not None
        _write_back(frame, entries[position], slots.restore(value), was_told)
    result = summary.result
    if result.tainted:
        site, note = frame.site(call.node), f"comes from {call.name}()"
        result = map_labels(
            result, lambda each: slots.expand(each if each.slot >= 0 else each.via(site, note))
        )
    parameters = 0
    for position, entry in enumerate(entries if summary.result_parameters else ()):
        if summary.result_parameters >> position * v.WANT_BITS & 1:
            parameters |= entry.value.parameters
    return v.part_of(result, parameters)


def _pass_wants_up(frame: Frame, wants: int, entries: list[Argument]) -> None:
    for entry in entries:
        wanted = wants & shortcut.ALL_WANTS
        if wanted:
            frame.wants |= shortcut.parameters_within(entry.value) * wanted
            if wanted & v.IDENTITY and entry.node[0] == n.GLOBAL and not frame.is_module:
                places.set_global(frame, entry.node, entry.value)  # so the module sees it shared
        wants >>= v.WANT_BITS
        if not wants:
            return


def _write_back(frame: Frame, entry: Argument, after: Value, was_told: bool) -> None:
    before = entry.value
    if entry.node[0] == n.LOCAL and entry.node[2] == SEEDS:
        seeding.set_state(
            frame, v.changed(after if was_told else join(before, after), kind=v.OBJECT)
        )
        return
    after = traced(after, frame.site(entry.node), "changed by the call")
    if was_told:
        after = v.part_of(after, before.parameters)
    else:
        after = v.changed(
            before,
            labels=levels.union(before.labels, after.labels),
            item=v.join_optional(before.item, after.item),
            key=v.join_optional(before.key, after.key),
            fields=v.sorted_fields({**dict(before.fields), **dict(after.fields)}),
            constant=v.VARIES,
        )
    if after is not before and (entry.node[0] != n.CALL or places.as_place(entry.node)):
        places.mutate(frame, entry.node, after)
