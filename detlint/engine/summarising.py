"""What a finished evaluation tells its callers, and what it adds to the report."""

from detlint.domain import labels as levels
from detlint.domain import stored, trail
from detlint.domain import values as v
from detlint.domain.labels import Label
from detlint.domain.retention import remembered
from detlint.domain.shapes import (
    all_labels,
    bounded,
    every_label,
    portable,
    values_of,
    without_crowds,
)
from detlint.domain.summary import (
    ACTS,
    ADDS_FAR_BELOW,
    ARGUMENT,
    CUT_OFF,
    MAX_WEIGHT,
    NO_FACTS,
    Facts,
    Hit,
    Signature,
    Store,
    Summary,
    Target,
)
from detlint.domain.values import ANYTHING, NOTHING, Value
from detlint.engine import contexts
from detlint.heap import cells, declared, exits, identity
from detlint.ir import nodes as n
from detlint.ir.module import STAR_ARGS, STAR_KWARGS
from detlint.machine.frame import SEEDS, Frame
from detlint.names.index import ATTRIBUTE_NAMES
from detlint.rules.doubts import GUESSES, LOW_WEIGHT, weight_of
from detlint.semantics import outputs


def _result(frame: Frame) -> Value:
    function = frame.function
    result = frame.result
    if function.is_generator:
        result = v.join(frame.yielded, v.make(v.LIST))
        if function.is_manager:
            return values_of(result)
    if function.returns is not None:
        result = declared.refine(
            result, declared.annotated(frame, function.returns, (frame.identifier, 0))
        )
    return ANYTHING if result is NOTHING else result


def _mutations(frame: Frame) -> list[tuple[int, Value]]:
    found = []
    for name, latest in frame.mutated.items():
        position = frame.entries.get(name)
        if position is None:
            continue
        final = (frame.exit_env or {}).get(name, latest)
        if (
            name not in frame.function.nonlocals
            and not final.parameters >> position * v.WANT_BITS & 1
        ):
            final = latest
        final = _believed(frame, bounded(portable(final)))
        if final.tainted or name == SEEDS or not frame.generic:
            found.append((position, final))
        parameters = frame.function.parameters
        if bool(frame.function.owner) <= position < len(parameters) and parameters[position][
            1
        ] not in (STAR_ARGS, STAR_KWARGS):
            node = (n.OPAQUE, parameters[position][4])
            held = tuple([field for field in final.fields if field[0][0] != "."])  # else in cells
            outputs.expose(
                frame,
                v.changed(final, fields=held),
                node,
                f"is left in the argument `{name}` of",
                ARGUMENT,
            )
    return sorted(found, key=lambda mutation: mutation[0])


def _returned(frame: Frame) -> Target | None:
    is_sequence = frame.function.is_generator and not frame.function.is_manager
    return next(iter(frame.returned)) if len(frame.returned) == 1 and not is_sequence else None


def _appends(frame: Frame) -> tuple[tuple[Target, int], ...]:
    """In one order and only what outlives the call, since any change has all callers redone."""
    appends = sorted(frame.appends.items(), key=repr)
    if frame.function.owner and frame.key.endswith(".__init__"):
        own = frame.ask((ATTRIBUTE_NAMES, f"{frame.path}::{frame.function.owner}"))
        appends = [
            ((root, steps), distance)
            for (root, steps), distance in appends
            if root != 0 or not steps or steps[0][1:] not in own
        ]
    return tuple(appends)


def _distinct_hits(frame: Frame) -> tuple[Hit, ...]:
    """The surest way from each cause to each kind of sink in each function."""
    kept: dict[tuple[object, ...], Hit] = {}
    for hit in frame.hits:
        label, sink = hit
        # One place where following stopped stands for all of them.
        where = sink.kind != CUT_OFF and sink.site[0]
        key = (label[:5], sink.evidence, sink.kind, where)
        if key not in kept or weight_of(label.doubts) < weight_of(kept[key][0].doubts):
            kept[key] = hit
    return tuple(kept.values())


@remembered
def _for_callers(result: Value) -> Value:
    return without_crowds(bounded(portable(result)))


