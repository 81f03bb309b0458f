"""What an unordered loop leaves in an attribute or table, though each pass finds it right."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import frozen
from detlint.domain.values import Value, labelled
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import shape
from detlint.machine.frame import GLOBAL_VIEW, Frame, Loop

CHOSEN: Final = 0  # one of several equals is kept there
LEFT_OVER: Final = 1  # it is as one pass has set it
ENTRIES_CLASH: Final = 2  # several passes set one entry
ENTRIES_GROW: Final = 3  # several passes add to one entry


def note(loop: Loop, place: Node, effect: int) -> None:
    loop.afterwards[shape(place)] = place, effect


def forget(loop: Loop, place: Node) -> None:
    """The pass puts something there that is the same for all."""
    if loop.afterwards.get(shape(place), (place, CHOSEN))[1] == LEFT_OVER:
        del loop.afterwards[shape(place)]


def apply(frame: Frame, loop: Loop) -> None:
    for place, effect in loop.afterwards.values():
        old = places.peek(frame, place)
        if effect == LEFT_OVER:
            _leave(frame, place, labelled(old, frozen(loop.labels)))
        elif effect == CHOSEN:
            places.mutate(frame, place, labelled(old, frozen(loop.labels)))
        else:
            order = loop.labels if effect == ENTRIES_GROW else frozen(loop.labels)
            places.mutate(
                frame, place, v.changed(old, item=labelled(old.item or v.ANYTHING, order))
            )


def _leave(frame: Frame, place: Node, value: Value) -> None:
    """Not in its cell, whose readers are mostly those that the pass itself has called."""
    if place[0] == n.GLOBAL and not frame.is_module:
        frame.env[GLOBAL_VIEW + place[2]] = value
    elif place[0] == n.ATTRIBUTE and place[2][0] <= n.GLOBAL and place[2][2] in frame.env:
        owner = v.with_field(frame.env[place[2][2]], "~" + place[3], None)
        is_followed = any(tag == v.EXACT for tag, _ in owner.refs)
        frame.want(owner, v.IDENTITY)
        field = ("." if is_followed else "~") + place[3]
        places.mutate(frame, place[2], v.with_field(owner, field, value), hops=0)
