"""Files that a package writes for itself: caches and saved state, whose bytes nobody compares."""

from collections.abc import Iterator
from typing import Final

from detlint.domain import summary as sinks
from detlint.domain.labels import ORDER_CODES
from detlint.domain.trail import Route
from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import callee_name, contains, name_of, walk
from detlint.judge.syntax import Syntax
from detlint.rules import doubts as d

_OBJECT_STORES: Final = ("pickle", "marshal")
_PARSERS: Final = ("load", "loads")
_WHOLE_FILE: Final = ("write_text", "write_bytes")


def doubts_on(route: Route, syntax: Syntax) -> int:
    """An order or an archive's stamp is lost on the way back in. A salted hash is not."""
    label, sink = route.label, route.sink
    if sink.kind not in ("files", sinks.UNKNOWN_STREAM):
        return 0
    if label.code not in ORDER_CODES and label.code != "DET206":
        return 0
    around = syntax.around(sink.site)
    return d.OWN_STATE * (_is_pickled(around[0]) or _is_loaded_again(route, around, syntax))


def _is_pickled(call: Node) -> bool:
    is_method = call[0] == n.CALL and call[2][0] == n.ATTRIBUTE
    return is_method and name_of(call[2][2]) in _OBJECT_STORES


def _is_loaded_again(route: Route, around: list[Node], syntax: Syntax) -> bool:
    """Another function of the file names the same path, and parses what it reads."""
    paths = [path for path in _paths(around) if path[0] > n.GLOBAL]  # a variable may be any file
    others = syntax.beside(route.sink.site) if paths else ()
    return any(any(contains(body, path) for path in paths) and _parses(body) for body in others)


def _paths(around: list[Node]) -> Iterator[Node]:
    """What is opened round a call that writes, or is written in one go."""
    opened = [made for node in around if node[0] == n.WITH for made, _ in node[2]]
    for call in [each for each in (around[0], *opened) if each[0] == n.CALL]:
        is_method = call[2][0] == n.ATTRIBUTE
        has_only_a_mode = call in opened and all(each[0] == n.CONSTANT for each in call[3])
        if is_method and (callee_name(call) in _WHOLE_FILE or has_only_a_mode):
            yield call[2][2]
        elif call in opened and call[3]:
            yield call[3][0]


def _parses(body: Body) -> bool:
    return any(each[0] == n.CALL and callee_name(each) in _PARSERS for each in walk(body))
