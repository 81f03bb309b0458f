"""Signs that a function draws, for where the engine cannot follow the draw to its result."""

import ast
from collections.abc import Iterator
from typing import Final

from detlint.installed import instances
from detlint.installed.parameters import Parameter, parameters_of, seed_among
from detlint.installed.probing import models_of, written_models
from detlint.installed.sources import (
    Definition,
    Function,
    Sources,
    dotted_name,
    own_stores,
    statements,
)
from detlint.models import Model

_MAX_DELEGATIONS: Final = 3
_MAX_CALLEES: Final = 6  # of one function


def _model_of(sources: Sources, target: Definition, call: ast.Call) -> Model:
    named = sources.resolve(target.file, dotted_name(call.func))
    return next(iter(models_of([named] if isinstance(named, str) else [])), Model())


def generator_parameter(
    sources: Sources, target: Definition, parameters: list[Parameter]
) -> Parameter | None:
    """One that the function replaces with an unseeded generator when it is None."""
    optional = {each.name: each for each in parameters if each.defaults_to(None)}
    for node in ast.walk(target.node) if optional else ():
        if isinstance(node, ast.If | ast.IfExp | ast.BoolOp):
            test = node.values[0] if isinstance(node, ast.BoolOp) else node.test
            name = dotted_name(getattr(test, "left", getattr(test, "operand", test)))
            calls = [e for e in ast.walk(node) if isinstance(e, ast.Call)] * (name in optional)
            bare = [each for each in calls if not (each.args or each.keywords)]
            if any(_model_of(sources, target, each).does == "generator" for each in bare):
                return optional[name]
    return None


def always_drawn_from(sources: Sources, target: Definition, depth: int = _MAX_DELEGATIONS) -> str:
    """The shared generator from which every call draws. One that retries or waits only jitters."""
    nodes = list(ast.walk(target.node))
    called = [dotted_name(each.func) for each in nodes if isinstance(each, ast.Call)]
    if any(isinstance(each, ast.Try) for each in nodes) or any("sleep" in name for name in called):
        return ""
    calls = list(_unconditional_calls(target.node))
    models = [_model_of(sources, target, each) for each in calls]
    if any(each.does == "seed" for each in models):
        return ""
    for each in models:
        if each.does.startswith(("draw", "shuffle")):
            return each.option
    used = [each for each in calls if each not in _dropped(target.node)] if depth else []
    callees = [instances.callee_of(sources, target, each) for each in used]
    plain = [e for e in callees if e and not seed_among(parameters_of(e), _seed_words())]
    del plain[_MAX_CALLEES:]
    return next(filter(None, (always_drawn_from(sources, e, depth - 1) for e in plain)), "")


def _seed_words() -> frozenset[str]:
    return written_models().words["seeds"]


def _dropped(function: ast.AST) -> list[ast.expr]:
    return [each.value for each in statements(function) if isinstance(each, ast.Expr)]


def draws_from_its_own(sources: Sources, method: Definition) -> bool:
    """It calls a method of the generator that seeding its object makes."""
    classes = sources.ancestors(method.owner) if method.owner else []
    members = [member for each in classes for member in each.members.values() if member.function]
    kept = {name for each in members for name in _made_from_the_seed(each)}
    getters = [each for each in members if each.is_property and kept]
    kept |= {f"self.{each.name}" for each in getters if not kept.isdisjoint(_returned(each))}
    calls = [each for each in ast.walk(method.node) if isinstance(each, ast.Call)] if kept else []
    return any(dotted_name(each.func).rpartition(".")[0] in kept for each in calls)


def _made_from_the_seed(method: Definition) -> Iterator[str]:
    seed = seed_among(parameters_of(method), _seed_words())
    stored = list(own_stores(method.node)) if seed else []
    for node in statements(method.node) if stored else ():
        given = getattr(node.value, "args", []) if isinstance(node, ast.Assign) else []
        if seed and list(map(dotted_name, given)) == [seed.name]:
            yield from (f"self.{each.attr}" for each in stored if each in ast.walk(node))


def _returned(function: Definition) -> list[str]:
    return [dotted_name(e.value) for e in statements(function.node) if isinstance(e, ast.Return)]


def _unconditional_calls(node: ast.AST) -> Iterator[ast.Call]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.If) and any(isinstance(e, ast.Return) for e in ast.walk(child)):
            return
        if not isinstance(child, ast.If | ast.IfExp | ast.BoolOp | ast.Lambda | Function):
            yield from [child] if isinstance(child, ast.Call) else ()
            yield from _unconditional_calls(child)
