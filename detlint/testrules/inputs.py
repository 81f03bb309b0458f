"""What a test hands to other code, as opposed to what it expects back."""

from collections.abc import Iterator
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.testrules import equalities
from detlint.testrules.script import Script, arguments, last_name

_TABLES: Final = ("param", "parametrize")  # their rows hold expectations too


def handed_over(script: Script) -> Iterator[Node]:
    """Arguments, results, and what is stored in an object."""
    for node in script.nodes:
        if node[0] == n.CALL:
            if not equalities.is_assertion(node) and last_name(node[2]) not in _TABLES:
                yield from arguments(node)
        elif node[0] in (n.RETURN, n.YIELD) and node[2]:
            yield node[2]
        elif node[0] == n.ASSIGN and node[3] and not all(map(name_of, node[2])):
            yield node[3]
