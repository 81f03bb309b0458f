"""Whether an expression tells the items of a collection apart, judged from its syntax."""

import re
from collections.abc import Collection, Sequence
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import callee_name, name_of, names_in, walk
from detlint.machine.frame import Frame, Loop

_LOOKUPS: Final = ("get", "__getitem__")
_CAPITAL: Final = re.compile(r"(?<=[a-z])(?=[A-Z])")


def distinguishes(
    frame: Frame,
    node: Node,
    items: Collection[str],
    sorting: bool = False,
    first_is_unique: bool = True,
) -> bool:
    """Whether different items give different results.

    An attribute or a lookup usually identifies its item when it is used as a dict's key, and
    usually ranks it, with ties, when it is used for `sorting`.
    """
    words = frame.models.words

    def judge(node: Node) -> bool:
        opcode = node[0]
        if opcode in (n.LOCAL, n.GLOBAL):
            return node[2] in items
        if opcode in (n.TUPLE, n.LIST, n.FORMAT):
            firsts = [each[3][0] if each[0] == n.BOOLEAN else each for each in node[2]]
            positions = {each[3][2] for each in firsts if is_position(each)}
            if sorting and _ranks_by_line(node[2]):
                return any(name_of(each) in items for each in node[2])
            return len(positions) > 1 or any(map(judge, node[2]))
        if opcode in (n.FIELD, n.STARRED, n.AWAIT):
            return judge(node[2])
        if opcode == n.UNARY:
            return node[2] != "not" and judge(node[3])
        if opcode == n.BOOLEAN:
            return judge(node[3][0])
        if opcode == n.CONDITIONAL:
            return judge(node[3]) or judge(node[4])
        if opcode == n.COMPREHENSION:
            return not names_in(node[5]).isdisjoint(items)
        if opcode == n.BINARY:
            keeps = all(operator in ("+", "/", "-", "*") for operator, _ in node[3])
            formats = node[2][0] == n.CONSTANT and type(node[2][2]) is str
            return (keeps or formats) and any(map(judge, (node[2], *[e for _, e in node[3]])))
        if opcode == n.ATTRIBUTE:
            return judge(node[2]) and is_identifying(frame, node[3], sorting)
        if opcode == n.SUBSCRIPT:
            return judge_subscript(node[2], node[3])
        return opcode == n.CALL and judge_call(node)

    def is_position(node: Node) -> bool:
        is_indexed = node[0] == n.SUBSCRIPT and node[3][0] == n.CONSTANT
        return is_indexed and type(node[3][2]) is int and name_of(node[2]) in items

    def judge_subscript(owner: Node, index: Node) -> bool:
        if index[0] == n.SLICE:  # cutting off a fixed prefix or suffix keeps the rest
            upper = index[3]
            return judge(owner) and (
                upper is None or upper[0] != n.CONSTANT or str(upper[2])[:1] == "-"
            )
        if index[0] != n.CONSTANT:
            return judge(index) and (not sorting or _holds_positions(frame, owner))
        if type(index[2]) is str:
            return judge(owner) and is_identifying(frame, index[2], sorting)
        is_split = owner[0] == n.CALL and callee_name(owner) in words["splitting"]
        return (
            judge(owner) and not is_split and ((index[2] == 0 and first_is_unique) or not sorting)
        )

    def judge_call(node: Node) -> bool:
        name = callee_name(node)
        if sorting and name in _LOOKUPS and node[2][0] == n.ATTRIBUTE and node[3]:
            return judge(node[3][0]) and _holds_positions(frame, node[2][2])
        if name in words["lossy"] or (sorting and is_ranking(frame, name)):
            return False
        receiver = node[2][0] == n.ATTRIBUTE and judge(node[2][2])
        return receiver or any(map(judge, node[3]))

    return judge(node)


def _holds_positions(frame: Frame, table: Node) -> bool:
    """By its name, as `order` and `glyphMap` do, and `score_map` does not."""
    name = table[3] if table[0] == n.ATTRIBUTE else name_of(table) or ""
    name = _CAPITAL.sub("_", name).lower()
    if name.endswith("_map"):
        return not is_ranking(frame, name.removesuffix("_map"))
    return is_identifying(frame, name, sorting=True)


def _ranks_by_line(parts: Sequence[Node]) -> bool:
    """A file and a line, or those and a column, are a place; several things may be at one."""
    last = parts[-1] if len(parts) > 1 else (n.OPAQUE,)
    return last[0] == n.ATTRIBUTE and last[3] in ("line", "lineno", "col", "column", "col_offset")


def names_only_folder(loop: Loop, key: Node) -> bool:
    """`path.parent.name`, where a glob such as `*/setup.py` finds one file in each folder."""
    source = loop.source
    if source is None or source[0] != n.CALL or "glob" not in callee_name(source) or not source[3]:
        return False
    pattern = source[3][0][2] if source[3][0][0] == n.CONSTANT else "*"
    is_one_name = not set(str(pattern).rpartition("/")[2]) & set("*?[")
    return is_one_name and any(
        node[0] == n.ATTRIBUTE and node[3] == "parent" and name_of(node[2]) in loop.items
        for node in walk(key)
    )


def is_ranking(frame: Frame, name: str) -> bool:
    return name.strip("_").rpartition("_")[2].lower() in frame.models.words["ranking"]


