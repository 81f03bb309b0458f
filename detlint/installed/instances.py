"""Which of a package's classes a result or an attribute is an instance of."""

import ast
from collections.abc import Iterator
from typing import Final

from detlint.installed.excerpts import is_abstract, unquoted
from detlint.installed.sources import Definition, Sources, Target, dotted_name, statements

SELF: Final = "<self>"  # in place of a class: the receiver's
_MAX_NEIGHBOURS: Final = 40  # modules that are searched for overrides


def type_name(sources: Sources, target: Target | None) -> str:
    return sources.public_name(target) if isinstance(target, Definition) and target.is_class else ""


def returned_by(sources: Sources, target: Definition) -> str:
    if annotation := getattr(target.node, "returns", None):
        return _annotated(sources, target, annotation)
    values = [each.value for each in statements(target.node) if isinstance(each, ast.Return)]
    return _only({_made(sources, target, each) for each in values})


def held_in(sources: Sources, providers: list[Definition], name: str) -> str:
    first = providers[0]
    if first.is_property and first.name == name:
        return returned_by(sources, first)
    if isinstance(first.node, ast.AnnAssign):
        return _annotated(sources, first, first.node.annotation)
    made = set()
    for method in [each for each in providers if each.function]:
        for node in statements(method.node):
            if isinstance(node, ast.AnnAssign) and dotted_name(node.target) == f"self.{name}":
                return _annotated(sources, method, node.annotation)
            if isinstance(node, ast.Assign) and dotted_name(node.targets[0]) == f"self.{name}":
                made.add(_made(sources, method, node.value))
    return _only(made) if first.function else ""


def overrides_of(sources: Sources, method: Definition) -> Iterator[Definition]:
    """Those that do some work, in the folder that holds the method."""
    owner, file = method.owner, method.file
    package = file.module if file.is_package else file.module.rpartition(".")[0]
    modules = sources.modules(package) if package else [file.module]
    beside = [each for each in modules if each.count(".") <= package.count(".") + 1]
    for near in filter(None, map(sources.file, beside[:_MAX_NEIGHBOURS])):
        if owner and all(
            each.encode() in near.data for each in (owner.name, f"def {method.name}(")
        ):
            for each in sources.classes_in(near.module):
                member = each.members.get(method.name)
                does_work = member and member.function and not is_abstract(member.function)
                if member and does_work and owner in sources.ancestors(each):
                    yield member


def _made(sources: Sources, place: Definition, value: ast.expr | None) -> str:
    callee = dotted_name(value.func) if isinstance(value, ast.Call) else ""
    if place.owner and (callee == "cls" or dotted_name(value) == "self"):
        return SELF
    return type_name(sources, sources.resolve(place.file, callee))


def _annotated(sources: Sources, place: Definition, annotation: ast.expr | None) -> str:
    node = unquoted(annotation)
    if isinstance(node, ast.BinOp) and isinstance(node.right, ast.Constant):
        return _annotated(sources, place, node.left)
    if isinstance(node, ast.Subscript):
        is_optional = dotted_name(node.value).endswith("Optional")
        return _annotated(sources, place, node.slice if is_optional else node.value)
    written = dotted_name(node)
    if place.owner and written.rpartition(".")[2] == "Self":
        return SELF
    return type_name(sources, sources.resolve(place.file, written))


def _only(choices: set[str]) -> str:
    return min(choices) if len(choices) == 1 else ""
