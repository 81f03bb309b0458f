"""Evaluating one function in one context, from its parameters to its summary."""

from typing import Final

from detlint.interpret import (
    assertions,
    attributes,
    cells,
    contexts,
    declared,
    effects,
    expressions,
    invocation,
    loops,
    outputs,
    places,
    primitives,
    seeding,
    statements,
    variables,
)
from detlint.interpret.arguments import Argument, Call
from detlint.interpret.frame import SEEDS, Frame, World
from detlint.interpret.numbering import hands_out_numbers
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, STAR_ARGS, STAR_KWARGS, Function, Parameter
from detlint.names.index import CODE
from detlint.taint import labels as levels
from detlint.taint import values as v
from detlint.taint.labels import DECLARED
from detlint.taint.shapes import (
    all_labels,
    bounded,
    carried_labels,
    faded,
    map_labels,
    portable,
    values_of,
    without_crowds,
)
from detlint.taint.summary import (
    CLASS_CELL,
    ESCAPE,
    FAR,
    MAX_WEIGHT,
    SEED_CELL,
    Context,
    Facts,
    Hit,
    Signature,
    Sink,
    Summary,
)
from detlint.taint.values import ANYTHING, NOTHING, Value

_MAX_EXITS: Final = 12  # of one cause, from one function
_MAX_HITS: Final = 60
_NEAR: Final = 6
_NO_SIGNATURE: Final = Signature((), (), (), (), False, False)

expressions.install()
primitives.install()
statements.install()


def evaluate(
    world: World, identifier: str, function: Function, context: Context
) -> tuple[Summary, Facts]:
    frame = Frame(world, identifier, function, depth=context[-1] if context else 0)
    signature = _enter(frame, context)
    statements.execute(frame, function.body)
    if not frame.dead:
        frame.result = v.join(frame.result, v.NONE_VALUE)
        statements.leave(frame)
    if frame.recursion:
        _repeat_effects(frame)
    if frame.closures:
        _run_uncalled_closures(frame)
    if frame.generic:
        _publish(frame)
        assertions.check_function(frame)
    return _summarise(frame, signature)


def unknown_summary(function: Function) -> Summary:
    """For a function that could not be evaluated."""
    signature = _signature(function, [None] * len(function.parameters), is_stub=True, numbers=False)
    return Summary(signature, ANYTHING, 0, 0, (), (), (), (), False, 0, FAR, False, (), (), ())


def _signature(
    function: Function, defaults: list[Value | None], is_stub: bool, numbers: bool
) -> Signature:
    names = tuple([parameter[0] for parameter in function.parameters])
    kinds = tuple([parameter[1] for parameter in function.parameters])
    return Signature(names, kinds, tuple(defaults), function.free, is_stub, numbers)


def _enter(frame: Frame, context: Context) -> Signature:
    function = frame.function
    names = [*[parameter[0] for parameter in function.parameters], *function.free, SEEDS]
    frame.entries = {name: position for position, name in enumerate(names)}
    for position, name in enumerate(names):
        told = context[position] if context else None
        if position < len(function.parameters):
            value = _parameter(frame, function.parameters[position], position, told)
        elif name in function.local_functions:
            value = variables.sibling_function(frame, name)
        else:
            value = told or ANYTHING
        frame.env[name] = v.part_of(value, 1 << position * v.WANT_BITS)
    if context:
        return _NO_SIGNATURE  # callers go by the generic one
    defaults = [
        None if parameter[2] is None else portable(expressions.evaluate(frame, parameter[2]), True)
        for parameter in function.parameters
    ]
    numbers = hands_out_numbers(function, frame.ask((CODE, frame.identifier)))
    return _signature(function, defaults, bool(function.owner) and _is_stub(function), numbers)


def _is_stub(function: Function) -> bool:
    body = function.body
    if len(body) != 1:
        return not body and "abstractmethod" in "".join(function.decorators)
    return bool(body[0][0] == n.RAISE or (body[0][0] == n.EXPRESSION and body[0][2][0] == n.OPAQUE))


