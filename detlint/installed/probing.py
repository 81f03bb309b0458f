"""Calling a piece of a package in the engine, and putting what comes out as a fact."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Final

from detlint.analysis.trial import Behaviour, behaviours
from detlint.causes import Options
from detlint.domain import labels as levels
from detlint.domain import stored
from detlint.domain import values as v
from detlint.domain.labels import Label
from detlint.domain.shapes import all_labels, carried_labels, items_of, values_of
from detlint.domain.summary import MODULE_CELL
from detlint.domain.values import Value
from detlint.installed.excerpts import Excerpt
from detlint.installed.parameters import Parameter
from detlint.models import Model, Models, facts
from detlint.models.facts import Fact
from detlint.models.knowledge import Knowledge
from detlint.rules.doubts import AS_DATA, SHARED_ONCE

_PROBE: Final = "probe_"
_COLLECTIONS: Final = ("list(items)", "items", f"[{_PROBE}clock.ctime()]")
_MAX_OPTIONS: Final = 12
# Surest first. An address or a hash inside a package is nearly always there for a lookup.
_CODES: Final = ("DET201", "DET202", "DET203", "DET102", "DET101")
_STAMPS: Final = ("DET202", "DET203")
_VARYING: Final = ("draw", "gen", "shuffle", "permute", "list", "walk")  # primitives
MAY_MAKE_A_SET: Final = (
    r"(?<![\w.])(?:frozen)?set[(\[]|\b(?:Abstract|Frozen|Mutable)?Set\["
    r"|(?:->|:) (?:frozen)?set *[:=|\n]|(?:= |return )\{[^:{}]{1,400}\}"
)


@cache
def written_models() -> Models:
    return Models(Options(()), Knowledge(shipped=False))


def models_of(names: Iterable[str]) -> list[Model]:
    models = written_models()
    return [model for name in names if (model := models.function(models.canonical(name)))]


class Probe:
    """`callee` is an expression, in which `self` is an instance of `owner`."""

    def __init__(
        self, excerpt: Excerpt, owner: str, callee: str, parameters: list[Parameter] | None
    ) -> None:
        self._excerpt = excerpt
        self._owner = owner
        self._callee = callee
        self._parameters = parameters  # None if it is read, not called

    def result(self) -> Fact:
        """What it gives with its defaults, and which arguments change that."""
        if not (re.search(MAY_MAKE_A_SET, self._excerpt.text) or self._has_source()):
            return Fact()
        [plain] = self._run([{}])
        fact = _fact_of(plain.result)
        options = [each for each in self._parameters or () if each.default is not None]
        if not (fact.plain() and options):
            return fact
        tried = options[:_MAX_OPTIONS]
        outcomes = self._run([{each: _another_value(each)} for each in tried])
        unless = [p for p, o in zip(tried, outcomes, strict=True) if _fact_of(o.result) != fact]
        return fact._replace(unless=tuple(each.spec for each in unless))

    def attributes(self, names: Sequence[str]) -> tuple[str, ...]:
        """Those of a new object that hold a time or an id, as in `Fact.born`."""
        if not self._has_source():
            return ()
        [plain] = self._run([{}])
        found = {name: _fact_of(plain.result.field(f".{name}") or v.ANYTHING) for name in names}
        born = {name: fact for name, fact in found.items() if fact.source in _STAMPS}
        options = [each for each in self._parameters or () if each.default is not None]
        options.sort(key=lambda each: not any(each.name in name for name in born))
        tried = options[:_MAX_OPTIONS] if born else []
        outcomes = self._run([{each: _another_value(each)} for each in tried]) if tried else []
        entries = []
        for name, fact in born.items():
            after = [_fact_of(each.result.field(f".{name}") or v.ANYTHING) for each in outcomes]
            unless = [each.spec for each, now in zip(tried, after, strict=True) if now != fact]
            entries.append(" ".join([name, fact.source, str(fact.level), *unless]))
        return tuple(entries)

    def orders(self, parameters: Sequence[Parameter]) -> Fact:
        """Each is given a list in a set's order, then the set, and last a list that varies.

        If even that leaves no trace, the engine has lost the argument, and nothing is known of it.
        """
        trials = [{each: given} for each in parameters for given in _COLLECTIONS]
        outcomes = self._run(trials)
        ignores, shows = [], []
        for at, each in zip(range(0, len(trials), len(_COLLECTIONS)), parameters, strict=True):
            as_list, as_set, varying = outcomes[at : at + len(_COLLECTIONS)]
            if _traces(varying, at + 2) and not _traces(as_list, at):
                ignores.append(each.spec)
            if any(map(_is_sure, _of_probe(carried_labels(as_set.result), at + 1))):
                shows.append(each.spec)
        return Fact(ignores=tuple(ignores), shows=tuple(shows))

    def _has_source(self) -> bool:
        return any(
            model.source or model.does.startswith(_VARYING)
            for model in models_of(self._excerpt.outside)
        ) or bool(re.search(r"\.(r?glob|iterdir)\(", self._excerpt.text))

    def _run(self, trials: Sequence[dict[Parameter, str]]) -> list[Behaviour]:
        from detlint.lower import lower_source

        probes = [self._function(at, given) for at, given in enumerate(trials)]
        module = lower_source(
            f"import time as {_PROBE}clock\n{self._excerpt.text}{''.join(probes)}"
        )
        return behaviours(module, [f"{_PROBE}{at}" for at in range(len(trials))])

    def _function(self, number: int, given: dict[Parameter, str]) -> str:
        arguments: list[str] = []
        for each in self._parameters or ():
            value = given.get(each, "anything" if each.default is None else "")
            if value:
                is_next = each.position == len(arguments) and "=" not in "".join(arguments)
                arguments.append(value if is_next else f"{each.name}={value}")
        call = "" if self._parameters is None else f"({', '.join(arguments)})"
        receiver = f"self: {self._owner}, " if self._owner else ""
        header = f"def {_PROBE}{number}({receiver}anything, items: set[str]):"
        return f"{header}\n    return {self._callee}{call}\n"


def _another_value(parameter: Parameter) -> str:
    if parameter.defaults_to(True):
        return "False"
    return "True" if parameter.defaults_to(False) else "1"


def _traces(outcome: Behaviour, number: int) -> list[Label]:
    return _of_probe([*all_labels(outcome.result), *outcome.elsewhere], number)


def _of_probe(labels: Iterable[Label], number: int) -> list[Label]:
    own = f"::{_PROBE}{number}"
    return [each for each in labels if each.origin[0].endswith(own) or each.place[0].endswith(own)]


def _is_sure(label: Label) -> bool:
    """An object's generator is kept in an attribute, which is no guess."""
    return not label.doubts & ~(AS_DATA | SHARED_ONCE * (label.code == "DET201"))


