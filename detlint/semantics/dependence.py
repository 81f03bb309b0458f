"""Which of a loop's variables depend on its item, and which tell that item from all others."""

import re
from collections.abc import Collection, Sequence
from typing import Final

from detlint.domain.values import ANYTHING
from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import callee_name, name_of, names_in, shape, texts_among, walk
from detlint.machine.frame import Frame, Loop
from detlint.semantics import guards, helpers, keys, temporaries
from detlint.semantics.emptiness import is_empty_display

_SUFFIX: Final = re.compile(r"(?:.*\*[^/]*)?(\.\w+)")


def distinguishes(
    frame: Frame, node: Node, items: Collection[str], purpose: int = keys.FILING
) -> bool:
    """Whether different items are likely to give different results."""
    read = [name for name in names_in(node) if name in items]
    item = frame.env.get(read[0], ANYTHING) if len(read) == 1 else ANYTHING
    kept = keys.Reading(frame, purpose, dict.fromkeys(read, keys.WHOLE), item=item).kept(node)
    return keys.tells_apart(frame, kept, purpose, item) >= keys.LIKELY


def is_total_key(frame: Frame, key: Node) -> bool:
    answers = [keys.tells_apart(frame, kept, keys.SORTING) for kept in keys.applied(frame, key)]
    return min(answers) >= keys.LIKELY


def groups_by(frame: Frame, key: Node) -> bool:
    """Lists are kept under a computed key in order to group by it."""
    return key[0] == n.CALL and keys.by_name(frame, callee_name(key)) < keys.LIKELY


def drops_a_fixed_suffix(frame: Frame, loop: Loop, key: Node) -> bool:
    """`splitext(name)[0]`, where a glob or a test lets only one suffix through."""
    key = helpers.written_out(frame, key)
    if key[0] != n.SUBSCRIPT or shape(key[3]) != (n.CONSTANT, 0) or key[2][0] != n.CALL:
        return False
    names = key[2][3] if callee_name(key[2]) == "splitext" else ()
    if not any(distinguishes(frame, each, loop.items) for each in names):
        return False
    tests = [each for each in frame.guards if each[0] == n.CALL or guards.compares(each, ("==",))]
    written = texts_among(walk((loop.source or (), *tests)))
    return len({match[1] for text in written if (match := _SUFFIX.fullmatch(text))}) == 1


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


def singles_out(frame: Frame, tests: Sequence[Node], items: set[str], derived: set[str]) -> bool:
    """Whether a test such as `item.name == wanted` lets at most one item through."""
    for test in tests:
        if guards.compares(test, ("==", "is")):
            sides = (test[2], test[3][0][1])
            if sides[1][0] == n.CONSTANT and sides[1][2] in (None, True, False):
                continue
            for one, other in (sides, sides[::-1]):
                is_fixed = derived.isdisjoint(names_in(other))
                if is_fixed and distinguishes(frame, one, items, keys.SEARCHING):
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


def trace_items(frame: Frame, loop: Loop) -> None:
    """Find the variables that a loop's body computes from its item."""
    target = loop.target
    loop.items = names_in(target) if target else set()
    loop.derived = set(loop.items)
    loop.assigned = set(loop.items)
    trace_body(frame, loop)


def trace_body(frame: Frame, loop: Loop) -> None:
    target = loop.target
    for statement in loop.body:
        loop.renewed |= {shape(place): place for place in _renewed_by(frame, statement)}
    loop.running = _running_totals(loop.body)
    bindings = [
        (bound, temporaries.resolved(frame, source), is_inner_loop)
        for bound, source, is_inner_loop in temporaries.bindings(loop.body)
    ]
    for _ in range(2):
        for bound, source, is_inner_loop in bindings:
            names = temporaries.bound_names(bound)
            loop.assigned |= names
            if loop.drained and any(each[:2] == loop.drained[:2] for each in walk(source)):
                loop.items |= names
                loop.derived |= names
            elif depends(source, loop):
                loop.derived |= names
                if is_inner_loop or distinguishes(frame, source, loop.items):
                    loop.items |= names
                    if not is_inner_loop and (bound[0] == n.TUPLE or groups_by(frame, source)):
                        loop.parts |= names
    # What is computed from its own earlier value belongs to the whole loop, not to one item.
    fresh = {
        name
        for bound, source, _ in bindings
        for name in temporaries.bound_names(bound) - names_in(source)
    }
    carried = loop.assigned - fresh - (names_in(target) if target else set())
    loop.assigned -= carried
    loop.items -= carried


def _running_totals(body: Body) -> set[int]:
    """A test for a limit, or a maximum, mostly comes out the same in any order."""
    nodes = walk(body)
    steps = [each for each in nodes if each[0] == n.AUGMENT and each[2][0] > n.GLOBAL]
    totals = {shape(each[2]) for each in steps if each[3] == "+"}
    totals -= {shape(each[2]) for each in steps if each[3] == "-"}
    totals -= {shape(each[2][0]) for each in nodes if each[0] == n.ASSIGN}
    if not totals:
        return set()
    exempt = [each[2] for each in steps] + [each for each in nodes if each[0] == n.COMPARE]
    exempt += [each for each in nodes if each[0] == n.CALL and callee_name(each) in ("max", "min")]
    read = {each[1] for each in nodes if each[0] <= n.SUBSCRIPT and shape(each) in totals}
    return read - {each[1] for each in walk(tuple(exempt))}


def _renewed_by(frame: Frame, statement: Node) -> list[Node]:
    opcode = statement[0]
    if opcode == n.ASSIGN and statement[3]:
        targets = [target for target in statement[2] if target[0] == n.ATTRIBUTE]
        is_empty = targets and is_empty_display(temporaries.definition_of(frame, statement[3]))
        return targets if is_empty else []
    if opcode == n.DELETE:
        slices = [each for each in statement[2] if each[0] == n.SUBSCRIPT]
        return [each[2] for each in slices if shape(each[3]) == (n.SLICE, None, None, None)]
    call = statement[2] if opcode == n.EXPRESSION else statement
    is_method = call[0] == n.CALL and call[2][0] == n.ATTRIBUTE
    return [call[2][2]] if is_method and call[2][3] == "clear" else []


def note_unpacking(frame: Frame, loop: Loop, source: Node) -> None:
    """In `for a, b in source`, which of the names stand for the whole item."""
    target = loop.target
    if target is None or target[0] != n.TUPLE or not target[2]:
        return
    source = temporaries.resolved(frame, source)
    maker = callee_name(source) if source[0] == n.CALL else ""
    if maker == "enumerate":
        loop.numbers = names_in(target[2][0])
    elif maker.endswith("items"):
        loop.parts |= names_in(target[2][1:])
    elif maker not in ("zip", "walk"):
        loop.parts |= names_in(target)
        loop.values = names_in(target[2][1:])
        if any(node[0] in (n.RETURN, n.BREAK) for node in walk(loop.body)):
            loop.sought = names_in(target[2][0])


def says_the_same(node: Node, loop: Loop, tests: Sequence[Node]) -> bool:
    """Whether a call prints the same lines in any order of the passes, as a progress count does."""
    varying = (loop.derived | loop.assigned | loop.carried.keys()) - loop.numbers
    if node[0] != n.CALL or not varying.isdisjoint(names_in((node, *tests))):
        return False
    reads = (n.ATTRIBUTE, n.SUBSCRIPT, n.CALL)
    shown = [each for each in walk(node[3:]) if each[0] in reads]
    return loop.target is not None and all(name_of(each[2]) == "len" for each in shown)
