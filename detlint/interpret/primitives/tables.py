"""Data frames and series.

A table's own labels are on the order of its rows and columns, its key holds the labels on its
cells, and its item is what indexing gives: a table that has only the order of the rows.
"""

from detlint.interpret import places
from detlint.interpret.arguments import Argument, Call
from detlint.interpret.frame import Frame
from detlint.interpret.primitives import primitive
from detlint.interpret.primitives.orders import gathered, without_any_order
from detlint.interpret.primitives.records import written_names
from detlint.models import Model
from detlint.taint import values as v
from detlint.taint.labels import Labels, frozen, of_content, of_order, union
from detlint.taint.shapes import without_order
from detlint.taint.values import Value, make


@primitive("table", typed=True)
def _table(frame: Frame, call: Call, model: Model) -> Value:
    """`option` says what becomes of the order: sorts, groups, picks, selects or drops."""
    given = call.everything()
    if model.option in ("selects", "drops"):
        given = [without_any_order(each) for each in given]
    source = call.receiver or call.role(model, "data") or call.made(v.ANYTHING)
    if model.option == "sorts":
        source, given = without_any_order(source), [without_any_order(each) for each in given]
    columns = _columns(call, model, source.value)
    others = [each for each in given if each.node is not source.node]
    rest = Argument(v.changed(source.value, fields=()), source.node)
    labels = gathered(frame, [rest if source.value.kind & v.DICT else source, *others])
    across = call.keywords.get("columns")
    rows = gathered(frame, [_rows(each) for each in (source, *others) if each is not across])
    if model.option == "picks":
        labels = union(frozen(rows), labels)
    order = () if model.option == "groups" else of_order(labels)
    table = v.changed(_build(model.returns, order, of_order(rows), labels), fields=columns)
    if call.receiver is not None and call.value("inplace").constant is True:
        places.mutate(frame, call.receiver.node, table)
    return table


def _columns(call: Call, model: Model, source: Value) -> v.Fields:
    """Columns under literal names are told apart, so that one can be left out."""
    dropped = written_names(call.get("0|columns|labels")) if model.option == "drops" else None
    return tuple(
        (name, column)
        for name, column in (source.fields if source.kind & v.DICT else ())
        if name[0] == "[" and name[1:] not in (dropped or ())
    )


def _rows(argument: Argument) -> Argument:
    """A mapping's order is that of the columns or the index, which a look-up leaves behind."""
    value = argument.value
    if value.item is not None and value.item.kind == v.DICT:
        value = v.changed(value, item=without_order(value.item))
    return Argument(without_order(value) if value.kind & v.DICT else value, argument.node)


def _build(name: str, order: Labels, rows: Labels, labels: Labels) -> Value:
    cell = make(v.UNKNOWN, labels=of_content(labels))
    kind, refs = v.OBJECT | v.DICT, ((v.LIBRARY, name),)
    part = make(kind, refs=refs, labels=rows, key=cell, item=v.labelled(cell, rows))
    return make(kind, refs=refs, labels=order, key=cell, item=part)
