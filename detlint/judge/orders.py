"""Whether an order in a package is likely to matter, by what the route does with it.

Most of a package's sets and listings meet code that cannot be read sooner or later. That alone says
little, so it counts only while the route shows a sequence that somebody may rely on.
"""

from typing import Final

from detlint.domain import labels, trail
from detlint.domain import summary as sinks
from detlint.domain.labels import Site
from detlint.domain.trail import Route, RouteStep
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, walk
from detlint.judge.placing import functions_on
from detlint.judge.syntax import Syntax
from detlint.rules import doubts as d

_SETS: Final = ("set", "frozenset")
_SEQUENCES: Final = ("list", "tuple", "extend")
_PUBLIC: Final = (sinks.PUBLIC_RESULT, sinks.PUBLIC_TEXT)
_TAKING_EFFECT: Final = (trail.ADDED, trail.REPEATED, trail.YIELDED_EACH, trail.LOOPED)
_FEW_FUNCTIONS: Final = 2


def doubts_on(route: Route, syntax: Syntax) -> int:
    label, sink = route.label, route.sink
    is_stored = any(step.kind == trail.READ for step in route.steps)
    if label.detail == labels.SHARED and is_stored and sink.kind not in _PUBLIC:
        return d.AS_THEY_FINISH
    if label.code == "DET102" and label.level > labels.ORDER and _takes_the_first(route, syntax):
        return d.ONLY_MATCH
    if label.level == labels.CHOICE and functions_on(route) > 1:
        return d.ONLY_STEERS
    if _is_guessed_from_afar(route):
        return d.FAR_GUESS
    if label.code == "DET104" and route.source.code == "DET102":
        return d.TIED_FILES
    if sink.evidence == sinks.OUTPUT or label.doubts & d.AS_DATA:
        return 0
    if sink.kind == "network" and label.doubts & d.RENDERED:  # a page shows it
        return 0
    around = syntax.around(label.place)
    if label.code == "DET101" and sink.kind not in _PUBLIC and _shows_its_repr(around):
        return d.SHOWN_AS_A_SET
    is_a_search = label[:2] == (labels.VALUE, "DET101") and _stops_at_a_match(around)
    if sink.kind == sinks.UNKNOWN_STREAM or is_a_search or _drops_repeats(label.place, syntax):
        return 0
    return _without_an_output(route, syntax)


def is_a_list_cut_off(route: Route, syntax: Syntax) -> bool:
    """`list(set(items))`, on its way into a call that a bound leaves unread, like unknown code."""
    label, site = route.label, route.sink.site
    if route.sink.kind != sinks.CUT_OFF or label[:2] != (labels.ORDER, "DET101"):
        return False
    if d.weight_of(label.doubts) or not _drops_repeats(label.place, syntax):
        return False
    if functions_on(route) == 1:
        return False  # no bound on depth stopped it, but the number of a method's overrides
    argument, call, *_ = syntax.around(site)
    return call[0] == n.CALL and argument is not call[2]


def _is_guessed_from_afar(route: Route) -> bool:
    """Unknown code cannot take an order out of a document or a digest, so that is no guess."""
    doubts = route.label.doubts
    guesses = doubts & d.GUESSES & ~(d.THROUGH_UNKNOWN * bool(doubts & d.AS_DATA))
    is_far = functions_on(route._replace(steps=_once_ordered(route))) > _FEW_FUNCTIONS
    return is_far and bool(d.weight_of(guesses))


def _without_an_output(route: Route, syntax: Syntax) -> int:
    label, kind = route.label, route.sink.kind
    steps = _once_ordered(route)
    fills_a_table = _fills_a_table(route, steps, syntax)
    made = syntax.node(route.steps[0].site if route.steps else label.place)
    if _is_written_out(made) and (fills_a_table or kind not in _PUBLIC):
        return d.LOOK_UP_TABLE
    if label.doubts & d.THROUGH_UNKNOWN or _is_used_up(route, steps, syntax):
        return d.USED_UP
    if kind in _PUBLIC:
        return 0
    if fills_a_table:
        return d.LOOK_UP_TABLE
    if kind == sinks.RESULT and _is_only_handed_on(route, steps, syntax):
        return d.HANDED_ON
    if kind == sinks.UNKNOWN_CODE and _is_only_converted(route, steps, syntax):
        return d.ONLY_CONVERTED
    if syntax.node(route.sink.site)[0] in (n.YIELD, n.YIELD_FROM):
        return d.ONE_BY_ONE
    return d.UNSEEN_TIES * (label.code == "DET104")


def _is_used_up(route: Route, steps: tuple[RouteStep, ...], syntax: Syntax) -> bool:
    """What the order picked or joined goes on into more code."""
    if route.label.level != labels.VALUE:
        return False
    if functions_on(route._replace(steps=steps)) > _FEW_FUNCTIONS:
        return True
    # A public function may leave it to one helper to word its result.
    has_helper = route.sink.kind in _PUBLIC and not _is_joined(syntax.around(route.label.place))
    return sum(step.kind == trail.PASSED for step in steps) > has_helper


