"""Calling one of the project's functions through its summary.

Every call first consults the generic summary. Only if an argument is unstable, or can tell what
that summary wants to know, is the function evaluated again for a context made of those arguments.
"""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import doubted, frozen
from detlint.domain.shapes import values_of
from detlint.domain.slots import Slots
from detlint.domain.summary import (
    CUT_OFF,
    ESCAPE,
    MAX_WEIGHT,
    RETURNS_NUMBERS,
    STORES_NUMBERS,
    Context,
    Signature,
    Summary,
    Target,
)
from detlint.domain.values import ANYTHING, Value, join, labelled
from detlint.engine import (
    arguments,
    contexts,
    exceptions,
    popular,
    repeats,
    sequences,
    shortcut,
    signatures,
)
from detlint.heap import exits, identity, places
from detlint.ir import nodes as n
from detlint.machine.arguments import Argument, Call, CallSite, bind
from detlint.machine.frame import SEEDS, Frame
from detlint.rules.doubts import GUESSES, IN_AN_ERROR
from detlint.semantics import effects, library, passes, seeding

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
        generic = _in_cycle(frame, identifier, call, receiver)
        if generic is None:
            return ANYTHING
    elif identifier not in frame.consulted:
        frame.weight += generic.weight + 4
        popular.note_call(frame, identifier, generic)
    if generic.effects:
        sequences.note_effects(frame, generic, call)
    is_repeated = frame.unordered and repeats.is_worth_judging(frame, generic, identifier, call)
    if generic.signature.is_stub and not frame.has_overrides:
        frame.consulted[identifier] = True
        return join(generic.result, library.call_unknown(frame, call))
    is_plain = not (frame.takes_seed or is_repeated)
    if is_plain and (result := shortcut.plain_call(frame, generic, call, receiver)):
        frame.consulted[identifier] = True
        return result
    guess, frame.guess = frame.guess, 0  # it is about this call, not those that it leads to
    bound = bind(generic.signature, call, receiver)
    entries = _entries(frame, generic.signature, bound, call, closure)
    if generic.appends and None in bound:
        _share_defaults(frame, generic, identifier, bound, entries)
    site = CallSite(identifier, call, entries, receiver is not None, guess)
    result = _apply(frame, generic, site)
    if is_repeated:
        repeats.judge_call(frame, site)
    if frame.takes_seed:
        result = seeding.check_passed_on(frame, call, generic.signature, bound, result)
    frame.guess = guess
    return result


def _in_cycle(
    frame: Frame, identifier: str, call: Call, receiver: Argument | None
) -> Summary | None:
    """Recursion starts from nothing, and each round goes by what the round before found."""
    frame.is_recursive = True
    frame.weight += _CYCLE_WEIGHT // (8 if identifier == frame.identifier else 1)
    if echo := frame.world.echo((identifier, ())):
        return echo
    if not any(each.value.tainted for each in (*call.everything(), receiver) if each):
        return None
    function = frame.world.function(identifier)
    return function and signatures.blank_summary(function, is_stub=False)


def _specialise(frame: Frame, generic: Summary, site: CallSite) -> tuple[Summary, Context, Slots]:
    """The summary for these arguments. It may ask to know more of them, and is then told."""
    world = frame.world
    summary, wants = generic, generic.wants
    context: Context = ()
    slots: Slots | None = None
    for _ in range(_MAX_REFINEMENTS):
        attempt = Slots(frame.trail, site.call.name, site.guess)
        refined = contexts.context_for(frame, generic, site, wants, attempt)
        if not refined or refined == context:
            break
        task = (site.identifier, refined)
        special = world.summary(task) or world.echo(task)
        if special is None:
            break
        summary, context, slots = special, refined, attempt
        if not summary.wants & ~wants:
            break
        wants |= summary.wants
    slots = slots or attempt  # the generic summary has no use for what that holds
    slots.task = world.position((site.identifier, context))
    return summary, context, slots


