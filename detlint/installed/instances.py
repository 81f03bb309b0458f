"""Which of a package's classes a result or an attribute is an instance of."""

import ast
import sys
from collections.abc import Iterator
from typing import Final

from detlint.installed.excerpts import is_abstract, unquoted
from detlint.installed.probing import written_models
from detlint.installed.sources import Definition, Sources, Target, dotted_name, statements

SELF: Final = "<self>"  # in place of a class: the receiver's
_FOR_TYPING: Final = ("typing_extensions", "_typeshed")
_MAX_DELEGATIONS: Final = 3
_MAX_NEIGHBOURS: Final = 40  # modules that are searched for overrides


def type_name(sources: Sources, target: Target | None) -> str:
    return sources.public_name(target) if isinstance(target, Definition) and target.is_class else ""


def returned_by(sources: Sources, target: Definition, depth: int = _MAX_DELEGATIONS) -> str:
    if annotation := getattr(target.node, "returns", None):
        return _annotated(sources, target, annotation)
    values = [each.value for each in statements(target.node) if isinstance(each, ast.Return)]
    return _only({_made(sources, target, each, depth) for each in values})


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


def callee_of(sources: Sources, place: Definition, call: ast.Call) -> Definition | None:
    """The package's own function, or a method of the caller's object or of one that it holds."""
    first, *steps = dotted_name(call.func).split(".")
    found: Target | None = None
    if not (place.owner and first in ("self", "cls")):
        found = sources.resolve(place.file, dotted_name(call.func))
    elif len(steps) == 1:
        found = sources.member(place.owner, steps[0])
    elif len(steps) == 2:
        classes = sources.ancestors(place.owner)
        assigners = [m for each in classes for m in each.assigners.get(steps[0], ())][:1]
        held = held_in(sources, assigners, steps[0]) if assigners else ""
        found = sources.find(f"{held}.{steps[1]}") if held else None
    return found if isinstance(found, Definition) and found.function else None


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


def _made(sources: Sources, place: Definition, value: ast.expr | None, depth: int = 1) -> str:
    value = _assigned_once(place, value) or value
    if isinstance(value, ast.BoolOp) and isinstance(value.op, ast.Or):  # `given or Default()`
        value = value.values[-1]
    callee = dotted_name(value.func) if isinstance(value, ast.Call) else ""
    if place.owner and (callee == "cls" or dotted_name(value) == "self"):
        return SELF
    if place.owner and callee.startswith("self."):
        method = sources.member(place.owner, callee.removeprefix("self."))
        return (
            returned_by(sources, method, depth - 1) if method and method.function and depth else ""
        )
    target = sources.resolve(place.file, callee)
    if isinstance(target, Definition) and target.function and not target.owner and depth:
        return returned_by(sources, target, depth - 1)
    return type_name(sources, target)


def _assigned_once(place: Definition, variable: ast.expr | None) -> ast.expr | None:
    name = variable.id if isinstance(variable, ast.Name) else ""
    assignments = [each for each in statements(place.node) if isinstance(each, ast.Assign)]
    values = [each.value for each in assignments if name and dotted_name(each.targets[0]) == name]
    return values[0] if len(values) == 1 else None


def _annotated(sources: Sources, place: Definition, annotation: ast.expr | None) -> str:
    node = unquoted(annotation)
    if isinstance(node, ast.BinOp) and isinstance(node.right, ast.Constant):
        return _annotated(sources, place, node.left)
    if isinstance(node, ast.Subscript):
        return _generic(sources, place, node)
    written = dotted_name(node)
    if place.owner and written.rpartition(".")[2] == "Self":
        return SELF
    target = sources.resolve(place.file, written)
    return _foreign_class(target) or type_name(sources, target)


def _generic(sources: Sources, place: Definition, node: ast.Subscript) -> str:
    target, form = sources.resolve(place.file, dotted_name(node.value)), _form(sources, place, node)
    if isinstance(target, Definition) and target.is_class and _is_mapping(sources, target):
        form = "dict" if len(getattr(node.slice, "elts", ())) == 2 else None
    if not form:
        return _annotated(sources, place, node.value)
    given = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    arguments = [each for each in given if getattr(each, "value", None) is not ...]
    inner = [_annotated(sources, place, each) for each in arguments]
    if form in ("optional", "wrapper") and inner:
        return inner[0]
    shapes = [each if each and each != SELF else "any" for each in inner]
    if form in ("union", "set") or set(shapes) <= {"any"}:
        return ""
    if form == "tuple" and arguments == given and shapes[1:]:
        return f"tuple[{','.join(shapes)}]"
    return f"dict[{shapes[-1]}]" if form == "dict" else f"many[{shapes[0]}]"


def _form(sources: Sources, place: Definition, node: ast.Subscript) -> str | None:
    """That of a generic type from outside the package: `list`, `dict`, `optional` and so on."""
    written, models = dotted_name(node.value), written_models()
    target = sources.resolve(place.file, written) or f"builtins.{written}"
    return models.annotations.get(models.canonical(target)) if isinstance(target, str) else None


def _is_mapping(sources: Sources, owner: Definition) -> bool:
    return any(
        isinstance(base, ast.Subscript) and _form(sources, each, base) == "dict"
        for each in sources.ancestors(owner)
        for base in getattr(each.node, "bases", ())
    )


def _foreign_class(target: Target | None) -> str:
    """One that another package is asked about."""
    if not isinstance(target, str) or not target.rpartition(".")[2][:1].isupper():
        return ""
    top = target.partition(".")[0]
    return "" if top in sys.stdlib_module_names or top in _FOR_TYPING else target


def foreign_base(sources: Sources, owner: Definition) -> str:
    """The first base of the class that lies in another package."""
    for each in sources.ancestors(owner):
        for base in getattr(each.node, "bases", ()):
            written = dotted_name(base.value if isinstance(base, ast.Subscript) else base)
            if found := _foreign_class(sources.resolve(each.file, written)):
                return found
    return ""


def _only(choices: set[str]) -> str:
    return min(choices) if len(choices) == 1 else ""
