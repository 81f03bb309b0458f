"""Signs that a function draws, for where the engine cannot follow the draw to its result."""

import ast
from collections.abc import Iterator

from detlint.installed.parameters import Parameter
from detlint.installed.probing import models_of
from detlint.installed.sources import Definition, Function, Sources, dotted_name
from detlint.models import Model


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


def always_drawn_from(sources: Sources, target: Definition) -> str:
    """The shared generator from which every call draws. One that retries or waits only jitters."""
    nodes = list(ast.walk(target.node))
    called = [dotted_name(each.func) for each in nodes if isinstance(each, ast.Call)]
    if any(isinstance(each, ast.Try) for each in nodes) or any("sleep" in name for name in called):
        return ""
    models = [_model_of(sources, target, each) for each in _unconditional_calls(target.node)]
    return next((each.option for each in models if each.does.startswith(("draw", "shuffle"))), "")


def _unconditional_calls(node: ast.AST) -> Iterator[ast.Call]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.If) and any(isinstance(e, ast.Return) for e in ast.walk(child)):
            return
        if not isinstance(child, ast.If | ast.IfExp | ast.BoolOp | ast.Lambda | Function):
            yield from [child] if isinstance(child, ast.Call) else ()
            yield from _unconditional_calls(child)
