"""Functions over collections."""

from detlint.domain import contents, messages
from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, of_comparison, of_content, of_order, union
from detlint.domain.shapes import items_of, values_of, without_order
from detlint.domain.values import ANYTHING, NOTHING, Value, join, labelled, make
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, names_in, shape
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import (
    containers,
    dependence,
    derivation,
    effects,
    guards,
    operators,
    passes,
    protocols,
    sorting,
    sources,
    temporaries,
)
from detlint.semantics.emptiness import is_single_display
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import primitive

_COMMUTING = ("max", "min", "or_", "and_", "xor", "gcd", "lcm", "mul", "union", "intersection")


@primitive("list")
def _list(frame: Frame, call: Call, model: Model) -> Value:
    kind = v.TUPLE if model.option == "tuple" else v.LIST
    if call.receiver is None and not call.everything():
        return make(kind)
    return containers.listed(frame, subject(call, model), kind)


@primitive("empty-list")
def _empty_list(frame: Frame, call: Call, model: Model) -> Value:
    return make(v.LIST)


@primitive("set")
def _set(frame: Frame, call: Call, model: Model) -> Value:
    source = call.get("0")
    if source is None:
        return containers.new_set(frame, NOTHING, call.node)
    item, _ = containers.iterate(frame, source)
    frame.want(item, v.NUMBERS)
    made = containers.new_set(frame, item, call.node, source.value.labels)
    return v.changed(made, constant=v.SINGLETON) if is_single_display(source.node) else made


@primitive("dict")
def _dict(frame: Frame, call: Call, model: Model) -> Value:
    result = make(v.DICT)
    for source in filter(None, (call.get("0"), call.star_keywords)):
        result = contents.merged(result, _entries_of(frame, source))
    named = {f"[{name}": each.value for name, each in call.keywords.items()}
    result = contents.merged(result, make(v.DICT, fields=v.sorted_fields(named)))
    return containers.new_dict(frame, messages.recognised(result), call.node)


def _entries_of(frame: Frame, source: Argument) -> Value:
    """`dict((key, value) for ...)` is a comprehension, in which keys may clash."""
    node = source.node
    is_pairs = node[0] == n.COMPREHENSION and node[4][0] == n.TUPLE and len(node[4][2]) == 2
    if is_pairs and node[2] in ("list", "generator") and of_order(source.value.labels):
        return frame.evaluate((*node[:2], "dict", *node[4][2], node[5]))
    return containers.as_mapping(frame, source)


@primitive("dict-of-keys")
def _dict_of_keys(frame: Frame, call: Call, model: Model) -> Value:
    keys = containers.listed(frame, call.get("0") or call.made(ANYTHING))
    return make(v.DICT, v.PREFILLED, labels=keys.labels, item=call.value("1"), key=keys.item)


@primitive("default-dict")
def _default_dict(frame: Frame, call: Call, model: Model) -> Value:
    factory = call.get("0")
    item = None if factory is None else frame.call_back(factory, call.passing())
    result = make(v.DICT | v.DEFAULTING, item=item)
    if factory is not None and _counts(frame, factory.node):
        result = make(result.kind, item=v.AN_INT, fields=((containers.NUMBERING, v.AN_INT),))
    for source in call.arguments[1:]:
        result = contents.merged(result, containers.as_mapping(frame, source))
    return containers.new_dict(frame, result, call.node)


def _counts(frame: Frame, factory: Node) -> bool:
    """`count().__next__` or `lambda: len(ids)`."""
    if factory[0] != n.FUNCTION:
        return bool(factory[0] == n.ATTRIBUTE and factory[3] == "__next__")
    function = frame.world.function(f"{frame.path}::{factory[2]}")
    result = function.body[0][2] if function and function.body[0][0] == n.RETURN else None
    return result is not None and result[0] == n.CALL and name_of(result[2]) in ("len", "next")


@primitive("tally")
def _tally(frame: Frame, call: Call, model: Model) -> Value:
    return protocols.tally(frame, call.get("0") or call.made(make(v.LIST)))


