"""Values that follow from the facts about a package. docs/packages.md says how those are found."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, new_label, of_content, union
from detlint.domain.values import Value
from detlint.ir.nodes import Node
from detlint.machine.frame import Frame
from detlint.models import facts
from detlint.models.facts import Fact
from detlint.names import index
from detlint.rules.doubts import PACKAGE_NAMESAKE, READ_FROM_PACKAGE

# The class is in a field, so that in every other respect the object stays one of unknown code.
_CLASS: Final = "<class>"
NEW: Final = "<new>"  # it was seen being made, so that no unseen code can have seeded it
SEEDED: Final = "<seeded>"
_ITEMS: Final = {"int": v.AN_INT, "str": v.SOME_TEXT, "any": v.ANYTHING}


def class_of(value: Value) -> str:
    named = value.field(_CLASS) if value.fields else None
    return named.refs[0][1] if named is not None and len(named.refs) == 1 else ""


def instance(name: str, labels: Labels = (), is_new: bool = False) -> Value:
    value = v.with_field(v.FOREIGN, _CLASS, v.reference(v.EXTERNAL, name))
    return v.labelled(marked(value, NEW) if is_new else value, labels)


def marked(value: Value, mark: str) -> Value:
    return v.with_field(value, mark, v.reference(v.EXTERNAL, mark))


def collection(frame: Frame, returns: str, node: Node, labels: Labels, doubt: int = 0) -> Value:
    head, _, inner = returns.removesuffix("]").partition("[")
    if head == "list":
        return v.sequence(collection(frame, inner, node, labels, doubt), labels)
    made = levels.doubted((new_label(levels.SET, "DET101", frame.site(node)),), doubt)
    return v.sequence(_ITEMS[inner], union(made, of_content(labels)), v.SET)


def by_name(frame: Frame, question: str, name: str) -> Fact | None:
    near = frame.ask((index.PACKAGES_OF, frame.path)) or ()  # a template imports none
    return frame.models.knowledge.by_name(question, name, near, frame.ask((index.PACKAGES,)))


def variable(frame: Frame, name: str, node: Node) -> Value | None:
    fact = frame.models.fact(facts.VARIABLE, name)
    return collection(frame, fact.returns, node, ()) if fact else None


def attribute(frame: Frame, owner: Value, name: str, node: Node) -> Value | None:
    """Of an object whose class is known."""
    owner_class = class_of(owner)
    fact = frame.models.fact(facts.ATTRIBUTE, f"{owner_class}.{name}") if owner_class else None
    if fact is None:
        return None
    if fact.returns:
        return collection(frame, fact.returns, node, ())
    if fact.instance:
        return instance(fact.instance, is_new=owner.field(NEW) is not None)
    return v.make(v.UNKNOWN, labels=source_labels(frame, fact, node))


def namesake_attribute(frame: Frame, owner: Value, name: str, node: Node) -> Value | None:
    fact = None if class_of(owner) else by_name(frame, facts.ANY_ATTRIBUTE, name)
    return collection(frame, fact.returns, node, (), PACKAGE_NAMESAKE) if fact else None


def source_labels(frame: Frame, fact: Fact, node: Node) -> Labels:
    return (new_label(fact.level, fact.source, frame.site(node)).doubted(READ_FROM_PACKAGE),)
