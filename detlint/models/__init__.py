"""What library code does, as data. The TOML files here are described in docs/models.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import resources
from typing import Any

import tomli

from detlint.causes import Options

# An argument's position, or None, and its keywords. Written "1|fp|file".
ArgumentSpec = tuple[int | None, tuple[str, ...]]


@dataclass(frozen=True)
class Model:
    does: str = "derive"  # the primitive that computes the result
    source: str = ""  # the rule whose label the result gets
    level: str = ""  # of that label, if not the rule's usual one
    unless: tuple[ArgumentSpec, ...] = ()  # arguments that, when given, make it no source
    returns: str = ""
    output: str = ""  # the group that it writes to
    roles: dict[str, ArgumentSpec] = field(default_factory=dict)  # arguments the primitive reads
    option: str = ""  # a variant of the primitive


@dataclass(frozen=True)
class TypeModel:
    base: str = ""
    tool: bool = False  # followed into every function and attribute that keeps one
    output: str = ""  # a stream of this group


class Models:
    def __init__(self, options: Options) -> None:
        library = _library()
        self.calls: dict[str, Model] = dict(library["calls"])
        self.attributes: dict[str, Model] = library["attributes"]
        self.types: dict[str, TypeModel] = library["types"]
        self.annotations: dict[str, str] = dict(library["annotations"])
        self.words: dict[str, frozenset[str]] = library["words"]
        self._aliases: dict[str, str] = library["aliases"]
        self.externals: dict[str, Any] = {}  # kept here for the interpreter: the value of each name
        self.declared = _declared_by(options)
        self.calls.update({self.canonical(name): model for name, model in self.declared.items()})
        self.annotations.update(dict.fromkeys(options.unordered_types, "set"))

    def canonical(self, name: str) -> str:
        """The one spelling under which a name is modelled."""
        prefix = name
        while prefix:
            if prefix in self._aliases:
                return self._aliases[prefix] + name[len(prefix) :]
            prefix = prefix.rpartition(".")[0]
        return name

    def function(self, name: str) -> Model | None:
        model = self.calls.get(name)
        if model is None and name in self.types:
            return Model(returns=name)
        prefix = name
        while model is None and (prefix := prefix.rpartition(".")[0]):
            model = self.calls.get(f"{prefix}.*")
        return model

    def member(self, table: dict[str, Model], owner: str, name: str) -> tuple[str, Model] | None:
        """A method or attribute of a type or of its bases, with the name that it is listed under."""
        for wanted in (name, "*"):
            each = owner
            while each:
                model = table.get(f"{each}.{wanted}")
                if model is not None:
                    return f"{each}.{name}", model
                each = self.types[each].base if each in self.types else ""
        return None


def _declared_by(options: Options) -> dict[str, Model]:
    declared = {name: Model(does="set") for name in options.unordered_types}
    declared |= {name: Model(source=code) for name, code in options.sources}
    declared |= {name: Model(does="print", output=name) for name in options.outputs if "." in name}
    return declared | {name: Model(does="clean") for name in options.sanitizers}


@cache
def _library() -> dict[str, dict[str, Any]]:
    readers: dict[str, Any] = {
        "calls": _model,
        "attributes": _model,
        "types": lambda entry: TypeModel(**entry),
        "annotations": str,
        "aliases": str,
        "words": lambda entry: frozenset(entry.split()),
    }
    library: dict[str, dict[str, Any]] = {table: {} for table in readers}
    for file in sorted(resources.files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            for table, entries in tomli.loads(file.read_text("utf-8")).items():
                for pattern, entry in entries.items():
                    library[table].update(dict.fromkeys(expand(pattern), readers[table](entry)))
    return library


def expand(pattern: str) -> Iterator[str]:
    """The names in "a.{b,c}"."""
    choice = re.search(r"\{([^{}]*)\}", pattern)
    if choice is None:
        yield pattern
        return
    for word in choice[1].split(","):
        yield from expand(pattern[: choice.start()] + word.strip() + pattern[choice.end() :])


def _model(entry: dict[str, Any]) -> Model:
    return replace(
        Model(**entry),
        unless=tuple(map(argument_spec, entry.get("unless", ()))),
        roles={role: argument_spec(text) for role, text in entry.get("roles", {}).items()},
    )


@cache
def argument_spec(text: str) -> ArgumentSpec:
    words = text.split("|")
    position = int(words.pop(0)) if words[0].isdigit() else None
    return position, tuple(words)
