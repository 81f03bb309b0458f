"""What a glance at a function's own statements shows that it does, besides returning."""

import ast
from typing import Final

from detlint.installed.excerpts import Cutter, unquoted
from detlint.installed.instances import callee_of
from detlint.installed.parameters import Parameter, parameters_of
from detlint.installed.probing import models_of
from detlint.installed.sources import Definition, Function, Sources, dotted_name, statements
from detlint.models import facts

_MAX_HANDOVERS: Final = 2
_MAX_PATHS: Final = 2  # leading parameters
_ADDING: Final = ("append", "extend")
_UNORDERED: Final = frozenset({"set", "frozenset", "Set", "FrozenSet", "AbstractSet", "Container"})


def appends(method: Function) -> bool:
    """Every call adds to a list in its receiver, and gives nothing back or only the receiver."""
    calls = [each.value for each in method.body if isinstance(each, ast.Expr)]
    names = [dotted_name(each.func).split(".") for each in calls if isinstance(each, ast.Call)]
    return _returns_nothing(method) and any(
        len(name) == 3 and name[0] == "self" and name[2] in _ADDING for name in names
    )


def shared_generators(cutter: Cutter, target: Definition) -> tuple[str, ...]:
    """Those that a function with a seed parameter is there to seed."""
    if target.function is None or not _returns_nothing(target.function, "seed"):
        return ()
    models = [each for each in models_of(cutter.piece(target).outside) if each.does == "seed"]
    return tuple(sorted({name for each in models for name in each.option.split()}))


def written_to(
    sources: Sources, target: Definition, depth: int = _MAX_HANDOVERS
) -> Parameter | None:
    """The parameter that names a file that it writes, or has the package's own code write."""
    parameters = {each.name: each for each in parameters_of(target)[:_MAX_PATHS]}
    for call in [each for each in ast.walk(target.node) if isinstance(each, ast.Call)]:
        given = [parameters.get(dotted_name(each)) for each in call.args]
        if given and given[0] and _saves(call):
            return given[0]
        callee = callee_of(sources, target, call) if depth and any(given) else None
        inner = written_to(sources, callee, depth - 1) if callee else None
        if inner and inner.position is not None and any(given[inner.position : inner.position + 1]):
            return given[inner.position]
    return None


def _saves(call: ast.Call) -> bool:
    """It opens its first argument for writing, or saves an image or an array there."""
    name = call.func.attr if isinstance(call.func, ast.Attribute) else dotted_name(call.func)
    modes = [*call.args[1:2], *[each.value for each in call.keywords if each.arg == "mode"]]
    is_writing = any(str(getattr(each, "value", ""))[:1] in ("w", "a", "x") for each in modes)
    is_elsewhere = name == "save" and not dotted_name(call.func).startswith("self.")
    return is_elsewhere or (name == "open" and is_writing)


def fallback_generator(cutter: Cutter, target: Definition) -> str:
    """The shared generator that stands in for a missing seed, by what the code imports."""
    imported = [each for each in target.file.scope[0].values() if isinstance(each, str)]
    tops = {name.partition(".")[0] for name in (*cutter.piece(target).outside, *imported)}
    found = tops & {"numpy", "random", "torch"}
    return found.pop() if len(found) == 1 else facts.SOME_GENERATOR


def works_in_place(target: Definition) -> bool:
    """It gives nothing back, or only its first argument."""
    first = [each.name for each in parameters_of(target)[:1]]
    return bool(first and target.function and _returns_nothing(target.function, first[0]))


def gives_a_result(function: Function) -> bool:
    if function.returns is not None:
        return ast.unparse(function.returns) != "None"
    return not _returns_nothing(function)


def _returns_nothing(function: Function, but: str = "self") -> bool:
    values = [each.value for each in statements(function) if isinstance(each, ast.Return)]
    return all(each is None or dotted_name(each) == but for each in values)


def takes_a_set(sources: Sources, target: Definition, parameter: Parameter) -> bool:
    """Its default or its annotation says so, and then the order of a list can mean nothing."""
    annotation = unquoted(parameter.annotation)
    nodes = list(ast.walk(annotation)) if annotation else []
    generics = [each for each in nodes if isinstance(each, ast.Subscript)]
    holders = [g for g in generics if not dotted_name(g.value).endswith(("Optional", "Union"))]
    inner = {each for holder in holders for each in ast.walk(holder.slice)}
    written = {dotted_name(each).rpartition(".")[2] for each in nodes if each not in inner}
    default = _behind(sources, target, parameter.default)
    is_made = isinstance(default, ast.Call) and dotted_name(default.func) in _UNORDERED
    is_either = not written.isdisjoint({"list", "List", "Sequence"})
    is_declared = not written.isdisjoint(_UNORDERED) and not is_either
    return is_made or isinstance(default, ast.Set) or is_declared


def with_plain_default(sources: Sources, target: Definition, parameter: Parameter) -> Parameter:
    """A marker that stands for "not given" is as good as None."""
    made = _behind(sources, target, parameter.default)
    is_marker = isinstance(made, ast.Call) and not (made.args or made.keywords)
    is_marker |= parameter.defaults_to(...) and "None" in ast.dump(
        parameter.annotation or ast.Pass()
    )
    return parameter._replace(default=ast.Constant(None)) if is_marker else parameter


def _behind(sources: Sources, target: Definition, default: ast.expr | None) -> ast.AST | None:
    named = sources.resolve(target.file, dotted_name(default))
    return getattr(named.node, "value", None) if isinstance(named, Definition) else default