def _is_only_handed_on(route: Route, steps: tuple[RouteStep, ...], syntax: Syntax) -> bool:
    """The disorder was there before, in a folder or in a set that is kept or given."""
    if _is_joined(syntax.around(route.label.place)):
        return False
    if route.label.code == "DET102":  # unless an object has been built from the listing
        return all(step.kind != trail.CHANGED for step in steps)
    before = route.steps[: len(route.steps) - len(steps)]
    return route.source.detail == labels.DECLARED or any(e.kind == trail.READ for e in before)


def _is_only_converted(route: Route, steps: tuple[RouteStep, ...], syntax: Syntax) -> bool:
    """`client.revoke(list(names))`, unlike `query = query.group_by(*names)`, which builds on it."""
    if route.label.code != "DET101" or route.label.level != labels.ORDER:
        return False
    if any(step.kind in _TAKING_EFFECT for step in steps):
        return False
    _, holder, *outer = syntax.around(route.sink.site)
    is_spread = holder[0] == n.STARRED and len(outer) > 1 and outer[1][0] == n.ASSIGN
    return not is_spread


def _once_ordered(route: Route) -> tuple[RouteStep, ...]:
    kinds = [step.kind for step in route.steps]
    return route.steps[kinds.index(trail.ORDERED) :] if trail.ORDERED in kinds else route.steps


def _is_joined(around: list[Node]) -> bool:
    return around[1][0] == n.FIELD or (around[1][0] == n.CALL and callee_name(around[1]) == "join")


def _shows_its_repr(around: list[Node]) -> bool:
    holder = around[1]
    is_formatted = holder[0] == n.BINARY and holder[2][0] == n.CONSTANT and holder[3][0][0] == "%"
    return bool(is_formatted or holder[0] == n.FIELD)


def _stops_at_a_match(around: list[Node]) -> bool:
    """The first of several matches wins, so that the order decides what the program does."""
    loop = around[1]
    return loop[0] == n.FOR and any(each[0] in (n.BREAK, n.RETURN) for each in walk(loop[4]))


def _drops_repeats(place: Site, syntax: Syntax) -> bool:
    """`list(set(items))`: what was a sequence is meant to be one again."""
    holder = syntax.around(place)[1]
    if holder[0] != n.CALL or callee_name(holder) not in _SEQUENCES:
        return False
    made = syntax.meant(place)
    if made[0] == n.CALL:
        return callee_name(made) in _SETS and bool(made[3])
    return bool(made[0] == n.COMPREHENSION and made[2] == "set")


def _is_written_out(made: Node) -> bool:
    """A set of constants, whose author could have had a tuple for the same price."""
    if made[0] == n.CALL and callee_name(made) in _SETS and len(made[3]) == 1:
        made = made[3][0]
    is_display = made[0] in (n.SET, n.LIST, n.TUPLE) and bool(made[2])
    return is_display and all(each[0] in (n.CONSTANT, n.TUPLE) for each in walk(made[2]))


def _fills_a_table(route: Route, steps: tuple[RouteStep, ...], syntax: Syntax) -> bool:
    """The only thing that takes the order is a dict, and nothing goes through that dict."""
    if syntax.around(route.sink.site)[1][0] == n.STARRED:
        return False
    effects = [step for step in steps if step.kind in _TAKING_EFFECT]
    node, holder, *_ = syntax.around(effects[-1].site if effects else route.label.place)
    if any(step.kind != trail.LOOPED for step in effects[:-1]):
        return False
    if effects and effects[-1].kind == trail.ADDED:
        return bool(node[0] == n.SUBSCRIPT)
    if holder[0] == n.CALL:
        return callee_name(holder) == "fromkeys"
    return bool(holder[0] == n.COMPREHENSION and holder[2] == "dict")


def _takes_the_first(route: Route, syntax: Syntax) -> bool:
    """`listing[0]`, or `next(listing)` with no default, counts on there being just the one."""
    if any(step.kind in _TAKING_EFFECT for step in route.steps):
        return False
    listing, *holders = syntax.around(route.label.place)
    while _passes_on(holders[0]) and len(holders) > 1:
        listing, *holders = holders
    if holders[0][0] != n.ASSIGN:
        return _picks_from(holders[0], listing)
    name = name_of(holders[0][2][0])
    body = list(walk(syntax.body(route.label.place)))
    uses = [each for each in body if name and name_of(each) == name]
    return any(_picks_from(node, use) for node in body for use in uses)


def _passes_on(node: Node) -> bool:
    is_conversion = node[0] == n.CALL and name_of(node[2]) in ("list", "tuple", "iter")
    return is_conversion or (node[0] == n.COMPREHENSION and node[2] in ("list", "generator"))


def _picks_from(node: Node, listing: Node) -> bool:
    if node[0] == n.SUBSCRIPT:
        return bool(node[2] == listing and node[3][0] == n.CONSTANT and node[3][2] == 0)
    return bool(node[0] == n.CALL and name_of(node[2]) == "next" and node[3] == (listing,))
