"""Makes libcst's nodes cheap to build, which halves the time of a parse.

More than half of it goes to the constructors of frozen dataclasses and to checks meant for trees
that are built by hand. This changes libcst for the whole process, so only workers do it.
"""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

import libcst as cst

# Common nodes that the grammar cannot get wrong. Some checks of the others catch syntax errors.
_UNCHECKED: Final = (
    "Arg", "Assign", "Attribute", "BooleanOperation", "Call", "Comment", "Comparison",
    "ComparisonTarget", "Dict", "If", "IndentedBlock", "Integer", "List", "Name", "Param",
    "Return", "SimpleStatementLine", "SimpleString", "SimpleWhitespace", "Subscript", "Tuple",
)  # fmt: skip
_GUARDS: Final = ("__setattr__", "__delattr__")
_SAMPLE: Final = "def f(a):\n    return g(a.b, 'c')  # d\n"


def install() -> bool:
    """False, with the stock nodes left in place, if this libcst builds them in another way."""
    stock: list[tuple[type, str, Any]] = []
    with suppress(Exception):
        expected = cst.parse_module(_SAMPLE)
        if cst.CSTNode.__post_init__.__code__.co_names == ("_validate",):
            _patch(stock)
            if cst.parse_module(_SAMPLE).deep_equals(expected):
                return True
    for owner, name, method in stock:
        setattr(owner, name, method)
    return False


def _patch(stock: list[tuple[type, str, Any]]) -> None:
    """Adds all that it replaces to `stock`."""
    classes = dict.fromkeys(each for each in vars(cst).values() if isinstance(each, type))
    for node in [each for each in classes if issubclass(each, cst.CSTNode)]:
        for base in node.__mro__[:-1]:
            for guard in vars(base).keys() & _GUARDS:
                stock.append((base, guard, vars(base)[guard]))
                delattr(base, guard)
        if "__init__" in vars(node) and _is_plain_dataclass(node):
            stock.append((node, "__init__", node.__init__))
            node.__init__ = _replacing_itself(node)  # type: ignore[method-assign]


def _replacing_itself(node: Any) -> Callable[..., None]:
    """Compiling every constructor in advance would slow the run after a small edit."""

    def first_call(self: object, *arguments: object, **keywords: object) -> None:
        node.__init__ = _constructor(node)
        node.__init__(self, *arguments, **keywords)

    return first_call


def _constructor(node: Any) -> Any:
    scope: dict[str, Any] = {"MISSING": dataclasses.MISSING}
    parameters, lines = [], []
    for field in dataclasses.fields(node):
        name = value = field.name
        scope[f"default_{name}"] = field.default
        if field.default_factory is not dataclasses.MISSING:
            scope[f"make_{name}"] = field.default_factory
            value = f"make_{name}() if {name} is MISSING else {name}"
        parameters.append(f"{name}=default_{name}")
        lines.append(f"self.{name} = {value}")
    if node.__name__ not in _UNCHECKED and node._validate is not cst.CSTNode._validate:
        lines.append("self._validate()")
    exec(f"def __init__(self, {', '.join(parameters)}): {'; '.join(lines)}", scope)
    return scope["__init__"]


def _is_plain_dataclass(node: Any) -> bool:
    """Its constructor is the generated one, which only sets its fields and validates them."""
    names = [field.name for field in dataclasses.fields(node)]
    code = node.__init__.__code__
    return (
        bool(names)
        and code.co_filename.startswith("<")
        and list(code.co_varnames[1 : code.co_argcount]) == names
        and node.__post_init__ is cst.CSTNode.__post_init__
    )
