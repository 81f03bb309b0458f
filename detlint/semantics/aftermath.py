"""What an unordered loop leaves in an attribute or table, though each pass finds it right."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import frozen
from detlint.domain.summary import Target
from detlint.domain.values import Value, labelled
from detlint.heap import cells, places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import shape
from detlint.machine.frame import GLOBAL_VIEW, Frame, Loop

CHOSEN: Final = 0  # one of several equals is kept there
LEFT_OVER: Final = 1  # it is as one pass has set it
ENTRIES_CLASH: Final = 2  # several passes set one entry
ENTRIES_GROW: Final = 3  # several passes add to one entry
RENEWED: Final = 4  # every pass empties it, and so leaves nothing to the next


def note(loop: Loop, place: Node, effect: int) -> None:
    loop.afterwards[shape(place)] = place, effect


def note_elsewhere(frame: Frame, loop: Loop, target: Target, effect: int, call: Node) -> None:
    """For a table that is a global of another file, and so has no name here."""
    cell, steps = target
    if not isinstance(cell, int) and not steps and effect in (ENTRIES_CLASH, ENTRIES_GROW):
        cells.write(frame, cell, _with_entries(v.make(v.DICT), loop, effect), call)


def _with_entries(table: Value, loop: Loop, effect: int) -> Value:
    order = loop.labels if effect == ENTRIES_GROW else frozen(loop.labels)
    return v.changed(table, item=labelled(table.item or v.ANYTHING, order))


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
            places.mutate(frame, place, _with_entries(old, loop, effect))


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
