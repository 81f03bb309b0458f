"""`match`, rewritten as one `if`.

A pattern becomes a list of tests that must all hold, on *paths* such as `subject[0].name`. Code
that has no text of its own is placed at the subject.
"""

from collections.abc import Sequence
from typing import Any, Final

import libcst as cst

from detlint.ir import nodes as ir
from detlint.ir.nodes import Body, Node
from detlint.lower.visitor import Visitor

# Their one positional sub-pattern matches the whole subject, as in `case str(text)`.
_SELF_MATCHING: Final = frozenset(
    {
        "bool",
        "bytearray",
        "bytes",
        "dict",
        "float",
        "frozenset",
        "int",
        "list",
        "set",
        "str",
        "tuple",
    }
)


class Patterns(Visitor):
    def lower_Match(self, node: cst.Match) -> Body:
        start = self.take("match")
        value = self.expression(node.subject)
        self.end_header(start)
        subject, setting_up = value, []
        if value[0] not in (ir.LOCAL, ir.GLOBAL):  # the cases say more of a variable itself
            subject = self._node(ir.LOCAL, value, self.scope.fresh_name("<subject>"))
            setting_up.append((ir.ASSIGN, self.site(start), (subject,), value, None))
        site = self.site(start)
        branches = []
        otherwise: Body = ()
        for case in node.cases:
            start = self.take("case")
            tests = self._tests(case.pattern, self._node(subject[0], subject, subject[2]))
            is_irrefutable = not case.guard and all(test[0] == ir.NAMED for test in tests)
            if case.guard:
                self.take("if")
            guard = self.optional(case.guard)
            self.end_header(start)
            if is_irrefutable and case is node.cases[-1]:
                captures = ((ir.ASSIGN, test[1], (test[2],), test[3], None) for test in tests)
                otherwise = (*captures, *self.block(case.body))
            else:
                branches.append((self._all(tests, subject, guard), self.block(case.body)))
        if not branches:
            return *setting_up, *otherwise
        return *setting_up, (ir.IF, site, tuple(branches), otherwise)

    def _node(self, opcode: int, place: Node, *fields: Any) -> Node:
        return opcode, self.site_like(place), *fields

    def _all(self, tests: list[Node], path: Node, guard: Node | None = None) -> Node:
        # A capture always succeeds, and so does a tuple that holds it.
        tests = [self._node(ir.TUPLE, t, (t,)) if t[0] == ir.NAMED else t for t in tests]
        if guard:
            tests.append(guard)
        if len(tests) > 1:
            return self._node(ir.BOOLEAN, path, "and", tuple(tests))
        return tests[0] if tests else self._node(ir.CONSTANT, path, True)

    def _tests(self, pattern: cst.CSTNode, path: Node) -> list[Node]:
        if isinstance(pattern, (cst.MatchValue, cst.MatchSingleton)):
            return [self._equals(path, self.expression(pattern.value))]
        if isinstance(pattern, cst.MatchAs):
            if pattern.pattern is None:
                return self._capture(pattern.name, path)
            tests = self._tests(pattern.pattern, path)
            self.take("as")
            return tests + self._capture(pattern.name, path)
        if isinstance(pattern, cst.MatchOr):
            choices = [self._all(self._tests(e.pattern, path), path) for e in pattern.patterns]
            return [self._node(ir.BOOLEAN, path, "or", tuple(choices))]
        if isinstance(pattern, (cst.MatchList, cst.MatchTuple)):
            return self._sequence(pattern.patterns, path)
        if isinstance(pattern, cst.MatchMapping):
            return self._mapping(pattern, path)
        if isinstance(pattern, cst.MatchClass):
            return self._instance(pattern, path)
        return [self.unknown_expression(pattern)]

    def _capture(self, name: cst.Name | None, path: Node) -> list[Node]:
        if name is None or name.value == "_":
            self.take("_")
            return []
        target = self.target(name)
        return [self._node(ir.NAMED, target, target, path)]

    def _sequence(
        self, elements: Sequence[cst.MatchSequenceElement | cst.MatchStar], path: Node
    ) -> list[Node]:
        def number(value: int) -> Node:
            return self._node(ir.CONSTANT, path, value)

        classes = tuple(self._node(ir.GLOBAL, path, name) for name in ("list", "tuple"))
        tests = [self._call("isinstance", path, self._node(ir.TUPLE, path, classes))]
        if not any(isinstance(element, cst.MatchStar) for element in elements):
            tests.append(self._equals(self._call("len", path), number(len(elements))))
        origin = 0  # after the star, items are counted from the end
        for position, element in enumerate(elements):
            if isinstance(element, cst.MatchStar):
                origin = len(elements)
                upper = number(position + 1 - origin) if position + 1 < origin else None
                rest = self._node(
                    ir.SLICE, path, number(position) if position else None, upper, None
                )
                tests += self._capture(element.name, self._node(ir.SUBSCRIPT, path, path, rest))
            else:
                item = self._node(ir.SUBSCRIPT, path, path, number(position - origin))
                tests += self._tests(element.value, item)
        return tests

    def _mapping(self, pattern: cst.MatchMapping, path: Node) -> list[Node]:
        tests = [self._call("isinstance", path, self._node(ir.GLOBAL, path, "dict"))]
        for element in pattern.elements:
            key = self.expression(element.key)
            self.take(":")
            tests += self._tests(element.pattern, self._node(ir.SUBSCRIPT, path, path, key))
        return tests + self._capture(pattern.rest, path) if pattern.rest else tests

    def _instance(self, pattern: cst.MatchClass, path: Node) -> list[Node]:
        expected = self.expression(pattern.cls)
        tests = [self._call("isinstance", path, expected)]
        matches_itself = expected[0] == ir.GLOBAL and expected[2] in _SELF_MATCHING
        for position, element in enumerate(pattern.patterns):
            part = path if matches_itself else self._node(ir.ATTRIBUTE, path, path, f"<{position}>")
            tests += self._tests(element.value, part)
        for keyword in pattern.kwds:
            part = self._node(ir.ATTRIBUTE, path, path, self.take_name(keyword.key))
            tests += self._tests(keyword.pattern, part)
        return tests

    def _equals(self, path: Node, value: Node) -> Node:
        return self._node(ir.COMPARE, value, path, (("==", value),))

    def _call(self, builtin: str, path: Node, *others: Node) -> Node:
        return self._node(ir.CALL, path, self._node(ir.GLOBAL, path, builtin), (path, *others), ())
