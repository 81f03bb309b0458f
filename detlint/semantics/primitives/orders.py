"""Library code that keeps the order of what it is given, or takes no notice of it."""

from typing import Final

from detlint.domain import contents
from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, of_content, union
from detlint.domain.shapes import carried_labels, keep_labels, parts
from detlint.domain.values import ANYTHING, Value, make
from detlint.heap import declared, places
from detlint.ir.nodes import Node
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import containers, derivation, effects
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import TABLE, primitive

_MAX_DEPTH: Final = 3


def operands(call: Call) -> list[Argument]:
    return call.everything() if call.receiver is None else [call.receiver, *call.everything()]


def gathered(frame: Frame, arguments: list[Argument]) -> Labels:
    """The labels on a collection filled from these. Unlike text, it can still be sorted."""
    labels: Labels = ()
    for each in arguments:
        labels = union(labels, carried_labels(each.value))
        labels = union(labels, _orders_within(frame, each.value, each.node, _MAX_DEPTH))
    return tuple([label for label in labels if label.level != levels.SCRATCH])


def _orders_within(frame: Frame, value: Value, node: Node, depth: int) -> Labels:
    if not value.tainted or not depth:
        return ()
    labels = containers.order_of(frame, value, node)
    for part in parts(value) if value.kind & v.CONTAINER else ():
        labels = union(labels, _orders_within(frame, part, node, depth - 1))
    return labels


def without_any_order(argument: Argument) -> Argument:
    value = keep_labels(argument.value, lambda label: label.level > levels.ORDER)
    return Argument(value, argument.node)


@primitive("collect")
def _collect(frame: Frame, call: Call, model: Model) -> Value:
    return make(v.UNKNOWN, labels=gathered(frame, operands(call)))


@primitive("collect-into")
def _collect_into(frame: Frame, call: Call, model: Model) -> Value:
    target = subject(call, model)
    given = [call.role(model, "added")] if "added" in model.roles else call.everything()
    added = gathered(frame, [each for each in given if each is not None and each is not target])
    derivation.absorb(frame, target, union(added, effects.growth(frame, target.node, call.node)))
    return ANYTHING


@primitive("order-free")
def _order_free(frame: Frame, call: Call, model: Model) -> Value:
    """`keeps` is an argument, such as an axis, that lets the order through unless it is 0."""
    keeps = call.role(model, "keeps")
    if keeps is not None and keeps.value.constant:
        return _collect(frame, call, model)
    return make(v.UNKNOWN, labels=of_content(gathered(frame, operands(call))))


@primitive("select")
def _select(frame: Frame, call: Call, model: Model) -> Value:
    """Keeps the order of its subject. The other arguments only say which items are meant."""
    source = subject(call, model)
    others = [without_any_order(each) for each in call.everything() if each is not source]
    return make(v.UNKNOWN, labels=union(carried_labels(source.value), gathered(frame, others)))


@primitive("sets", typed=True)
def _sets(frame: Frame, call: Call, model: Model) -> Value:
    """A sequence of sets, in an order that follows its arguments'."""
    labels = derivation.derive(frame, call, call.receiver).labels
    member = declared.named_type(frame.models, model.returns or "any")
    return v.sequence(containers.new_set(frame, member, call.node, labels), labels)


@primitive("method")
def _method(frame: Frame, call: Call, model: Model) -> Value:
    """Calls the method that `option` names on its first argument."""
    owner = call.get("0") or call.made(ANYTHING)
    return frame.call_method(owner, model.option, call.passing())


@primitive("variant")
def _variant(frame: Frame, call: Call, model: Model) -> Value:
    """What the primitive that `option` names makes, but not of the plain builtin type."""
    made = TABLE[model.option](frame, call, model._replace(option=""))
    return v.with_field(made, v.NOT_PLAIN, ANYTHING)


@primitive("heap")
def _heap(frame: Frame, call: Call, model: Model) -> Value:
    """Only a heap's first item is the same in whatever order the items came."""
    heap, added = subject(call, model), call.get("1")
    order = effects.growth(frame, heap.node, call.node) if added else ()

    def arranged(old: Value) -> Value:
        new = contents.with_element(old, added.value if added else v.NOTHING, order)
        return v.with_field(new, v.HEAP, ANYTHING) if new.labels else new

    places.update(frame, heap.node, arranged)
    return ANYTHING


@primitive("add-unordered")
def _add_unordered(frame: Frame, call: Call, model: Model) -> Value:
    """Adds the arguments to a subject that forgets in which order they came."""
    derivation.absorb(frame, subject(call, model), of_content(gathered(frame, call.everything())))
    return ANYTHING