def _apply(frame: Frame, generic: Summary, site: CallSite) -> Value:
    call, entries = site.call, site.entries
    summary, context, slots = _specialise(frame, generic, site)
    frame.consulted[site.identifier] = frame.consulted.get(site.identifier, False) or not context
    drawn: levels.Labels = ()
    if summary.suspends and frame.loops and not passes.is_awaited(frame, call.node):
        with passes.interleaved(frame, call.node):
            drawn = sequences.apply(frame, summary, site)
    elif summary.emits or summary.appends:
        drawn = sequences.apply(frame, summary, site)
    result = slots.restore_from(generic, summary.result, call.node[1], trail.RESULT)
    if drawn and result.kind != v.NONE:
        result = labelled(result, drawn)
    if result.reach:
        result = identity.from_callee(frame, result, call.node)
    if context or summary.raises:
        take_over(frame, summary, slots, call)
    if summary.wants:
        _pass_wants_up(frame, summary.wants, entries)
    for position, value in summary.mutations:
        entry, was_told = entries[position], bool(context) and context[position] is not None
        after = slots.restore_from(generic, value, entry.node[1], trail.CHANGED)
        arguments.write_back(frame, entry, after, was_told)
    if summary.wants:
        arguments.note_gaps(frame, summary.wants, entries, context)
    for position, entry in enumerate(entries if summary.result_parameters else ()):
        if summary.result_parameters >> position * v.WANT_BITS & 1:
            result = v.part_of(result, entry.value.parameters)
    if summary.returns:
        result = _as_same_object(frame, result, summary.returns, site)
    numbers = generic.signature.numbers
    if frame.unordered and numbers & STORES_NUMBERS:
        sequences.number_entries(frame, summary, site)
    if frame.unordered and (numbers & RETURNS_NUMBERS or seeding.draws_in_turn(generic, result)):
        result = labelled(result, frozen(effects.sequence_labels(frame, call.node)))
    return result


def _as_same_object(frame: Frame, result: Value, target: Target, site: CallSite) -> Value:
    root, steps = target
    call = site.call
    if isinstance(root, int) and not steps:
        same = site.entries[root]
        addresses = identity.of_variable(frame, same.node) or same.value.addresses
        if same.value.offers & v.IDENTITY and same.node[0] <= n.GLOBAL and not result.tainted:
            result = places.peek(frame, same.node)  # the callee was not told which instance it is
        return v.changed(result, addresses=addresses)
    place = sequences.place_of(frame, target, [entry.node for entry in site.entries], call)
    if place is not None and not frame.has_overrides and not site.guess:
        frame.located[call.node[1]] = call.node, place
    return result


def take_over(frame: Frame, summary: Summary, slots: Slots, call: Call) -> None:
    """What the callee wrote out, stored or raised for these arguments is the caller's to own."""
    at = call.node[1]
    is_raised = frame.raising is call.node  # an exception's text is for whoever catches it
    for label, sink in summary.hits:
        if sink == exits.IN_SCRATCH:
            exits.report(frame, tuple(slots.expand(label, at, trail.CHANGED)), sink)
        elif not is_raised or sink.evidence != ESCAPE:
            exits.report(frame, tuple(slots.expand(label, at, trail.REACHED, sink)), sink)
    for cell, value in summary.writes:
        if not is_raised or (value.kind == v.SET and not values_of(value).tainted):
            frame.write(cell, slots.restore(value, at, trail.KEPT, trail.IN_A_CELL))
    frame.cells_read += summary.cells_read
    for error, labels in summary.raises:
        thrown = slots.expand_all(labels, at, trail.THROWN)
        # Or every caller of every caller would have to know.
        is_lost = summary.weight == MAX_WEIGHT or any(each.doubts & GUESSES for each in thrown)
        if is_lost and not frame.tries:
            exits.escape(frame, doubted(thrown, IN_AN_ERROR), call.node, "is raised", CUT_OFF)
        else:
            exceptions.throw(frame, error, thrown)


def _entries(
    frame: Frame,
    signature: Signature,
    bound: list[Argument | None],
    call: Call,
    closure: Argument | None,
) -> list[Argument]:
    entries = []
    for position, argument in enumerate(bound):
        if argument is None:
            default = signature.defaults[position] or ANYTHING
            argument = Argument(default, (n.CONSTANT, call.node[1], None))
        entries.append(argument)
    for name in signature.free:
        captured = closure.value.field(f"^{name}") if closure else None
        if closure is None or captured is None:
            entries.append(call.made(ANYTHING))
        else:
            node = places.follow(frame, closure.node, (f".^{name}",))
            entries.append(Argument(v.part_of(captured, closure.value.parameters), node))
    entries.append(Argument(seeding.state(frame), (n.LOCAL, call.node[1], SEEDS)))
    return entries


def _share_defaults(
    frame: Frame,
    generic: Summary,
    identifier: str,
    bound: list[Argument | None],
    entries: list[Argument],
) -> None:
    """A default such as `[]` is one object for all calls, so it is kept like a variable."""
    for position, given in enumerate(bound):
        is_filled = any(target == (position, ()) for target, _ in generic.appends)
        if given is None and is_filled and entries[position].value.kind in (v.LIST, v.DICT):
            name = f"<default {position} of {identifier}>"
            value = frame.env.setdefault(name, entries[position].value)
            entries[position] = Argument(value, (n.LOCAL, entries[position].node[1], name))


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
