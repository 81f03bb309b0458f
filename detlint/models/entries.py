"""The entries of a model file, and how they are written."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from types import MappingProxyType
from typing import Any, Final, NamedTuple

# An argument's position, or None, and its keywords. Written "1|fp|file".
ArgumentSpec = tuple[int | None, tuple[str, ...]]

_CHOICE: Final = re.compile(r"\{([^{}]*)\}")
# The primitives that make or remove what is unstable, without a model's `source`.
_DECISIVE: Final = frozenset({
    "set", "sets", "list", "listing", "sort", "sort-in-place", "hash", "tuple-class",
    "draw", "draw-item", "draw-items", "draw-later", "draw-parts", "draw-rows",
})  # fmt: skip


class Model(NamedTuple):
    does: str = "derive"  # the primitive that computes the result
    source: str = ""  # the rule whose label the result gets
    level: str = ""  # of that label, if not the rule's usual one
    unless: tuple[ArgumentSpec, ...] = ()  # arguments that, when given, make it no source
    returns: str = ""
    output: str = ""  # the group that it writes to
    roles: Mapping[str, ArgumentSpec] = MappingProxyType({})  # arguments the primitive reads
    option: str = ""  # a variant of the primitive

    @property
    def is_followed(self) -> bool:
        """Whether it pays to tell callees and cells of the function, when it is passed around."""
        return bool(self.source or self.output or self.does in _DECISIVE or self.option == "set")


class TypeModel(NamedTuple):
    base: str = ""
    tool: bool = False  # followed into every function and attribute that keeps one
    output: str = ""  # a stream of this group


def expand(pattern: str) -> Iterator[str]:
    """The names in "a.{b,c}"."""
    choice = _CHOICE.search(pattern)
    if choice is None:
        yield pattern
        return
    for word in choice[1].split(","):
        yield from expand(pattern[: choice.start()] + word.strip() + pattern[choice.end() :])


@cache
def argument_spec(text: str) -> ArgumentSpec:
    words = text.split("|")
    position = int(words.pop(0)) if words[0].isdigit() else None
    return position, tuple(words)


def _model(entry: dict[str, Any]) -> Model:
    unless = tuple(map(argument_spec, entry.get("unless", ())))
    roles = {role: argument_spec(text) for role, text in entry.get("roles", {}).items()}
    return Model(**entry)._replace(unless=unless, roles=roles)


READERS: Final[dict[str, Callable[[Any], Any]]] = {
    "calls": _model,
    "attributes": _model,
    "types": lambda entry: TypeModel(**entry),
    "annotations": str,
    "aliases": str,
    "words": lambda entry: frozenset(entry.split()),
}
