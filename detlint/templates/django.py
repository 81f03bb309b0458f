"""Django's template language, as Jinja's nodes. Django's own parser would import tag libraries."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Final

from jinja2 import nodes

from detlint.templates.django_expressions import STRING, Expressions, Word, applied
from detlint.templates.tree import Tree

_TAG: Final = re.compile(r"\{%.*?%\}|\{\{.*?\}\}|\{#.*?#\}")
_WORD: Final = re.compile(rf"(?:{STRING}|\S)+")
_UNPARSED: Final = ("comment", "verbatim")

Body = list[nodes.Node]


def parse_django(text: str) -> Tree:
    tree = Tree(text, is_django=True)
    tree.body = _Parser(tree).until()[0]
    return tree


def _stored(name: str) -> nodes.Name:
    return nodes.Name(name, "store")


class _Parser(Expressions):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._pieces = self._split()
        self._tags: dict[str, Callable[[list[Word]], nodes.Node]] = {
            "block": self._block,
            "blocktrans": self._translation,
            "blocktranslate": self._translation,
            "extends": lambda words: nodes.Extends(self._only(words[1:2])),
            "for": self._for,
            "if": self._if,
            "include": self._include,
            "load": lambda words: nodes.Output([]),
            "regroup": self._regroup,
            "with": self._with,
        }

    def until(self, *ends: str) -> tuple[Body, list[Word]]:
        """What comes before one of these tags, and that tag's words."""
        body: Body = []
        for piece in self._pieces:
            if isinstance(piece, nodes.Expr):
                body.append(nodes.Output([piece]))
            elif piece[0].text in ends:
                return body, piece
            else:
                node = self._tags.get(piece[0].text, self._other)(piece)
                body.append(
                    self.placed(node, piece[0].start, piece[-1].start + len(piece[-1].text))
                )
        if ends:
            raise ValueError(f"{ends[-1]} is missing")
        return body, []

    def _split(self) -> Iterator[nodes.Expr | list[Word]]:
        text, offset, skipping_to = self.tree.text, 0, ""
        for tag in _TAG.finditer(text):
            start, end = tag.start() + 2, tag.end() - 2
            words = [Word(each[0], each.start()) for each in _WORD.finditer(text, start, end)]
            name = words[0].text if words and tag[0][1] == "%" else ""
            if skipping_to:
                skipping_to = "" if name == skipping_to else skipping_to
            else:
                yield nodes.TemplateData(text[offset : tag.start()])
                if tag[0][1] == "#":
                    self.tree.note_comment(start, end)
                elif not words:
                    raise ValueError("an empty tag")
                elif name in _UNPARSED:
                    skipping_to = f"end{name}"
                else:
                    first = words[0].start
                    yield words if name else self.expression(Word(text[first:end].rstrip(), first))
            offset = tag.end()

    def _only(self, words: list[Word]) -> nodes.Expr:
        [word] = words
        return self.expression(word)

    def _block(self, words: list[Word]) -> nodes.Node:
        _, name = words
        return nodes.Block(name.text, self.until("endblock")[0], True, False)

    def _for(self, words: list[Word]) -> nodes.Node:
        at = [word.text for word in words].index("in")
        names = " ".join(word.text for word in words[1:at]).replace(",", " ").split()
        source = self._only([word for word in words[at + 1 :] if word.text != "reversed"])
        targets = [_stored(name) for name in names]
        target = targets[0] if len(targets) == 1 else nodes.Tuple(targets, "store")
        body, end = self.until("empty", "endfor")
        otherwise = self.until("endfor")[0] if end[0].text == "empty" else []
        return nodes.For(target, source, body, otherwise, None, False)

    def _if(self, words: list[Word]) -> nodes.Node:
        branches = []
        while words[0].text in ("if", "elif"):
            test = self.condition(words[1:])
            body, words = self.until("elif", "else", "endif")
            branches.append(nodes.If(test, body, [], []))
        otherwise = self.until("endif")[0] if words[0].text == "else" else []
        return nodes.If(branches[0].test, branches[0].body, branches[1:], otherwise)

    def _binding(self, words: list[Word], body: Body) -> nodes.Node:
        pairs = self.bindings(words)
        return nodes.With([_stored(name) for name, _ in pairs], [each for _, each in pairs], body)

    def _with(self, words: list[Word]) -> nodes.Node:
        return self._binding(words[1:], self.until("endwith")[0])

    def _translation(self, words: list[Word]) -> nodes.Node:
        return self._binding(words[1:], self.until(f"end{words[0].text}")[0])

    def _include(self, words: list[Word]) -> nodes.Node:
        with_context = all(word.text != "only" for word in words[2:])
        included = nodes.Include(self._only(words[1:2]), with_context, False)
        return self._binding(words[2:], [included])

    def _regroup(self, words: list[Word]) -> nodes.Node:
        _, source, _, _, _, name = words
        return nodes.Assign(_stored(name.text), applied("regroup", self.expression(source)))

    def _other(self, words: list[Word]) -> nodes.Node:
        """Like a filter of its arguments. What lies between it and an end tag is read as usual."""
        target = words[-1].text if len(words) > 2 and words[-2].text == "as" else ""
        arguments = []
        for word in words[1 : -2 if target else None]:
            with suppress(ValueError):  # a tag has a syntax of its own
                named = self.bindings([word])
                arguments.append(named[0][1] if named else self.expression(word))
        name, start = words[0]
        result = applied(name, *arguments or [nodes.Const(None)])
        self.placed(result, start, words[-1].start + len(words[-1].text))
        return nodes.Assign(_stored(target), result) if target else nodes.Output([result])
