"""Abstract values. They are immutable and interned, so `is` compares them."""

from functools import lru_cache
from sys import intern
from typing import Any, Final

from detlint.domain.labels import SET as SET_LEVEL
from detlint.domain.labels import Labels, union
from detlint.domain.retention import remembered, sweep

# What a value may be; a join sets several bits.
UNKNOWN: Final = 1
NONE: Final = 2
BOOL: Final = 4
INT: Final = 8
FLOAT: Final = 16
TEXT: Final = 32
LIST: Final = 64
TUPLE: Final = 128
SET: Final = 256
DICT: Final = 512
VIEW: Final = 1024  # dict.keys() or dict.items()
OBJECT: Final = 2048  # described by its references
DEFAULTING: Final = 4096  # with DICT: reading a missing key adds it
NUMBER: Final = BOOL | INT | FLOAT
CONTAINER: Final = LIST | TUPLE | SET | DICT | VIEW

# A reference is (tag, name), and says which thing an OBJECT is.
Ref = tuple[str, str]
FUNCTION: Final = "function"
DECORATED: Final = "decorated"  # a function, to be called through its decorators
METHOD: Final = "method"  # a function bound to the RECEIVER field
DECORATED_METHOD: Final = "decorated method"
BUILTIN_METHOD: Final = "builtin method"  # such as `append`, bound to the RECEIVER field
PARTIAL: Final = "partial"  # calls the WRAPPED field, with the other fields as arguments
CLASS: Final = "class"
INSTANCE: Final = "instance"  # of this class or a subclass; its attributes are in the class's cells
EXACT: Final = "exact"  # of just this class, followed since it was built
SUPER: Final = "super"
MODULE: Final = "module"
EXTERNAL: Final = "external"  # a dotted name outside the project
MODELLED: Final = "modelled"  # one that is a source or an output, bound if it has a RECEIVER field
LIBRARY: Final = "library"  # an instance of a modelled type
TOOL: Final = "tool"  # one whose identity matters wherever it is kept: a stream, a generator

# A field's name starts with "." for an attribute, "[" for a literal key, "#" for a position, "^"
# for a captured variable, and "~" for this function's view of a cell, which no call passes on.
RECEIVER: Final = "^<receiver>"
WRAPPED: Final = "^<wrapped>"
NOT_PLAIN: Final = "^<not plain>"  # an OrderedDict or a frozenset, which some writers do not sort
HEAP: Final = "^<heap>"  # a list whose first item is its least, whatever its order
WRITTEN: Final = "^<written>"  # what a callee wrote to an argument that it did not know
HAS_GAPS: Final = "^<gaps>"  # an instance that a callee has changed without being told of it
BURIED: Final = "<buried>"  # labels from attributes that lay too deep to keep

# What a function wants to know about an argument, and what a value can tell.
CONSTANTS: Final = 1
CALLEE: Final = 2
KEPT: Final = 4
LIBRARY_TYPE: Final = 8
ADDRESS: Final = 16
IDENTITY: Final = 32
NUMBERS: Final = 64
FLAGS: Final = 128  # whether it is true, or None
SPOILT: Final = 256  # it has made an attribute unstable, without knowing of which instance
WANT_BITS: Final = 9

_OFFERS: Final = {
    FUNCTION: CALLEE | KEPT | ADDRESS,
    DECORATED: CALLEE | KEPT,
    METHOD: CALLEE | KEPT,
    DECORATED_METHOD: CALLEE | KEPT,
    PARTIAL: CALLEE | KEPT,
    BUILTIN_METHOD: CALLEE,
    CLASS: CALLEE,
    EXACT: IDENTITY | ADDRESS | CALLEE | SPOILT,
    MODULE: LIBRARY_TYPE,
    EXTERNAL: CALLEE | LIBRARY_TYPE,
    MODELLED: CALLEE | KEPT,
    LIBRARY: LIBRARY_TYPE,
    TOOL: LIBRARY_TYPE | KEPT,
}
MAX_FIELDS: Final = 32
VARIES: Final = Ellipsis  # in place of a constant
TRUTHY: Final = (True,)  # the constant of a text or number that is only known to be true
PART: Final = ("part",)  # the constant of an instance that is followed wherever it is kept
PREFILLED: Final = ("prefilled",)  # the constant of a dict that has its keys before its values
PATCHY: Final = ("patchy",)  # the constant of a dict that may lack some of its named entries
MEMBER: Final = "member"  # starts the constant of an enum's member
SINGLETON: Final = 1  # the constant of a set that has at most one item

ANOTHER: Final = 1  # among addresses: or an object that has none
_MUTABLE: Final = UNKNOWN | LIST | SET | DICT | OBJECT

Fields = tuple[tuple[str, "Value"], ...]