@primitive("sort")
def _sort(frame: Frame, call: Call, model: Model) -> Value:
    return sorting.sort(frame, subject(call, model), call.role(model, "key"), call)


@primitive("sort-in-place")
def _sort_in_place(frame: Frame, call: Call, model: Model) -> Value:
    """Sorted containers, whose items come out in order however they went in."""
    added = call.get("1")
    item = added.value if added else NOTHING
    places.update(
        frame,
        subject(call, model).node,
        lambda old: contents.with_element(without_order(old), item),
    )
    return ANYTHING


@primitive("top")
def _top(frame: Frame, call: Call, model: Model) -> Value:
    ranked = _sort(frame, call, model)
    return v.changed(ranked, labels=frozen(ranked.labels))


@primitive("extreme")
def _extreme(frame: Frame, call: Call, model: Model) -> Value:
    candidates = call.star if call.star and not call.arguments else call.get("0")
    if candidates is None or len(call.arguments) > 1:
        candidates = call.made(v.sequence(v.join_all([each.value for each in call.positional()])))
    found = sorting.extreme(frame, candidates, call.keywords.get("key"), call)
    return join(found, call.keywords["default"].value) if "default" in call.keywords else found


@primitive("size")
def _size(frame: Frame, call: Call, model: Model) -> Value:
    measured = subject(call, model)
    labels = tuple(
        label
        for label in of_comparison(measured.value.labels)
        if label.level == levels.CHOICE or label.code not in (*levels.ORDER_CODES, "DET206")
    )
    for loop in frame.unordered:
        if repr(shape(measured.node)) in loop.grown and loop.drained is None:
            labels = union(labels, frozen(loop.labels))  # how many have been added so far
    return make(v.INT, labels=labels)


@primitive("aggregate")
def _aggregate(frame: Frame, call: Call, model: Model) -> Value:
    """Depends on the items but not on their order."""
    return make(v.UNKNOWN, labels=of_content(items_of(subject(call, model).value).labels))


@primitive("sum")
def _sum(frame: Frame, call: Call, model: Model) -> Value:
    item, order = containers.iterate(frame, subject(call, model))
    start = call.get("1|start")
    total = join(item, start.value) if start else item
    if total.kind & (v.LIST | v.TUPLE):
        return labelled(total, order)
    if added := frame.call_special(call.made(total), "__add__", call.made(item)):
        return added
    labels = of_content(total.labels)
    if total.kind & v.FLOAT:
        return make(v.FLOAT, labels=union(labels, frozen(order)))
    return make(v.INT if total.kind and not total.kind & ~v.NUMBER else v.UNKNOWN, labels=labels)


@primitive("enumerate")
def _enumerate(frame: Frame, call: Call, model: Model) -> Value:
    items = containers.listed(frame, subject(call, model))
    number = make(v.INT, labels=frozen(of_order(items.labels)))
    return v.sequence(v.record(number, values_of(items)), items.labels)


@primitive("zip")
def _zip(frame: Frame, call: Call, model: Model) -> Value:
    if call.star is not None and _repeats_an_iterator(call.star.node):
        cut = containers.listed(frame, Argument(values_of(call.star.value), call.star.node))
        return v.sequence(v.sequence(cut.item, kind=v.TUPLE), frozen(cut.labels))
    if call.star is not None and (
        model.option == "product" or values_of(call.star.value).kind == v.SET
    ):
        each = containers.listed(frame, Argument(values_of(call.star.value), call.star.node))
        row = v.sequence(each.item, of_order(call.star.value.labels), v.TUPLE)
        return v.sequence(row, union(each.labels, call.star.value.labels))
    if call.star is not None:  # transposes, so the rows' order becomes each column's
        rows = call.star.value
        cells = values_of(rows).fields
        if cells and all(name[0] == "#" for name, _ in cells):
            return v.record(*[v.sequence(cell, rows.labels, v.TUPLE) for _, cell in cells])
        return v.sequence(v.sequence(values_of(values_of(rows)), rows.labels, v.TUPLE))
    columns = [containers.listed(frame, argument) for argument in call.arguments]
    orders = [of_order(column.labels) for column in columns]
    labels = levels.normalise(label for column in columns for label in column.labels)
    origins = {frozenset((label.slot, label.origin) for label in order) for order in orders}
    is_mixed = len(origins) > 1 and len({shape(each.node) for each in call.arguments}) > 1
    mismatch = frozen(of_order(labels)) if is_mixed and model.option != "product" else ()
    items = [
        labelled(values_of(each), mismatch if position else ())
        for position, each in enumerate(columns)
    ]
    return v.sequence(v.record(*items) if "repeat" not in call.keywords else ANYTHING, labels)


