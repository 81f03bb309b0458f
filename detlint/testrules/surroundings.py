"""What runs before and round a test, and so what may be frozen, seeded or faked while it runs."""

from collections.abc import Iterator
from functools import cached_property
from typing import Final

from detlint.domain import values as v
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import walk
from detlint.names import index
from detlint.testrules.script import Script, last_name, texts_in, words_in

_AUTOUSE_CELL: Final = "autouse"  # its fields name a file's fixtures that every test gets
_MAX_SCRIPTS: Final = 60
_SET_UP: Final = (
    "setUp", "setUpClass", "asyncSetUp", "setUpTestData", "setup", "setup_method", "setup_class",
)  # fmt: skip
_MODULE_SET_UP: Final = ("setUpModule", "setup_module", "setup_function")
_PYTEST_HOOKS: Final = ("pytest_configure", "pytest_runtest_setup", "pytest_sessionstart")
_PATCHING: Final = frozenset({"patch", "setattr", "setitem", "mock", "stub", "flexmock"})


def publish(script: Script) -> None:
    """Nothing names an autouse fixture, so it has to announce itself."""
    calls = [each for each in script.decorators if each[0] == n.CALL]
    if any(keyword == "autouse" for call in calls for keyword, _ in call[4]):
        listed = v.make(v.OBJECT, fields=((f"^{script.key}", v.AN_INT),))
        script.frame.write((_AUTOUSE_CELL, script.path, ""), listed)


class Surroundings:
    def __init__(self, test: Script) -> None:
        self._test = test
        self._frame = test.frame
        folders = test.path.split("/")[:-1]
        above = ["/".join([*folders[:n], "conftest.py"]) for n in range(len(folders), -1, -1)]
        self._files = [test.path, *filter(self._is_test, above)]

    def _is_test(self, identifier: str) -> bool:
        return bool(self._frame.ask((index.IS_TEST, identifier.partition("::")[0])))

    @cached_property
    def scripts(self) -> list[Script]:
        """The test, its set-up and fixtures, and the helpers in test files that those call."""
        found = [self._test]
        seen = {self._test.identifier}
        for position, script in enumerate(found):
            related = [*(() if position else self._implicit()), *self._named_by(script)]
            for identifier in related:
                if identifier in seen or len(found) >= _MAX_SCRIPTS:
                    continue
                seen.add(identifier)
                if self._is_test(identifier) and (other := script.other(identifier)):
                    found.append(other)
        return found

    def _implicit(self) -> Iterator[str]:
        test = self._test
        enclosing = test.key
        while enclosing := enclosing.rpartition(".")[0]:
            yield f"{test.path}::{enclosing}"
        for name in _SET_UP:
            yield from test.members(name)
        for path in self._files:
            names = _MODULE_SET_UP if path == test.path else _PYTEST_HOOKS
            yield from (f"{path}::{name}" for name in (MODULE_BODY, *names))
            for field, _ in (self._frame.world.cell((_AUTOUSE_CELL, path, "")) or v.NOTHING).fields:
                key = field[1:]
                yield from (
                    test.members(key.rpartition(".")[2]) if "." in key else [f"{path}::{key}"]
                )

    def definitions(self, fixture: str) -> Iterator[str]:
        """The functions that a fixture's name may stand for, nearest first."""
        yield from self._test.members(fixture)
        for path in self._files:
            symbols = self._frame.ask((index.GLOBAL_NAME, path, fixture))
            yield from (symbol[1] for symbol in symbols if symbol[0] == "decorated")

    def _named_by(self, script: Script) -> Iterator[str]:
        for name in self._fixtures_of(script):
            yield from self.definitions(name)
        for decorator in script.decorators:
            yield from script.callees(decorator[2] if decorator[0] == n.CALL else decorator)
        for call in script.calls:
            yield from script.callees(call[2])
        yield from (f"{script.path}::{node[2]}" for node in script.nodes if node[0] == n.FUNCTION)

    @staticmethod
    def _fixtures_of(script: Script) -> list[str]:
        names = script.parameters
        for call in (*script.decorators, *script.calls):
            if call[0] == n.CALL and last_name(call[2]) in ("usefixtures", "getfixturevalue"):
                names += texts_in(call[3])
        return names

    @cached_property
    def _class_decorators(self) -> tuple[str, ...]:
        owner = self._test.function.owner
        return (
            self._frame.ask((index.CLASS_FACTS, f"{self._test.path}::{owner}"))[2] if owner else ()
        )

    @cached_property
    def tools(self) -> set[str]:
        """The words in the names of all fixtures, decorators and called functions."""
        names = list(self._class_decorators)
        for script in self.scripts:
            names += self._fixtures_of(script)
            calls = [node[2] for node in walk(script.decorators) if node[0] == n.CALL]
            for callee in (*script.decorators, *calls, *[call[2] for call in script.calls]):
                names.append(script.external(callee))
                while callee[0] == n.ATTRIBUTE:
                    names.append(callee[3])
                    callee = callee[2]
                names.append(last_name(callee))
        return {word for name in names for word in words_in(name)}

    @cached_property
    def _patched(self) -> set[str]:
        """Each part of the dotted name of everything that is replaced."""
        found: set[str] = set()
        for script in self.scripts:
            for node in (*script.nodes, *walk(script.decorators)):
                for target in _replaced_by(script, node):
                    for part in walk(target):
                        found.add(last_name(part))
                        found.update(".".join(texts_in((part,))).split("."))
        return found - {""}

    def mentions(self, name: str) -> bool:
        return any(last_name(node) == name for script in self.scripts for node in script.nodes)

    def replaces(self, names: set[str]) -> bool:
        """Whether something of one of these names is, or may be, patched."""
        # The arguments of a class's decorators are not kept, so their target may be anything.
        unknown = any(
            {"patch", "usefixtures"} & set(words_in(name)) for name in self._class_decorators
        )
        return unknown or not self._patched.isdisjoint(names)

    def replaces_word(self, words: frozenset[str]) -> bool:
        return self.replaces({name for name in self._patched if words & set(words_in(name))})


def _replaced_by(script: Script, node: Node) -> list[Node]:
    if node[0] == n.ASSIGN:
        return [target for target in node[2] if _is_patch(script, target, node[3])]
    if node[0] != n.CALL:
        return []
    callee = node[2]
    if last_name(callee) in ("object", "multiple") and callee[0] == n.ATTRIBUTE:
        callee = callee[2]
    if not _PATCHING.intersection(words_in(last_name(callee))):
        return []
    named = [value for keyword, value in node[4] if keyword in ("target", "attribute", "name")]
    keywords = [(n.CONSTANT, node[1], keyword) for keyword, _ in node[4]]
    second = [each for each in node[3][1:2] if each[0] == n.CONSTANT]
    return [*node[3][:1], *second, *named, *keywords]


def _is_patch(script: Script, target: Node, source: Node | None) -> bool:
    """`module.name = ...`, or a function or a mock put on any object."""
    if target[0] != n.ATTRIBUTE or source is None:
        return False
    source = script.resolve(source)
    is_mock = source[0] == n.CALL and "mock" in words_in(last_name(source[2]))
    return is_mock or source[0] == n.FUNCTION or bool(script.symbols(target[2]))