def summarise(frame: Frame, signature: Signature) -> tuple[Summary, Facts]:
    result = _believed(frame, _result(frame))
    frame.want(result, v.KEPT)
    for name, captured in result.fields if result.refs else ():
        if name[0] == "^":  # as a decorator's wrapper holds the function
            frame.want(captured, v.KEPT)
    mutations = _mutations(frame) if frame.mutated else []
    for position, written in frame.written.items():
        mutations.append(
            (position, v.with_field(NOTHING, v.WRITTEN, v.make(v.TEXT, labels=written)))
        )
    stores = cells.abstract_writes(frame) if frame.generic and frame.writes else ()
    hits = _distinct_hits(frame) if frame.hits else ()
    wants = frame.wants
    if frame.might_want and (hits or mutations or result.tainted or frame.touched_unstable):
        labels = [
            each
            for value in (result, *[value for _, value in mutations])
            for each in all_labels(value)
        ]
        labels += [label for label, sink in hits if sink.kind != CUT_OFF]
        # What is known of the arguments bears on what happens here, less on what is passed up.
        if (
            frame.touched_unstable
            or frame.cells_read
            or any(_is_own(frame, label) for label in labels)
        ):
            wants |= frame.might_want
    # Rounded, so that most edits leave it, and with it the callers, as they were.
    weight = min((frame.steps + frame.weight) // 16 * 16, MAX_WEIGHT) if frame.generic else 0
    weight = max(weight, frame.generic and bool(frame.consulted))  # 0 is for one that calls nothing
    if weight == MAX_WEIGHT:
        wants &= contexts.wants_of_heavy(len(frame.entries))
    writes = tuple(frame.writes.items()) if frame.writes else ()
    cells_read = tuple(dict.fromkeys(frame.cells_read)) if frame.cells_read else ()
    own = (hits, writes, cells_read)
    summary = Summary(
        signature,
        identity.for_callers(result, _for_callers(result)),
        result.parameters,
        _returned(frame),
        wants,
        tuple(mutations),
        tuple(frame.emits.values()),
        _appends(frame) if frame.appends else (),
        tuple(frame.raised.items()),
        frame.suspends,
        weight,
        frame.is_recursive,
        ACTS * bool(frame.acts) | ADDS_FAR_BELOW * frame.adds_far_below,
        *(((), (), ()) if frame.generic else own),
    )
    replaced: tuple[str, ...] = ()
    if not all(frame.consulted.values()):
        replaced = tuple([callee for callee, applied in frame.consulted.items() if not applied])
    packed = b"" if frame.trail.is_empty else _packed_trail(frame, summary, hits, stores)
    if frame.generic:
        facts = Facts(*own, stores, replaced, tuple(frame.notices), packed)
    else:
        facts = Facts(replaced=replaced, trail=packed)
    return summary, facts if any(facts) else NO_FACTS


def _packed_trail(
    frame: Frame, summary: Summary, hits: tuple[Hit, ...], stores: tuple[Store, ...]
) -> bytes:
    """The ways to all that outlasts the evaluation."""
    leaving = list(every_label(summary.result))
    for _, value in summary.mutations:
        leaving += every_label(value)
    for labels in frame.raised.values():
        leaving += labels
    kept = [label for value in frame.writes.values() for label in every_label(value)]
    kept += [label for _, label in stores]
    return frame.trail.packed([*hits, *[(label, trail.IN_A_CELL) for label in kept]], leaving)


def _is_own(frame: Frame, label: Label) -> bool:
    is_here = frame.identifier in (label.origin[0], label.place[0])
    return (
        is_here
        or label.slot >= 0
        or (stored.is_stand_in(label.place) and label.level == levels.SET)
    )


def _believed(frame: Frame, value: Value) -> Value:
    if not value.tainted:
        return value
    return exits.stop_following(frame, value, (n.OPAQUE, 0), "is handed back", _is_low)


def _is_low(label: Label) -> bool:
    return weight_of(label.doubts & GUESSES) >= LOW_WEIGHT
