"""Graphs. Each remembers what its nodes are, since a set of ints has one order in every run."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import UNSORTED_FORMAT, frozen, union
from detlint.domain.shapes import is_numeric, items_of, keys_of, values_of
from detlint.domain.values import ANYTHING, NOTHING, Value
from detlint.heap import declared, places
from detlint.ir import nodes as n
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import containers, sources
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import TABLE, primitive

_NODES: Final = "^<nodes>"


def _nodes_in(call: Call, shape: str) -> Value:
    """The nodes that a call names, in the `shape` that the model's option gives."""
    first = call.value() if call.everything() else NOTHING
    if shape == "count":  # a number of nodes, or the nodes themselves
        return items_of(first) if first.kind & (v.CONTAINER | v.TEXT) else v.AN_INT
    if shape == "arguments":
        return v.join_all([each.value for each in call.positional()])
    if shape == "nodes" or first is NOTHING:
        return items_of(first)
    if first.refs or first.kind & v.DICT:
        return first.field(_NODES) or keys_of(first)
    edge = items_of(first)
    ends = [edge.field("#0"), edge.field("#1")]
    return v.join_all([each or values_of(edge) for each in ends])


def _with_nodes(graph: Value, nodes: Value) -> Value:
    if nodes is NOTHING:
        return graph
    kind = v.AN_INT if is_numeric(nodes) else ANYTHING
    return v.with_field(graph, _NODES, v.join_optional(graph.field(_NODES), kind))


@primitive("graph", typed=True)
def _graph(frame: Frame, call: Call, model: Model) -> Value:
    """With a `seed` role it is drawn at random."""
    labels = TABLE["collect"](frame, call, model).labels
    if "seed" in model.roles:
        labels = TABLE["draw"](frame, call, model._replace(option="random")).labels
    graph = v.labelled(declared.named_type(frame.models, model.returns), labels)
    return _with_nodes(graph, _nodes_in(call, model.option))


@primitive("add-nodes")
def _add_nodes(frame: Frame, call: Call, model: Model) -> Value:
    TABLE["collect-into"](frame, call, model)
    nodes = _nodes_in(call, model.option)
    places.update(frame, subject(call, model).node, lambda graph: _with_nodes(graph, nodes))
    return ANYTHING


@primitive("of-nodes", typed=True)
def _of_nodes(frame: Frame, call: Call, model: Model) -> Value:
    """A "set" of a graph's nodes, several "sets", something "ordered" by one, or such a "part"."""
    graph = subject(call, model).value
    computes = TABLE["draw" if "seed" in model.roles else "derive"]
    labels = computes(frame, call, model._replace(option="random")).labels
    nodes = containers.new_set(frame, graph.field(_NODES) or ANYTHING, call.node, labels)
    if model.option in ("set", "sets"):
        return nodes if model.option == "set" else v.sequence(nodes, labels)
    order = containers.order_of(frame, nodes, call.node)
    if model.option == "part":
        return v.labelled(v.changed(graph, parameters=0), order)
    return v.sequence(v.sequence(ANYTHING, order), union(labels, order))


@primitive("triples")
def _triples(frame: Frame, call: Call, model: Model) -> Value:
    """An RDF graph has indexes for a pattern that names some part, and else runs over a set."""
    pattern = (call.get("0") or call.made(ANYTHING)).node
    is_open = pattern[0] == n.TUPLE and all(e[::2] == (n.CONSTANT, None) for e in pattern[2])
    order = sources.source_labels(frame, "DET101", call.node) if is_open else ()
    return v.labelled(TABLE["derive"](frame, call, model), order)


@primitive("save-triples")
def _save_triples(frame: Frame, call: Call, model: Model) -> Value:
    """`option` lists the formats that are written in the order of that set."""
    form, graph = call.role(model, "format"), subject(call, model)
    if form and form.value.constant in model.option.split():
        order = frozen(sources.source_labels(frame, "DET101", call.node, detail=UNSORTED_FORMAT))
        call = call.with_arguments(call.arguments)
        call.receiver = Argument(v.labelled(graph.value, order), graph.node)
    return TABLE["serialise"](frame, call, model._replace(option=""))