class Value:
    __slots__ = (
        "addresses", "constant", "depth", "fields", "item", "key", "kind", "labels", "notable",
        "offers", "parameters", "reach", "refs", "size", "tainted", "unstable",
    )  # fmt: skip

    kind: int
    constant: Any
    refs: tuple[Ref, ...]
    labels: Labels
    item: "Value | None"  # elements, or a dict's values, that no field holds
    key: "Value | None"
    fields: Fields
    parameters: int  # bit WANT_BITS * n: it is, or is part of, parameter n
    addresses: int  # a bit for each object of the current function that it may be; 0 if unnamed
    # Derived, over the whole tree:
    reach: int  # the addresses in it
    tainted: bool  # has a label
    unstable: bool  # has a label that says more than "this is a set"
    notable: bool  # has a label or a reference
    offers: int
    depth: int
    size: int  # parts, with those that have labels counted twice

    def field(self, name: str) -> "Value | None":
        for found, value in self.fields:
            if found == name:
                return value
        return None

    def __repr__(self) -> str:
        shown = ("kind", "constant", "refs", "labels", "item", "key", "fields", "parameters")
        parts = [(name, getattr(self, name)) for name in shown]
        return f"Value({', '.join(f'{n}={v!r}' for n, v in parts if v and v is not VARIES)})"


_SAME: Final = Value()
_interned: Final[dict[tuple[Any, ...], Value]] = {}
_FEW: Final = 50_000  # which take about 35 MB
_survivors = 0  # of the last sweep
_survivors_of_all = 0  # of the last one that spared none


def free_unused(at_once: bool = False) -> None:
    """Otherwise only once there are many new ones, and of the old only once those have doubled."""
    global _survivors, _survivors_of_all
    if at_once or len(_interned) > _survivors + _FEW:
        spared = 0 if at_once or _survivors > 2 * _survivors_of_all else _survivors
        sweep(_interned, spared)
        _survivors = len(_interned)
        _survivors_of_all = _survivors_of_all if spared else _survivors


def make(
    kind: int,
    constant: Any = VARIES,
    refs: tuple[Ref, ...] = (),
    labels: Labels = (),
    item: Value | None = None,
    key: Value | None = None,
    fields: Fields = (),
    parameters: int = 0,
    addresses: int = 0,
) -> Value:
    # Python has only 61 hashes for all the powers of two.
    spread = addresses and (addresses, addresses.bit_length())
    identity = (kind, constant, refs, labels, item, key, fields, parameters, spread)
    value = _interned.get(identity)
    if value is not None:
        return value
    value = _interned[identity] = Value()
    value.kind, value.constant, value.refs, value.labels = kind, constant, refs, labels
    value.item, value.key, value.fields, value.parameters = item, key, fields, parameters
    value.addresses = reach = addresses
    tainted = bool(labels)
    unstable = False
    for label in labels:
        if label.level != SET_LEVEL or label.slot >= 0:
            unstable = True
            break
    notable = tainted or bool(refs)
    offers = NUMBERS if kind & NUMBER and not kind & ~(NUMBER | UNKNOWN) else 0
    for tag, _ in refs:
        offers |= _OFFERS.get(tag, 0)
    depth, size = 0, 1 + bool(labels)
    for name, part in (("item", item), ("key", key), *fields) if item or key else fields:
        if part is not None and name[0] != "~":
            tainted |= part.tainted
            unstable |= part.unstable
            notable |= part.notable
            offers |= part.offers
            reach |= part.reach
            if part.depth >= depth:
                depth = part.depth + 1
            size += part.size
    is_instance = bool(refs) and refs[0][0] in (INSTANCE, EXACT)
    if is_instance:
        offers &= _OFFERS[EXACT] * (refs[0][0] == EXACT)  # its class's cells tell the rest
        offers |= KEPT * (constant == PART)
    elif kind and not kind & UNKNOWN:
        offers |= CONSTANTS
    if type(constant) is tuple and constant[0] == MEMBER:
        offers |= CONSTANTS
    offers = offers & ~FLAGS | FLAGS * (kind != 0 and not kind & UNKNOWN and not is_instance)
    value.tainted, value.unstable, value.notable = tainted, unstable, notable
    value.offers, value.depth, value.size, value.reach = offers, depth, size, reach
    return value


NOTHING: Final = make(0)
ANYTHING: Final = make(UNKNOWN)
NONE_VALUE: Final = make(NONE, None)
A_BOOL: Final = make(BOOL)
AN_INT: Final = make(INT)
A_FLOAT: Final = make(FLOAT)
SOME_TEXT: Final = make(TEXT)
# Of some class outside the project, so that none of the project's attributes can be meant.
FOREIGN: Final = make(UNKNOWN, ("foreign",))
# For a cell that only says that something happens. The "^" makes it worth another round.
PRESENT: Final = make(OBJECT, fields=(("^present", AN_INT),))
_CONSTANT_KINDS: Final = {type(None): NONE, bool: BOOL, int: INT, float: FLOAT}


