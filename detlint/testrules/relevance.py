"""How much of a test has to be evaluated. Tests are half of many projects, and few pin anything."""

from detlint.ir import nodes as n
from detlint.ir.nodes import Body, Node
from detlint.ir.walk import walk
from detlint.testrules import equalities, expectations, patterns, tables
from detlint.testrules.script import Script


def worth_evaluating(script: Script) -> Body:
    """Up to the last statement at which DET302 could be found."""
    body = script.function.body
    if not script.name.startswith("test") or any(map(_hands_back, script.nodes)):
        return body  # other code may depend on it
    end = len(body) if "DET302" in script.frame.world.options.codes else 0
    while end and not any(_may_pin(script, node) for node in walk(body[end - 1])):
        end -= 1
    return body[:end]


def _hands_back(node: Node) -> bool:
    return node[0] in (n.RETURN, n.YIELD, n.YIELD_FROM) and node[2] is not None


def _may_pin(script: Script, node: Node) -> bool:
    if node[0] == n.WITH:
        return any(patterns.expected_by(manager) for manager, _ in node[2])
    if node[0] == n.CALL and tables.given_to(node):
        return True
    sides = [side for pair in equalities.asserted_by(script, node) for side in pair]
    return any(expectations.may_pin(each) for side in sides for each in script.meanings(side))
