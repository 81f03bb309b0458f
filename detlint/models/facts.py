"""What reading a package has shown, and the questions that lead to it."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Final, NamedTuple, Protocol

# Each question is asked of a dotted name, and its answer is plain data, or None.
CALL: Final = "call"  # a function or class
VARIABLE: Final = "variable"  # of a module
TYPE: Final = "type"  # a class in an annotation
METHOD: Final = "method"  # "type.name"
ATTRIBUTE: Final = "attribute"  # "type.name"
ORDERS: Final = "orders"  # what a function or "type.name" does with the order of its arguments
WRITES: Final = "writes"  # whether a function or "type.name" saves what it has to a file
SET_NAMES: Final = "set-names"  # of a package: the members that may be sets in all its classes
ANY_METHOD: Final = "any-method"  # "package.name", for one of those
ANY_ATTRIBUTE: Final = "any-attribute"

OWN_GENERATOR: Final = "<own>"  # the receiver's
SECRET: Final = "<secret>"  # the system's, which cannot be seeded
SOME_GENERATOR: Final = "<some>"  # any of the shared ones may be meant


class Fact(NamedTuple):
    """Arguments are written as in the model files: "1|seed"."""

    returns: str = ""  # a shape with a set in it: "set[str]", or "tuple[any,list[set[any]]]"
    # A rule's code in a shape stands for a list in an unstable order: "tuple[DET102,DET102]".
    instance: str = ""  # or else the class that it gives, or a shape with one: "list[kit.Rule]"
    source: str = ""  # the rule whose label the result gets
    level: int = 0  # of that label
    generator: str = ""  # that it draws from
    unless: tuple[str, ...] = ()  # arguments that, when given, make `returns` and `source` void
    only_if: tuple[str, ...] = ()  # flags without which it is no source
    seed: str = ""  # the argument that seeds the receiver, or the new object
    seeds: tuple[str, ...] = ()  # the shared generators that this argument seeds instead
    born: tuple[str, ...] = ()  # attributes that vary in a new object: "made DET203 2 1|made"
    in_place: bool = False  # its first argument takes what it draws
    appends: bool = False  # it adds to the end of a list in its receiver
    path: str = ""  # the argument that names the file that it writes
    ignores: tuple[str, ...] = ()  # arguments whose order does not matter
    shows: tuple[str, ...] = ()  # arguments whose order, a set's too, the result takes
    is_common: bool = False  # several of the package's classes agree on it
    same_as: str = ""  # the name in another package that this one re-exports

    def plain(self) -> dict[str, Any] | None:
        return {name: value for name, value in self._asdict().items() if value} or None

    @classmethod
    def of(cls, plain: Mapping[str, Any]) -> "Fact":
        fields: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in plain.items()}
        return cls(**fields)


@cache
def split_shape(shape: str) -> tuple[str, tuple[str, ...]]:
    """Its head, and the shapes in its brackets."""
    head, _, inner = shape.removesuffix("]").partition("[")
    parts: list[str] = []
    for piece in inner.split(",") if inner else ():
        if parts and parts[-1].count("[") > parts[-1].count("]"):
            parts[-1] += f",{piece}"
        else:
            parts.append(piece)
    return head, tuple(parts)


class Package(Protocol):
    def answer(self, question: str, name: str) -> Any:
        """Depends on the package and the question alone, never on what was asked before."""


class Packages(Protocol):
    def get(self, top: str) -> Package | None: ...
