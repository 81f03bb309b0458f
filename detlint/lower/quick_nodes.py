"""Makes libcst's nodes cheap to build, which halves the time of a parse.

More than half of it goes to the constructors of frozen dataclasses and to checks meant for trees
that are built by hand. This changes libcst for the whole process, so only workers do it.
"""

import dataclasses
from collections.abc import Callable
from typing import Any, Final

import libcst as cst

# Common nodes that the grammar cannot get wrong. Some checks of the others catch syntax errors.
_UNCHECKED: Final = (
    cst.Arg, cst.Assign, cst.Attribute, cst.BooleanOperation, cst.Call, cst.Comment,
    cst.Comparison, cst.ComparisonTarget, cst.Dict, cst.If, cst.IndentedBlock, cst.Integer,
    cst.List, cst.Name, cst.Param, cst.Return, cst.SimpleStatementLine, cst.SimpleString,
    cst.SimpleWhitespace, cst.Subscript, cst.Tuple,
)  # fmt: skip


def install() -> None:
    nodes = [each for each in vars(cst).values() if isinstance(each, type)]
    nodes = [each for each in nodes if issubclass(each, cst.CSTNode)]
    for node in nodes:
        for base in node.__mro__[:-1]:
            for guard in ("__setattr__", "__delattr__"):
                if guard in vars(base):
                    delattr(base, guard)
        if "__init__" in vars(node):
            node.__init__ = _replacing_itself(node)  # type: ignore[misc]


def _replacing_itself(node: Any) -> Callable[..., None]:
    """Compiling every constructor in advance would slow the run after a small edit."""
    original = node.__init__

    def first_call(self: object, *arguments: object, **keywords: object) -> None:
        node.__init__ = _constructor(node, original)
        node.__init__(self, *arguments, **keywords)

    return first_call


def _constructor(node: Any, original: Callable[..., None]) -> Any:
    fields = dataclasses.fields(node)
    if not fields:
        return original
    scope: dict[str, Any] = {"MISSING": dataclasses.MISSING}
    parameters, lines = [], []
    for field in fields:
        name = value = field.name
        scope[f"default_{name}"] = field.default
        if field.default_factory is not dataclasses.MISSING:
            scope[f"make_{name}"] = field.default_factory
            value = f"make_{name}() if {name} is MISSING else {name}"
        parameters.append(f"{name}=default_{name}")
        lines.append(f"self.{name} = {value}")
    if node not in _UNCHECKED and node._validate is not cst.CSTNode._validate:
        lines.append("self._validate()")
    exec(f"def __init__(self, {', '.join(parameters)}): {'; '.join(lines)}", scope)
    return scope["__init__"]