def is_identifying(frame: Frame, name: str, sorting: bool) -> bool:
    words = frame.models.words
    last = name.strip("_").rpartition("_")[2].lower()
    if name in words["shared-names"]:
        return False
    if sorting:
        return last in words["identifying"] or last.endswith(("name", "path"))
    return last not in words["lossy"] and last not in words["ranking"]


def singles_out(frame: Frame, tests: Sequence[Node], items: set[str], derived: set[str]) -> bool:
    """Whether a test such as `item.name == wanted` lets at most one item through."""
    for test in tests:
        if (
            test[0] == n.BOOLEAN
            and test[2] == "and"
            and singles_out(frame, test[3], items, derived)
        ):
            return True
        if test[0] == n.COMPARE and len(test[3]) == 1 and test[3][0][0] in ("==", "is"):
            sides = (test[2], test[3][0][1])
            if sides[1][0] == n.CONSTANT and sides[1][2] in (None, True, False):
                continue
            for one, other in (sides, sides[::-1]):
                if derived.isdisjoint(names_in(other)) and distinguishes(frame, one, items, True):
                    return True
    return False


def sieve_of(loop: Loop) -> Node | None:
    """The test in `for item in items: if test(item): ...`, if nothing else looks at the item."""
    only = loop.body[0] if len(loop.body) == 1 and loop.target else (n.OPAQUE,)
    if only[0] != n.IF or len(only[2]) != 1 or only[3]:
        return None
    test, body = only[2][0]
    targets = [node[2] for node in walk(body) if node[0] in (n.ASSIGN, n.AUGMENT)]
    is_steered = not names_in(tuple(targets)).isdisjoint(names_in(test))
    stops = any(node[0] == n.BREAK for node in walk(body))  # and leaves the item in its variable
    return None if is_steered or stops or depends(body, loop) else test


def depends(node: Node, loop: Loop) -> bool:
    return not loop.derived.isdisjoint(names_in(node))


def trace_items(frame: Frame, loop: Loop, sorting: bool = False) -> None:
    """Find the variables that a loop's body computes from its item."""
    target = loop.target
    loop.items = names_in(target) if target else set()
    loop.derived = set(loop.items)
    loop.assigned = set(loop.items)
    bindings = _bindings(loop.body)
    for _ in range(2):
        for bound, source, is_inner_loop in bindings:
            names = _bound_names(bound)
            loop.assigned |= names
            if source is loop.drained or (loop.drained and loop.drained in walk(source)):
                loop.items |= names
                loop.derived |= names
            elif depends(source, loop):
                loop.derived |= names
                if is_inner_loop or distinguishes(frame, source, loop.items, sorting):
                    loop.items |= names
                    if not is_inner_loop and (bound[0] == n.TUPLE or source[0] == n.CALL):
                        loop.parts |= _vague(frame, names)
    # What is computed from its own earlier value belongs to the whole loop, not to one item.
    fresh = {
        name for bound, source, _ in bindings for name in _bound_names(bound) - names_in(source)
    }
    carried = loop.assigned - fresh - (names_in(target) if target else set())
    loop.assigned -= carried
    loop.items -= carried


def _bound_names(target: Node) -> set[str]:
    if target[0] == n.TUPLE:
        return {name for part in target[2] for name in _bound_names(part)}
    if target[0] == n.STARRED:
        return _bound_names(target[2])
    return {target[2]} if target[0] in (n.LOCAL, n.GLOBAL) else set()


def _bindings(body: Body) -> list[tuple[Node, Node, bool]]:
    found = []
    for node in walk(body):
        if node[0] == n.ASSIGN and node[3] is not None:
            found += [(target, node[3], False) for target in node[2]]
        elif node[0] in (n.FOR, n.NAMED):
            found.append((node[2], node[3], node[0] == n.FOR))
        elif node[0] == n.WITH:
            found += [(target, source, False) for source, target in node[2] if target]
        elif node[0] == n.COMPREHENSION:
            found += [(target, source, True) for target, source, _ in node[5]]
    return found


def note_unpacking(frame: Frame, loop: Loop, source: Node) -> None:
    """In `for a, b in source`, which of the names stand for the whole item."""
    target = loop.target
    if target is None or target[0] != n.TUPLE or not target[2]:
        return
    maker = callee_name(source) if source[0] == n.CALL else ""
    if maker == "enumerate":
        loop.numbers = names_in(target[2][0])
    elif maker.endswith("items"):
        loop.parts |= names_in(target[2][1:])
    elif maker not in ("zip", "walk"):
        loop.parts |= _vague(frame, names_in(target))
        loop.values = _vague(frame, names_in(target[2][1:]))


def _vague(frame: Frame, names: set[str]) -> set[str]:
    return {name for name in names if not is_identifying(frame, name, sorting=True)}


def says_the_same(node: Node, loop: Loop, guards: Sequence[Node]) -> bool:
    """Whether a call prints the same lines in any order of the passes, as a progress count does."""
    varying = (loop.derived | loop.assigned | loop.carried.keys()) - loop.numbers
    if node[0] != n.CALL or not varying.isdisjoint(names_in((node, *guards))):
        return False
    reads = (n.ATTRIBUTE, n.SUBSCRIPT, n.CALL)
    shown = [each for each in walk(node[3:]) if each[0] in reads]
    return loop.target is not None and all(name_of(each[2]) == "len" for each in shown)
