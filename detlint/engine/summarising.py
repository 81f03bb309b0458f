"""What a finished evaluation tells its callers, and what it adds to the report."""

from functools import cache
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.shapes import (
    all_labels,
    bounded,
    carried_labels,
    faded,
    portable,
    values_of,
    without_crowds,
)
from detlint.domain.summary import (
    ESCAPE,
    MAX_WEIGHT,
    Facts,
    Hit,
    Signature,
    Sink,
    Summary,
)
from detlint.domain.values import ANYTHING, NOTHING, Value
from detlint.engine import contexts
from detlint.heap import cells, declared, exits
from detlint.ir import nodes as n
from detlint.ir.module import STAR_ARGS, STAR_KWARGS
from detlint.machine.frame import SEEDS, Frame
from detlint.semantics import outputs

_MAX_EXITS: Final = 12  # of one cause, from one function
_MAX_HITS: Final = 60
_NEAR: Final = 6


def _result(frame: Frame) -> Value:
    function = frame.function
    result = frame.result
    if function.is_generator:
        result = v.join(frame.yielded, v.make(v.LIST))
        if any(decorator.endswith("contextmanager") for decorator in function.decorators):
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
        final = bounded(portable(faded(final, 1)))
        if final.tainted or name == SEEDS or not frame.generic:
            found.append((position, final))
        parameters = frame.function.parameters
        if bool(frame.function.owner) <= position < len(parameters) and parameters[position][
            1
        ] not in (STAR_ARGS, STAR_KWARGS):
            node = (n.OPAQUE, parameters[position][4])
            held = tuple([field for field in final.fields if field[0][0] != "."])  # else in cells
            outputs.expose(
                frame, v.changed(final, fields=held), node, f"is left in the argument `{name}` of"
            )
    return sorted(found, key=lambda mutation: mutation[0])


def _distinct_hits(frame: Frame) -> tuple[Hit, ...]:
    """The shortest route from each cause to each function in which it gets out."""
    kept: dict[tuple[object, ...], dict[tuple[str, str], Hit]] = {}
    for hit in sorted(
        frame.hits, key=lambda hit: (hit[1].evidence != "output", len(hit[0].trace), hit)
    ):
        label, sink = hit
        if label.strength < 0 and label.blurs:
            continue
        exits = kept.setdefault(label[:5], {})
        if len(exits) < _MAX_EXITS:
            exits.setdefault((sink.evidence, sink.site[0]), hit)
    hits = [hit for exits in kept.values() for hit in exits.values()]
    return tuple(hits if frame.generic else hits[:_MAX_HITS])


def _report_faded(frame: Frame, result: Value) -> None:
    """An order that has come a long way by plain calls and returns is still not sorted."""
    for label in carried_labels(result):
        if label.level == levels.ORDER and label.strength < 1 and not label.blurs:
            phrase = "is returned from further on than is followed"
            exits.report(frame, (label,), Sink(ESCAPE, label.trace[-1][0], phrase))


@cache
def _for_callers(result: Value) -> Value:
    return without_crowds(bounded(portable(result)))


def summarise(frame: Frame, signature: Signature) -> tuple[Summary, Facts]:
    whole = _result(frame)
    result = faded(whole, 1) if whole.unstable else whole
    if result is not whole and frame.generic:
        _report_faded(frame, whole)
    frame.want(result, v.KEPT)
    for name, captured in result.fields if result.refs else ():
        if name[0] == "^":  # as a decorator's wrapper holds the function
            frame.want(captured, v.KEPT)
    mutations = _mutations(frame) if frame.mutated else []
    stores = cells.abstract_writes(frame) if frame.generic and frame.writes else ()
    hits = _distinct_hits(frame) if frame.hits else ()
    wants = frame.wants
    if frame.might_want and (hits or mutations or result.tainted or frame.touched_unstable):
        changed = [result, *[value for _, value in mutations]]
        labels = [label for value in changed for label in all_labels(value)]
        labels += [label for label, _ in hits]
        # Callers of the function that makes a label pass its wants on, so near ones will do.
        if frame.touched_unstable or any(len(label.trace) <= _NEAR for label in labels):
            wants |= frame.might_want
    # Rounded, so that most edits leave it, and with it the callers, as they were.
    weight = min((frame.steps + frame.weight) // 16 * 16, MAX_WEIGHT) if frame.generic else 0
    if weight == MAX_WEIGHT:
        wants &= contexts.wants_of_heavy(len(frame.entries))
    writes = tuple(frame.writes.items())
    cells_read = tuple(dict.fromkeys(frame.cells_read))
    own = (hits, writes, cells_read)
    summary = Summary(
        signature,
        _for_callers(result),
        result.parameters,
        wants,
        tuple(mutations),
        tuple(frame.emits.values()),
        tuple(frame.appends.items()),
        tuple(frame.raised.items()),
        frame.suspends,
        weight,
        frame.nearest_output,
        frame.cut_short and not frame.generic,
        *(((), (), ()) if frame.generic else own),
    )
    replaced = tuple([callee for callee, applied in frame.consulted.items() if not applied])
    if frame.generic:
        return summary, Facts(*own, stores, replaced, tuple(frame.notices))
    return summary, Facts(replaced=replaced)
