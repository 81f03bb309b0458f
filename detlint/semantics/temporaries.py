"""What a variable stands for where it is read, so that holding something in one changes nothing.

What comes out is only there to be judged. It is never evaluated, and no finding is placed on it.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial
from typing import Any, Final, NamedTuple

from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY, unpack_function
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import assigned_pairs, callee_name, name_of, walk
from detlint.machine.frame import Frame
from detlint.names import index

_MAX_NODES: Final = 80  # of what one variable stands for
_MAX_HOPS: Final = 4
_TAKING: Final = ("pop", "popleft", "popitem", "next", "anext", "get_nowait")
_COMPOUND: Final = (n.FOR, n.WHILE, n.TRY)


class _Definition(NamedTuple):
    """Compared by identity, which a plain tuple would lose in the compiled build."""

    source: Node
    reads: set[str]
    size: int  # written out


_Known = dict[str, _Definition]


def resolved(frame: Frame, node: Node, function: str = "") -> Node:
    """The node, with each variable that has one sure definition replaced by that."""
    function = function or frame.identifier
    return _resolved(frame.ask((index.CODE, function)), function.endswith(MODULE_BODY), node)


@lru_cache(maxsize=1024)
def _resolved(packed: bytes, is_module: bool, node: Node) -> Node:
    reaching = _reaching(packed, is_module)
    return replaced(node, partial(_written_out, reaching)) if reaching else node


def _written_out(reaching: dict[tuple[int, str], Node], variable: Node) -> Node:
    source = reaching.get((variable[1], variable[2]))
    return variable if source is None else replaced(source, partial(_written_out, reaching))


def definition_of(frame: Frame, variable: Node) -> Node:
    """Like `resolved`, but the variables inside the definition are left as they are."""
    reaching = _reaching(frame.ask((index.CODE, frame.identifier)), frame.is_module)
    while (source := reaching.get((variable[1], name_of(variable) or ""))) is not None:
        variable = source
    return variable


def replaced(tree: tuple[Any, ...], change: Callable[[Node], Node]) -> Node:
    """The tree with each variable changed."""
    if tree and type(tree[0]) is int and name_of(tree) is not None:
        return change(tree)
    return tuple([replaced(part, change) if type(part) is tuple else part for part in tree])


def given_name(frame: Frame, node: Node) -> str:
    """The name by which other code knows it. A local variable has that of where it came from."""
    for _ in range(_MAX_HOPS):
        node = (
            _origins(frame.ask((index.CODE, frame.identifier))).get(node[2], node)
            if is_local(frame, node)
            else node
        )
        if node[0] == n.BOOLEAN or (
            node[0] == n.CALL and callee_name(node).endswith("copy") and node[3]
        ):
            node = node[3][0]
    if node[0] == n.CALL:
        return callee_name(node)
    return (
        "" if is_local(frame, node) else node[3] if node[0] == n.ATTRIBUTE else name_of(node) or ""
    )


def is_made_from(frame: Frame, node: Node, parameters: Collection[str]) -> bool:
    """One of these parameters, or a local variable that a call makes of it."""
    for _ in range(_MAX_HOPS):
        if is_local(frame, node):
            node = _origins(frame.ask((index.CODE, frame.identifier))).get(node[2], node)
        elif node[0] == n.CALL and len(node[3]) == 1:
            node = node[3][0]
    return node[0] == n.LOCAL and node[2] in parameters and not is_local(frame, node)


@lru_cache(maxsize=256)
def _origins(packed: bytes) -> dict[str, Node]:
    """What each variable is first given, or first takes items from."""
    found = reversed(bindings(unpack_function(packed).body))
    return {name: source for target, source, _ in found if (name := name_of(target))}


def is_local(frame: Frame, node: Node) -> bool:
    """A variable that no caller or importer sees."""
    return bool(node[0] == n.LOCAL and node[2] not in frame.entries)


def bindings(body: Body) -> list[tuple[Node, Node, bool]]:
    """Each target, its source, and whether it takes that source's items."""
    found = []
    for node in walk(body):
        if node[0] < n.COMPREHENSION:  # most nodes, and none of them binds anything
            continue
        if node[0] == n.ASSIGN and node[3] is not None:
            found += [(target, node[3], False) for target in node[2]]
        elif node[0] in (n.FOR, n.NAMED):
            found.append((node[2], node[3], node[0] == n.FOR))
        elif node[0] == n.WITH:
            found += [(target, source, False) for source, target in node[2] if target]
        elif node[0] == n.COMPREHENSION:
            found += [(target, source, True) for target, source, _ in node[5]]
    return found


@lru_cache(maxsize=64)
def only_sources(packed: bytes) -> dict[str | None, Node]:
    """What a module's or class's body assigns to each name that it does nothing else to."""
    body = unpack_function(packed).body
    changes = Counter(name for name, _ in _changes(walk(body)))
    sources = {name_of(each[2][0]): each[3] for each in body if each[0] == n.ASSIGN and each[3]}
    return {name: source for name, source in sources.items() if name and changes[name] == 1}


def bound_names(target: Node) -> set[str]:
    if target[0] == n.TUPLE:
        return {name for part in target[2] for name in bound_names(part)}
    if target[0] == n.STARRED:
        return bound_names(target[2])
    return {target[2]} if target[0] in (n.LOCAL, n.GLOBAL) else set()


