"""Reading attributes of modules, classes, instances and library objects."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label, of_content
from detlint.domain.retention import remembered
from detlint.domain.shapes import bounded, keep_labels
from detlint.domain.summary import ATTRIBUTE_CELL, CLASS_CELL, TOUCHED_CELL
from detlint.domain.values import ANYTHING, NOTHING, Value, join, labelled, part_of
from detlint.heap import accessors, cells, classes, declared, learnt, namespaces, switches
from detlint.heap.layout import attribute_cells, declared_names
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, DECORATION, path_of
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.names.scopes import Symbol
from detlint.rules.doubts import ATTRIBUTE_BY_NAME, OF_A_SIBLING

_STRUCTURAL: Final = frozenset({"shape", "ndim", "dtype"})  # of an array, whatever it holds
_OF_DICTS: Final = ("items", "keys", "values")
_STABLE_ATTRIBUTES: Final = frozenset({"__name__", "__qualname__", "__module__"})


def load(frame: Frame, owner: Argument, name: str, node: Node) -> Value:
    value = owner.value
    if value.fields:
        own = value.field(name if name[0] == "^" else "." + name) or value.field("~" + name)
        if own is not None:
            if own.unstable:
                frame.cells_read += attribute_cells(frame, value, name)
            own = labelled(own, of_content(value.labels)) if value.labels else own
            return part_of(own, value.parameters)
    if value.labels and name in _STRUCTURAL:
        return part_of(ANYTHING, value.parameters)
    if name[0] in "_<^" and (special := _special(frame, owner, name, node)):
        return special
    is_adding = value.kind & v.CONTAINER and name in classes.ADDING and not value.refs
    if is_adding or (value.kind == v.TEXT and name in ("join", "format")):
        return v.reference(v.BUILTIN_METHOD, name, ((v.RECEIVER, value),))
    result = NOTHING
    for tag, target in value.refs:
        found = _load_from(frame, owner, tag, target, name, node)
        result = found if result is NOTHING else join(result, found)
    if value.fields and (known := learnt.attribute(frame, value, name, node)):
        result = join(result, known)
    elif value.constant == v.FOREIGN.constant or (not value.refs and learnt.class_of(value)):
        result = namespaces.library_attribute(frame, owner, "?", name, node)
        result = v.FOREIGN if result is ANYTHING else result
    elif value.kind & v.UNKNOWN and (
        not value.refs or (result is ANYTHING and value.constant == v.PART)
    ):
        result = _load_by_name(frame, owner, name, node)
    if result is NOTHING:
        result = ANYTHING
    if value.labels:
        result = labelled(result, of_content(value.labels))
    return part_of(result, value.parameters) if value.parameters else result


def _special(frame: Frame, owner: Argument, name: str, node: Node) -> Value | None:
    value = owner.value
    if name == "__doc__":  # which a decorator may have filled in
        return labelled(v.SOME_TEXT, cells.read(frame, (ATTRIBUTE_CELL, "", name), node).labels)
    if name in _STABLE_ATTRIBUTES:
        return v.SOME_TEXT
    if name == "__dict__":
        return as_dict(frame, owner, node)
    if name == "__class__":
        return class_of(value)
    if name[0] == "^":
        return part_of(ANYTHING, value.parameters)
    if name[0] == "<":  # a positional pattern of a match statement
        names = declared_names(frame, value)
        position = int(name[1:-1])
        return load(frame, owner, names[position], node) if position < len(names) else value
    return None


def class_of(value: Value) -> Value:
    classes = [
        v.reference(v.CLASS, name) for tag, name in value.refs if tag in (v.INSTANCE, v.EXACT)
    ]
    return v.join_all(classes) if classes else ANYTHING


def as_dict(frame: Frame, owner: Argument, node: Node) -> Value:
    frame.might_want |= owner.value.parameters * v.IDENTITY
    fields = {
        f"[{name}": part
        for name in declared_names(frame, owner.value)
        if not (part := load(frame, owner, name, node)).tainted
        or not _is_on_the_class(frame, owner.value, name)
    }
    labels = of_content(owner.value.labels)
    item = None if fields else part_of(ANYTHING, owner.value.parameters)
    return bounded(v.make(v.DICT, labels=labels, item=item, fields=v.sorted_fields(fields)))


def _is_on_the_class(frame: Frame, owner: Value, name: str) -> bool:
    holders = [cell[1] for cell in attribute_cells(frame, owner, name)]
    return any(frame.world.cell((TOUCHED_CELL, holder, name)) for holder in holders if holder)


def _load_from(
    frame: Frame, owner: Argument, tag: str, target: str, name: str, node: Node
) -> Value:
    if tag in (v.INSTANCE, v.EXACT, v.CLASS):
        return _load_member(frame, owner, tag, target, name, node)
    if tag == v.MODULE:
        return namespaces.of_symbols(frame, frame.ask((index.MODULE_ATTRIBUTE, target, name)), node)
    if tag in (v.EXTERNAL, v.MODELLED):
        return namespaces.external(frame, f"{target}.{name}", node)
    if tag in (v.LIBRARY, v.TOOL):
        return namespaces.library_attribute(frame, owner, target, name, node)
    is_whole = tag == v.DECORATED and DECORATION not in target  # not one stage of a stack
    decoration = frame.world.summary((target + DECORATION, ())) if is_whole else None
    if decoration and any(each == v.TOOL for each, _ in decoration.result.refs):
        return load(frame, Argument(decoration.result, owner.node), name, node)
    if tag in (v.FUNCTION, v.DECORATED):  # such as a mark that a decorator left
        return join(ANYTHING, cells.read(frame, (ATTRIBUTE_CELL, "", name), node))
    if tag == v.SUPER:
        instance = Argument(owner.value.field(v.RECEIVER) or ANYTHING, owner.node)
        found = classes.next_in_line(frame, instance.value, target, name)
        return v.join_all([of_definition(frame, instance, each, name, node) for each in found])
    return ANYTHING


def _load_member(
    frame: Frame, owner: Argument, tag: str, target: str, name: str, node: Node
) -> Value:
    definitions, overrides, holders, declaration = frame.ask((index.MEMBER, target, name))
    result = NOTHING
    if tag != v.EXACT and overrides:
        definitions += overrides
        frame.might_want |= owner.value.parameters * v.IDENTITY
    for definition in definitions:
        result = join(result, of_definition(frame, owner, definition, name, node))
    if tag == v.CLASS and v.is_member(result):
        return result
    is_plain = tag == v.EXACT and result is ANYTHING
    if is_plain and holders and (setting := switches.of_class(frame, target, holders[0], name)):
        return setting
    if (
        not definitions and not holders and tag != v.CLASS
    ):  # set from outside, or by a library's base
        result = cells.read(frame, (ATTRIBUTE_CELL, "", name), node)
        bases = frame.ask((index.CLASS_FACTS, target))[1]
        found = accessors.forwarded(frame, owner, name, node)
        result = join(result, found or learnt.member(frame, bases, name, node) or ANYTHING)
        if name == "data" and owner.value.kind & v.CONTAINER:  # of a UserList or a UserDict
            result = v.changed(owner.value, kind=owner.value.kind & v.CONTAINER, refs=())
        if name == "value":
            result = join(result, _enum_values(frame, target, node))
    elif not definitions and not holders:
        _, bases, decorators, _ = frame.ask((index.CLASS_FACTS, target))
        result = learnt.member(frame, bases, name, node) or NOTHING
        if "?" in decorators:  # one of the project's own, which may have set it
            result = join(result, cells.read(frame, (ATTRIBUTE_CELL, "", name), node))
    for holder in holders:
        stored = cells.read(frame, (ATTRIBUTE_CELL, holder, name), node, frame.guess)
        if stored is NOTHING:
            continue
        if stored.kind & v.SET and stored.kind & (v.LIST | v.TUPLE) and holder != target:
            stored = _doubting_siblings(frame, stored, holder, target)
        is_own = stored.unstable and tag == v.EXACT and not owner.value.field(v.HAS_GAPS)
        if is_own and frame.world.cell((TOUCHED_CELL, holder, name)) is None:
            # This instance has been followed from the start, so the rest came from others.
            stored = keep_labels(stored, lambda label: label.level == levels.SET)
        elif stored.unstable or stored.offers & v.KEPT:
            frame.might_want |= owner.value.parameters * v.IDENTITY
        result = join(result, stored)
    if holders and not result.kind & (v.OBJECT | v.SET):
        result = join(result, ANYTHING)  # cells leave out what has nothing to tell
    if declaration is not None:
        result = declared.refine(result, declared.of_type(frame, declaration, frame.site(node)))
    return result


def _doubting_siblings(frame: Frame, stored: Value, holder: str, target: str) -> Value:
    """Subclasses share their base's cell, though one may keep a set where another keeps a list."""

    def is_of_a_sibling(label: Label) -> bool:
        maker = frame.world.function(label.origin[0]) if label.level == levels.SET else None
        if maker is None or not maker.owner:
            return False
        other = f"{path_of(label.origin[0])}::{maker.owner}"
        theirs, ours = [frame.ask((index.CLASS_FACTS, each))[0] for each in (other, target)]
        return holder in theirs and other not in ours and target not in theirs

    labels = [each.doubted(OF_A_SIBLING * is_of_a_sibling(each)) for each in stored.labels]
    return v.changed(stored, labels=tuple(labels))


