"""What pytest passes to a test: the unstable values that its fixtures return or yield."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.shapes import values_of
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.machine.arguments import Call
from detlint.testrules.script import Script, last_name, text_of, texts_in
from detlint.testrules.surroundings import Surroundings

_MAX_DEPTH: Final = 4


def supply(test: Script) -> None:
    if not test.name.startswith("test") or not test.parameters:
        return
    supplier = _Supplier(test)
    for name, _, default, _, site in test.function.parameters:
        if default is None and (value := supplier.value_of(name, site, 0)).tainted:
            test.frame.env[name] = value


class _Supplier:
    def __init__(self, test: Script) -> None:
        self._test, self._surroundings = test, Surroundings(test)
        # A column of `parametrize` takes the place of the fixture of that name.
        self._made: dict[str, Value] = dict.fromkeys(_columns(test), v.ANYTHING)

    def value_of(self, name: str, site: int, depth: int) -> Value:
        test, made = self._test, self._made
        if name not in made:
            made[name] = v.ANYTHING
            if depth < _MAX_DEPTH and (fixture := _fixture(test, self._surroundings, name)):
                call = Call((n.OPAQUE, site), name, [])
                call.arguments = [
                    call.made(self.value_of(each, site, depth + 1)) for each in fixture.parameters
                ]
                result = test.frame.invoke(fixture.identifier, call, None)
                made[name] = values_of(result) if fixture.function.is_generator else result
        return made[name]


def _columns(test: Script) -> list[str]:
    tables = [each for each in test.decorators if each[0] == n.CALL]
    names = [texts_in(each[3][:1]) for each in tables if last_name(each[2]) == "parametrize"]
    return [name for texts in names for name in ",".join(texts).replace(",", " ").split()]


def _fixture(test: Script, surroundings: Surroundings, name: str) -> Script | None:
    """The nearest one of that name."""
    for script in filter(None, map(test.other, surroundings.definitions(name))):
        if any(each.rpartition(".")[2] == "fixture" for each in script.function.decorators):
            calls = [each for each in script.decorators if each[0] == n.CALL]
            if all(text_of(dict(call[4]).get("name")) in (None, name) for call in calls):
                return script
    return None
