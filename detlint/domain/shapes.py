"""Questions about a value's structure, and rewrites of the whole tree."""

from collections.abc import Callable, Iterable
from typing import Final

from detlint.domain import labels as levels
from detlint.domain.labels import Label, Labels, frozen, normalise, of_content, union, union_of
from detlint.domain.retention import remembered
from detlint.domain.values import (
    ANYTHING,
    BOOL,
    BURIED,
    CONTAINER,
    DEFAULTING,
    DICT,
    EXACT,
    FOREIGN,
    INSTANCE,
    KEPT,
    LIBRARY,
    MAX_FIELDS,
    NONE,
    NOTHING,
    NUMBER,
    OBJECT,
    PART,
    PARTIAL,
    SET,
    SOME_TEXT,
    TEXT,
    TOOL,
    TUPLE,
    UNKNOWN,
    VARIES,
    Value,
    changed,
    join,
    join_optional,
    labelled,
    make,
    part_of,
)
from detlint.rules.doubts import COLLAPSED, CROWDED

MAX_DEPTH: Final = 5
_MAX_SIZE: Final = 160
_MAX_CALLABLES: Final = 8  # beside something unknown; a table of known ones may be of any size


def is_seed_name(name: str) -> bool:
    """An attribute whose being None decides whether a generator is seeded."""
    return "seed" in name or name.endswith("random_state")


def parts(value: Value) -> list[Value]:
    found = [part for name, part in value.fields if name[0] != "~"]
    if value.key is not None:
        found.append(value.key)
    if value.item is not None:
        found.append(value.item)
    return found


@remembered
def all_labels(value: Value) -> Labels:
    if not value.tainted:
        return ()
    return union_of([value.labels, *map(all_labels, parts(value))]) if value.depth else value.labels


@remembered
def carried_labels(value: Value) -> Labels:
    """What anything computed from the value inherits, short of putting its sets in an order."""
    if not value.unstable:
        return ()
    found = [levels.of_non_set(value.labels)]
    for name, part in value.fields:
        # Code that we cannot see neither opens closures nor reads private attributes.
        if part.unstable and name[0] not in "~^" and not name.startswith("._"):
            found.append(carried_labels(part))
    for inner in (value.key, value.item):
        if inner is not None:
            found.append(carried_labels(inner))
    return union_of(found)


def rebuild(value: Value, labels: Labels, rewrite: Callable[[Value], Value]) -> Value:
    item, key = value.item and rewrite(value.item), value.key and rewrite(value.key)
    fields = value.fields
    if fields:
        pairs = []
        for pair in fields:  # those that stay are then not kept twice
            part = rewrite(pair[1])
            pairs.append(pair if part is pair[1] else (pair[0], part))
        fields = tuple(pairs)
    has_same_parts = item is value.item and key is value.key and fields == value.fields
    if has_same_parts and labels == value.labels:
        return value
    return make(
        value.kind, value.constant, value.refs, labels, item, key, fields, value.parameters,
        value.addresses,
    )  # fmt: skip


def map_labels(value: Value, rewrite: Callable[[Label], Iterable[Label]]) -> Value:
    return _Mapper(rewrite).visit(value) if value.tainted else value


class _Mapper:
    """A class, since a closure that calls itself would leave a cycle for the collector."""

    __slots__ = ("_done", "_rewrite", "_rewritten")

    def __init__(self, rewrite: Callable[[Label], Iterable[Label]]) -> None:
        self._rewrite = rewrite
        self._done: dict[Value, Value] = {}
        self._rewritten: dict[Labels, Labels] = {}

    def visit(self, part: Value) -> Value:
        if not part.tainted:
            return part
        done = self._done.get(part)
        if done is None:
            labels = part.labels and self._rewritten.get(part.labels)
            if labels is None:
                found: list[Label] = []
                for label in part.labels:
                    found += self._rewrite(label)
                labels = self._rewritten[part.labels] = normalise(found)
            done = self._done[part] = rebuild(part, labels, self.visit)
        return done


def keep_labels(value: Value, wanted: Callable[[Label], bool]) -> Value:
    return map_labels(value, lambda label: (label,) if wanted(label) else ())


