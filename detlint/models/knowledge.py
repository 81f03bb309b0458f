"""Facts about packages: read from the installed one, or else generated and shipped."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any, Final

from detlint.models import facts
from detlint.models.facts import Fact, Package, Packages

GENERATED: Final = Path(__file__).parent / "generated"
_MAX_REEXPORTS: Final = 3


class Knowledge:
    def __init__(self, installed: Packages | None = None, shipped: bool = True) -> None:
        self._installed = installed
        self._shipped = shipped
        self._facts: dict[tuple[str, str], Fact | None] = {}
        self._set_names: dict[tuple[str, ...], frozenset[str]] = {}

    def fact(self, question: str, name: str) -> Fact | None:
        if (question, name) not in self._facts:
            self._facts[question, name] = self._followed(question, name)
        return self._facts[question, name]

    def by_name(
        self, question: str, name: str, near: tuple[str, ...], far: tuple[str, ...]
    ) -> Fact | None:
        """Of an object of unknown class, given what its file and its project import.

        It is only `is_common` if it also comes from the former.
        """
        for top in (*near, *far):
            fact = self.fact(question, f"{top}.{name}") if self.may_be_set(top, name) else None
            if fact and (fact.is_common or top in near):
                return fact._replace(is_common=fact.is_common and top in near)
        return None

    def may_be_set(self, top: str, name: str) -> bool:
        """A member of this name looks like one, in a good share of the package's classes."""
        return self.any_may_be_set((top,), name)

    def any_may_be_set(self, tops: tuple[str, ...], name: str) -> bool:
        names = self._set_names.get(tops)
        if names is None:
            answers = [self._answer(facts.SET_NAMES, top) or () for top in tops]
            names = self._set_names[tops] = frozenset().union(*answers)
        return name in names

    def _followed(self, question: str, name: str) -> Fact | None:
        for _ in range(_MAX_REEXPORTS):
            if not (answer := self._answer(question, name)):
                break
            if not (fact := Fact.of(answer)).same_as:
                return fact
            name = fact.same_as
        return None

    def _answer(self, question: str, name: str) -> Any:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or not top.isidentifier():
            return None
        package = self._installed and self._installed.get(top)
        package = package or (_shipped(top) if self._shipped else None)
        return package.answer(question, name) if package else None


class _Shipped:
    def __init__(self, answers: dict[str, Any]) -> None:
        self._answers = answers

    def answer(self, question: str, name: str) -> Any:
        if question == facts.SET_NAMES:
            return self._answers.get(question)
        return self._answers.get(question, {}).get(name)


@cache
def _shipped(top: str) -> Package | None:
    file = GENERATED / f"{top}.json"
    return _Shipped(json.loads(file.read_bytes())) if file.is_file() else None
