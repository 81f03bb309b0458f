"""Functions that return or store the next number, which depends on the order of their calls."""

from functools import lru_cache

from detlint.domain.summary import RETURNS_NUMBERS, STORES_NUMBERS
from detlint.ir import nodes as n
from detlint.ir.module import Function, unpack_function
from detlint.ir.nodes import Node
from detlint.ir.walk import assigned_pairs, callee_name, contains, name_of, names_in, walk
from detlint.semantics.guards import compares

_MAX_STATEMENTS = 8
_MAX_NODES = 120


@lru_cache(maxsize=1 << 14)
def numbering_of(packed: bytes) -> int:
    """Such as `self.last += 1; return self.last` and `self.ids[key] = len(self.ids)`."""
    function = unpack_function(packed)
    body = function.body
    if not 0 < len(body) <= _MAX_STATEMENTS:
        return 0
    if b"len" not in packed and b"next" not in packed and not any(map(_may_count, body)):
        return 0  # much quicker than looking
    nodes = list(walk(body))
    if len(nodes) > _MAX_NODES:
        return 0
    counters = [counter for node in nodes if (counter := _counter(node, nodes))]
    # Such a table is a tally, unless what it has counted so far is handed out.
    tallies = _tallies(nodes) if body[-1][0] == n.RETURN else []
    if any(contains(body[-1], each) for table in tallies for each in _with_copies(table, nodes)):
        return RETURNS_NUMBERS
    counters += _enclosed_counters(function, nodes) + _free_names(nodes)
    if not counters:
        return 0
    stored = tuple([value for node in nodes for value in _stored(node)])
    copies = _copies_of(counters, nodes)
    variables = [each for each in copies if each[0] == n.LOCAL]
    stores = any(contains(stored, each) for each in counters + variables)
    returns = body[-1][0] == n.RETURN and any(
        contains(body[-1], each) for each in counters + copies
    )
    return RETURNS_NUMBERS * returns | STORES_NUMBERS * stores


def _enclosed_counters(function: Function, nodes: list[Node]) -> list[Node]:
    steps = [each for each in nodes if each[0] == n.AUGMENT and each[3] == "+"]
    return [
        each[2] for each in steps if name_of(each[2]) in function.nonlocals and _is_one(each[4])
    ]


def _tallies(nodes: list[Node]) -> list[Node]:
    """The table in `self.uses[name] = count + 1`, where the count was read from it."""
    pairs = [(node[2][0], node[3]) for node in nodes if node[0] == n.ASSIGN and node[3]]
    held = {target[2]: source for target, source in pairs if target[0] == n.LOCAL}
    entries = [(at, held.get(name_of(e)) or e) for at, e in pairs if at[0] == n.SUBSCRIPT]
    return [
        entry[2]
        for entry, count in entries
        if _outlives(entry[2]) and count[0] == n.BINARY
        if count[3][0][0] == "+" and _is_one(count[3][0][1])
        if any(contains(count, each) for each in _with_copies(entry[2], nodes))
    ]


def _free_names(nodes: list[Node]) -> list[Node]:
    """The variable in `while name in self.used: ...`, if it then joins those."""
    tests = [each[2] for each in nodes if each[0] == n.WHILE and compares(each[2], ("in",))]
    return [
        test[2]
        for test in tests
        if _outlives(used := test[3][0][1]) and any(_adds_to(node, used) for node in nodes)
    ]


def _is_one(node: Node) -> bool:
    return bool(node[0] == n.CONSTANT and node[2] == 1)


def _with_copies(counter: Node, nodes: list[Node]) -> list[Node]:
    return [counter, *_copies_of([counter], nodes)]


def _copies_of(counters: list[Node], nodes: list[Node]) -> list[Node]:
    """The targets that are assigned a counter's value, or an earlier copy's."""
    copies: list[Node] = []
    for node in nodes:
        for target, source in assigned_pairs(node) if node[0] == n.ASSIGN and node[3] else ():
            if any(contains(source, each) for each in counters + copies):
                copies.append(target)
    return copies


def _stored(node: Node) -> tuple[Node, ...]:
    """What the node puts under a computed key of a table that outlives the call."""
    if node[0] == n.ASSIGN and node[3]:
        entries = [each for each in node[2] if each[0] == n.SUBSCRIPT and _outlives(each[2])]
        return (node[3],) if any(each[3][0] != n.CONSTANT for each in entries) else ()
    is_default = node[0] == n.CALL and callee_name(node) == "setdefault"
    return node[3][1:] if is_default and node[2][0] == n.ATTRIBUTE and _outlives(node[2][2]) else ()


def _may_count(statement: Node) -> bool:
    if statement[0] == n.ASSIGN and statement[3]:
        return any(source[0] == n.BINARY for _, source in assigned_pairs(statement))
    return bool(statement[0] in (n.AUGMENT, n.WHILE))


def _counter(node: Node, nodes: list[Node]) -> Node | None:
    if node[0] == n.AUGMENT and node[3] == "+" and _is_step(node[4]):
        is_undone = any(
            each[0] == n.AUGMENT and each[3] == "-" and contains(each[2], node[2]) for each in nodes
        )
        return node[2] if _outlives(node[2]) and not is_undone else None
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
    is_adding = node[0] == n.CALL and callee_name(node) in ("add", "append", "setdefault")
    return is_adding and contains(node[2], container)


def numbered_attributes(constructor: Function) -> list[str]:
    """Those that are given the next number, as by `self.id = next(_ids)`."""
    nodes = list(walk(constructor.body))
    if len(nodes) > _MAX_NODES or not constructor.parameters:
        return []
    own = constructor.parameters[0][0]
    counters = [each for node in nodes if (each := _counter(node, nodes))]
    counters = [each for each in counters if each[0] == n.CALL or own not in names_in(each)]
    copies = _copies_of(counters, nodes) if counters else []
    return [each[3] for each in copies if each[0] == n.ATTRIBUTE and name_of(each[2]) == own]
