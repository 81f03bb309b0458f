"""Whether the route that a label took is one that this test is sure to take.

A label says what may happen for some input, and a test is one input. A test that had to match a
fresh uuid would never have passed, so where the code has another way, the test takes that one.
"""

import re
from typing import Final

from detlint.domain import trail
from detlint.domain.labels import ORDER_CODES
from detlint.domain.trail import Route
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import shape, walk
from detlint.machine.frame import Frame, World
from detlint.rules.doubts import ATTRIBUTE_BY_NAME, CALL_BY_NAME, NEVER_PASSES, OTHER_ROUTE
from detlint.testrules import patterns
from detlint.testrules.script import Script, last_name, text_of, texts_in
from detlint.testrules.surroundings import Surroundings

_BRANCHING: Final = (n.IF, n.CONDITIONAL, n.BOOLEAN, n.TRY, n.WHILE)
_DRAWING_ITEMS: Final = ("choice", "choices", "sample")
_SPLITTING: Final = ("split", "rsplit", "splitlines")
_MAX_FUNCTIONS: Final = 2
# The kinds of sink: what the expectation pins down.
PINNED: Final = "pinned"
PINNED_AS_JOINED: Final = "pinned as joined"  # only if the items were joined into the text
MATCHED: Final = "matched"  # a pattern for an error's text
COLLECTED: Final = "collected"  # the order of a table of cases
# Unlike an order, a date or a host's name, these hardly ever come out the same twice.
_NEVER_REPEATED: Final = ("DET201", "DET202", "DET204", "DET205")


def vetted(world: World, route: Route) -> Route | None:
    """The route with the doubts that this test adds, or None if the test is seen to avoid it."""
    identifier = route.sink.site[0]
    function = world.function(identifier)
    assert function is not None
    test = Script(Frame(world, identifier, function, generic=True), identifier, function)
    if route.sink.kind == COLLECTED:
        return route if _is_collected_so(test, route) else _doubted(route, OTHER_ROUTE)
    if route.sink.kind == PINNED_AS_JOINED and not _joins(test, route):
        return None
    surroundings = Surroundings(test)
    on_the_way = _functions_on(route) - {each.name for each in surroundings.scripts}
    if on_the_way and surroundings.replaces(on_the_way):
        return None
    if route.sink.kind == MATCHED:
        pairs = _listed_items(test, surroundings, route)
        if not pairs:
            return None
        is_sure = _is_that_error(test, route, pairs)
    else:
        is_sure = _is_sure(test, route)
    # A method of a class that the test never names was only guessed from its own name.
    if route.label.doubts & (CALL_BY_NAME | ATTRIBUTE_BY_NAME):
        origin = _class_of_origin(test, route)
        is_sure &= not origin or surroundings.mentions(origin)
    if not is_sure or _is_sorted_in_set_up(surroundings, route):
        return _doubted(route, OTHER_ROUTE)
    return _doubted(route, NEVER_PASSES * (route.label.code in _NEVER_REPEATED))


def _doubted(route: Route, doubt: int) -> Route:
    return route._replace(label=route.label.doubted(doubt))


def _scripts_on(test: Script, route: Route) -> list[Script]:
    """Those outside the test."""
    identifiers = dict.fromkeys(step.site[0] for step in route.steps)
    return [each for name in identifiers if name != test.identifier and (each := test.other(name))]


def _is_collected_so(test: Script, route: Route) -> bool:
    functions = [each for each in _scripts_on(test, route) if each.key != MODULE_BODY]
    is_hidden = any(step.kind == trail.THROUGH_UNKNOWN for step in route.steps)
    return not is_hidden and not any(map(_sorts, functions))


def _is_sorted_in_set_up(surroundings: Surroundings, route: Route) -> bool:
    """One fixture may sort in place what another one made."""
    calls = [call for script in surroundings.scripts[1:] for call in script.calls]
    return route.label.code in ORDER_CODES and any(last_name(call[2]) == "sort" for call in calls)


def _listed_items(test: Script, surroundings: Surroundings, route: Route) -> list[patterns.Pair]:
    """The neighbours in the pattern that are written elsewhere as items, and so are not prose."""
    pattern = next(node for node in test.nodes if node[1] == route.sink.site[1])
    scripts = _scripts_on(test, route)
    prose = [text for script in scripts for text in texts_in(script.function.body)]
    scripts += filter(None, [test.other(f"{each.path}::{MODULE_BODY}") for each in scripts])
    scripts += surroundings.scripts
    written = {text for each in scripts for text in texts_in((each.function.body, each.decorators))}
    written |= {keyword for call in test.calls for keyword, _ in call[4]}
    return [
        pair
        for pair in patterns.pairs_in(test, pattern)
        if len(pair.items & written) == 2 and not any(pair.text in text for text in prose)
    ]


