"""Class hierarchies, and which definitions an attribute can mean."""

from collections.abc import Collection, Mapping
from functools import cached_property
from sys import intern
from typing import Any, Final

from detlint.ir.module import Class, Outline, path_of
from detlint.names.imports import Imports
from detlint.names.scopes import Scopes, Symbols, Type, function_symbol, is_property

# Past this many candidates a guess joins unrelated code, and call cycles grow to thousands.
MAX_NAMESAKES: Final = 3
MAX_OVERRIDES: Final = 6
_MANY_SUBCLASSES: Final = 30

# (definitions, overrides in subclasses, classes whose cell holds the attribute, its declared type).
# A definition is ("method", symbol, flavour), ("class", id) or ("variable", id of its class).
# The overrides are None if there are too many to follow.
Member = tuple[Symbols, Symbols | None, tuple[str, ...], Type | None]
# (ids of the class and its bases, external bases, external decorators, annotated fields).
ClassFacts = tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...], tuple[str, ...]]


class Classes:
    def __init__(
        self,
        outlines: Mapping[str, Outline],
        tests: Collection[str],
        scopes: Scopes,
        imports: Imports,
    ) -> None:
        self._imports = imports
        self._scopes = scopes
        self._tests = tests
        self._classes: dict[str, Class] = {
            intern(f"{path}::{key}"): declared
            for path in sorted(outlines)
            for key, declared in outlines[path].classes.items()
        }
        self._bases: dict[str, list[str]] = {}
        self._orders: dict[str, tuple[str, ...]] = {}
        self._descendants: dict[str, list[str]] = {}
        self._defined: dict[tuple[str, str], Symbols] = {}

    def facts(self, owner: str) -> ClassFacts:
        order = self._order(owner)
        external = [base for each in order for base in self._direct(each) if "::" not in base]
        decorators = [
            symbol[1] if symbol[0] == "external" else "?"
            for each in order
            for name in self._classes[each].decorators
            for symbol in self._scopes.dotted(path_of(each), name) or [("?",)]
        ]
        fields = [
            name
            for each in reversed(order)
            for name, written in self._classes[each].annotations.items()
            if not written[0].endswith(("ClassVar", "KW_ONLY"))
        ]
        return order, _distinct(external), _distinct(decorators), _distinct(fields)

    def is_protocol(self, owner: str) -> bool:
        """A class that only inherits from one is an ordinary class."""
        return not {"typing.Protocol", "typing_extensions.Protocol"}.isdisjoint(self._direct(owner))

    def attribute_names(self, owner: str) -> tuple[str, ...]:
        assigned = [name for each in self._order(owner) for name in self._classes[each].attributes]
        _, bases, decorators, fields = self.facts(owner)
        if not decorators and not bases:  # no record, so what has a value belongs to the class
            fields = tuple(
                [name for name in fields if not self._first_definition(self._order(owner), name)]
            )
        return _distinct([*fields, *assigned])

    def defines(self, owner: str, name: str) -> bool:
        """Unlike `member`, this does not have to look at every class of the project."""
        return bool(self._first_definition(self._order(owner), name))

    def member(self, owner: str, name: str) -> Member:
        order = self._order(owner)
        declarers = self._all_declarers.get(name)
        if not declarers:
            return (), (), (), None
        definitions = self._first_definition(order, name)
        below = self._subclasses(owner)
        redeclaring = [each for each in below if each in declarers]
        overrides = [
            definition for each in redeclaring for definition in self._definitions(each, name)
        ]
        if not definitions and not overrides and below:
            # A mixin uses what the classes that it is mixed into inherit from elsewhere.
            overrides = [
                d for each in below for d in self._first_definition(self._order(each), name)
            ]
        elif definitions and definitions[0][0] == "method" and len(declarers) > 1:
            mixed = [self._order(each) for each in below if len(self._direct(each)) > 1]
            found = [d for each in mixed for d in self._first_definition(each, name)]
            overrides += [each for each in found if each not in definitions]
        cells: tuple[str, ...] = ()
        if own := self._cell_owner(owner, name):
            cells = (own,)
        elif not definitions or any(name in self._classes[each].attributes for each in redeclaring):
            candidates = redeclaring if definitions or len(below) > _MANY_SUBCLASSES else below
            cells = _distinct(
                list(filter(None, [self._cell_owner(each, name) for each in candidates]))
            )
        return (
            definitions,
            _capped(_distinct(overrides), MAX_OVERRIDES),
            _capped(cells, MAX_OVERRIDES) or (),
            self._declared_type(order, name),
        )

    def methods_starting(self, owner: str, prefix: str) -> tuple[str, ...]:
        """What `getattr(self, prefix + ...)` may find; nothing if that is much."""
        members = [name for each in self._order(owner) for name in self._classes[each].members]
        found = _distinct([name for name in members if name.startswith(prefix)])
        return _capped(found, MAX_OVERRIDES) or ()

    def methods_under(self, owner: str, decorator: str) -> tuple[tuple[str, str], ...]:
        """The names and ids of the methods with a decorator whose last name is this one."""
        return tuple(
            (name, f"{path_of(each)}::{binding[1]}")
            for each in self._order(owner)
            for name, bindings in self._classes[each].members.items()
            for binding in bindings
            if binding[0] == "def" and decorator in [d.rpartition(".")[2] for d in binding[2]]
        )

    def overrides(self, owner: str, name: str) -> Symbols:
        """All of them, however many."""
        declarers = self._all_declarers.get(name, set())
        below = [each for each in self._subclasses(owner) if each in declarers]
        return _distinct([found for each in below for found in self._definitions(each, name)])

    def is_always_overridden(self, owner: str, name: str) -> bool:
        """It has several final subclasses, and none of them is left with its method."""
        own = self._first_definition(self._order(owner), name)
        final = [each for each in self._subclasses(owner) if each not in self._children]
        return len(final) > 1 and all(
            self._first_definition(self._order(each), name) != own for each in final
        )

    def inherited(self, owner: str, name: str, actual: str) -> Symbols:
        """What `super().name` finds. For a mixin, that is what its subclasses agree on."""
        if found := self._after(owner, actual, name):
            return found
        choices = {self._after(owner, each, name) for each in self._subclasses(owner)} - {()}
        return choices.pop() if len(choices) == 1 and actual == owner else ()

    def _after(self, owner: str, actual: str, name: str) -> Symbols:
        order = self._order(actual if owner in self._order(actual) else owner)
        if owner not in order:  # an old question, about a class that has gone
            return ()
        return self._first_definition(order[order.index(owner) + 1 :], name)

    def literal(self, owner: str, name: str) -> tuple[Any, ...]:
        """The one constant that the class's body gives it, if no method assigns to it."""
        order = [self._classes[each] for each in self._order(owner)]
        bindings = next((each.members[name] for each in order if name in each.members), ())
        if len(bindings) != 1 or any(name in each.attributes for each in order):
            return ()
        return bindings[0][1:] if bindings[0][0] == "constant" else ()

    def setter(self, owner: str, name: str) -> str:
        """The id of a property's setter, if it has one."""
        holders = [each for each in self._order(owner) if name in self._classes[each].members]
        for binding in self._classes[holders[0]].members[name] if holders else ():
            if binding[0] == "def" and any(each.endswith(".setter") for each in binding[2]):
                return f"{path_of(holders[0])}::{binding[1]}"
        return ""

    def methods_named(self, island: str, name: str) -> Symbols | None:
        """The project's few methods of this name, or None if there are many."""
        found = [
            definition
            for owner in self._declarers(island, name)
            for definition in self._definitions(owner, name)
            if definition[0] == "method"
        ]
        return tuple(found) if len(found) <= MAX_NAMESAKES else None

    def owners_of(self, island: str, name: str) -> tuple[str, ...] | None:
        """The few unrelated classes with an attribute or property of this name; None if many."""
        owners = []
        for owner in self._declarers(island, name):
            definitions = self._definitions(owner, name)
            if not any(d[0] == "method" and d[2] != "property" for d in definitions):
                roots = [each for each in self._order(owner) if self._declares(each, name)]
                owners.append(roots[-1])
        return _capped(_distinct(owners), MAX_NAMESAKES)

    def declarers(self, island: str, name: str) -> tuple[str, ...]:
        return tuple(self._declarers(island, name))

    def is_declared_int(self, island: str, name: str) -> bool:
        """Whether every class that gives this attribute a type says `int`, and one does."""
        owners = self._declarers(island, name)
        types = filter(None, [self._declared_type((each,), name) for each in owners])
        members = [
            each
            for head, inner in types
            for each in (inner if head in ("|", "typing.Optional") else [(head, inner)])
        ]
        return {head for head, _ in members} - {"None"} == {"builtins.int"}

    def ancestors(self, owner: str) -> tuple[str, ...]:
        return self._order(owner)

    def _declarers(self, island: str, name: str) -> list[str]:
        """Outside tests. Files that no import ties to the asker count only for want of others."""
        owners = self._all_declarers.get(name, ())
        found = sorted([owner for owner in owners if path_of(owner) not in self._tests])
        return [owner for owner in found if self._imports.island(path_of(owner)) == island] or found

    @cached_property
    def _all_declarers(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for owner, declared in self._classes.items():
            for name in (*declared.members, *declared.annotations, *declared.attributes):
                found.setdefault(name, set()).add(owner)
        return found

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for owner in self._classes:
            for base in self._direct(owner):
                if path_of(owner) not in self._tests or path_of(base) in self._tests:
                    found.setdefault(base, []).append(owner)
        return found

    def _subclasses(self, owner: str) -> list[str]:
        if owner not in self._descendants:
            found = dict.fromkeys([owner])
            queue = [owner]
            for each in queue:
                queue += [child for child in self._children.get(each, ()) if child not in found]
                found.update(dict.fromkeys(self._children.get(each, ())))
            self._descendants[owner] = queue[1:]
        return self._descendants[owner]

    def _direct(self, owner: str) -> list[str]:
        if owner not in self._bases:
            path = path_of(owner)
            resolved = [self._scopes.resolve_type(path, b)[0] for b in self._classes[owner].bases]
            self._bases[owner] = [base for base in resolved if base != owner]
        return self._bases[owner]

    def _order(self, owner: str) -> tuple[str, ...]:
        """Depth first, each base after all of its subclasses, which is C3 in all but oddities."""
        if owner not in self._orders:
            self._orders[owner] = tuple(self._bases_first(owner, set())[::-1])
        return self._orders[owner]

    def _bases_first(self, owner: str, seen: set[str]) -> list[str]:
        if owner not in self._classes or owner in seen:
            return []
        seen.add(owner)
        bases = self._direct(owner)[::-1]
        return [*[each for base in bases for each in self._bases_first(base, seen)], owner]

    def _first_definition(self, order: tuple[str, ...], name: str) -> Symbols:
        for each in order:
            if name in self._classes[each].members:
                return self._definitions(each, name)
        return ()

    def _definitions(self, owner: str, name: str) -> Symbols:
        if (owner, name) not in self._defined:
            self._defined[owner, name] = self._read_definitions(owner, name)
        return self._defined[owner, name]

    def _read_definitions(self, owner: str, name: str) -> Symbols:
        path = path_of(owner)
        members = self._classes[owner].members
        found: list[Any] = []
        for binding in members.get(name, ()):
            if binding[0] == "alias" and binding[1][0] in members:
                binding = members[binding[1][0]][-1]
            if binding[0] == "def":
                flavour = _flavour(name, binding[2])
                if flavour:
                    found.append(("method", function_symbol(path, binding), flavour))
            elif binding[0] == "class":
                found.append(("class", f"{path}::{binding[1]}"))
            else:
                found.append(("variable", owner))
        return _distinct(found)

    def _declares(self, owner: str, name: str) -> bool:
        declared = self._classes[owner]
        return (
            name in declared.attributes or name in declared.annotations or name in declared.members
        )

    def _cell_owner(self, owner: str, name: str) -> str:
        declarers = self._all_declarers.get(name, ())
        for each in reversed(self._order(owner)):
            if each in declarers:
                if name in self._classes[each].attributes:
                    return each
                if not any(found[0] == "method" for found in self._definitions(each, name)):
                    return each
        return ""

    def _declared_type(self, order: tuple[str, ...], name: str) -> Type | None:
        for each in order:
            declared = self._classes[each]
            written = declared.annotations.get(name) or declared.attributes.get(name)
            if written:
                return self._scopes.resolve_type(path_of(each), written)
        return None


def _flavour(name: str, decorators: tuple[str, ...]) -> str:
    if any(decorator.endswith((".setter", ".deleter", ".register")) for decorator in decorators):
        return ""
    if any(map(is_property, decorators)):
        return "property"
    if "staticmethod" in decorators or name == "__new__":
        return "static"
    return "class" if "classmethod" in decorators else "instance"


def _distinct(items: list[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(items))


def _capped(items: tuple[Any, ...], limit: int) -> tuple[Any, ...] | None:
    return items if len(items) <= limit else None