def _enum_values(frame: Frame, target: str, node: Node) -> Value:
    if not any(base.startswith("enum.") for base in frame.ask((index.CLASS_FACTS, target))[1]):
        return NOTHING
    body = frame.world.function(target + CLASS_BODY)
    names = [name_of(each[2][0]) for each in (body.body if body else ()) if each[0] == n.ASSIGN]
    cells_of_members = [(CLASS_CELL, target, name) for name in names if name and name[0] != "_"]
    values = v.join_all([cells.read(frame, cell, node) for cell in cells_of_members])
    return values if values.tainted else NOTHING


def of_definition(
    frame: Frame, owner: Argument, definition: Symbol, name: str, node: Node
) -> Value:
    if definition[0] == "variable":
        value = cells.read(frame, (CLASS_CELL, definition[1], name), node, frame.guess)
        return classes.plain_member(frame, definition[1], name) if value is NOTHING else value
    if definition[0] == "class":
        return v.reference(v.CLASS, definition[1])
    _, (sort, identifier), flavour = definition
    on_class = any(tag == v.CLASS for tag, _ in owner.value.refs)
    if flavour == "property" or (sort == "decorated" and accessors.is_getter(frame, identifier)):
        if on_class:
            return ANYTHING
        call = Call(node, name, [])
        if sort == "decorated" and flavour == "property":
            getter = call.made(v.reference(v.DECORATED, identifier))
            return frame.call_value(getter, call.with_arguments([owner]))
        return frame.invoke(identifier, call, owner)
    plain = sort == "function"
    if flavour == "static" or (on_class and flavour == "instance"):
        return v.reference(v.FUNCTION if plain else v.DECORATED, identifier)
    receiver = owner.value if on_class or flavour == "instance" else class_of(owner.value)
    tag = v.METHOD if plain else v.DECORATED_METHOD
    return bounded(v.reference(tag, identifier, ((v.RECEIVER, receiver),)))