def _parameter(frame: Frame, parameter: Parameter, position: int, told: Value | None) -> Value:
    _, kind, _, annotation, site = parameter
    function = frame.function
    if (
        position == 0
        and function.owner
        and kind < STAR_ARGS
        and "staticmethod" not in function.decorators
    ):
        if told is not None and told.refs:
            return told
        on_class = "classmethod" in function.decorators or frame.key.endswith(
            ("__new__", "_subclass__")
        )
        receiver = v.reference(
            v.CLASS if on_class else v.INSTANCE, f"{frame.path}::{function.owner}"
        )
        return receiver if told is None else v.changed(told, kind=v.OBJECT, refs=receiver.refs)
    known = ANYTHING
    if annotation is not None:
        known = declared.annotated(frame, annotation, (frame.identifier, site))
    if told is None:
        if kind == STAR_ARGS:
            return v.sequence(known, kind=v.TUPLE)
        return v.make(v.DICT, item=known, key=v.SOME_TEXT) if kind == STAR_KWARGS else known
    if kind in (STAR_ARGS, STAR_KWARGS):
        return told
    if known.tainted:
        told = map_labels(
            told,
            lambda each: (each._replace(detail=DECLARED) if each.level == levels.SET else each,),
        )
    return declared.refine(told, known)


def _repeat_effects(frame: Frame) -> None:
    """It calls itself in an unordered loop, so all that it adds to is added to in that order."""
    frame.env, frame.dead = frame.exit_env or frame.env, False
    names = list(frame.entries)
    with loops.for_each(frame, frame.recursion):
        for sink, _ in list(frame.emits.values()):
            outputs.report(frame, frame.recursion, sink)
        for root, steps in list(frame.appends):
            is_own_global = not isinstance(root, int) and root[1] == frame.path
            if (isinstance(root, int) or is_own_global) and all(step[0] != "#" for step in steps):
                start = (
                    (n.LOCAL, 0, names[root]) if isinstance(root, int) else (n.GLOBAL, 0, root[2])
                )
                effects.grow(
                    frame,
                    places.follow(frame, start, steps),
                    (n.OPAQUE, frame.recursion[0].trace[-1][0][1]),
                )


def _run_uncalled_closures(frame: Frame) -> None:
    """Someone else will call them, with the unstable variables that they have captured."""
    frame.env, frame.dead = (frame.exit_env or frame.env).copy(), False
    for identifier, node in list(frame.closures.items()):
        closure = variables.make_closure(frame, node) if node else ANYTHING
        if node is not None and closure.tainted:
            call = Call(node, node[2].rpartition(".")[2], [])
            call.star = call.made(v.sequence(ANYTHING))
            result = invocation.invoke(frame, identifier, call, None, Argument(closure, node))
            outputs.expose(frame, result, node, "is returned by a closure of")


def _publish(frame: Frame) -> None:
    if frame.is_module:
        variables.declare_globals(frame)
        if seeding.state(frame).fields:
            frame.write((SEED_CELL, frame.path, ""), portable(seeding.state(frame)))
    elif frame.key.endswith(CLASS_BODY):
        owner = frame.identifier.removesuffix(CLASS_BODY)
        for name, value in (frame.exit_env or {}).items():
            if value.notable or (value.kind & v.CONTAINER and name[0] != "<" and "." not in name):
                frame.write((CLASS_CELL, owner, name), cells.storable(value))
            # A descriptor is collected by its framework, so its class's methods must know of it.
            for field, part in value.fields if value.unstable and value.refs else ():
                if field[0] == "." and part.unstable:
                    for cell in attributes.attribute_cells(frame, value, field[1:]):
                        cells.write(frame, cell, part, (n.OPAQUE, 0))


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
            outputs.report(frame, (label,), Sink(ESCAPE, label.trace[-1][0], phrase))


def _summarise(frame: Frame, signature: Signature) -> tuple[Summary, Facts]:
    whole = _result(frame)
    result = faded(whole, 1)
    if result is not whole and frame.generic:
        _report_faded(frame, whole)
    frame.want(result, v.KEPT)
    mutations = _mutations(frame) if frame.mutated else []
    stores = cells.abstract_writes(frame) if frame.generic and frame.writes else ()
    hits = _distinct_hits(frame) if frame.hits else ()
    wants = frame.wants
    if frame.might_want:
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
        without_crowds(bounded(portable(result))),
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
