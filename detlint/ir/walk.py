"""Searching nodes without knowing their layouts."""

from collections.abc import Iterable
from typing import Any, Final

from detlint.ir.nodes import ATTRIBUTE, CONSTANT, GLOBAL, LOCAL, TUPLE, Node

# A loop's body is searched again in each pass and context. By identity, since 1 equals True.
_walked: Final[dict[int, tuple[Any, tuple[Node, ...]]]] = {}
_MOST_KEPT: Final = 512


def walk(tree: tuple[Any, ...]) -> tuple[Node, ...]:
    """Every node in a node or a tuple of nodes, parents first. Only nodes start with an int."""
    known = _walked.get(id(tree))
    if known is None:
        if len(_walked) >= _MOST_KEPT:
            _walked.clear()
        found: list[Node] = []
        _collect((tree,), found)
        known = _walked[id(tree)] = tree, tuple(found)
    return known[1]


def _collect(parts: tuple[Any, ...], found: list[Node]) -> None:
    for part in parts:
        if type(part) is tuple and part:
            if type(part[0]) is int:
                found.append(part)
                if part[0] <= GLOBAL:  # half of all nodes, and they hold no others
                    continue
            _collect(part, found)


def name_of(node: Node) -> str | None:
    return node[2] if node[0] == LOCAL or node[0] == GLOBAL else None


def callee_name(call: Node) -> str:
    callee = call[2]
    return callee[3] if callee[0] == ATTRIBUTE else name_of(callee) or ""


def names_in(tree: tuple[Any, ...]) -> set[str]:
    return {node[2] for node in walk(tree) if node[0] == LOCAL or node[0] == GLOBAL}


def texts_among(nodes: Iterable[Node]) -> list[str]:
    return [node[2] for node in nodes if node[0] == CONSTANT and type(node[2]) is str]


def shape(tree: Any) -> Any:
    """The tree without its sites, to compare two expressions as syntax."""
    if type(tree) is not tuple:
        return tree
    if not tree or type(tree[0]) is not int:
        return tuple(map(shape, tree))
    if tree[0] <= GLOBAL:
        return tree[::2]
    if tree[0] == ATTRIBUTE:
        return ATTRIBUTE, shape(tree[2]), tree[3]
    return (tree[0], *map(shape, tree[2:]))


def contains(tree: tuple[Any, ...], wanted: Node) -> bool:
    form = shape(wanted)
    return any(node[0] == wanted[0] and shape(node) == form for node in walk(tree))


def assigned_pairs(assignment: Node) -> list[tuple[Node, Node]]:
    """The targets and sources of `a = b`, or of `a, b = c, d`."""
    target, source = assignment[2][0], assignment[3]
    is_parallel = target[0] == source[0] == TUPLE
    return list(zip(target[2], source[2], strict=False)) if is_parallel else [(target, source)]