def _fact_of(result: Value) -> Fact:
    if returns := _shape(result):
        return Fact(returns=returns)
    labels = list(result.labels)
    if result.item is not None:
        labels += [each for each in result.item.labels if each.code == "DET201"]
    for code in _CODES:
        for label in labels:
            if label.code == code and _is_sure(label) and _is_telling(label):
                shared = label.detail.removeprefix(levels.UNSEEDED)
                generator = shared if label.detail.startswith(levels.UNSEEDED) else ""
                if label.detail == levels.IGNORED_SEED:
                    generator = facts.SOME_GENERATOR
                elif label.detail == levels.SECRET:
                    generator = facts.SECRET
                return Fact(source=code, level=label.level, generator=generator)
    return Fact()


def _is_telling(label: Label) -> bool:
    """A pick from a set is mostly of its only item."""
    if label.code in levels.ORDER_CODES:
        return label.level == levels.ORDER
    if stored.is_stand_in(label.place) and f"|{MODULE_CELL}|" in label.place[0]:
        return False  # a generator of the package's own, which one of its functions may have seeded
    return label.level in (levels.ORDER, levels.VALUE, levels.TOKEN)


def _shape(value: Value) -> str:
    """Empty unless it is a set, a container of them, or a tuple of lists in no fixed order."""
    kind = value.kind & ~v.NONE
    if kind == v.TUPLE and value.fields and value.item is None:
        members = [value.field(f"#{at}") or v.ANYTHING for at in range(len(value.fields))]
        parts = [_shape(each) or _order_code(each) for each in members]
        return f"tuple[{','.join(each or 'any' for each in parts)}]" if any(parts) else ""
    if value.tainted and kind in (v.LIST, v.DICT, v.DICT | v.DEFAULTING):
        inner = _shape(values_of(value))
        return inner and f"{'list' if kind == v.LIST else 'dict'}[{inner}]"
    return _set_type(value)


def _order_code(value: Value) -> str:
    codes = [each.code for each in value.labels if each.level == levels.ORDER and _is_sure(each)]
    return next((code for code in codes if code in _CODES and code in levels.ORDER_CODES), "")


def _set_type(value: Value) -> str:
    if value.kind & ~v.NONE != v.SET or value.constant == v.SINGLETON:
        return ""
    if not any(label.level == levels.SET for label in value.labels):
        return ""
    kind = items_of(value).kind
    return f"set[{'int' if kind and not kind & ~v.NUMBER else 'str' if kind == v.TEXT else 'any'}]"