@remembered
def every_label(value: Value) -> Labels:
    """Unlike `all_labels`, also those that a surer label of the same cause would replace."""
    if not value.tainted:
        return ()
    inner = [label for part in parts(value) for label in every_label(part)]
    return tuple(dict.fromkeys([*value.labels, *inner]))


def without_order(value: Value) -> Value:
    return changed(value, labels=of_content(value.labels)) if value.labels else value


@remembered
def values_of(value: Value) -> Value:
    """Any element of a sequence or value of a dict."""
    result = value.item or NOTHING
    for name, part in value.fields:
        if name[0] in "[#":
            result = join(result, part)
    if value.kind & TEXT:
        result = join(result, SOME_TEXT)
    if value.kind & (UNKNOWN | OBJECT) and result is NOTHING:
        result = FOREIGN if value.constant == FOREIGN.constant else ANYTHING
    return part_of(labelled(result, of_content(value.labels)), value.parameters)


@remembered
def keys_of(value: Value) -> Value:
    result = value.key or NOTHING
    if any(name[0] == "[" for name, _ in value.fields):
        result = join(result, SOME_TEXT)
    if value.kind & (UNKNOWN | OBJECT) and result is NOTHING:
        result = ANYTHING
    return part_of(labelled(result, of_content(value.labels)), value.parameters)


def items_of(value: Value) -> Value:
    """What iterating gives."""
    if not value.kind & DICT:
        return values_of(value)
    if value.kind & CONTAINER == DICT:
        return keys_of(value)
    return join(keys_of(value), values_of(value))


def is_numeric(value: Value) -> bool:
    """A number or a tuple of numbers, whose hash is the same in every process."""
    if not value.kind or value.kind & ~(NUMBER | TUPLE):
        return False
    return all(map(is_numeric, parts(value)))


def is_comparable(value: Value) -> bool:
    if value.kind == TUPLE:
        return bool(parts(value)) and all(map(is_comparable, parts(value)))
    if value.kind == OBJECT:
        return value.refs == ((LIBRARY, "pathlib.Path"),)
    return value.kind == TEXT or (value.kind != 0 and not value.kind & ~NUMBER)


def bounded(value: Value, depth: int = MAX_DEPTH) -> Value:
    """Cut the tree down to a size at which loops and recursion settle, keeping its labels."""
    if value.depth > depth or len(value.fields) > MAX_FIELDS:
        value = _bounded(value, depth)
    while value.size > _MAX_SIZE and depth > 1:  # a document that is changed at every level
        depth -= 1
        value = _bounded(value, depth)
    return value


@remembered
def _bounded(value: Value, depth: int) -> Value:
    if depth == 0:
        return _collapsed(value)
    if len(value.fields) > MAX_FIELDS:
        value = _fold_fields(
            value, lambda name, part: not (part.unstable if name[0] in "[#" else part.notable)
        )
        if len(value.fields) > MAX_FIELDS:
            value = _fold_fields(value, lambda name, _: name[0] in "[#")
    return rebuild(value, value.labels, lambda part: bounded(part, depth - 1))


def _collapsed(value: Value) -> Value:
    below = union_of([carried_labels(part) for part in parts(value)])
    # In a recursive structure, each level only repeats the one above.
    own = {label[:5] for label in value.labels}
    seen = own | {label[:5] for label in below}
    below = tuple([label.doubted(COLLAPSED) for label in below if label[:5] not in own])
    # Sets, closures and private attributes only show if just that part is taken out again.
    hidden = tuple([label.doubted(CROWDED) for label in all_labels(value) if label[:5] not in seen])
    leaf = changed(value, item=None, key=None, fields=(), kind=value.kind | UNKNOWN)
    if (below or hidden) and value.kind & OBJECT:
        return changed(leaf, fields=((BURIED, make(UNKNOWN, labels=union(below, hidden))),))
    return labelled(leaf, union(frozen(below), hidden))


def _fold_fields(value: Value, folds: Callable[[str, Value], bool]) -> Value:
    item, key, kept = value.item, value.key, []
    for name, part in value.fields:
        if not folds(name, part):
            kept.append((name, part))
        elif name[0] in "[#":
            item = join_optional(item, part)
            key = join_optional(key, SOME_TEXT) if name[0] == "[" else key
    return changed(value, item=item, key=key, fields=tuple(kept))


