"""`found[0] == "a"`, which depends on an order only if the test shows that there are others."""

from typing import Final

from detlint.domain.labels import ORDER, Labels
from detlint.domain.values import ANYTHING
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, shape
from detlint.testrules import equalities
from detlint.testrules.script import Script, text_of

# From an item to the part of it that is compared: the name of an attribute, or an index's shape.
Steps = tuple[object, ...]
_IDENTIFYING: Final[tuple[Steps, ...]] = ((), ("name",), ("path",))


def pinned_order(script: Script, actual: Node, expected: Node) -> Labels:
    picked = _pick(script, actual)
    if picked is None or text_of(expected) is None:
        return ()
    variable, position, steps = picked
    has_company = position not in (0, -1) or _is_counted(script, variable)
    if not (has_company and steps in _IDENTIFYING) and not _has_rival(script, picked, expected):
        return ()
    labels = script.frame.env.get(variable, ANYTHING).labels
    return tuple(label for label in labels if label.level == ORDER)


def _pick(script: Script, node: Node) -> tuple[str, int, Steps] | None:
    """The list's variable, the position, and the steps from there."""
    steps: list[object] = []
    while (node := script.resolve(node))[0] in (n.ATTRIBUTE, n.SUBSCRIPT):
        key = node[3] if node[0] == n.ATTRIBUTE else shape(node[3])
        variable = name_of(node[2])
        is_position = node[0] == n.SUBSCRIPT and key[0] == n.CONSTANT and type(key[1]) is int
        if variable and is_position and script.resolve(node[2])[0] != n.SUBSCRIPT:
            return variable, key[1], tuple(steps)
        steps.append(key)
        node = node[2]
    return None


def _comparisons(script: Script) -> list[equalities.Equality]:
    pairs = list(equalities.in_script(script))
    return [pair for pair in (*pairs, *[(b, a) for a, b in pairs]) if pair[1][0] == n.CONSTANT]


def _is_counted(script: Script, variable: str) -> bool:
    return any(
        size[0] == n.CALL
        and [name_of(each) for each in (size[2], *size[3])] == ["len", variable]
        and type(count[2]) is int
        and count[2] > 1
        for size, count in _comparisons(script)
    )


def _has_rival(script: Script, picked: tuple[str, int, Steps], expected: Node) -> bool:
    """The test wants the same part of another item to be something else."""
    for actual, constant in _comparisons(script):
        rival = _pick(script, actual)
        if rival and rival[::2] == picked[::2] and rival != picked and constant[2] != expected[2]:
            return True
    return False
