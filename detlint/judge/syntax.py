"""The code round a step of a route."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from detlint.domain.labels import Site
from detlint.ir import nodes as n
from detlint.ir.module import unpack_function
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import name_of

_NOTHING: Node = (n.OPAQUE, -1)


class Syntax:
    """`file` gives the packed code of each function in a file, by key. A template has none."""

    def __init__(self, file: Callable[[str], Mapping[str, bytes]]) -> None:
        self._file = file

    def _code(self, identifier: str) -> bytes:
        path, _, key = identifier.rpartition("::")
        return self._file(path).get(key, b"")

    def beside(self, site: Site) -> Iterator[Body]:
        """The other functions of its file."""
        path, _, key = site[0].rpartition("::")
        return (unpack_function(code).body for k, code in self._file(path).items() if k != key)

    def body(self, site: Site) -> Body:
        packed = self._code(site[0])
        return unpack_function(packed).body if packed else ()

    def node(self, site: Site) -> Node:
        return self.around(site)[0]

    def meant(self, site: Site) -> Node:
        """The node, or what it stands for if it is a temporary: assigned once and read once."""
        node = self.node(site)
        if node[0] != n.LOCAL:
            return node
        places = _places(self._code(site[0])).values()
        others = [up for each, up in places if each is not node and name_of(each) == node[2]]
        holder = others[0][0] if len(others) == 1 and others[0] else _NOTHING
        return holder[3] or node if holder[0] == n.ASSIGN else node

    def around(self, site: Site) -> list[Node]:
        """The node, and then those that hold it. At least three, of which some may be OPAQUE."""
        places = _places(self._code(site[0]))
        found, place = [], places.get(site[1])
        while place:
            node, place = place
            found.append(node)
        return found + [_NOTHING] * (3 - len(found))


_Place = tuple[Node, Any]  # a node, and the place of its parent


@lru_cache(maxsize=256)
def _places(packed: bytes) -> dict[int, _Place]:
    places: dict[int, _Place] = {}
    body = unpack_function(packed).body if packed else ()
    queue: list[_Place] = [(statement, None) for statement in body]
    for place in queue:
        node = place[0]
        places.setdefault(node[1], place)
        if node[0] > n.GLOBAL:
            queue += [(child, place) for child in _children(node[2:])]
    return places


def _children(parts: tuple[Any, ...]) -> Iterator[Node]:
    for part in parts:
        if type(part) is tuple and part:
            yield from (part,) if type(part[0]) is int else _children(part)
