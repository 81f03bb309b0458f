"""What a template's filters do. templates.toml says which of these each filter is."""

from collections.abc import Callable
from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import Labels, doubted, frozen, of_content, of_order, union
from detlint.domain.shapes import keys_of, values_of
from detlint.domain.values import ANYTHING, Value
from detlint.ir import nodes as n
from detlint.ir import templates as t
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.rules.doubts import CASE_TIES, TEMPLATE_UNREAD, THROUGH_UNKNOWN
from detlint.semantics import containers, derivation, library, rendering, sorting
from detlint.semantics.primitives.template_tags import member
from detlint.semantics.registry import primitive
from detlint.semantics.templating import text_of


@primitive("template-filter")
def _filter(frame: Frame, call: Call, model: Model) -> Value:
    scope, *given = call.arguments
    call = call.with_arguments(given)
    if own := scope.value.field(f"[<filter>{call.name}"):
        return _own(frame, own, call)
    if model.option == "map" and given[1:] and type(name := given[1].value.constant) is str:
        item, order = containers.iterate(frame, given[0])
        inner = Call(call.node, name, [scope, Argument(item, given[0].node), *given[2:]])
        return v.sequence(library.call_external(frame, f"{t.FILTERS}.{name}", inner), order)
    if "." in model.option:  # a function of Python's
        return library.call_external(frame, model.option, Call(call.node, call.name, given[:1]))
    return _FILTERS[model.option](frame, call)


def _own(frame: Frame, function: Value, call: Call) -> Value:
    for tag, name in function.refs:
        code = frame.world.function(name) if tag == v.DECORATED else None
        if code and any(each.rpartition(".")[2].startswith("pass_") for each in code.decorators):
            call = call.with_arguments([call.made(ANYTHING), *call.arguments])
    return frame.call_value(call.made(function), call) if function.refs else _unknown(frame, call)


def _unknown(frame: Frame, call: Call) -> Value:
    """It may show what it is given, or sort it."""
    labels = derivation.derive(frame, call).labels
    sets = [containers.order_of(frame, each.value, each.node) for each in call.arguments]
    # A generator's own filter that is given a set was written for one, and mostly sorts it.
    is_own = t.split_id(frame.identifier)[1] != t.DJANGO
    made = [e.doubted(TEMPLATE_UNREAD * (is_own and e not in labels)) for e in sum(sets, ())]
    order = doubted(union(of_order(labels), tuple(made)), THROUGH_UNKNOWN)
    return v.make(v.UNKNOWN, labels=union(order, of_content(labels)))


def _mapped(frame: Frame, call: Call) -> Value:
    """The items in their order, or the attribute of each that the call names."""
    item, order = containers.iterate(frame, call.arguments[0])
    path = call.value("attribute").constant
    for name in str(path).split(".") if type(path) in (str, int) else ():
        item = member(frame, call.made(item), name, call)
    return v.sequence(item, union(order, of_content(call.value().labels)))


def _joined(frame: Frame, call: Call) -> Value:
    items = _mapped(frame, call)
    shown = [Argument(items.item or ANYTHING, call.arguments[0].node), *call.arguments[1:2]]
    return text_of(frozen(items.labels), rendering.render_all(frame, shown))


def _sorted(frame: Frame, call: Call, source: Argument, path: object) -> Value:
    if type(path) not in (str, int):
        return sorting.sort(frame, source, None, call)
    site, names = call.node[1], str(path).split(",")
    by_key = names[0].isdecimal() or values_of(source.value).kind & v.DICT
    getter = (n.IMPORT, site, 0, "operator", None), "itemgetter" if by_key else "attrgetter"
    written = tuple((n.CONSTANT, site, int(each) if each.isdecimal() else each) for each in names)
    key = n.CALL, site, (n.ATTRIBUTE, site, *getter), written, ()
    return sorting.sort(frame, source, Argument(frame.evaluate(key), key), call)


def _sort(frame: Frame, call: Call) -> Value:
    source, path = call.arguments[0], call.value("3|attribute").constant
    result = _sorted(frame, call, source, path)
    is_text = path is v.VARIES and (result.item or ANYTHING).kind & (v.TEXT | v.UNKNOWN)
    if not is_text or call.value("2|case_sensitive").constant is True:
        return result
    ties = sorting.as_ties(frame, containers.iterate(frame, source)[1], call.node)
    return v.labelled(result, doubted(ties, CASE_TIES))


def _dictsort(frame: Frame, call: Call) -> Value:
    source = call.arguments[0]
    if t.split_id(frame.identifier)[1] == t.DJANGO and call.arguments[1:]:
        return _sorted(frame, call, source, call.value("1").constant)
    pairs = v.record(keys_of(source.value), values_of(source.value))
    ties: Labels = ()
    if call.value("2|by").constant == "value":
        ties = sorting.as_ties(frame, containers.iterate(frame, source)[1], call.node)
    return v.sequence(pairs, union(ties, of_content(source.value.labels)))


def _groupby(frame: Frame, call: Call) -> Value:
    """The groups are sorted, and each keeps the order of its items."""
    members = containers.listed(frame, call.arguments[0])
    fields = {"#0": ANYTHING, "#1": members, "[grouper": ANYTHING, "[list": members}
    order = members.labels if call.name == "regroup" else ()
    return v.sequence(v.make(v.TUPLE, fields=v.sorted_fields(fields)), order)


def _batch(frame: Frame, call: Call) -> Value:
    items = containers.listed(frame, call.arguments[0])
    return v.sequence(v.sequence(items.item, items.labels), frozen(items.labels))


def _total(frame: Frame, call: Call) -> Value:
    return v.labelled(ANYTHING, of_content(values_of(_mapped(frame, call)).labels))


def _shown(style: rendering.Style) -> Callable[[Frame, Call], Value]:
    return lambda frame, call: text_of(rendering.render_all(frame, call.everything(), style))


_FILTERS: Final[dict[str, Callable[[Frame, Call], Value]]] = {
    "attribute": lambda frame, call: member(
        frame, call.arguments[0], str(call.value("1").constant), call
    ),
    "batch": _batch,
    "data": _shown(rendering.DATA),
    "derive": derivation.derive,
    "dictsort": _dictsort,
    "either": lambda frame, call: v.join_all([each.value for each in call.arguments[:2]]),
    "groupby": _groupby,
    "items": lambda frame, call: frame.call_method(call.arguments[0], "items", call.passing()),
    "join": _joined,
    "keep": lambda frame, call: containers.listed(frame, call.arguments[0]),
    "map": _mapped,
    "pick": lambda frame, call: containers.picked(frame, call.arguments[0]),
    "sort": _sort,
    "sorted-data": _shown(rendering.Style((), sorts_keys=True)),
    "text": _shown(rendering.STR),
    "total": _total,
    "unknown": _unknown,
}
