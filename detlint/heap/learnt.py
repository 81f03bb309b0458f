"""Values that follow from the facts about a package. docs/packages.md says how those are found."""

from collections.abc import Iterable
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, new_label, of_content, union
from detlint.domain.values import Value
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.models import facts
from detlint.models.facts import Fact
from detlint.names import index
from detlint.rules.doubts import PACKAGE_NAMESAKE, READ_FROM_PACKAGE

# The class is in a field, so that in every other respect the object stays one of unknown code.
_CLASS: Final = "<class>"
NEW: Final = "<new>"  # it was seen being made, so that no unseen code can have seeded it
SEEDED: Final = "<seeded>"
BORN: Final = "^<born>"  # before an attribute's name. The "^" keeps it from all but its readers.
_KINDS: Final = {"list": v.LIST, "dict": v.DICT, "many": v.UNKNOWN}
_ITEMS: Final = {"int": v.AN_INT, "str": v.SOME_TEXT, "any": v.ANYTHING}


def class_of(value: Value) -> str:
    named = value.field(_CLASS) if value.fields else None
    return named.refs[0][1] if named is not None and len(named.refs) == 1 else ""


def instance(name: str, labels: Labels = (), is_new: bool = False) -> Value:
    value = v.with_field(v.FOREIGN, _CLASS, v.reference(v.EXTERNAL, name))
    return v.labelled(marked(value, NEW) if is_new else value, labels)


def marked(value: Value, mark: str) -> Value:
    """The mark is a tool, so that the object is followed into whatever keeps it."""
    return v.with_field(value, mark, v.reference(v.TOOL, mark))


def shaped(
    frame: Frame, shape: str, node: Node, labels: Labels = (), doubt: int = 0, is_new: bool = False
) -> Value:
    """The value that a fact's `returns` or `instance` describes."""
    head, inner = facts.split_shape(shape)
    if head in levels.ORDER_CODES:
        order = source_labels(frame, Fact(source=head, level=levels.ORDER), node)
        return v.sequence(v.ANYTHING, union(order, labels))
    if not inner:
        return _ITEMS.get(head) or _of_class(frame, head, labels, is_new)
    parts = [shaped(frame, each, node, of_content(labels), doubt) for each in inner]
    if head == "set":
        made = levels.doubted((new_label(levels.SET, "DET101", frame.site(node)),), doubt)
        return v.sequence(parts[0], union(made, of_content(labels)), v.SET)
    if head == "tuple":
        return v.labelled(v.record(*parts), labels)
    return v.sequence(parts[0], labels, _KINDS[head])


def _of_class(frame: Frame, name: str, labels: Labels, is_new: bool) -> Value:
    is_modelled = frame.models.function(frame.models.canonical(name))
    return v.labelled(v.ANYTHING, labels) if is_modelled else instance(name, labels, is_new)


def by_name(frame: Frame, question: str, owner: Value, name: str) -> Fact | None:
    near = frame.ask((index.PACKAGES_OF, frame.path)) or ()  # a template imports none
    far, knowledge = frame.ask((index.PACKAGES,)), frame.models.knowledge
    if not knowledge.any_may_be_set(near, name) and not knowledge.any_may_be_set(far, name):
        return None
    fact = knowledge.by_name(question, name, near, far)
    if not fact and owner.parameters and knowledge.any_may_be_set(far, name):
        frame.want(owner, v.LIBRARY_TYPE)  # the classes disagree, and a caller may know which it is
    return fact


def doubt_on(namesake: Fact) -> int:
    return READ_FROM_PACKAGE if namesake.is_common else PACKAGE_NAMESAKE


def variable(frame: Frame, name: str, node: Node) -> Value | None:
    fact = frame.models.fact(facts.VARIABLE, name)
    return shaped(frame, fact.returns, node) if fact else None


def attribute(frame: Frame, owner: Value, name: str, node: Node) -> Value | None:
    """Of an object whose class is known."""
    if born := owner.field(BORN + name):
        return born
    owner_class = class_of(owner)
    is_new = owner.field(NEW) is not None
    return member(frame, (owner_class,), name, node, is_new) if owner_class else None


def member(
    frame: Frame, classes: Iterable[str], name: str, node: Node, is_new: bool = False
) -> Value | None:
    """The attribute, in the first of these classes of which something is known."""
    for each in classes:
        if model := frame.models.attributes.get(f"{frame.models.canonical(each)}.{name}"):
            return frame.apply_model(model, Call(node, name, []))
        fact = frame.models.fact(facts.ATTRIBUTE, f"{each}.{name}")
        if fact and (shape := fact.returns or fact.instance):
            return shaped(frame, shape, node, is_new=is_new)
        if fact and fact.source:
            return v.make(v.UNKNOWN, labels=source_labels(frame, fact, node))
    return None


def namesake_attribute(frame: Frame, owner: Value, name: str, node: Node) -> Value | None:
    fact = None if class_of(owner) else by_name(frame, facts.ANY_ATTRIBUTE, owner, name)
    return shaped(frame, fact.returns, node, (), doubt_on(fact)) if fact else None


def caught(frame: Frame, named: Node | None, labels: Labels) -> Value:
    """The error in `except named as error`."""
    refs = frame.evaluate(named).refs if named and named[0] in (n.GLOBAL, n.ATTRIBUTE) else ()
    is_external = len(refs) == 1 and refs[0][0] == v.EXTERNAL
    fact = frame.models.fact(facts.TYPE, refs[0][1]) if is_external else None
    if fact and fact.instance:
        return instance(fact.instance, labels)
    return v.make(v.UNKNOWN, labels=labels)


def iterator(frame: Frame, owner: Value, node: Node) -> Value:
    """What a loop runs over: the object itself, unless its `__iter__` is known to vary."""
    fact = frame.models.fact(facts.METHOD, f"{class_of(owner)}.__iter__")
    if fact is None:
        return owner
    if fact.instance:
        owner = shaped(frame, fact.instance, node, owner.labels)
    is_unordered = fact.source in levels.ORDER_CODES
    return v.labelled(owner, source_labels(frame, fact, node)) if is_unordered else owner


def source_labels(frame: Frame, fact: Fact, node: Node) -> Labels:
    detail = levels.SECRET if fact.generator == facts.SECRET else ""
    label = new_label(fact.level, fact.source, frame.site(node), detail)
    return (label.doubted(READ_FROM_PACKAGE),)
