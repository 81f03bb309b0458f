# mypy: allow-untyped-calls
"""Makes a built-in type call a special method that is written in Python.

CPython calls `__iter__` and the like through a C pointer in the type. A class that defines the
method gets a pointer to a function that looks the method up. That pointer is copied here.
"""

from __future__ import annotations

import sys

from ..patching import set_on_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WORD = tuple.__itemsize__
_HEADER = object.__basicsize__ + _WORD
# Places in PyTypeObject, in words after the header.
_SIZE, _NUMBER_METHODS, _SEQUENCE_METHODS, _WEAK_LIST, _BASE, _VECTORCALL = 1, 9, 10, 23, 29, 47
_SLOTS = {"__repr__": 8, "__iter__": 24, "__init__": 34}
_INPLACE_ADD, _INPLACE_CONCAT = 19, 8


class Slots:
    """Raises ImportError where Python was built without ctypes."""

    def __init__(self) -> None:
        from _ctypes import _SimpleCData

        self._pointer: Any = type("Pointer", (_SimpleCData,), {"_type_": "P"})

    def _word(self, address: int, index: int) -> Any:
        return self._pointer.from_address(address + index * _WORD)

    def _field(self, cls: type, index: int) -> Any:
        return self._word(id(cls) + _HEADER, index)

    def are_as_expected(self) -> bool:
        """Only reads, and only within the type objects."""
        if sys.implementation.name != "cpython" or type.__basicsize__ < _HEADER + 48 * _WORD:
            return False
        plain = type("Plain", (), {})
        return (
            all(
                self._field(cls, _SIZE).value == cls.__basicsize__
                and self._field(cls, _BASE).value == id(object)
                for cls in (set, frozenset, list)
            )
            and self._field(set, _WEAK_LIST).value == set.__weakrefoffset__
            and self._field(plain, _SLOTS["__iter__"]).value is None
            and self._field(plain, _VECTORCALL).value is None
            and all(
                self._field(_defining(name), index).value != self._field(plain, index).value
                for name, index in _SLOTS.items()
            )
        )

    def route(self, cls: type, name: str, method: object) -> None:
        set_on_type(cls, name, method)
        donor = _defining(name)
        if name == "__iadd__":
            lookup = self._word(self._field(donor, _NUMBER_METHODS).value, _INPLACE_ADD).value
            self._word(self._field(cls, _SEQUENCE_METHODS).value, _INPLACE_CONCAT).value = lookup
            return
        index = _SLOTS[name]
        if name == "__init__":
            self._field(cls, _VECTORCALL).value = None  # A short cut past __init__.
        self._replace(cls, index, self._field(cls, index).value, self._field(donor, index).value)

    def _replace(self, cls: type, index: int, old: int, new: int) -> None:
        if self._field(cls, index).value == old:
            self._field(cls, index).value = new
            subclasses: list[type] = type.__subclasses__(cls)
            for subclass in subclasses:
                self._replace(subclass, index, old, new)


def _defining(name: str) -> type:
    return type("Donor", (), {name: lambda self: None})
