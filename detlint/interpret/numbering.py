"""Functions that hand out the next number, so that their result depends on the order of calls."""

from detlint.interpret import dependence
from detlint.ir import nodes as n
from detlint.ir.module import Function
from detlint.ir.nodes import Node
from detlint.ir.walk import assigned_pairs, contains, name_of, walk

_MAX_STATEMENTS = 6


def hands_out_numbers(function: Function, packed: bytes) -> bool:
    """Such as `self.last += 1; return self.last` and `return ids.setdefault(key, len(ids))`."""
    body = function.body
    if not 0 < len(body) <= _MAX_STATEMENTS or body[-1][0] != n.RETURN or body[-1][2] is None:
        return False
    if b"len" not in packed and b"next" not in packed and not any(map(_adds, body)):
        return False  # much quicker than looking
    nodes = list(walk(body))
    numbered = [counter for node in nodes if (counter := _counter(node, nodes))]
    for node in nodes if numbered else ():
        for target, source in assigned_pairs(node) if node[0] == n.ASSIGN and node[3] else ():
            if any(contains(source, each) for each in numbered):
                numbered.append(target)
    return any(contains(body[-1], each) for each in numbered)


def _adds(statement: Node) -> bool:
    if statement[0] == n.ASSIGN and statement[3]:
        return any(source[0] == n.BINARY for _, source in assigned_pairs(statement))
    return bool(statement[0] == n.AUGMENT)


def _counter(node: Node, nodes: list[Node]) -> Node | None:
    if node[0] == n.AUGMENT and node[3] == "+" and _is_step(node[4]):
        return node[2] if _outlives(node[2]) else None
    if node[0] == n.ASSIGN and node[3]:
        for target, source in assigned_pairs(node):
            if _outlives(target) and source[0] == n.BINARY and source[3][0][0] == "+":
                return target if contains(source[2], target) and _is_step(source[3][0][1]) else None
    if node[0] != n.CALL or len(node[3]) != 1 or not _outlives(node[3][0]):
        return None
    name = name_of(node[2])
    grows = name == "len" and any(_adds_to(other, node[3][0]) for other in nodes)
    return node if grows or name == "next" else None


def _is_step(node: Node) -> bool:
    if node[0] == n.CALL:
        return name_of(node[2]) == "len"
    return node[0] == n.LOCAL or (node[0] == n.CONSTANT and type(node[2]) is int)


def _outlives(node: Node) -> bool:
    return node[0] in (n.ATTRIBUTE, n.GLOBAL)


def _adds_to(node: Node, container: Node) -> bool:
    if node[0] == n.ASSIGN:
        return any(each[0] == n.SUBSCRIPT and contains(each[2], container) for each in node[2])
    is_adding = node[0] == n.CALL and dependence.callee_name(node) in ("append", "setdefault")
    return is_adding and contains(node[2], container)
