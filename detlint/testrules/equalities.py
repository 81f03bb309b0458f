"""The ways in which a test says that two things are equal."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.testrules.script import Script, argument, last_name

Equality = tuple[Node, Node]

# Of unittest, nose, Twisted and numpy.testing. Those that ignore order are left out.
FUNCTIONS: Final = frozenset(
    {
        "assertDictEqual", "assertEqual", "assertEquals", "assertListEqual",
        "assertMultiLineEqual", "assertSequenceEqual", "assertTupleEqual", "assertTrue",
        "assert_array_equal", "assert_dict_equal", "assert_equal", "assert_equals",
        "assert_list_equal", "assert_true", "eq_", "failUnlessEqual", "ok_",
    }
)  # fmt: skip
_OF_TRUTH: Final = ("assertTrue", "assert_true", "ok_")


def conjuncts(test: Node) -> list[Node]:
    """The parts that must all hold. An `or` allows for several outcomes, and stays whole."""
    if test[0] == n.BOOLEAN and test[2] == "and":
        return [part for operand in test[3] for part in conjuncts(operand)]
    return [test]


def of_comparison(test: Node) -> list[Equality]:
    if test[0] != n.COMPARE or any(symbol != "==" for symbol, _ in test[3]):
        return []
    operands = [test[2], *[operand for _, operand in test[3]]]
    return list(pairwise(operands))


def as_test(script: Script, call: Node) -> Node | None:
    """What `assert` would be given in place of this call, if it is a library's assertion."""
    name = last_name(call[2])
    if name not in FUNCTIONS or any(each[0] == n.STARRED for each in call[3]):
        return None
    if script.callees(call[2]):  # the project's own, which may compare in any way
        return None
    if name in _OF_TRUTH:
        return argument(call, 0, "expr")
    first, second = argument(call, 0, "first", "actual"), argument(call, 1, "second", "desired")
    return first and second and (n.COMPARE, call[1], first, (("==", second),))


def in_script(script: Script) -> Iterator[Equality]:
    for node in script.nodes:
        if node[0] in (n.ASSERT, n.CALL):
            yield from asserted_by(script, node)


def asserted_by(script: Script, node: Node) -> list[Equality]:
    test = None
    if node[0] == n.ASSERT:
        test = node[2]
    elif node[0] == n.CALL:
        test = as_test(script, node)
    return [pair for part in conjuncts(test) for pair in of_comparison(part)] if test else []


def is_assertion(node: Node) -> bool:
    """Of any kind, equality or not."""
    if node[0] != n.CALL:
        return bool(node[0] == n.ASSERT)
    name = last_name(node[2])
    return name in FUNCTIONS or name.lstrip("_").startswith("assert")