def _is_that_error(test: Script, route: Route, pairs: list[patterns.Pair]) -> bool:
    """Of those that the code can raise, this one has the word that leads up to the items."""
    parts = tuple(
        meaning
        for step in route.steps
        if step.kind == trail.RAISED and (raiser := test.other(step.site[0]))
        for node in walk(tuple([each for each in raiser.nodes if each[1] == step.site[1]]))
        for meaning in raiser.meanings(node)
    )
    words = {"", *re.findall(r"\w+", " ".join(texts_in(parts)))}
    return any(pair.lead in words for pair in pairs) and not any(
        map(_sorts, _scripts_on(test, route))
    )


def _is_sure(test: Script, route: Route) -> bool:
    label, sites = route.label, [step.site for step in route.steps]
    # How a set got to where it is put in an order only tells that it is a set.
    start = next((i for i, step in enumerate(route.steps) if step.kind == trail.ORDERED), 0)
    if any(step.kind in (trail.READ, trail.THROUGH_UNKNOWN) for step in route.steps[start:]):
        return False
    outside = [site for site in sites[start:] if site[0] != test.identifier]
    if len({identifier for identifier, _ in outside}) > _MAX_FUNCTIONS:
        return False
    steps = [(script, site) for name, site in outside if (script := test.other(name))]
    if label.code in ORDER_CODES:
        # The pieces of a text only have the order of its source if that was joined to make it.
        is_split = any(each[3] in _SPLITTING for each in _methods_on(test, route))
        is_blurred = any(_sorts(script) or _mixes(script) for script, _ in steps)
        is_blurred |= any(_is_in_a_branch(script, site) for script, site in steps[:1])
        return not is_blurred and (not is_split or _joins(test, route))
    # A test that hands an unstable value to code expects what does not depend on it.
    if any(step.kind == trail.PASSED for step in route.steps):
        return False
    is_certain = all(_always_runs(script, site) for script, site in steps)
    return is_certain and not _may_have_no_choice(test.other(label.place[0]), label.place[1])


def _joins(test: Script, route: Route) -> bool:
    """Whether its items may have been joined into a text, rather than one of them picked."""
    return any(each[3] == "join" and text_of(each[2]) for each in _methods_on(test, route))


def _methods_on(test: Script, route: Route) -> list[Node]:
    identifiers = dict.fromkeys([test.identifier, *[step.site[0] for step in route.steps]])
    scripts = filter(None, map(test.other, identifiers))
    return [call[2] for script in scripts for call in script.calls if call[2][0] == n.ATTRIBUTE]


def _class_of_origin(test: Script, route: Route) -> str:
    """The class outside the test's file in whose method the route starts, if any."""
    script = test.other(route.steps[0].site[0])
    owner = script.function.owner if script and script.path != test.path else ""
    return owner.rpartition(".")[2].partition("#")[0]


def _functions_on(route: Route) -> set[str]:
    """The names of the functions and classes that it passed through."""
    keys = [step.site[0].rpartition("::")[2] for step in route.steps]
    return {name.partition("#")[0] for key in keys for name in key.split(".")}


def _sorts(script: Script) -> bool:
    """If only under some option, which the test then sets."""
    return any(last_name(call[2]) in ("sort", "sorted") for call in script.calls)


def _mixes(script: Script) -> bool:
    """It adds items in several places or several at once, so the unordered ones may be absent."""
    methods = [call[2] for call in script.calls if call[2][0] == n.ATTRIBUTE]
    appended = [shape(each[2]) for each in methods if each[3] in ("append", "insert")]
    opcodes = [node[0] for node in script.nodes]
    results = [node[2][0] for node in script.nodes if node[0] == n.RETURN and node[2]]
    return (
        len(appended) > len(set(appended))
        or any(each[3] == "extend" for each in methods)
        or opcodes.count(n.YIELD) + opcodes.count(n.YIELD_FROM) > 1
        or n.BINARY in results
    )


def _may_have_no_choice(script: Script | None, site: int) -> bool:
    """The site draws from a population that the test may have cut down to one."""
    for call in script.calls if script else ():
        if script and call[1] == site and last_name(call[2]) in _DRAWING_ITEMS and call[3]:
            population = script.meanings(call[3][0])[0]
            is_listed = population[0] in (n.LIST, n.TUPLE)
            return len(population[2] if is_listed else text_of(population) or "") < 2
    return False


def _is_in_a_branch(script: Script, site: int) -> bool:
    branches = [node for node in script.nodes if node[0] in (n.IF, n.CONDITIONAL, n.BOOLEAN)]
    return any(each[1] == site for each in walk(tuple(branches)))


def _always_runs(script: Script, site: int) -> bool:
    """No branch skips the site, returns before it, or overwrites what it gave."""
    for node in script.nodes:
        if node[0] in _BRANCHING and any(each[1] == site or _decides(each) for each in walk(node)):
            return False
    return True


def _decides(node: Node) -> bool:
    return node[0] in (n.RETURN, n.ASSIGN)
