"""Whether code that asks for a clock, a draw or an id means its output to vary.

Nobody chooses a set's order, but these are asked for by name. A script that does so is taken for a
build step, which should repeat. A package that no script runs, and that lets many such values out,
is taken to deal in them; in any other, the few that get out are likely to be slips.
"""

from collections import Counter
from functools import cached_property, lru_cache
from typing import Final

from detlint.analysis.problem import Program
from detlint.domain import labels
from detlint.domain import summary as sinks
from detlint.domain.labels import Label, Site
from detlint.domain.trail import Route
from detlint.ir import nodes as n
from detlint.ir.module import path_of, unpack_function
from detlint.ir.nodes import Node
from detlint.ir.templates import is_template
from detlint.ir.walk import assigned_pairs, callee_name, contains, walk
from detlint.rules import doubts as d

_HABIT: Final = 5  # places in one package
_SHOWN: Final = ("stdout", "stderr", "logging", "exceptions", "exit", sinks.FILE_NAME)
_KEPT: Final = ("files", "network", sinks.DOCUMENT)


class Purposes:
    def __init__(self, program: Program, routes: list[Route]) -> None:
        self._program = program
        places = {route.label.place for route in routes if _is_asked_for(route.label)}
        self._sources = Counter(self._package(identifier) for identifier, _ in places)

    def doubts(self, route: Route, identifier: str) -> int:
        """`identifier` is the function in which the value was seen to get out."""
        label, kind = route.label, route.sink.kind
        if label.code == "DET102" and self._is_served(identifier):
            return d.ONLY_MATCH * _takes_the_first(self._code(label.place), label.place[1])
        if not _is_asked_for(label) or kind not in _SHOWN + _KEPT:
            return 0
        if not self._is_served(identifier) or self._sources[self._package(identifier)] < _HABIT:
            return 0
        if kind in _SHOWN and not label.doubts & d.AS_DATA:
            return d.ON_PURPOSE
        if label.code in ("DET201", "DET205") and label.level != labels.SCRATCH:
            return d.ON_PURPOSE
        is_default = _is_fallback(self._code(label.place), label.place[1])
        return d.A_DEFAULT if is_default else d.MAY_BE_MEANT

    def _package(self, identifier: str) -> str:
        return self._program.names.finder.dotted_name(path_of(identifier)).partition(".")[0]

    def _is_served(self, identifier: str) -> bool:
        path = path_of(identifier)
        return self._program.names.finder.in_package(path) and path not in self._run_by_scripts

    @cached_property
    def _run_by_scripts(self) -> set[str]:
        names = self._program.names
        paths = (path for path in names.imports.paths if path not in self._program.tests)
        return names.imports.loaded_by([p for p in paths if not names.finder.in_package(p)])

    def _code(self, site: Site) -> bytes:
        module, key = self._program.holder(site[0])
        return module.code[key] if module and not is_template(site[0]) else b""


def _is_asked_for(label: Label) -> bool:
    if label.code == "DET205":
        return not label.detail  # `id()`, and not a default repr
    return label.code in ("DET201", "DET202", "DET203") and label.detail != labels.IGNORED_SEED


def _has_call(tree: Node, site: int) -> bool:
    return any(node[:2] == (n.CALL, site) for node in walk(tree))


def _body(code: bytes) -> n.Body:
    return unpack_function(code).body if code else ()


@lru_cache(maxsize=1024)
def _is_fallback(code: bytes, site: int) -> bool:
    """`given or now()`, `given if given else now()` or `if given is None: given = now()`."""
    for node in walk(_body(code)):
        if node[0] == n.BOOLEAN and node[2] == "or" and _has_call(node[3][1:], site):
            return True
        if node[0] == n.CONDITIONAL:
            for made, given in ((node[3], node[4]), (node[4], node[3])):
                if _has_call(made, site) and given[0] != n.CONSTANT and contains(node[2], given):
                    return True
        for test, branch in node[2] if node[0] == n.IF else ():
            pairs = [
                pair for each in branch if each[0] == n.ASSIGN for pair in assigned_pairs(each)
            ]
            if any(_has_call(made, site) and contains(test, given) for given, made in pairs):
                return True
    return False


@lru_cache(maxsize=1024)
def _takes_the_first(code: bytes, site: int) -> bool:
    """`next(listing)`, with no test and no default, counts on there being just the one."""
    return any(
        node[0] == n.CALL
        and callee_name(node) == "next"
        and [each[:2] for each in node[3]] == [(n.CALL, site)]
        for node in walk(_body(code))
    )