def _repeats_an_iterator(node: Node) -> bool:
    """`zip(*[iterator] * size)` cuts it into groups."""
    return bool(node[0] == n.BINARY and node[2][0] == n.LIST and node[3][0][0] == "*")


@primitive("chain")
def _chain(frame: Frame, call: Call, model: Model) -> Value:
    outer = call.star
    if model.option == "nested" and call.arguments:
        outer = Argument(containers.listed(frame, call.arguments[0]), call.arguments[0].node)
    chained = [] if model.option == "nested" else list(call.arguments)
    is_merged = model.option == "merged" and "key" not in call.keywords
    result = make(v.LIST, labels=outer.value.labels if outer and not is_merged else ())
    for each in chained + ([Argument(values_of(outer.value), outer.node)] if outer else []):
        result = join(result, containers.listed(frame, each))
    return result


@primitive("gather")
def _gather(frame: Frame, call: Call, model: Model) -> Value:
    result = call.star.value if call.star else make(v.LIST)
    return contents.with_element(result, v.join_all([each.value for each in call.arguments]))


@primitive("group")
def _group(frame: Frame, call: Call, model: Model) -> Value:
    """Tuples or lists of the items, whose membership depends on their neighbours."""
    items = containers.listed(frame, subject(call, model))
    if model.option == "combinations":
        return v.sequence(v.sequence(items.item, kind=v.TUPLE), items.labels)
    # Sorting by a key with ties and then grouping by it only leaves each group's order open.
    ties = tuple(
        label for label in items.labels if label.code == "DET104" and model.option == "keyed"
    )
    group = v.sequence(items.item, ties)
    rest = frozen(tuple(label for label in items.labels if label not in ties))
    return v.sequence(v.record(ANYTHING, group) if model.option == "keyed" else group, rest)


@primitive("slice")
def _slice(frame: Frame, call: Call, model: Model) -> Value:
    items = containers.listed(frame, subject(call, model))
    return v.changed(items, labels=frozen(items.labels))


@primitive("map")
def _map(frame: Frame, call: Call, model: Model) -> Value:
    function = call.get("0") or call.made(ANYTHING)
    columns = [containers.listed(frame, each) for each in call.positional()[1:]]
    labels = levels.normalise(label for column in columns for label in column.labels)
    inner = call.passing(*[values_of(column) for column in columns])
    if model.option == "star" and inner.arguments:
        inner.star = Argument(v.sequence(values_of(inner.arguments.pop().value)), call.node)
    with passes.for_each(frame, of_order(labels)), passes.repeated(frame):
        return v.sequence(frame.call_back(function, inner), labels)


@primitive("filter")
def _filter(frame: Frame, call: Call, model: Model) -> Value:
    function, source = call.get("0"), call.get("1")
    items = containers.listed(frame, source or call.made(ANYTHING))
    if function is not None and function.value.refs:
        verdict = frame.call_back(function, call.passing(values_of(items)))
        items = labelled(items, levels.at_level(of_comparison(verdict.labels), levels.CHOICE))
    return items


