"""Find the names that a block binds, which decides their scope before any use is lowered."""

from collections.abc import Iterable, Iterator
from typing import Any, Final

import libcst as cst

from detlint.lower.scopes import Scope
from detlint.lower.syntax import children, dotted_name, identifier

IMPORTS: Final = (cst.Import, cst.LazyImport, cst.ImportFrom, cst.LazyImportFrom)


def declare_names(scope: Scope, block: cst.CSTNode, may_have_walrus: bool) -> None:
    """Fill in `scope.bound`, `.globals` and `.nonlocals`."""
    bound = scope.bound
    pending: list[Any] = [block]
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind in (cst.SimpleStatementLine, cst.IndentedBlock, cst.SimpleStatementSuite):
            pending += node.body
        elif kind is cst.Expr or kind is cst.Return or node is None:
            continue
        elif kind is cst.Assign:
            for target in node.targets:
                bound.update(target_names(target.target))
        elif kind is cst.If or kind is cst.While:
            pending += (node.body, node.orelse)
        elif kind in (cst.FunctionDef, cst.ClassDef, cst.TypeAlias):
            bound.add(identifier(node.name))
        elif kind is cst.Else or kind is cst.Finally:
            pending.append(node.body)
        elif kind is cst.For:
            bound.update(target_names(node.target))
            pending += (node.body, node.orelse)
        elif kind in (cst.AugAssign, cst.AnnAssign, cst.Del):
            bound.update(target_names(node.target))
        elif kind is cst.Try or kind is cst.TryStar:
            pending += (node.body, *node.handlers, node.orelse, node.finalbody)
        elif kind is cst.ExceptHandler or kind is cst.ExceptStarHandler:
            pending += (node.body, node.name)
        elif kind is cst.With:
            pending += (node.body, *(item.asname for item in node.items))
        elif kind is cst.AsName:
            bound.update(target_names(node.name))
        elif kind in IMPORTS and type(node.names) is not cst.ImportStar:
            bound.update(map(imported_name, node.names))
        elif kind is cst.Global:
            scope.globals.update(identifier(item.name) for item in node.names)
        elif kind is cst.Nonlocal:
            scope.nonlocals.update(identifier(item.name) for item in node.names)
        elif kind is cst.Match:
            for case in node.cases:
                bound.update(_captured_names(case.pattern))
                pending.append(case.body)
    if may_have_walrus:
        bound.update(_walrus_names(block))
    bound -= scope.globals | scope.nonlocals


def target_names(target: cst.CSTNode) -> Iterable[str]:
    if type(target) is cst.Name:
        return (identifier(target),)
    if type(target) is cst.Tuple or type(target) is cst.List:
        return [name for element in target.elements for name in target_names(element.value)]
    return ()


def imported_name(alias: cst.ImportAlias) -> str:
    """The name that one item of an import binds."""
    written = alias.asname.name if alias.asname else alias.name
    return (dotted_name(written) or "").partition(".")[0]


def _captured_names(pattern: cst.CSTNode) -> Iterator[str]:
    pending = [pattern]
    while pending:
        node = pending.pop()
        if (type(node) is cst.MatchAs or type(node) is cst.MatchStar) and node.name:
            yield identifier(node.name)
        elif type(node) is cst.MatchMapping and node.rest:
            yield identifier(node.rest)
        pending += children(node)


def _walrus_names(block: cst.CSTNode) -> Iterator[str]:
    pending = [block]
    while pending:
        node = pending.pop()
        if type(node) is cst.Name:
            continue
        if type(node) is cst.NamedExpr:
            yield from target_names(node.target)
        if type(node) is cst.FunctionDef:
            pending += (*node.decorators, node.params)
        elif type(node) is cst.Lambda:
            pending.append(node.params)
        elif type(node) is not cst.ClassDef:
            pending += children(node)