def without_positions(value: Value) -> Value:
    return _fold_fields(value, lambda name, _: name[0] == "#") if value.fields else value


@remembered
def portable(value: Value, constants: bool = False) -> Value:
    """The value as another function sees it: without what only meant something in this one."""
    constants = constants or any(tag in (TOOL, PARTIAL) for tag, _ in value.refs)
    fields = tuple(
        [
            (name, portable(part, constants or _keeps_its_constant(name, part)))
            for name, part in value.fields
            if name[0] != "~" and (name[0] != "." or _is_telling(value, name, part))
        ]
    )
    result = make(
        value.kind,
        value.constant
        if constants or value.constant in (None, PART) or value.kind == SET
        else VARIES,
        value.refs,
        value.labels,
        value.item and portable(value.item),
        value.key and portable(value.key),
        fields,
    )
    if constants or not fields or (result.item is not None and result.item.notable):
        return result
    # Keys with nothing to tell would only make equal cases look different.
    return _fold_fields(result, lambda name, part: name[0] == "[" and not part.notable)


def _keeps_its_constant(name: str, part: Value) -> bool:
    return is_seed_name(name) or "::" in name or (name[0] == "." and part.kind == BOOL)


@remembered
def shared(value: Value) -> Value:
    """The value once other code can reach it, and change it behind our back."""
    if not value.notable:
        return value
    classes = tuple([name for tag, name in value.refs if tag in (INSTANCE, EXACT)])
    if not classes and (value.refs or not value.kind & UNKNOWN):
        return rebuild(value, value.labels, shared)
    fields = []
    for name, part in value.fields:
        if name[0] == "." or name == BURIED:
            part = keep_labels(part, lambda label: _is_private(label, classes))
            if not part.unstable and not is_seed_name(name):
                continue
        fields.append((name, part))
    refs = {(INSTANCE, name) if tag == EXACT else (tag, name) for tag, name in value.refs}
    value = changed(value, refs=tuple(sorted(refs)), fields=tuple(fields))
    return rebuild(value, value.labels, shared)


def _is_private(label: Label, classes: tuple[str, ...]) -> bool:
    """Whether only this instance knows of the label; its class's cells hold all others."""
    if label.level in (levels.SET, levels.CHOICE) or label.can_escape:
        return False
    return not any(name in label.place[0] for name in classes)


@remembered
def without_crowds(value: Value) -> Value:
    """Forget the types of what may be any of many things. They say little, and cost much."""
    if not value.notable:
        return value
    if value.kind & UNKNOWN and _is_crowd(value):
        if not value.unstable:
            return ANYTHING
        inside = levels.doubted(frozen(carried_labels(value)), CROWDED)
        return make(UNKNOWN, labels=union(levels.of_non_set(value.labels), inside))
    return rebuild(value, value.labels, without_crowds)


def _is_crowd(value: Value) -> bool:
    instances = sum([tag in (INSTANCE, EXACT) for tag, _ in value.refs])
    shapes = (value.kind & (CONTAINER | TEXT)).bit_count()
    return len(value.refs) > _MAX_CALLABLES or instances + shapes > 3 + (not instances)


def _is_telling(owner: Value, name: str, part: Value) -> bool:
    """An attribute that was only set on something of unknown type is in a cell, if it matters."""
    if owner.kind & UNKNOWN:
        return part.unstable or is_seed_name(name)
    if owner.refs and owner.refs[0][0] in (INSTANCE, EXACT) and (part.depth or part.refs):
        return part.unstable or bool(part.offers & KEPT) or is_seed_name(name)
    return part is not ANYTHING


@remembered
def has_one_shape(value: Value) -> bool:
    """It is known what each labelled part is, and none is an object that varies as a whole."""
    if not value.tainted:
        return True
    is_object = any(tag in (INSTANCE, EXACT) for tag, _ in value.refs)
    if len(value.refs) > 1 or (is_object and levels.of_non_set(value.labels)):
        return False
    kinds = value.kind & ~(NONE | DEFAULTING | NUMBER | UNKNOWN * (not value.refs))
    return kinds.bit_count() <= 1 + bool(value.refs) and all(map(has_one_shape, parts(value)))
