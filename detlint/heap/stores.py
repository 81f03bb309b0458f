"""Writing an attribute: to the object if it is followed, and to its class's cell."""

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.shapes import bounded, carried_labels, is_seed_name, keep_labels
from detlint.domain.summary import CLASS_CELL, TOUCHED_CELL, Cell
from detlint.domain.values import Value
from detlint.heap import cells, classes, exits, switches
from detlint.heap.layout import attribute_cells, declared_names
from detlint.ir.nodes import Node
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.rules.doubts import ATTRIBUTE_BY_NAME


def store(frame: Frame, owner: Value, name: str, value: Value, node: Node) -> Value:
    """The owner as it is afterwards."""
    if name[0] == "^":
        return v.with_field(owner, name, value)
    if name == "__dict__":
        known = declared_names(frame, owner)
        for key, part in value.fields:
            if key[0] == "[" and key[1:].isidentifier() and key[1:] not in known and part.tainted:
                owner = store(frame, owner, key[1:], part, node)
        return owner
    if (
        value.labels
        and name[0] == "_"
        and "hash" in name
        and classes.defines(frame, owner, "__hash__")
    ):
        value = keep_labels(value, lambda label: label.code != "DET204")  # kept for `__hash__`
    if owner.labels and value.labels:  # it inherits these again whenever it is read
        own_labels = tuple([label for label in value.labels if label not in owner.labels])
        value = v.changed(value, labels=own_labels)
    frame.want(value, v.KEPT | (v.CONSTANTS if is_seed_name(name) else 0))
    tags = {tag for tag, _ in owner.refs}
    if tags & {v.EXTERNAL, v.MODELLED}:
        exits.hand_over(frame, value, node, f"is stored in `{name}`")
        for _, holder in owner.refs:
            if setter := frame.models.calls.get(f"{frame.models.canonical(holder)}.{name}.<set>"):
                frame.apply_model(setter, Call(node, name, [Argument(value, node)]))
        return owner
    in_constructor = frame.key.endswith("__init__")
    is_key = in_constructor and name == "id"  # as often an int as a text, so callers are asked
    frame.want(value, v.NUMBERS * is_key)
    # An empty text is there to be added to, and `+=` does not show that it is no count.
    is_telling = in_constructor and (
        value.kind & (v.CONTAINER | v.INT * is_key) or value.constant == ""
    )
    if value.notable or value.kind & v.DEFAULTING or is_telling:
        for cell in attribute_cells(frame, owner, name):
            if (
                carried_labels(value)
                and cell[1]
                and classes.is_exception(frame.ask((index.CLASS_FACTS, cell[1]))[1])
            ):
                continue  # what an exception holds is for whoever catches it
            if cell[1] and (tags or value.tainted or value.offers & v.KEPT):
                cells.write(frame, cell, value, node, 0 if tags else ATTRIBUTE_BY_NAME)
                if value.tainted and (v.CLASS in tags or _is_shared(frame, cell)):
                    frame.write((TOUCHED_CELL, cell[1], name), cells.TOUCHED)
            elif value.tainted and not cell[1]:
                loose = keep_labels(
                    value, lambda label: label.level == levels.SET or label.can_escape
                )
                is_common = not tags and frame.ask((index.OWNERS_OF, frame.island, name)) != ()
                cells.write(frame, cell, loose, node, ATTRIBUTE_BY_NAME * is_common)
    is_instance = bool(tags & {v.INSTANCE, v.CLASS})
    is_switch = bool(
        value.parameters if in_constructor else value.kind == v.BOOL
    ) and switches.is_switch(frame, name)
    frame.want(value, v.FLAGS * is_switch)
    if v.CLASS in tags and switches.is_switch(frame, name):
        for cell in attribute_cells(frame, owner, name):
            frame.write((TOUCHED_CELL, cell[1], name), cells.TOUCHED)
    if value.unstable or value.offers & v.KEPT or is_switch or is_seed_name(name):
        frame.want(owner, v.IDENTITY)
        frame.touched_unstable |= value.unstable
        own = not is_instance
        if is_instance and any(each.level < levels.CHOICE for each in carried_labels(value)):
            frame.want(owner, v.SPOILT)
    else:
        own = not is_instance and (owner.field("." + name) is not None or not tags)
    owner = v.with_field(owner, ("~" if own else ".") + name, None) if owner.fields else owner
    return bounded(v.with_field(owner, ("." if own else "~") + name, value))


def _is_shared(frame: Frame, cell: Cell) -> bool:
    """A container in the class's body, which no method replaces with one of its own."""
    held = frame.world.cell((CLASS_CELL, *cell[1:]))
    is_container = held is not None and held.kind in (v.LIST, v.DICT) and not held.depth
    return is_container and cell[2] not in frame.ask((index.ATTRIBUTE_NAMES, cell[1]))