@lru_cache(maxsize=None, typed=True)
def constant_value(constant: Any) -> Value:
    return make(_CONSTANT_KINDS.get(type(constant), TEXT), constant)


@remembered
def reference(tag: str, name: str, fields: Fields = ()) -> Value:
    return make(OBJECT, VARIES, ((tag, intern(name)),), (), None, None, fields)


def is_member(value: Value) -> bool:
    return type(value.constant) is tuple and value.constant[0] == MEMBER


def sequence(item: Value | None, labels: Labels = (), kind: int = LIST) -> Value:
    return make(kind, VARIES, (), labels, None if item is NOTHING else item)


def record(*parts: Value) -> Value:
    """A tuple whose positions are known."""
    return make(TUPLE, fields=tuple([(f"#{index}", part) for index, part in enumerate(parts)]))


def changed(
    value: Value,
    kind: int | None = None,
    constant: Any = _SAME,
    refs: tuple[Ref, ...] | None = None,
    labels: Labels | None = None,
    item: Value | None = _SAME,
    key: Value | None = _SAME,
    fields: Fields | None = None,
    parameters: int | None = None,
    addresses: int | None = None,
) -> Value:
    """With `parameters=0` it is a copy, and so also has no address."""
    if addresses is None:
        addresses = 0 if parameters == 0 else value.addresses
    return make(
        value.kind if kind is None else kind,
        value.constant if constant is _SAME else constant,
        value.refs if refs is None else refs,
        value.labels if labels is None else labels,
        value.item if item is _SAME else item,
        value.key if key is _SAME else key,
        value.fields if fields is None else fields,
        value.parameters if parameters is None else parameters,
        addresses,
    )


def labelled(value: Value, labels: Labels) -> Value:
    if not labels:
        return value
    labels = union(value.labels, labels)
    return value if labels == value.labels else changed(value, labels=labels)


@remembered
def part_of(value: Value, parameters: int) -> Value:
    """The value, noted as coming from these parameters."""
    if value.parameters | parameters == value.parameters:
        return value
    return make(
        value.kind, value.constant, value.refs, value.labels, value.item, value.key, value.fields,
        value.parameters | parameters, value.addresses,
    )  # fmt: skip


@remembered
def with_field(value: Value, name: str, part: Value | None) -> Value:
    fields = dict(value.fields)
    if part is None:
        fields.pop(name, None)
    else:
        fields[intern(name)] = part
    return changed(value, fields=sorted_fields(fields))


def sorted_fields(fields: dict[str, Value]) -> Fields:
    return tuple(sorted(fields.items()))  # no two names are equal


def join_optional(first: Value | None, second: Value | None) -> Value | None:
    if first is None:
        return second
    return first if second is None else join(first, second)


@remembered
def join(first: Value, second: Value) -> Value:
    if first is second or second is NOTHING:
        return first
    if first is NOTHING:
        return second
    kind = first.kind | second.kind
    refs = first.refs
    if second.refs and second.refs != refs:
        refs = tuple(sorted({*refs, *second.refs}))
    same = first.kind == second.kind and first.constant == second.constant
    constant = first.constant if same else VARIES
    if kind == SET and (first.item is None) != (second.item is None):
        constant = (first if first.item else second).constant  # the other is empty
    if kind & DICT and _differ_in_keys(first, second):
        constant = PATCHY
    return make(
        kind,
        constant,
        refs,
        union(first.labels, second.labels),
        join_optional(first.item, second.item),
        join_optional(first.key, second.key),
        _join_fields(first, second) if first.fields or second.fields else (),
        first.parameters | second.parameters,
        _either_address(first, second) if first.addresses or second.addresses else 0,
    )


def _differ_in_keys(first: Value, second: Value) -> bool:
    if PATCHY in (first.constant, second.constant):
        return True
    if not first.kind & second.kind & DICT or not (first.fields or second.fields):
        return False
    own, theirs = [[name for name, _ in each.fields if name[0] == "["] for each in (first, second)]
    return own != theirs


def _either_address(first: Value, second: Value) -> int:
    is_open = any(not each.addresses and each.kind & _MUTABLE for each in (first, second))
    return first.addresses | second.addresses | ANOTHER * is_open


def _join_fields(first: Value, second: Value) -> Fields:
    fields: dict[str, Value] = {}
    for one, other in ((first, second), (second, first)):
        theirs = dict(other.fields)
        for name, part in one.fields:
            if name in theirs:
                fields[name] = join(part, theirs[name])
            elif name[0] in "[#" and other.item is not None:
                fields[name] = join(part, other.item)
            elif name[0] == "." and other.kind & (UNKNOWN | OBJECT):
                fields[name] = join(part, ANYTHING)
            elif name[0] != "~":
                fields[name] = part
    return sorted_fields(fields)


def join_all(values: "list[Value] | tuple[Value, ...]") -> Value:
    result = NOTHING
    for value in values:
        result = join(result, value)
    return result
