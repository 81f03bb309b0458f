"""Unstable text that travels in an exception to whoever catches it."""

import builtins

from detlint.interpret import assignment, effects, expressions, outputs, statements
from detlint.interpret.arguments import Argument
from detlint.interpret.frame import Environment, Frame, merge
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.names import index
from detlint.taint import values as v
from detlint.taint.labels import Labels, frozen, normalise, union
from detlint.taint.shapes import carried_labels, values_of
from detlint.taint.values import Ref, Value

_MAX_RAISED = 4
_LEAST_STRENGTH = 14  # or every caller of every caller would have to know


def is_builtin_exception(name: str) -> bool:
    return _builtin(name) is not None


def _builtin(name: str) -> type[BaseException] | None:
    found = getattr(builtins, name.removeprefix("builtins."), None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None


def run_raise(frame: Frame, node: Node) -> None:
    if node[2] is not None:
        frame.raising = node[2]
        error = expressions.evaluate(frame, node[2])
        frame.raising = None
        if frame.unordered:  # the first item that is at fault
            error = v.labelled(error, effects.item_labels(frame, node[2]))
        if error.unstable:
            site = frame.site(node[2])
            labels = normalise(label.via(site, "raised") for label in frozen(carried_labels(error)))
            outputs.emit(
                frame, "exceptions", labels, node[2], "reaches an exception", ordered=False
            )
            throw(frame, error.refs[0] if error.refs else (v.LIBRARY, "?"), labels)
    frame.dead = True


def throw(frame: Frame, error: Ref, labels: Labels) -> None:
    labels = tuple([label for label in labels if label.strength > _LEAST_STRENGTH])
    if labels and (error in frame.raised or len(frame.raised) < _MAX_RAISED):
        frame.raised[error] = union(frame.raised.get(error, ()), labels)


def run_try(frame: Frame, node: Node) -> None:
    _, _, body, handlers, otherwise, final = node
    outer_raised, frame.raised = frame.raised, {}
    interrupted = frame.env.copy()
    statements.execute(frame, body)
    interrupted = merge(interrupted, frame.env)
    thrown, frame.raised = frame.raised, outer_raised
    if not frame.dead:
        statements.execute(frame, otherwise)
    after: Environment | None = None if frame.dead else frame.env
    for classes, target, handler in handlers:
        frame.env, frame.dead = interrupted.copy(), False
        caught = _catch(frame, thrown, classes) if thrown else ()
        if target is not None:
            error = v.make(v.UNKNOWN, labels=caught)
            assignment.bind(frame, target, Argument(error, (n.OPAQUE, node[1])))
        statements.execute(frame, handler)
        if not frame.dead:
            after = frame.env if after is None else merge(after, frame.env)
    for error_class, labels in thrown.items():
        throw(frame, error_class, labels)
    frame.env, frame.dead = interrupted if after is None else after, False
    statements.execute(frame, final)
    frame.dead |= after is None


def _catch(frame: Frame, thrown: dict[Ref, Labels], classes: Node | None) -> Labels:
    wanted = None if classes is None else expressions.evaluate(frame, classes)
    caught: Labels = ()
    for error in list(thrown):
        if wanted is None or _is_instance(frame, error, wanted):
            caught = union(caught, thrown.pop(error))
    return caught


def _is_instance(frame: Frame, error: Ref, wanted: Value) -> bool:
    names = [name for _, name in (values_of(wanted) if wanted.kind == v.TUPLE else wanted).refs]
    lineage: tuple[str, ...] = (error[1],)
    if "::" in error[1]:
        order, bases, _, _ = frame.ask((index.CLASS_FACTS, error[1]))
        lineage = order + bases
    ancestors = [f"builtins.{base.__name__}" for own in lineage for base in _bases(own)]
    return any(name in lineage or name in ancestors for name in names)


def _bases(name: str) -> tuple[type, ...]:
    return (_builtin(name) or Exception).__mro__
