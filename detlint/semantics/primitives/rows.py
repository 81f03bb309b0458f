"""Tables whose engine gives groups in no fixed order, until they are sorted by their keys."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import union
from detlint.domain.values import Value
from detlint.heap import declared
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import sources
from detlint.semantics.primitives.orders import gathered, operands
from detlint.semantics.primitives.records import written_names
from detlint.semantics.registry import primitive

_KEY: Final = "^<key>"  # before the name of a column that the rows were grouped by


@primitive("rows", typed=True)
def _rows(frame: Frame, call: Call, model: Model) -> Value:
    """`option` is "regroups" or "sorts"; else the rows keep their order."""
    table = declared.named_type(frame.models, model.returns)
    keys = {name for name, _ in call.receiver.value.fields} if call.receiver else set()
    labels = gathered(frame, operands(call))
    columns = _columns(call)
    if model.option == "regroups" and call.role(model, "ordered") is None:
        keys = {_KEY + name for name in columns or ()}
        made = sources.source_labels(frame, "DET101", call.node, detail=levels.REGROUPED)
        labels = union(labels, made)
    elif model.option == "sorts" and (columns is None or keys <= {_KEY + name for name in columns}):
        labels = levels.of_content(labels)
    column = v.labelled(table, levels.of_content(labels))  # what indexing gives
    fields = v.sorted_fields(dict.fromkeys(keys, v.ANYTHING))
    return v.changed(table, labels=labels, item=column, fields=fields)


def _columns(call: Call) -> list[str] | None:
    """None unless all of them are written out."""
    given = list(map(written_names, call.positional())) or [written_names(call.get("by|subset"))]
    return None if None in given else [name for names in given for name in names or ()]
