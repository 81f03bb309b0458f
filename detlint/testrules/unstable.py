"""DET302: an unstable order or value that has to equal a fixed one."""

from collections.abc import Iterator
from typing import Final

from detlint.domain import labels as levels
from detlint.domain.summary import ASSERTION, Sink
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, shape, walk
from detlint.machine.arguments import Argument
from detlint.testrules import expectations, inputs, positions
from detlint.testrules.expectations import Pin
from detlint.testrules.script import Script, last_name
from detlint.testrules.surroundings import Surroundings

# DET104 is left out: whether there are ties depends on the data.
_PHRASES: Final = {
    "DET101": "follows a set's order",
    "DET102": "follows a directory's order",
    "DET103": "follows the order in which work finishes",
    "DET106": "follows a query's row order",
    "DET201": "is random",
    "DET202": "holds a new uuid",
    "DET203": "comes from the clock",
    "DET204": "comes from a salted hash",
    "DET205": "differs per process",
    "DET206": "holds a timestamp",
    "DET207": "depends on the machine",
}
_CLOCK: Final = frozenset({"time", "datetime", "date", "now", "utcnow", "today", "clock", "timer"})
_FREEZING: Final = frozenset(
    {"freeze", "freezer", "freezegun", "frozen", "travel", "machine", "utime"}
)
# Words in the name of what a test patches, and of the tools that it uses, to hold a source still.
_STILLED_BY: Final = {
    "DET102": (
        {"listdir", "scandir", "walk", "glob", "iterdir", "rglob", "os"},
        {"fs", "pyfakefs"},
    ),
    "DET103": (set(), {"sleep", "timer", "event", "barrier"}),
    "DET201": ({"random", "rng", "secrets", "urandom"}, {"seed", "seeded", "seeds", "setstate"}),
    "DET202": ({"uuid"}, set()),
    "DET203": (_CLOCK | {"monotonic", "timezone"}, _FREEZING),
    "DET205": ({"getpid", "ident", "id", "os"}, set()),
    "DET206": (_CLOCK, _FREEZING),
    "DET207": ({"environ", "getenv", "os", "platform", "socket"}, {"setenv", "chdir", "environ"}),
}
# These tell the form of a value, which stays the same when its digits or its order change.
_MEASURES: Final = frozenset({"len", "count", "find", "rfind", "index", "rindex"})
_MAY_FAIL: Final = frozenset({"xfail", "flaky", "expectedFailure", "skip"})


def check(script: Script, actual: Argument, other: Node) -> None:
    written = script.resolve(actual.node)
    if written[0] == n.CALL and last_name(written[2]) in _MEASURES:
        return
    is_span = _is_difference(script, written)
    pinned = [
        pin
        for pin in _pins(script, actual, other)
        if pin.label.code in _PHRASES
        if not (is_span and pin.label.code == "DET203")
    ]
    if not pinned or may_fail(script, actual.node):
        return
    surroundings = Surroundings(script)
    for pin in pinned:
        if not _is_held_still(surroundings, pin):
            phrase = f"{_PHRASES[pin.label.code]} and is compared with a fixed value"
            script.frame.hit(
                (pin.label,), Sink(ASSERTION, script.frame.site(actual.node), phrase, pin.kind)
            )


def _pins(script: Script, actual: Argument, other: Node) -> Iterator[Pin]:
    for expected in script.meanings(other):
        yield from expectations.pins(script, actual.value, expected)
        for label in positions.pinned_order(script, actual.node, expected):
            yield Pin(label, expected)


def _is_difference(script: Script, node: Node) -> bool:
    """`(then - now).days`, where `then` was set from the same clock."""
    while (node := script.resolve(node))[0] in (n.ATTRIBUTE, n.CALL):
        node = node[2]
    return node[0] == n.BINARY and any(symbol == "-" for symbol, _ in node[3])


def may_fail(script: Script, compared: Node) -> bool:
    """The test is marked as unreliable, or it catches the failure."""
    if any(name.rpartition(".")[2] in _MAY_FAIL for name in script.function.decorators):
        return True
    for node in script.nodes:
        if node[0] == n.TRY:
            catchers, body = tuple(classes or () for classes, _, _ in node[3]), node[2]
        elif node[0] == n.WITH:
            catchers, body = node[2], node[3]
        else:
            continue
        catches = any(name_of(each) == "AssertionError" for each in walk(catchers))
        if catches and any(each is compared for each in walk(body)):
            return True
    return False


def _is_held_still(surroundings: Surroundings, pin: Pin) -> bool:
    label = pin.label
    patched, tools = _STILLED_BY.get(label.code, ((), ()))
    if patched and surroundings.replaces_word(frozenset(patched)):
        return True
    if not surroundings.tools.isdisjoint(tools):
        return True
    return label.code not in levels.ORDER_CODES and _is_supplied(surroundings, pin.expected)


def _is_supplied(surroundings: Surroundings, expected: Node) -> bool:
    """The test hands in the very value, so the code has no need to make one up."""
    form = shape(expected)
    return any(
        shape(meaning) == form
        for script in surroundings.scripts
        for given in inputs.handed_over(script)
        for part in walk(given)
        for meaning in script.meanings(part)
    )
