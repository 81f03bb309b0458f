"""The variables, filters and conditions of Django's templates, as Jinja's nodes."""

import re
from typing import Final, NamedTuple, TypeVar

from jinja2 import nodes

from detlint.templates.tree import Tree

STRING: Final = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_ATOM: Final = re.compile(rf"(?:_\()?({STRING})\)?|([-+]?\d[\d.e]*(?!\w))|(\w[\w.]*)")
_FILTER: Final = re.compile(r"\s*\|\s*(\w+)(:?)")
_CONSTANTS: Final = {"True": True, "False": False, "None": None}
_COMPARISONS: Final = {
    **{"==": "eq", "!=": "ne", "<": "lt", "<=": "lteq", ">": "gt", ">=": "gteq"},
    **{"in": "in", "not in": "notin", "is": "eq", "is not": "ne"},
}

_Node = TypeVar("_Node", bound=nodes.Node)


class Word(NamedTuple):
    text: str
    start: int


def applied(name: str, operand: nodes.Expr | None, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(operand, name, list(arguments), [], None, None)


class Expressions:
    """Its methods raise ValueError for what Django would refuse."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def placed(self, node: _Node, start: int, end: int) -> _Node:
        self.tree.place(node, start, end)
        return node

    def expression(self, word: Word) -> nodes.Expr:
        node, offset = self._atom(word, 0)
        while found := _FILTER.match(word.text, offset):
            arguments, offset = [], found.end()
            if found[2]:
                argument, offset = self._atom(word, offset)
                arguments.append(argument)
            node = self.placed(applied(found[1], node, *arguments), word.start, word.start + offset)
        if offset < len(word.text):
            raise ValueError(word.text)
        return node

    def condition(self, words: list[Word]) -> nodes.Expr:
        texts = [word.text for word in words]
        for text, joined in (("or", nodes.Or), ("and", nodes.And)):
            if text in texts:
                at = texts.index(text)
                return joined(self.condition(words[:at]), self.condition(words[at + 1 :]))
        if texts[:1] == ["not"]:
            return nodes.Not(self.condition(words[1:]))
        if len(words) == 1:
            return self.expression(words[0])
        if (operator := _COMPARISONS.get(" ".join(texts[1:-1]))) is None:
            raise ValueError(texts)
        right = nodes.Operand(operator, self.expression(words[-1]))
        return nodes.Compare(self.expression(words[0]), [right])

    def bindings(self, words: list[Word]) -> list[tuple[str, nodes.Expr]]:
        """Of `name=value`, and of the older `value as name`."""
        found = []
        for at, word in enumerate(words):
            if named := re.match(r"(\w+)=", word.text):
                value = Word(word.text[named.end() :], word.start + named.end())
                found.append((named[1], self.expression(value)))
            elif word.text == "as" and 0 < at < len(words) - 1:
                found.append((words[at + 1].text, self.expression(words[at - 1])))
        return found

    def _atom(self, word: Word, offset: int) -> tuple[nodes.Expr, int]:
        if not (found := _ATOM.match(word.text, offset)):
            raise ValueError(word.text)
        start = word.start + offset
        node: nodes.Expr
        if found[1] or found[2]:
            node = nodes.Const(found[1][1:-1] if found[1] else float(found[2]))
        elif found[3] in _CONSTANTS:
            node = nodes.Const(_CONSTANTS[found[3]])
        elif found[3] == "block.super":
            node = nodes.Call(nodes.Name("super", "load"), [], [], None, None)
        else:
            first, *rest = found[3].split(".")
            node, end = nodes.Name(first, "load"), start + len(first)
            for name in rest:
                node = nodes.Getattr(self.placed(node, start, end), name, "load")
                end += len(name) + 1
        return self.placed(node, start, word.start + found.end()), found.end()
