# mypy: allow-untyped-calls
"""Tells objects apart without their addresses, and without running any of their code."""

from __future__ import annotations

import gc
import sys
from _weakref import ref

from ..patching import set_on_type
from .shelter import TRUE_BUILTINS

__builtins__ = TRUE_BUILTINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEEPEST = 4
_MAX_FIELDS = 40
# A larger number in a field is likely an address or a cached hash.
_LARGE = 2**32
_MASK = 2**64 - 1
_Function, _Module = type(lambda: None), type(sys)
_address_hash = object.__hash__
_set_items, _frozenset_items = set.__iter__, frozenset.__iter__
_qualified_name = vars(type)["__qualname__"].__get__
_namespace = vars(type)["__dict__"].__get__
_ancestors = vars(type)["__mro__"].__get__
_referents = gc.get_referents

_descriptions: dict[int, tuple[object, dict[int, str]]] = {}
_numbers: dict[int, tuple[object, int]] = {}


def digest(text: str | bytes, variant: int) -> int:
    """64 bits that depend on nothing else."""
    data = text if isinstance(text, bytes) else text.encode("utf-8", "surrogatepass")
    value = int.from_bytes(data + b"\1", "little") % (2**64 - 59) + variant * 0x9E3779B97F4A7C15
    value = ((value ^ value >> 30) * 0xBF58476D1CE4E5B9) & _MASK
    value = ((value ^ value >> 27) * 0x94D049BB133111EB) & _MASK
    return value ^ value >> 31


def hashes_by_address(item: object) -> bool:
    owner = next(cls for cls in _ancestors(type(item)) if "__hash__" in _namespace(cls))
    return owner is object or owner is ref


def description(item: Any, depth: int) -> str:
    """As the item was when first asked about, since a change of a field moves nothing in a set."""
    cls = type(item)
    if cls is str:
        return str.__add__("s", item)
    if issubclass(cls, tuple):
        members: tuple[Any, ...] = (*tuple.__iter__(item),)
        parts = [description(part, depth) for part in members]
        return "(" + "\0".join(parts) + "\0)"
    key = id(item)
    if key not in _descriptions:
        try:
            forget = _descriptions.pop
            _descriptions[key] = (ref(item, lambda _: forget(key, None)), {})
        except TypeError:
            return _describe(item, depth, True)
    known = _descriptions[key][1]
    if depth not in known:
        known[depth] = _describe(item, depth, True)
    return known[depth]


def _describe(item: Any, depth: int, whole_numbers: bool = False) -> str:
    cls = type(item)
    if issubclass(cls, str):
        return str.__add__("s", item)
    if issubclass(cls, int):
        return (
            f"i{int.__index__(item):020x}" if whole_numbers or int.__abs__(item) < _LARGE else "i"
        )
    if issubclass(cls, type):
        return f"c{_qualified_name(item)} {_describe(_namespace(item).get('__module__'), 0)}"
    if cls is _Module:
        return f"m{vars(item).get('__name__')}"
    if issubclass(cls, ref):
        return _describe(ref.__call__(item), depth)
    name: str = _qualified_name(cls)
    if cls is _Function:
        name = f"{item.__qualname__} {item.__module__} {item.__code__.co_firstlineno}"
    elif not gc.is_tracked(item) and not issubclass(cls, (tuple, dict)) and _has_c_repr(cls):
        return name + repr(item).partition(" at 0x")[0]
    if not depth:
        return name
    return name + "(" + "\0".join(_describe_parts(item, depth, whole_numbers)) + "\0)"


def _has_c_repr(cls: type) -> bool:
    method = next(_namespace(c)["__repr__"] for c in _ancestors(cls) if "__repr__" in _namespace(c))
    return type(method) is type(_address_hash)


def _describe_parts(item: Any, depth: int, is_outermost: bool) -> list[str]:
    cls = type(item)
    for base, items in ((set, _set_items), (frozenset, _frozenset_items), (list, list.__iter__)):
        if issubclass(cls, base):
            # Sorted, as a list may have taken its order from a line that is being flipped.
            return sorted(_describe(part, depth - 1, is_outermost) for part in items(item))
    if issubclass(cls, dict):
        pairs = list(dict.items(item))
        return sorted(_describe(key, 0) + _describe(value, depth - 1) for key, value in pairs)
    if issubclass(cls, tuple):
        fields = list(tuple.__iter__(item))
    elif cls is _Function:
        fields = [*(item.__defaults__ or ()), *_referents(*(item.__closure__ or ()))]
    else:
        fields = _referents(item)
        if len(fields) <= 2:  # The instance's dict and its class.
            fields = [v for f in fields for v in (f.values() if type(f) is dict else (f,))]
    # An object that is hashed by value, such as a UUID, may have nothing but a large number.
    whole = is_outermost and depth == DEEPEST and not hashes_by_address(item)
    parts = [_describe(field, depth - 1, whole) for field in fields[:_MAX_FIELDS]]
    # Text first: a name is less often touched by other lines than a counter is.
    return sorted(parts, key=lambda part: part[0] != "s")


def number_objects_as_hashed() -> None:
    """Reaches the classes that are made from now on. The hash itself stays what it was."""
    count = iter(range(1, sys.maxsize))
    numbers, address_hash, weak = _numbers, _address_hash, ref

    def __hash__(self: object) -> int:
        key = id(self)
        if key not in numbers:
            try:
                keeper: object = weak(self, lambda _: numbers.pop(key, None))
            except TypeError:
                keeper = self
            numbers[key] = (keeper, next(count))
        return address_hash(self)

    set_on_type(object, "__hash__", __hash__)


def first_hashed(item: Any) -> tuple[int, ...]:
    """Empty where that is not known."""
    if issubclass(type(item), ref):
        item = ref.__call__(item)
    if issubclass(type(item), tuple):
        return tuple(number for part in tuple.__iter__(item) for number in first_hashed(part))
    return _numbers.get(id(item), (None,))[1:]
