"""Evaluating one function in one context, from its parameters to its summary."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import DECLARED
from detlint.domain.shapes import (
    map_labels,
    portable,
)
from detlint.domain.summary import (
    CLASS_CELL,
    RESULT_CELL,
    SEED_CELL,
    Context,
    Facts,
    Signature,
    Summary,
)
from detlint.domain.values import ANYTHING, Value
from detlint.engine import fuel, invocation, repeats, signatures, statements, summarising
from detlint.engine.numbering import numbering_of
from detlint.heap import cells, declared, layout, variables
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, STAR_ARGS, STAR_KWARGS, Function, Parameter
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import SEEDS, Frame
from detlint.names import index
from detlint.names.index import CODE
from detlint.semantics import frameworks, outputs, seeding

_NO_SIGNATURE: Final = Signature((), (), (), (), False, 0)


def evaluate(frame: Frame, context: Context) -> tuple[Summary, Facts]:
    function = frame.function
    signature = _enter(frame, context)
    if context and (roles := repeats.roles_in(context)):
        repeats.run_as_pass(frame, roles)
        return summarising.summarise(frame, signature)
    frame.execute(function.body)
    if not frame.dead:
        frame.result = v.join(frame.result, v.NONE_VALUE)
        if not function.is_manager:
            frame.returned.add(None)
        statements.leave(frame)
    if frame.closures:
        _run_uncalled_closures(frame)
    if frame.generic:
        _publish(frame)
        frame.check_function()
    return summarising.summarise(frame, signature)


def _enter(frame: Frame, context: Context) -> Signature:
    function = frame.function
    parameters = function.parameters
    names = [*[parameter[0] for parameter in parameters], *function.free, SEEDS]
    for position, name in enumerate(names):
        frame.entries[name] = position
        told = context[position] if context else None
        if position < len(parameters):
            value = _parameter(frame, parameters[position], position, told)
        elif name in function.local_functions:
            value = variables.sibling_function(frame, name)
        else:
            value = told or ANYTHING
        frame.copied |= value.addresses
        frame.env[name] = v.part_of(value, 1 << position * v.WANT_BITS)
    frame.fuel = context[-1] & ~fuel.ON_A_CHAIN if context else fuel.FULL
    frame.is_on_chain = bool(context[-1] & fuel.ON_A_CHAIN) if context else not frame.is_test
    if context:
        frame.depth_told = fuel.depth_of(context[:-1])
        return _NO_SIGNATURE  # callers go by the generic one
    defaults = [
        None if parameter[2] is None else signatures.as_default(frame.evaluate(parameter[2]))
        for parameter in function.parameters
    ]
    numbers = numbering_of(frame.ask((CODE, frame.identifier)))
    return signatures.of_function(
        function, defaults, bool(function.owner) and _is_stub(function), numbers
    )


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
            return _as_own_class(frame, told)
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


def _as_own_class(frame: Frame, receiver: Value) -> Value:
    """An override only runs for its own class, though its caller knew of just the base."""
    (tag, known), *others = receiver.refs
    owner = f"{frame.path}::{frame.function.owner}"
    if tag != v.INSTANCE or others or known == owner:
        return receiver
    is_base = known in frame.ask((index.CLASS_FACTS, owner))[0]
    return v.changed(receiver, refs=((tag, owner),)) if is_base else receiver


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
    elif frame.function.owner and frame.result.unstable:
        _publish_result(frame)
    elif frame.key.endswith(CLASS_BODY):
        frameworks.note_class_body(frame)
        owner = frame.identifier.removesuffix(CLASS_BODY)
        for name, value in (frame.exit_env or {}).items():
            if value.notable or (value.kind & v.CONTAINER and name[0] != "<" and "." not in name):
                frame.write((CLASS_CELL, owner, name), cells.storable(value))
            # A descriptor is collected by its framework, so its class's methods must know of it.
            for field, part in value.fields if value.unstable and value.refs else ():
                if field[0] == "." and part.unstable:
                    for cell in layout.attribute_cells(frame, value, field[1:]):
                        cells.write(frame, cell, part, (n.OPAQUE, 0))


def _publish_result(frame: Frame) -> None:
    """For the callers of a method with too many overrides to call them all."""
    name = frame.key.rpartition(".")[2].partition("#")[0]
    labels = tuple(
        [each for each in frame.result.labels if each.level > levels.SET and not each.doubts]
    )
    bases = frame.ask((index.CLASS_FACTS, f"{frame.path}::{frame.function.owner}"))[0][1:]
    for base in bases if labels else ():
        if frame.ask((index.MEMBER, base, name))[1] is None:
            frame.write(
                (RESULT_CELL, base, name),
                v.make(frame.result.kind & ~v.OBJECT | v.UNKNOWN, labels=labels),
            )