def _load_by_name(frame: Frame, owner: Argument, name: str, node: Node) -> Value:
    """With no class to go by, the attribute's name may still tell the class."""
    candidates = frame.ask((index.OWNERS_OF, frame.island, name))
    if candidates and name in _OF_DICTS and _is_property(frame, candidates[0], name):
        return ANYTHING  # more likely a dict's method, kept for later
    if not candidates:
        modelled = namespaces.library_attribute(frame, owner, "?", name, node)
        if modelled.notable:
            return modelled
        if candidates is None:
            return join(modelled, _namesake_order(frame, name, node))
        return join(modelled, cells.read(frame, (ATTRIBUTE_CELL, "", name), node))
    found = []
    are_siblings = len(candidates) > 1 and _have_one_base(frame, candidates)
    read_before, outer_guess = len(frame.cells_read), frame.guess
    for candidate in candidates:
        frame.guess = ATTRIBUTE_BY_NAME
        if len(candidates) > 1 and frame.identifier == f"{candidate}.{name}":
            continue  # a property that asks its parts the same is what they are
        guess = _as_instance(owner.value, candidate)
        found.append(
            _load_member(frame, Argument(guess, owner.node), v.INSTANCE, candidate, name, node)
        )
        if found[-1] is ANYTHING and are_siblings:
            found.pop()  # made from the same attribute of its parts, as likely as not
        elif not found[-1].kind & v.SET:
            break
    frame.guess = outer_guess
    if len(candidates) == 1:
        return join(found[0], ANYTHING)
    del frame.cells_read[read_before:]
    if found and all(value.kind & v.SET for value in found):
        return keep_labels(v.join_all(found), lambda label: label.level == levels.SET)
    return join(ANYTHING, _namesake_order(frame, name, node))


def _have_one_base(frame: Frame, owners: tuple[str, ...]) -> bool:
    return len({frame.ask((index.CLASS_FACTS, each))[0][-1] for each in owners}) == 1


@remembered
def _as_instance(value: Value, owner: str) -> Value:
    return v.changed(value, refs=((v.INSTANCE, owner),), kind=v.OBJECT)


def _is_property(frame: Frame, owner: str, name: str) -> bool:
    return any(each[0] == "method" for each in frame.ask((index.MEMBER, owner, name))[0])


def _namesake_order(frame: Frame, name: str, node: Node) -> Value:
    """What was stored under a common name escapes anyway. A likely reader only adds a route."""
    read_before = len(frame.cells_read)
    value = cells.read(frame, (ATTRIBUTE_CELL, "", name), node)
    if value is NOTHING:
        return ANYTHING
    del frame.cells_read[read_before:]
    order = tuple([label for label in value.labels if label.level == levels.ORDER])
    return v.make(v.UNKNOWN | value.kind & (v.DICT | v.LIST) * bool(order), labels=order)
