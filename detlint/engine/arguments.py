"""What a call has done to its arguments, also where the callee was not told what they are."""

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import frozen
from detlint.domain.shapes import rebuild
from detlint.domain.summary import Context
from detlint.domain.values import Value, join
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.machine.arguments import Argument
from detlint.machine.frame import SEEDS, Frame
from detlint.semantics import outputs, seeding


def write_back(frame: Frame, entry: Argument, after: Value, was_told: bool) -> None:
    before = entry.value
    if entry.node[0] == n.LOCAL and entry.node[2] == SEEDS:
        # What it wrote last replaces what was written before.
        writes = [field for field in (*before.fields, *after.fields) if field[0][0] == "."]
        after = after if was_told else join(before, after)
        after = v.changed(after, fields=v.sorted_fields(dict((*after.fields, *writes))))
        seeding.set_state(frame, v.changed(after, kind=v.OBJECT))
        return
    if written := after.field(v.WRITTEN):
        stream = places.peek(frame, entry.node) if places.as_place(entry.node) else before
        outputs.deliver(frame, stream, entry.node, written.labels, entry.node, "write", again=True)
        return
    if after.labels and not was_told and outputs.is_stream(frame, before):
        # The callee only knew that it added to something.
        outputs.deliver(frame, before, entry.node, frozen(after.labels), entry.node, "write")
        return
    if was_told:
        after = v.changed(v.part_of(after, before.parameters), addresses=before.addresses)
    else:
        after = v.changed(
            before,
            labels=levels.union(before.labels, after.labels),
            item=v.join_optional(before.item, after.item),
            key=v.join_optional(before.key, after.key),
            fields=v.sorted_fields({**dict(before.fields), **dict(after.fields)}),
            constant=v.VARIES,
        )
    if after is not before and (
        entry.node[0] != n.CALL or before.addresses or places.as_place(entry.node)
    ):
        places.mutate(frame, entry.node, after)


def note_gaps(frame: Frame, wants: int, entries: list[Argument], told: Context) -> None:
    """What the callee stored in such an instance is only in the cells of its class."""
    for position, entry in enumerate(entries):
        is_spoilt = wants >> position * v.WANT_BITS & entry.value.offers & v.SPOILT
        if is_spoilt and not (told and told[position]) and places.as_place(entry.node):
            places.update(frame, entry.node, _with_gaps)


def _with_gaps(value: Value) -> Value:
    """Attributes that seemed stable are to be looked up again."""
    if not value.offers & v.SPOILT:
        return value
    value = rebuild(value, value.labels, _with_gaps)
    if not any(tag == v.EXACT for tag, _ in value.refs):
        return value
    kept = {name: part for name, part in value.fields if part.notable or name[0] not in ".~"}
    return v.changed(value, fields=v.sorted_fields({**kept, v.HAS_GAPS: v.NOTHING}))
