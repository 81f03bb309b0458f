# mypy: allow-untyped-calls
"""From 3.13, `[*items]` and `call(first, *items)` read a set's table in a single instruction.

No slot is asked, so such code is compiled again, as `[*[item for item in items]]`. That is slow,
and done only where the other pins do not make the command repeat itself.
"""

from __future__ import annotations

import _ast
import sys

from .. import imports
from . import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

_ITEM = "_unpacked_item"


def install() -> None:
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    get_code = loader.get_code

    def recompiled(self: Any, name: str) -> Any:
        path = self.get_filename(name)
        if places.is_standard(path) or type(self) is not loader:
            return get_code(self, name)
        return _compile(self.get_data(path), path)

    loader.get_code = recompiled
    imports.after("_pytest.assertion.rewrite", _reach_test_modules)
    sys.addaudithook(_run_script)


def _reach_test_modules(rewriter: Any) -> None:
    rewriter._read_pyc = rewriter._write_pyc = lambda *args, **kwargs: None
    rewriter.compile = lambda source, path, *args, **kwargs: _compile(source, path)


def _run_script(event: str, arguments: tuple[Any, ...]) -> None:
    """The interpreter compiles its script in C, unless this has run it and exits first."""
    if event == "cpython.run_file" and not arguments[0].endswith(".pyc"):
        with open(arguments[0], "rb") as file:
            code = _compile(file.read(), arguments[0])
        namespace = vars(sys.modules["__main__"])
        namespace.update(__file__=arguments[0], __cached__=None)
        exec(code, namespace)
        raise SystemExit


def _compile(source: Any, path: str) -> CodeType:
    tree: Any = compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    _rewrite(tree)
    return compile(tree, path, "exec", dont_inherit=True)


def _rewrite(node: Any) -> bool:
    """Returns whether the node holds a `:=`, which a comprehension may not run over."""
    assigns = type(node) is _ast.NamedExpr
    for field in node._fields:
        value = getattr(node, field, None)
        # Types are unpacked too, and an annotation may be kept as its text.
        if field not in ("annotation", "returns", "slice"):
            for child in value if type(value) is list else [value]:
                assigns |= isinstance(child, _ast.AST) and _rewrite(child)
    if type(node) is _ast.Starred and type(node.ctx) is _ast.Load and not assigns:
        place: Any = {name: getattr(node, name) for name in node._attributes}
        loop = _ast.comprehension(_ast.Name(_ITEM, _ast.Store(), **place), node.value, [], 0)
        node.value = _ast.ListComp(_ast.Name(_ITEM, _ast.Load(), **place), [loop], **place)
    return assigns
