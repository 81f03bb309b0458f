"""Starting passes that have no fixed order: of a loop, of a library over its items, of workers."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from detlint.domain import labels as levels
from detlint.domain.labels import SHARED, Labels, new_label, union
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import names_in
from detlint.machine.frame import Frame, Loop
from detlint.semantics import dependence


def note_inner_items(frame: Frame, target: Node) -> None:
    for outer in frame.unordered:
        outer.inner |= names_in(target)


def make_unordered(frame: Frame, loop: Loop, order: Labels) -> None:
    loop.labels = order
    dependence.trace_items(frame, loop)
    loop.sieve = dependence.sieve_of(loop)
    loop.carried = dict.fromkeys(sorted(names_in(loop.target or ())), levels.VALUE)
    note_inner_items(frame, loop.target or ())


def take_from_queue(frame: Frame, call: Node, order: Labels) -> None:
    """A loop that reads a queue is taken to read all of it."""
    if frame.loops and frame.loops[-1].drained in (None, call):
        take_each(frame, frame.loops[-1], call, order)


def take_each(frame: Frame, loop: Loop, call: Node, order: Labels) -> None:
    if order and not loop.labels:
        loop.drained = call
        make_unordered(frame, loop, order)
        frame.unordered.append(loop)
    loop.labels = union(loop.labels, order)


def is_drained(frame: Frame, call: Node) -> bool:
    return any(loop.drained is call for loop in frame.unordered)


@contextmanager
def for_each(frame: Frame, order: Labels, starter: Loop | None = None) -> Iterator[None]:
    """Calls that a library makes once for each item, or that the `starter` leaves running."""
    loop = Loop(starter.target, starter.body) if starter else Loop(None, ())
    loop.labels = order
    if order:
        dependence.trace_items(frame, loop)
        frame.unordered.append(loop)
    yield
    if order:
        frame.unordered.remove(loop)


@contextmanager
def repeated(frame: Frame) -> Iterator[None]:
    """Coroutines that are made in here have company."""
    frame.loops.append(Loop(None, ()))
    yield
    frame.loops.pop()


def interleaved(frame: Frame, node: Node) -> AbstractContextManager[None]:
    """Workers that run side by side are like the passes of an unordered loop."""
    order = (new_label(levels.ORDER, "DET103", frame.site(node), SHARED),)
    return for_each(frame, order, frame.loops[-1] if frame.loops else None)


def is_awaited(frame: Frame, call: Node) -> bool:
    """At once, or through wrappers such as `wait_for(call(), 5)` that run only this coroutine."""
    awaited = frame.awaited
    while awaited is not None and awaited is not call and awaited[0] == n.CALL:
        inner = [each for each in awaited[3] if each[0] == n.CALL]
        awaited = inner[0] if len(inner) == 1 else None
    return awaited is call