@lru_cache(maxsize=256)
def _reaching(packed: bytes, is_module: bool) -> dict[tuple[int, str], Node]:
    function = unpack_function(packed)
    flow = _Flow(function.body, n.GLOBAL if is_module else n.LOCAL)
    flow.run(function.body, {})
    return flow.reaching


class _Flow:
    """One pass over a function. A definition holds until anything that it read is changed."""

    def __init__(self, body: Body, opcode: int) -> None:
        self.reaching: dict[tuple[int, str], Node] = {}
        self._opcode = opcode
        # What is changed in place is an object of its own, and more than what it started as.
        self._objects = {name for name, in_place in _changes(walk(body)) if in_place}

    def run(self, body: Body, known: _Known) -> _Known | None:
        """None if the end is not reached."""
        for statement in body:
            opcode = statement[0]
            if opcode == n.IF:
                ends = []
                for test, branch in statement[2]:
                    self._step(test, known)
                    ends.append(self.run(branch, known.copy()))
                ends.append(self.run(statement[3], known))
                live = [end for end in ends if end is not None]
                if not live:
                    return None
                known = {k: d for k, d in live[0].items() if all(e.get(k) is d for e in live)}
            elif opcode == n.WITH:
                self._step((n.WITH, statement[1], statement[2], ()), known)
                known = self.run(statement[3], known) or {}
            elif opcode in _COMPOUND:
                self._compound(statement, known)
            else:
                self._step(statement, known)
                if opcode in (n.RETURN, n.RAISE, n.BREAK, n.CONTINUE):
                    return None
        return known

    def _compound(self, statement: Node, known: _Known) -> None:
        if statement[0] == n.FOR:
            self._step(statement[3], known)
        if known:
            _forget(known, walk(statement))
        if statement[0] == n.TRY:
            bodies = [statement[2], *[each[2] for each in statement[3]], *statement[4:]]
        else:
            bodies = list(statement[-2:])
        if statement[0] == n.WHILE:
            self._step(statement[2], known)
        for body in bodies:
            self.run(body, known.copy())

    def _step(self, node: Node, known: _Known) -> None:
        nodes = walk(node)
        for each in nodes if known else ():
            if each[0] == self._opcode and each[2] in known:
                self.reaching[each[1], each[2]] = known[each[2]][0]
        pairs = assigned_pairs(node) if node[0] == n.ASSIGN and node[3] else []
        pairs += [(each[2], each[3]) for each in nodes if each[0] == n.NAMED]
        if node[0] == n.AUGMENT:
            pairs.append((node[2], (n.BINARY, node[1], node[2], ((node[3], node[4]),))))
        fresh = {
            target[2]: definition
            for target, source in pairs
            if target[0] == self._opcode and target[2] not in self._objects
            if (definition := _definition(source, known, target[2]))
        }
        changed = _forget(known, nodes) if known or fresh else set()
        for name, each in fresh.items():
            if changed.isdisjoint(each.reads):
                known[name] = each


def _definition(source: Node, known: _Known, target: str) -> _Definition | None:
    reads, size = set(), 0
    for node in walk(source):
        if node[0] in (n.AWAIT, n.YIELD, n.YIELD_FROM, n.NAMED, n.STARRED, n.IMPORT):
            return None
        if node[0] == n.CALL and _takes(node):
            return None
        size += 1
        if name := name_of(node):
            _, further, more = known.get(name) or (node, set(), 0)
            reads |= further if name == target and name in known else {name, *further}
            size += more
    is_definition = source[0] in (n.FUNCTION, n.CLASS, n.DECORATE)
    return None if size > _MAX_NODES or is_definition else _Definition(source, reads, size)


def _takes(call: Node) -> bool:
    name = callee_name(call)
    return name in _TAKING or (name == "get" and not call[3])


def _forget(known: _Known, nodes: tuple[Node, ...]) -> set[str]:
    changed = {name for name, _ in _changes(nodes)}
    if not changed:
        return changed
    for name in [k for k, each in known.items() if k in changed or not changed.isdisjoint(each[1])]:
        del known[name]
    return changed


def _changes(nodes: tuple[Node, ...]) -> Iterator[tuple[str, bool]]:
    """The variables that are given a value, or whose object is changed in place."""
    for node in nodes:
        opcode = node[0]
        if opcode < n.CALL:  # most nodes, and none of them changes anything
            continue
        targets: tuple[Node, ...] = ()
        if opcode in (n.ASSIGN, n.DELETE):
            targets = node[2]
        elif opcode in (n.AUGMENT, n.FOR, n.NAMED):
            targets = (node[2],)
        elif opcode == n.WITH:
            targets = tuple([target for _, target in node[2] if target])
        elif opcode == n.EXPRESSION and node[2][0] == n.CALL and node[2][2][0] == n.ATTRIBUTE:
            targets = (node[2][2],)
        elif opcode == n.CALL and node[2][0] == n.ATTRIBUTE and _takes(node):
            targets = (node[2],)
        for target in targets:
            yield from _changed_by(target)


def _changed_by(target: Node) -> Iterator[tuple[str, bool]]:
    if target[0] in (n.TUPLE, n.STARRED):
        for part in target[2] if target[0] == n.TUPLE else (target[2],):
            yield from _changed_by(part)
        return
    root = target
    while root[0] in (n.ATTRIBUTE, n.SUBSCRIPT, n.CALL):
        root = root[2]
    if name := name_of(root):
        yield name, root is not target
