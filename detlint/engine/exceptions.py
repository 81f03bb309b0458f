"""Unstable text that travels in an exception to whoever catches it."""

from detlint.domain import trail
from detlint.domain import values as v
from detlint.domain.labels import Labels, doubted, frozen, normalise, union
from detlint.domain.shapes import carried_labels, is_comparable, items_of, values_of
from detlint.domain.values import Ref, Value
from detlint.engine import assignment
from detlint.heap import classes, learnt
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument
from detlint.machine.environments import Environment, merge
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.rules.doubts import IN_AN_ERROR
from detlint.semantics import effects, outputs


def run_raise(frame: Frame, node: Node) -> None:
    if node[2] is not None:
        frame.raising = node[2]
        error = frame.evaluate(node[2])
        frame.raising = None
        if frame.unordered:  # the first item that is at fault
            error = v.labelled(error, effects.item_labels(frame, node[2]))
        if error.unstable:
            text = frozen(carried_labels(error))
            labels = normalise([frame.trail.step(each, node[2][1], trail.RAISED) for each in text])
            outputs.emit(
                frame, "exceptions", labels, node[2], "reaches an exception", ordered=False
            )
            throw(frame, error.refs[0] if error.refs else (v.LIBRARY, "?"), labels)
    frame.dead = True


def throw(frame: Frame, error: Ref, labels: Labels) -> None:
    if labels:
        frame.raised[error] = union(frame.raised.get(error, ()), labels)


def run_try(frame: Frame, node: Node) -> None:
    _, _, body, handlers, otherwise, final = node
    outer_raised, frame.raised = frame.raised, {}
    interrupted = frame.env.copy()
    is_sure_to_sort = len(body) == 1 and _only_sorts_like_items(frame, body[0])
    frame.tries += 1
    frame.execute(body)
    frame.tries -= 1
    interrupted = merge(interrupted, frame.env)
    thrown, frame.raised = frame.raised, outer_raised
    if not frame.dead:
        frame.execute(otherwise)
    after: Environment | None = None if frame.dead else frame.env
    for named, target, handler in handlers:
        if is_sure_to_sort and named is not None and name_of(named) == "TypeError":
            continue
        frame.env, frame.dead = interrupted.copy(), False
        caught = catch(frame, thrown, named) if thrown else ()
        if target is not None:
            error = learnt.caught(frame, named, doubted(caught, IN_AN_ERROR))
            assignment.bind(frame, target, Argument(error, (n.OPAQUE, node[1])))
        frame.execute(handler)
        if not frame.dead:
            after = frame.env if after is None else merge(after, frame.env)
    for error_class, labels in thrown.items():
        throw(frame, error_class, labels)
    frame.env, frame.dead = interrupted if after is None else after, False
    frame.execute(final)
    frame.dead |= after is None


def _only_sorts_like_items(frame: Frame, statement: Node) -> bool:
    """Such as texts, for which the fallback for mixed types never runs."""
    call = statement[-2] if statement[0] == n.ASSIGN else statement[-1]
    if statement[0] > n.RETURN or call is None or call[0] != n.CALL or call[4]:
        return False
    if name_of(call[2]) == "sorted" and call[3]:
        items = call[3][0]
    elif call[2][0] == n.ATTRIBUTE and call[2][3] == "sort":
        items = call[2][2]
    else:
        return False
    value = frame.env.get(name_of(items) or "", v.ANYTHING)
    return bool(value.labels) and is_comparable(items_of(value))


def catch(frame: Frame, thrown: dict[Ref, Labels], named: Node | None) -> Labels:
    wanted = None if named is None else frame.evaluate(named)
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
    return (classes.builtin_exception(name) or Exception).__mro__
