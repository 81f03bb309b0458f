"""The facts about one package that are worth shipping. The work is bounded by counts, not time."""

import ast
import re
from collections import defaultdict
from typing import Any, Final

from detlint.installed.probing import MAY_MAKE_A_SET, written_models
from detlint.installed.reader import Reader
from detlint.installed.sources import Definition, dotted_name, statements
from detlint.models import facts
from detlint.models.facts import Fact

MAX_BYTES: Final = 900_000  # of the files that are searched
MAX_DEFINITIONS: Final = 36
MAX_CLASSES: Final = 40
MAX_ORDERS: Final = 3
MAX_NAMESAKES: Final = 4

_SET: Final = re.compile(MAY_MAKE_A_SET)
_SOURCE: Final = re.compile(r"\brandom\b|\buuid[14]\(|\blistdir\(|\.now\(|\butcnow\(|time\.time\(")
_SEED: Final = re.compile(rf"\b(?:{'|'.join(sorted(written_models().words['seeds']))})\b")
_SORTS: Final = re.compile(r"\b(?:sorted|set|frozenset)\((\w+)[,)]")


class Survey:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._view = reader.views[0]
        self._sources = self._view.sources
        self._answers: dict[str, Any] = defaultdict(dict)
        self._lines: dict[str, list[str]] = {}
        self._names: dict[Definition, list[str]] = {}

    def answers(self) -> dict[str, Any]:
        public = self._public_definitions()
        members = [m for each in public for m in each.members.values() if m.name[0] != "_"]
        ranked = sorted(
            ((self._promise(each), at, each) for at, each in enumerate([*public, *members])),
            key=lambda entry: (-entry[0], entry[1]),
        )
        chosen = [each for promise, _, each in ranked[:MAX_DEFINITIONS] if promise]
        for each in chosen:
            if not each.owner:
                self._ask(facts.CALL if each.is_class or each.function else facts.VARIABLE, each)
        self._add_classes(public, {each for each in chosen if each.owner})
        for each in [each for each in public if self._sorts_an_argument(each)][:MAX_ORDERS]:
            if ignores := self._fact(facts.ORDERS, self._names[each][0]).ignores:
                self._record(facts.ORDERS, self._names[each], Fact(ignores=ignores))
        self._add_namesakes()
        return {question: found for question, found in self._answers.items() if found}

    def _public_definitions(self) -> list[Definition]:
        room = MAX_BYTES
        for module in self._sources.modules():
            file = self._sources.file(module)
            if file is None or re.search(r"\._?(vendor|extern|example|benchmark|conftest)", module):
                continue
            text = file.data.decode(errors="replace")
            if len(text) > room or not any(each.search(text) for each in (_SET, _SOURCE, _SEED)):
                continue
            room -= len(text)
            self._lines[module] = text.split("\n")
            for name, target in file.scope[0].items():
                if isinstance(target, Definition) and name[0] != "_":
                    self._names[target] = self._public_names(target)
        return [target for target, names in self._names.items() if names]

    def _public_names(self, target: Definition) -> list[str]:
        parts = target.file.module.split(".")
        names = [".".join([*parts[:end], target.name]) for end in range(1, len(parts) + 1)]
        return [name for name in names if "._" not in name and self._sources.find(name) is target]

    def _text(self, target: Definition, node: Any) -> str:
        lines = self._lines.get(target.file.module, [])
        return "\n".join(lines[node.lineno - 1 : node.end_lineno]) + "\n"

    def _promise(self, target: Definition) -> int:
        """How likely it is to have a fact, from a glance at its own text."""
        if target.is_class:
            makers = [target.members[n] for n in ("__new__", "__init__") if n in target.members]
            return max(map(self._promise, makers), default=0)
        function = target.function
        if function is None:
            is_constant = target.owner is not None and target.name.isupper()
            return int(not is_constant and bool(_SET.search(self._text(target, target.node)[:200])))
        header = ast.unparse(function.args)
        returned = [each for each in statements(function) if isinstance(each, ast.Return)]
        results = "".join(self._text(target, each) for each in returned)
        results += f"-> {ast.unparse(function.returns)}:" if function.returns else ""
        if _SEED.search(header) or _SET.search(results) or _SOURCE.search(results):
            return 3
        code = "".join(
            self._text(target, each)
            for each in function.body[-12:]
            if not isinstance(each, ast.Expr)
        )
        is_named = any(dotted_name(each.value) for each in returned)
        return int(bool(returned and (_SOURCE.search(code) or (is_named and _SET.search(code)))))

    def _sorts_an_argument(self, target: Definition) -> bool:
        if target.function is None:
            return False
        sorted_names = _SORTS.findall(self._text(target, target.node))
        return any(each.arg in sorted_names for each in target.function.args.args)

    def _fact(self, question: str, name: str) -> Fact:
        return Fact.of(self._reader.answer(question, name) or {})

    def _record(self, question: str, names: list[str], fact: Fact) -> None:
        if plain := fact.plain():
            self._answers[question].update(dict.fromkeys(names, plain))

    def _ask(self, question: str, target: Definition) -> None:
        names = list(filter(written_models().leaves_open, self._names[target]))
        fact = self._fact(question, names[0]) if names else Fact()
        if fact.returns or fact.source or fact.seeds:
            self._record(question, names, fact if fact.seed else fact._replace(instance=""))

    def _add_classes(self, public: list[Definition], chosen: set[Definition]) -> None:
        """Classes whose members have the same facts share one type."""
        types: dict[tuple[object, ...], str] = {}
        own = {each: self._telling_names(each, chosen) for each in self._names if each.is_class}
        classes = [each for each in public if each.is_class]
        classes.sort(key=lambda each: (not own[each], self._names[each][0].count(".")))
        for target in classes[:MAX_CLASSES] if any(own.values()) else ():
            name = self._names[target][0]
            wanted = {n for base in self._sources.ancestors(target) for n in own.get(base, ())}
            found = [
                (question, member, fact._replace(instance=""))
                for member in sorted(wanted)
                for question in (facts.METHOD, facts.ATTRIBUTE)
                if (fact := self._fact(question, f"{name}.{member}")).returns
                or fact.source
                or fact.seed
            ]
            if not any(fact.returns or fact.source for _, _, fact in found):
                continue
            shared = types.setdefault(tuple(found), name)
            for question, member, fact in found:
                self._record(question, [f"{shared}.{member}"], fact)
            made = Fact.of(self._answers[facts.CALL].get(name, {}))
            if not made.seed and any(fact.generator for _, _, fact in found):
                made = self._fact(facts.CALL, name)
            self._record(facts.CALL, self._names[target], made._replace(instance=shared))

    def _telling_names(self, target: Definition, chosen: set[Definition]) -> set[str]:
        names = {name for name, member in target.members.items() if member in chosen}
        if constructor := target.members.get("__init__"):
            for line in self._text(target, constructor.node).split("\n"):
                if (stored := re.match(r" +self\.([a-z]\w*)", line)) and _SET.search(line):
                    names.add(stored[1])
        return names

    def _add_namesakes(self) -> None:
        """Only those that several classes agree on: no environment confirms the release."""
        candidates = {name: found for name, found in self._view.set_names.items() if found[1:]}
        names = sorted(candidates, key=lambda name: (-len(candidates[name]), name))
        kept = []
        for name in names[:MAX_NAMESAKES]:
            dotted = f"{self._sources.top}.{name}"
            for question in (facts.ANY_METHOD, facts.ANY_ATTRIBUTE):
                if (fact := self._fact(question, dotted)).is_common:
                    self._record(question, [dotted], fact)
                    kept.append(name)
        self._answers[facts.SET_NAMES] = sorted(set(kept))
