"""Data frames and series.

A table's own labels are on the order of its rows and columns, its key holds the labels on its
cells, and its item is what indexing gives: a table that has only the order of the rows.
"""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import ORDER, Labels, at_level, frozen, of_content, of_order, union
from detlint.domain.shapes import carried_labels, parts, without_order
from detlint.domain.values import Value, make
from detlint.heap import places
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import containers, sources
from detlint.semantics.derivation import is_own_function
from detlint.semantics.primitives.general import subject
from detlint.semantics.primitives.orders import gathered, without_any_order
from detlint.semantics.primitives.records import written_names
from detlint.semantics.registry import TABLE, primitive

# The field for those of a table's labels that are known to outlast sorting or reducing its rows:
# the order of its columns, or of groups that are left as they came.
_ACROSS: Final = "^<across>"
_OF_SETS: Final = "pandas.SeriesOfSets"


@primitive("table", typed=True)
def _table(frame: Frame, call: Call, model: Model) -> Value:
    """`option` says what becomes of the order: sorts, groups, picks, selects or drops.

    With "columns" a mapping gives the columns, and "joins" puts tables together along an axis.
    """
    if _collects_sets(call, model) and model.option == "each":
        return _of_sets(frame, call)
    given = call.everything()
    if call.name == "drop_duplicates" and call.get("0|subset") is None:  # whole rows are equal
        model = model._replace(option="selects")
    if model.option in ("selects", "drops"):
        given = [without_any_order(each) for each in given]
    source = call.receiver or call.role(model, "data") or call.made(v.ANYTHING)
    kept = _across(frame, call, model, source)
    if model.option == "joins" and _is_along_columns(call):
        source = Argument(without_order(call.value("0|objs")), source.node)
        given = [source]
    if model.option == "sorts":
        source, given = without_any_order(source), [without_any_order(each) for each in given]
    others = [each for each in given if each.node is not source.node]
    columns = _named_columns(call, model, source)
    if source.value.kind & v.DICT:
        source = Argument(v.changed(source.value, fields=()), source.node)
    across = call.keywords.get("columns")
    rows = gathered(frame, [_rows(each) for each in (source, *others) if each is not across])
    labels = union(gathered(frame, [source, *others]), _computed(frame, call, model))
    fields = []
    for name, column in columns:
        own = gathered(frame, [column])
        rows = union(rows, of_order(own))
        fields.append((name, _build(model, own, own)))
    table = v.changed(_build(model, union(labels, rows), rows), fields=tuple(fields))
    if kept:
        across_all = make(v.UNKNOWN, labels=kept)
        table = v.with_field(v.labelled(table, kept), _ACROSS, across_all)
        if model.option == "groups" and table.item and call.value("sort").constant is False:
            table = v.changed(table, item=v.with_field(table.item, _ACROSS, across_all))
    if call.receiver is not None and call.value("inplace").constant is True:
        places.mutate(frame, call.receiver.node, table)
    return table


def _is_along_columns(call: Call) -> bool:
    return call.value("axis").constant in (1, "columns")


def _across(frame: Frame, call: Call, model: Model, source: Argument) -> Labels:
    value = source.value
    if model.option == "columns" and not value.refs:
        named = call.keywords.get("columns")
        mapping = value if value.kind & v.DICT else value.item or v.ANYTHING
        if named is not None:
            return of_order(gathered(frame, [named]))
        return of_order(mapping.labels) if mapping.kind == v.DICT else ()
    if _is_along_columns(call):
        return of_order(call.value("0|objs").labels) if model.option == "joins" else ()
    if model.option == "groups" and call.value("sort").constant is False:
        return of_order(value.labels)
    keeps_columns = model.option in ("picks", "selects", "drops") or call.name.startswith("sort_")
    return (value.field(_ACROSS) or v.ANYTHING).labels if keeps_columns else ()


@primitive("moment")
def _moment(frame: Frame, call: Call, model: Model) -> Value:
    """Parses a time, and reads the clock if it is given the word for the present."""
    parsed = TABLE["derive"](frame, call, model)
    if any(each.value.constant in ("now", "today") for each in call.everything()):
        return v.labelled(parsed, sources.source_labels(frame, "DET203", call.node))
    return parsed


@primitive("load-table", typed=True)
def _load_table(frame: Frame, call: Call, model: Model) -> Value:
    """A table of what the primitive that `option` names gives."""
    labels = TABLE[model.option](frame, call, model._replace(option="")).labels
    return _build(model, labels, labels)


