"""Jinja's own parser, made to tell where each expression starts and ends."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Final

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.lexer import TokenStream, ignored_tokens
from jinja2.parser import Parser

from detlint.templates.django_expressions import applied
from detlint.templates.tree import Extent, Tree

_EXTENSIONS: Final = [f"jinja2.ext.{name}" for name in ("debug", "do", "i18n", "loopcontrols")]
_BUILT_IN: Final = (
    *("autoescape", "block", "call", "elif", "else", "extends", "filter", "for", "from", "if"),
    *("import", "include", "macro", "print", "set", "trans", "with"),
)
_MEASURED: Final = (
    *("statement", "tuple", "condexpr", "or", "and", "not", "compare", "math1", "concat", "math2"),
    *("unary", "primary", "subscript", "call", "filter", "test"),
)


def parse_jinja(text: str, delimiters: dict[str, Any]) -> Tree:
    tree = Tree(text, is_django=False)
    try:
        environment = Environment(extensions=_EXTENSIONS, **delimiters)
    except AssertionError as error:  # delimiters that cannot be told apart
        raise ValueError(error) from None
    tree.body = _Parser(environment, tree).parse().body
    return tree


class _Parser(Parser):
    """Jinja keeps no columns, so each token is given its own number in place of a line's."""

    def __init__(self, environment: Environment, tree: Tree) -> None:
        super().__init__(environment, "")
        self._tree = tree
        self._has_other_tags = False
        self._tokens: list[Extent] = []
        self.stream = TokenStream(environment.lexer.wrap(self._numbered()), None, None)
        for name in _MEASURED:
            setattr(self, f"parse_{name}", self._measuring(getattr(self, f"parse_{name}")))

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        token = self.stream.current
        is_known = token.value in self.extensions or token.value.removeprefix("end") in _BUILT_IN
        is_known &= not (self._has_other_tags and token.value in ("elif", "else"))  # of one of them
        return super().parse_statement() if is_known or token.type != "name" else self._other_tag()

    def _other_tag(self) -> nodes.Node:
        """An extension's: like a filter of its arguments. What it encloses is read as usual."""
        first, self._has_other_tags = next(self.stream), True
        arguments = []
        while self.stream.current.type not in ("block_end", "eof"):
            before = self.stream.current
            if before.type == "name" and self.stream.look().type == "assign":
                self.stream.skip(2)
            with suppress(TemplateSyntaxError):  # a tag has a syntax of its own
                arguments.append(self.parse_expression())
            if self.stream.current is before:
                next(self.stream)
        result = applied(first.value, *arguments or [nodes.Const(None)])
        last = self._tokens[max(first.lineno, self.stream.current.lineno - 1)]
        self._tree.place(result, self._tokens[first.lineno][0], last[1])
        return nodes.Output([result])

    def _numbered(self) -> Iterator[tuple[int, str, str]]:
        end = 0
        for _, kind, text in self.environment.lexer.tokeniter(self._tree.text, None):
            start = max(self._tree.text.find(text, end), end)
            end = start + len(text)
            if kind in ("comment", "linecomment"):
                self._tree.note_comment(start, end)
            elif kind not in ignored_tokens:
                self._tokens.append((start, end))
                yield len(self._tokens) - 1, kind, text

    def _measuring(self, parse: Callable[..., Any]) -> Callable[..., Any]:
        def measured(*arguments: Any, **keywords: Any) -> Any:
            first = self.stream.current.lineno
            node = parse(*arguments, **keywords)
            if isinstance(node, nodes.Node):
                last = max(first, self.stream.current.lineno - 1)
                operand = arguments[0] if arguments else None
                before = self._tree.extent(operand) if isinstance(operand, nodes.Node) else None
                start = (before or self._tokens[first])[0]
                last = first if isinstance(node, nodes.Stmt) else last  # only its tag's name
                self._tree.place(node, start, self._tokens[last][1])
            return node

        return measured
