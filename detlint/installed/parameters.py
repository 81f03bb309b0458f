"""A function's parameters as its callers see them, and what it does with one that is a seed."""

import ast
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from detlint.domain import labels as levels
from detlint.installed.sources import Definition, Function, decorators, dotted_name, own_stores
from detlint.models import facts
from detlint.models.facts import Fact


class Parameter(NamedTuple):
    name: str
    position: int | None
    default: ast.expr | None
    annotation: ast.expr | None = None

    @property
    def spec(self) -> str:
        return self.name if self.position is None else f"{self.position}|{self.name}"

    def defaults_to(self, value: object) -> bool:
        return isinstance(self.default, ast.Constant) and self.default.value is value


def parameters_of(target: Definition | None) -> list[Parameter]:
    if target is None or target.function is None:
        return []
    written = target.function.args
    given = written.posonlyargs + written.args
    defaults = [None] * (len(given) - len(written.defaults)) + written.defaults
    bound = target.owner is not None and "staticmethod" not in decorators(target.node)
    pairs = list(zip(given, defaults, strict=True))[bound:]
    found = [
        Parameter(each.arg, at, default, each.annotation)
        for at, (each, default) in enumerate(pairs)
    ]
    keywords = zip(written.kwonlyargs, written.kw_defaults, strict=True)
    return found + [
        Parameter(each.arg, None, default, each.annotation) for each, default in keywords
    ]


def seed_among(parameters: list[Parameter], words: Collection[str]) -> Parameter | None:
    return next((each for each in parameters if each.name in words), None)


def uses_of_seed(
    node: ast.AST, seed: str, tests: tuple[ast.expr, ...] = ()
) -> Iterator[tuple[ast.expr, ...]]:
    """For each call that draws from the seed or is handed it, the conditions round that call."""
    if isinstance(node, ast.Raise):
        return
    if isinstance(node, ast.If | ast.IfExp):
        yield from uses_of_seed(node.test, seed, tests)
        negated = ast.UnaryOp(ast.Not(), node.test)
        for branch, test in ((node.body, node.test), (node.orelse, negated)):
            for inner in branch if isinstance(branch, list) else [branch]:
                yield from uses_of_seed(inner, seed, (*tests, test))
        return
    if isinstance(node, ast.Call):
        given = [*node.args, *(keyword.value for keyword in node.keywords)]
        is_drawn_from = dotted_name(node.func).rpartition(".")[0] == seed
        if is_drawn_from or (seed in map(dotted_name, given) and not _only_looks(node)):
            yield tests
    for child in ast.iter_child_nodes(node):
        yield from uses_of_seed(child, seed, tests)


def _only_looks(call: ast.Call) -> bool:
    callee = call.func
    is_inherited = isinstance(callee, ast.Attribute) and callee.attr == "__init__"
    return is_inherited or dotted_name(callee) in ("isinstance", "dict", "str", "repr", "type")


def _needs_a_seed(tests: tuple[ast.expr, ...], seed: str) -> bool:
    """Under these conditions the seed has been given, so that nothing is drawn without one."""
    return _needs({ast.unparse(test) for test in tests}, seed)


def _needs(conditions: set[str], name: str) -> bool:
    return not conditions.isdisjoint((name, f"{name} is not None", f"not {name} is None"))


def _switches(tests: tuple[ast.expr, ...], parameters: list[Parameter]) -> set[Parameter]:
    """The options among the conditions that are off unless the caller gives them."""
    spellings = {ast.unparse(test).replace("self.", "") for test in tests}
    return {
        each
        for each in parameters
        if (each.defaults_to(False) and each.name in spellings)
        or (each.defaults_to(None) and _needs(spellings, each.name))
    }


def keeps_seed(method: Function, seed: str) -> bool:
    """The method seeds its object: it stores what it makes of the seed, or has its base do so."""
    stored = set(own_stores(method))
    for node in ast.walk(method):
        if isinstance(node, ast.Assign) and not stored.isdisjoint(ast.walk(node)):
            if seed in map(dotted_name, ast.walk(node.value)):
                return True
        elif isinstance(node, ast.Expr) and list(uses_of_seed(node, seed)):
            callee = ast.unparse(getattr(node.value, "func", node.value))
            if callee.startswith(("super(", "self.")):
                return True
    return False


def _tested_names(tests: Iterable[ast.expr]) -> set[str]:
    return {dotted_name(node).removeprefix("self.") for test in tests for node in ast.walk(test)}


def flags_tested(functions: Iterable[ast.AST], parameters: list[Parameter]) -> list[Parameter]:
    """Those that are on by default and choose a branch, which may be the one that draws."""
    tests = [n.test for each in functions for n in ast.walk(each) if isinstance(n, ast.If)]
    names = _tested_names(tests)
    return [each for each in parameters if each.name in names and each.defaults_to(True)]


def drawn(seed: Parameter, uses: list[tuple[ast.expr, ...]], parameters: list[Parameter]) -> Fact:
    """A seed that is None by default and is put to use, in code that the engine cannot follow."""
    spellings = (seed.name, f"self.{seed.name}")
    uses = [use for use in uses if not any(_needs_a_seed(use, s) for s in spellings)]
    if not (uses and seed.defaults_to(None)):
        return Fact()
    flags = set.intersection(*[_switches(use, parameters) for use in uses])
    # A flag that is on by default may be what turns the drawing off.
    names = _tested_names(test for use in uses for test in use)
    unless = [seed, *[each for each in parameters if each.name in names and each.defaults_to(True)]]
    return Fact(
        source="DET201",
        level=levels.VALUE,
        generator=facts.SOME_GENERATOR,
        unless=tuple(each.spec for each in unless),
        only_if=tuple(sorted(each.spec for each in flags)),
    )