@primitive("reduce")
def _reduce(frame: Frame, call: Call, model: Model) -> Value:
    function, source, start = call.get("0"), call.get("1"), call.get("2|initial")
    if function is None or source is None:
        return ANYTHING
    item, order = containers.iterate(frame, source)
    stages = contents.positions(source.value) if start and item.offers & v.KEPT else []
    result = start.value if start else item
    for each in stages or [item]:  # of a pipeline, a later one may sort, or undo a sort
        result = frame.call_back(function, call.passing(result, each))
    name = function.node[3] if function.node[0] == n.ATTRIBUTE else name_of(function.node)
    if name in _COMMUTING or result.kind in (v.SET, v.INT, v.BOOL):
        return result
    if result.kind & v.DICT and not result.kind & v.DEFAULTING:
        result = effects.with_entries_labelled(result, frozen(order))
    return labelled(result, order if result.kind & (v.LIST | v.DICT) else frozen(order))


@primitive("operator")
def _operator(frame: Frame, call: Call, model: Model) -> Value:
    if len(call.arguments) != 2:
        return derivation.derive(frame, call)
    return operators.apply(frame, model.option, call.arguments[0], call.arguments[1], call.node)


@primitive("next")
def _next(frame: Frame, call: Call, model: Model) -> Value:
    source, default = subject(call, model), call.get("1")
    if special := frame.call_special(source, "__next__"):
        return special
    if passes.is_drained(frame, call.node) or _filters_by_identity(frame, source):
        result = items_of(source.value)
    else:
        result = containers.picked(frame, source)
    if places.as_place(source.node):  # an iterator that hands each pass the next of its items
        order: Labels = effects.growth(frame, source.node, call.node, outlives=False)
        result = labelled(result, frozen(order))
    return result if default is None else join(result, default.value)


def _filters_by_identity(frame: Frame, source: Argument) -> bool:
    """`next(x for x in items if x.name == wanted)` has only one item to find."""
    node = source.node
    node = (
        temporaries.resolved(frame, node) if node[0] <= n.GLOBAL and source.value.labels else node
    )
    if node[0] != n.COMPREHENSION:
        return False
    return all(
        dependence.singles_out(frame, facts, names_in(target), names_in(target))
        for target, _, tests in node[5]
        for facts in [[fact for test in tests for fact in guards.facts(frame, test)]]
    )


@primitive("walk")
def _walk(frame: Frame, call: Call, model: Model) -> Value:
    (listing,) = sources.source_labels(frame, "DET102", call.node)
    names = v.sequence(v.SOME_TEXT, (listing._replace(detail=levels.WALKED_NAMES),))
    top = derivation.derive(frame, call, call.receiver, paths=True)
    is_top_down = call.value("1|topdown|top_down").constant is not False
    folders = listing._replace(detail=levels.WALK) if is_top_down else listing
    return v.sequence(v.record(top, names, names), (folders,))


@primitive("wait")
def _wait(frame: Frame, call: Call, model: Model) -> Value:
    order = sources.source_labels(frame, "DET103", call.node)
    finished = v.sequence(items_of(call.value()), order)
    return v.record(finished, finished)


@primitive("unordered")
def _unordered(frame: Frame, call: Call, model: Model) -> Value:
    """The same items, in an order that has nothing to do with the one they came in."""
    return v.sequence(items_of(subject(call, model).value))


@primitive("listing")
def _listing(frame: Frame, call: Call, model: Model) -> Value:
    """A path's listing, if the receiver's type is unknown but the call looks like one."""
    is_like_path = len(call.arguments) == (call.name != "iterdir") and not call.keywords
    return _glob(frame, call, model) if is_like_path else ANYTHING


@primitive("glob")
def _glob(frame: Frame, call: Call, model: Model) -> Value:
    """A pattern with no wildcard has at most one match."""
    pattern = call.value("0|pattern|pathname").constant
    if call.name != "rglob" and type(pattern) is str and not set(pattern) & set("*?["):
        return ANYTHING
    return labelled(ANYTHING, sources.source_labels(frame, "DET102", call.node))
