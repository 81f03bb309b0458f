"""What a variable or an attribute carries from one pass of an unordered loop to the next."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import at_level, frozen
from detlint.domain.values import Value, labelled
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, contains, name_of, names_in, shape, walk
from detlint.machine.environments import Environment
from detlint.machine.frame import Frame, Loop
from detlint.semantics import aftermath, dependence, effects, guards, helpers, temporaries

_FAMILIES: Final = {"+": "+", "-": "+", "*": "*", "<<": "*", "^": "^"}  # each commutes in itself
_COMMUTING_CALLS: Final = frozenset(
    {"max", "min", "union", "intersection", "difference", "gcd", "filter"}
)


def assignment(frame: Frame, name: str, source: Node, value: Value) -> None:
    """Note what a variable will be once the enclosing unordered loops have run."""
    loops = effects.active_loops(frame)
    meant = helpers.written_out(frame, source) if loops else source
    variable = (n.GLOBAL if frame.is_module else n.LOCAL, 0, name)
    meant = _once_started(meant, variable)
    for loop in loops:
        if _only_starts(frame, loop, variable):
            continue
        if name in names_in(meant) and _is_update(meant):
            operator = meant[3][0][0] if meant[0] == n.BINARY else ""
            update(loop, name, operator, meant, value)
            if meant[0] == n.BOOLEAN and value.kind & v.TEXT and dependence.depends(meant, loop):
                loop.carried[name] = levels.VALUE  # the first or the last that is true
            for symbol in _operators_on(meant, name) if value.kind == v.INT else ():
                _note_operator(loop, name, symbol, meant)
        elif _spreads(made := _as_made(loop, meant), name):
            if made[0] != n.SET:
                loop.carried.setdefault(name, levels.ORDER)
        elif _only_filters(meant, name):
            continue
        elif dependence.depends(meant, loop):
            if not _keeps_extreme(frame, loop, name, meant):
                loop.carried[name] = levels.VALUE
        elif name in names_in(tuple(frame.guards)) and name in loop.constants:
            continue  # as a warning gives way to an error
        elif loop.constants.setdefault(name, shape(meant)) != shape(meant):
            loop.carried[name] = levels.VALUE


def _is_unset(test: Node, place: Node) -> bool:
    is_none = guards.compares(test, ("is",)) and test[3][0][1][2:] == (None,)
    return is_none and shape(test[2]) == shape(place)


def _once_started(source: Node, place: Node) -> Node:
    """The `min(least, size)` of `size if least is None else min(least, size)`."""
    for holds in (True, False) if source[0] == n.CONDITIONAL else ():
        later: Node = source[4] if holds else source[3]
        if _is_unset(guards.positive(source[2], holds), place) and contains(later, place):
            return later
    return source


def _only_starts(frame: Frame, loop: Loop, place: Node) -> bool:
    """Under `if least is None`, where the other passes update it and are judged on their own."""
    if not any(_is_unset(guard, place) for guard in frame.guards):
        return False
    form, nodes = shape(place), walk(loop.body)
    targets = [each[2] for each in nodes if each[0] == n.AUGMENT]
    targets += [each[2][0] for each in nodes if each[0] == n.ASSIGN]
    return sum(shape(each) == form for each in targets) > 1


def _as_made(loop: Loop, source: Node) -> Node:
    """What a variable is given in the pass. One with a star in it is never written out."""
    name = name_of(source)
    bindings = temporaries.bindings(loop.body) if name else []
    given = [made for target, made, _ in bindings if name_of(target) == name]
    return given[0] if len(given) == 1 else source


def _spreads(source: Node, name: str) -> bool:
    """`[*found, item]` or `{**found, item: size}`, which adds to what there was."""
    if source[0] == n.DICT:
        spread = [part for key, part in source[2] if key is None]
        if len(spread) > 1 or any(key and not name_of(key) for key, _ in source[2]):
            return False  # the keys may clash
    elif n.TUPLE <= source[0] <= n.SET:
        spread = [each[2] for each in source[2] if each[0] == n.STARRED]
    else:
        return False
    return name in map(name_of, spread)


def _only_filters(source: Node, name: str) -> bool:
    """`rows = [row for row in rows if ...]` leaves the same rows in whatever order it is done."""
    if source[0] != n.COMPREHENSION or len(source[5]) != 1:
        return False
    target, rows, tests = source[5][0]
    kept = (n.TUPLE, 0, source[3:5]) if source[3] else source[4]
    is_its_own = names_in(rows) == {name} and name not in names_in(tests)
    return is_its_own and shape(kept) == shape(target)


def _operators_on(source: Node, name: str) -> list[str]:
    """Those that are applied to the variable, or to what has been made of it."""
    found = []
    for node in walk(source):
        is_reached = node[0] == n.BINARY and name in names_in(node[2])
        for symbol, operand in node[3] if node[0] == n.BINARY else ():
            is_reached = is_reached or name in names_in(operand)
            found += [symbol] * is_reached
    return found


def _note_operator(loop: Loop, name: str, symbol: str, operand: Node) -> None:
    """Adding commutes and so does multiplying, but not both in turn, as in a rolling hash."""
    seen = loop.operators.setdefault(name, {})
    if symbol in _FAMILIES:
        seen[_FAMILIES[symbol]] = seen.get(_FAMILIES[symbol]) or dependence.depends(operand, loop)
    if len(seen) > 1 and any(seen.values()):
        loop.carried.setdefault(name, levels.VALUE)


def _is_update(source: Node) -> bool:
    if source[0] == n.CALL:
        has_key = any(keyword == "key" for keyword, _ in source[4])
        return callee_name(source) in _COMMUTING_CALLS and not has_key
    return source[0] in (n.BINARY, n.BOOLEAN)


def _keeps_extreme(frame: Frame, loop: Loop, name: str, source: Node) -> bool:
    """A running maximum or minimum, which no two different candidates tie for."""
    tests = frame.guards
    if source[0] == n.CONDITIONAL and name in (name_of(source[3]), name_of(source[4])):
        tests, source = [source[2]], source[4] if name_of(source[3]) == name else source[3]
    elif source[0] == n.CALL and callee_name(source) in ("max", "min") and name in names_in(source):
        return dependence.is_total_key(frame, dict(source[4])["key"])
    for test in effects.rankings(tests):
        for rank, record in ((test[2], test[3][0][1]), (test[3][0][1], test[2])):
            if name in names_in(record) and shape(rank) == shape(source):
                return True
            is_record = names_in(record) & (loop.assigned - names_in(loop.target or ()))
            if is_record and effects.leaves_no_ties(frame, rank, loop.items - loop.parts):
                return True
    return False


def overwriting(frame: Frame, place: Node, source: Node) -> None:
    """An attribute or a global keeps what one pass gives it: the last, or the first of the best."""
    meant, rankings = temporaries.resolved(frame, source), effects.rankings(frame.guards)
    tests = [test for test in rankings if contains(test, place)]
    for loop in effects.active_loops(frame):
        if effects.is_per_item(frame, loop, place) or _only_starts(frame, loop, place):
            continue
        if tests and effects.is_ranked_with_ties(frame, loop, tests, meant):
            aftermath.note(loop, place, aftermath.CHOSEN)
        elif not dependence.depends(meant, loop):
            aftermath.forget(loop, place)
        elif not rankings and not contains(meant, place):
            aftermath.note(loop, place, aftermath.LEFT_OVER)


def is_a_record(frame: Frame, loop: Loop, place: Node, source: Node) -> bool:
    """A running maximum or minimum in an entry, which no two different candidates tie for."""
    tests = [test for test in effects.rankings(frame.guards) if contains(test, place)]
    if tests:
        return not effects.is_ranked_with_ties(frame, loop, tests, source)
    return _only_starts(frame, loop, place)


def update(loop: Loop, name: str, operator: str, operand: Node, result: Value) -> None:
    level = accumulation_level(operator, result)
    if level is not None and dependence.depends(operand, loop):
        loop.carried[name] = level
    elif operator in ("+", "-", "*") and not result.kind & v.CONTAINER:
        loop.counters.add(name)
    if result.kind == v.INT:
        _note_operator(loop, name, operator, operand)


def accumulation_level(operator: str, result: Value) -> int | None:
    """How the result of repeating an operation depends on the order, if it does."""
    if result.kind & (v.DICT | (v.LIST | v.TUPLE) * (operator == "+")) and not (
        operator == "+" and result.kind & v.NUMBER
    ):
        return levels.ORDER
    if operator in ("+", "-", "*", "%") and result.kind & (v.TEXT | v.FLOAT):
        return levels.VALUE
    is_built = result.kind == v.OBJECT and result.refs and result.refs[0][0] == v.EXACT
    return levels.VALUE if is_built and operator in ("/", "<<", ">>") else None


def as_read(frame: Frame, place: Node, value: Value) -> Value:
    """A number to which each pass adds, as this pass finds it."""
    for loop in frame.unordered:
        is_total = place[1] in loop.running and not value.kind & (v.CONTAINER | v.TEXT | v.OBJECT)
        if is_total and not effects.is_per_item(frame, loop, place):
            value = labelled(value, frozen(loop.labels))
    return value


def settle(frame: Frame, loop: Loop, env: Environment) -> None:
    """Label the variables that carry something from one pass of the loop to what follows."""
    for name, level in loop.carried.items():
        if name in env:
            env[name] = labelled(env[name], at_level(loop.labels, level))