@primitive("draw-rows", typed=True)
def _draw_rows(frame: Frame, call: Call, model: Model) -> Value:
    labels = TABLE["draw"](frame, call, model).labels
    if call.value("frac").constant == 1 and "replace" not in call.keywords:  # only shuffles
        kept = gathered(frame, [call.receiver] if call.receiver else [])
        labels = union(kept, at_level(tuple(each for each in labels if each not in kept), ORDER))
    else:
        labels = frozen(labels)
    return _build(model, labels, labels)


@primitive("reduce-table")
def _reduce_table(frame: Frame, call: Call, model: Model) -> Value:
    """Order-free, unless the caller's own function is not."""
    reduced = TABLE["order-free"](frame, call, model)
    across = (subject(call, model).value.field(_ACROSS) or v.ANYTHING).labels
    kept = () if "axis" in call.keywords and call.value("axis").constant != 0 else across
    if _collects_sets(call, model):
        return _of_sets(frame, call)
    return v.labelled(reduced, union(kept, _computed(frame, call, model)))


def _collects_sets(call: Call, model: Model) -> bool:
    """As `groups.agg(set)` does."""
    function = call.role(model, "function")
    return function is not None and name_of(function.node) in ("set", "frozenset")


def _of_sets(frame: Frame, call: Call) -> Value:
    content = of_content(gathered(frame, [call.receiver] if call.receiver else []))
    cells = containers.new_set(frame, v.ANYTHING, call.node, content)
    return make(v.OBJECT | v.DICT, refs=((v.LIBRARY, _OF_SETS),), item=cells)


@primitive("map-sets")
def _map_sets(frame: Frame, call: Call, model: Model) -> Value:
    """A series of what the function makes of each set."""
    function, cell = call.get("0|func|arg"), subject(call, model).value.item or v.ANYTHING
    given = Call(call.node, call.name, [Argument(cell, call.node)])
    made = frame.call_value(function, given) if function else v.ANYTHING
    return v.changed(subject(call, model).value, item=made)


@primitive("as-dict")
def _as_dict(frame: Frame, call: Call, model: Model) -> Value:
    return make(v.DICT, item=subject(call, model).value.item)


@primitive("column")
def _column(frame: Frame, call: Call, model: Model) -> Value:
    table = call.receiver or call.made(v.ANYTHING)
    return containers.item_at(frame, table, v.constant_value(call.name))


def _computed(frame: Frame, call: Call, model: Model) -> Labels:
    """The labels on cells that the `function` argument makes."""
    function = call.role(model, "function")
    functions = [function] if function and function.value.refs else []
    if call.name.startswith("agg"):  # which also takes one for each column
        inner = [part for each in call.everything() for part in (each.value, *parts(each.value))]
        functions = functions or [call.made(each) for each in inner if is_own_function(each)]
    given = _build(model, (), ()) if model.option == "each" else v.ANYTHING
    results = [frame.call_back(each, call.passing(given)) for each in functions]
    return frozen(carried_labels(v.join_all(results)))


def _named_columns(call: Call, model: Model, source: Argument) -> list[tuple[str, Argument]]:
    """Columns under literal names are told apart, so that one can be left out."""
    dropped = written_names(call.get("0|columns|labels")) if model.option == "drops" else None
    return [
        (name, Argument(column, source.node))
        for name, column in (source.value.fields if source.value.kind & v.DICT else ())
        if name[0] == "[" and name[1:] not in (dropped or ())
    ]


def _rows(argument: Argument) -> Argument:
    """A mapping's order is that of the columns or the index, which a look-up leaves behind."""
    value = argument.value
    if value.item is not None and value.item.kind == v.DICT:
        value = v.changed(value, item=without_order(value.item))
    return Argument(without_order(value) if value.kind & v.DICT else value, argument.node)


def _build(model: Model, labels: Labels, rows: Labels) -> Value:
    rows = of_order(rows)
    cell = make(v.UNKNOWN, labels=of_content(labels))
    cell = v.labelled(cell, frozen(rows)) if model.option == "picks" else cell
    kind, refs = v.OBJECT | v.DICT, ((v.LIBRARY, model.returns),)
    part = make(kind, refs=refs, labels=rows, key=cell, item=v.labelled(cell, rows))
    order = () if model.option == "groups" else of_order(labels)
    return make(kind, refs=refs, labels=order, key=cell, item=part)
