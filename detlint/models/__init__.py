"""What library code does, as data. docs/writing-models.md describes the TOML files here."""

from functools import cached_property
from typing import Any, Final

from detlint.causes import Options
from detlint.models.entries import ArgumentSpec, Model, TypeModel, argument_spec
from detlint.models.facts import Fact
from detlint.models.knowledge import Knowledge
from detlint.models.tables import Table, core

__all__ = ["ArgumentSpec", "Model", "Models", "TypeModel", "argument_spec"]

_UNMODELLED: Final = "object.unmodelled"


class Models:
    """The shipped models, and over them the ones that the settings declare."""

    def __init__(self, options: Options, knowledge: Knowledge | None = None) -> None:
        self.knowledge = knowledge or Knowledge()
        self.calls: Table[Model] = Table("calls")
        self.attributes: Table[Model] = Table("attributes")
        self.types: Table[TypeModel] = Table("types")
        self.annotations: Table[str] = Table("annotations")
        self.library_words: Table[frozenset[str]] = Table("words")
        self._aliases: Table[str] = Table("aliases")
        self.externals: dict[str, Any] = {}  # kept here for the interpreter: the value of each name
        self.declared = _declared_by(options)
        for name, model in self.declared.items():
            self.calls.declare(self.canonical(name), model)
        for name in self.declared:
            self._declare_owner(self.canonical(name).rpartition(".")[0])
        for name in options.unordered_types:
            self.annotations.declare(self.canonical(name), "set")

    @cached_property
    def words(self) -> dict[str, frozenset[str]]:
        return core()["words"]

    def canonical(self, name: str) -> str:
        """The one spelling under which a name is modelled."""
        prefix = name
        while prefix:
            alias = self._aliases.get(prefix)
            if alias is not None:
                return alias + name[len(prefix) :]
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

    def fact(self, question: str, name: str) -> Fact | None:
        """What has been read about a name, as far as the written models leave room for it."""
        fact = self.knowledge.fact(question, name)
        if fact and fact.instance and "[" not in fact.instance and self.function(fact.instance):
            # Its objects are modelled as they are, and so is which of them draw.
            return None if fact.instance == name or fact.seed else fact._replace(instance="")
        return fact

    def leaves_open(self, name: str) -> bool:
        """It has no model, or only the plain one for all the rest of its package."""
        return name not in self.calls and self.function(name) in (None, Model(roles={}))

    def member(self, table: Table[Model], owner: str, name: str) -> tuple[str, Model] | None:
        """A method or attribute of a type or its bases, with the name that it is listed under."""
        for wanted in (name, "*"):
            each = owner
            while each:
                model = table.get(f"{each}.{wanted}")
                if model is not None:
                    return f"{each}.{name}", model
                each = self.types[each].base if each in self.types else ""
        return None

    def _declare_owner(self, owner: str) -> None:
        """A declared name may be a method, so calling what holds it must give a known type."""
        if "." in owner and owner not in self.types and owner not in self.calls:
            self.types.declare(owner, TypeModel(base=_UNMODELLED))
            self.calls.declare(owner, Model(does="unknown", returns=owner))


def _declared_by(options: Options) -> dict[str, Model]:
    declared = {name: Model(does="set") for name in options.unordered_types}
    declared |= {name: Model(source=code) for name, code in options.sources}
    outputs = [name for name in options.outputs if "." in name]
    declared |= {name: Model(does="print", option="data", output=name) for name in outputs}
    return declared | {name: Model(does="clean") for name in options.sanitizers}
