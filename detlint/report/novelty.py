"""Telling the findings that a change adds from those that it only moved, renamed or left alone.

A finding is known by its rule and the code at its place, never by its message or route. Each old
finding accounts for one new one at most, so a copy is new.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from keyword import iskeyword
from typing import Final, NamedTuple

from detlint.config.paths import absolute
from detlint.report.excerpts import Excerpts
from detlint.report.expressions import syntax_key
from detlint.report.wording import Reported

_TOKEN: Final = re.compile(r'"[^"\n]*"|[\w.]+|\S')
_WORD: Final = re.compile(r'"[^"\n]*"|\w+')
_QUALIFIER: Final = re.compile(r"(?<![\w.])(?:[^\W\d]\w*\.)+")
_ABOUT_NO_EXPRESSION: Final = ("DET901", "DET905")


def added(findings: Sequence[Reported], earlier: Sequence[Reported]) -> list[Reported]:
    disk = Excerpts(_read)
    new, old = ([_Mark(item, disk) for item in items] for items in (findings, earlier))
    for key, is_candidate, fits in _ROUNDS:
        if not (new and old):
            break
        waiting: dict[object, list[_Mark]] = {}
        for mark in filter(is_candidate, old):
            waiting.setdefault((mark.code, key(mark)), []).append(mark)
        paired: set[_Mark] = set()
        for mark in new:
            twins = waiting.get((mark.code, key(mark)), [])
            if twin := next((twin for twin in twins if fits(twin, mark)), None):
                twins.remove(twin)
                paired.update((mark, twin))
        new, old = ([mark for mark in marks if mark not in paired] for marks in (new, old))
    return [mark.item for mark in new]


class _Mark:
    def __init__(self, item: Reported, disk: Excerpts) -> None:
        place = item.cause.place
        self.item = item
        self.code = item.cause.code
        self.path = absolute(place.path, item.root)
        self.file_name = os.path.basename(self.path)
        self.function = place.function
        self._disk = disk
        first, last = place.span[0], place.span[2]
        lines = item.excerpts.lines(place.path)
        self.expression = _tokens(item.excerpts.at(place))
        self.line = _tokens("".join(lines[first - 1 : last]))
        self.context = _tokens("".join(lines[max(first - 3, 0) : last + 2]))
        if self.code in _ABOUT_NO_EXPRESSION:
            self.expression, self.line = "", item.cause.subject
        elif not self.function:  # an entry of the allowlist
            self.expression = self.line = item.cause.subject

    @cached_property
    def syntax(self) -> str:
        is_code = bool(self.function and self.expression)
        return (
            syntax_key(self.item.excerpts.at(self.item.cause.place)) if is_code else self.expression
        )

    @property
    def unqualified(self) -> tuple[str, str]:
        """Alike before and after the module that it takes a name from is renamed."""
        return _QUALIFIER.sub("", self.expression), _QUALIFIER.sub("", self.line)

    @property
    def shape(self) -> str:
        return _WORD.sub(lambda word: "_" if _is_name(word[0]) else word[0], self.line)

    @property
    def setting(self) -> tuple[str, str]:
        """The first token of the expression, and the line round it."""
        return self.expression.partition(" ")[0], self.line.replace(self.expression, "", 1)

    def adds_or_drops_words(self, other: "_Mark") -> bool:
        own, theirs = (set(_WORD.findall(mark.expression)) for mark in (self, other))
        return own <= theirs or theirs <= own

    @cached_property
    def _function_now(self) -> str:
        return _body(self._disk.lines(self.path), self.function)

    def is_homeless(self) -> bool:
        """Its function, or its file, is no more."""
        return not os.path.lexists(self.path) if self.code == "DET901" else not self._function_now

    def has_left(self) -> bool:
        """Code that was mended where it stands still holds the expression, and has not moved."""
        if self.is_homeless():
            return True
        then = _body(self.item.excerpts.lines(self.item.cause.place.path), self.function)
        wanted = f" {self.expression} "
        return self._function_now.count(wanted) < then.count(wanted)

    def has_lost_a_name(self) -> bool:
        lost = set(_WORD.findall(self.expression)) - set(_WORD.findall(self._function_now))
        return any(map(_is_name, lost))


class _Round(NamedTuple):
    key: Callable[[_Mark], object]  # what the two must share
    is_candidate: Callable[[_Mark], bool] = lambda old: True
    fits: Callable[[_Mark, _Mark], bool] = lambda old, new: True


# The surest pairs come first.
_ROUNDS: Final = (
    _Round(lambda m: (m.path, m.function, m.expression, m.context)),
    _Round(lambda m: (m.path, m.function, m.expression, m.line)),
    _Round(lambda m: (m.path, m.function, m.syntax)),
    # Moved to another file or function, or in one that was renamed.
    _Round(lambda m: (m.file_name, m.function, m.expression, m.context), _Mark.has_left),
    _Round(lambda m: (m.function, m.expression, m.line, m.context), _Mark.has_left),
    _Round(lambda m: (m.path, m.expression, m.line), _Mark.has_left),
    _Round(lambda m: (m.expression, m.line), _Mark.has_left),
    # And laid out anew.
    _Round(lambda m: (m.function.replace("<module>", m.file_name), m.syntax), _Mark.is_homeless),
    _Round(lambda m: (m.path, m.syntax), _Mark.is_homeless),
    # A name in the expression was changed, or the expression gained or lost an argument.
    _Round(lambda m: (m.function, m.unqualified), _Mark.has_left),
    _Round(lambda m: (m.path, m.function, m.shape), _Mark.has_lost_a_name),
    _Round(lambda m: (m.path, m.function, m.setting), _Mark.has_left, _Mark.adds_or_drops_words),
)


def _is_name(word: str) -> bool:
    return word.isidentifier() and not iskeyword(word)


def _tokens(source: str) -> str:
    return " ".join(_TOKEN.findall(source.replace("'", '"')))


def _body(lines: list[str], function: str) -> str:
    """The tokens of the definitions with this dotted name, found by their indentation."""
    for name in () if function in ("", "<module>") else function.split("."):
        header = re.compile(rf"(\s*)(?:async\s+def|def|class)\s+{re.escape(name)}\b")
        kept, depth = [], None
        for line in lines:
            code = line.lstrip()
            if depth is not None and code[:1] not in ")#" and len(line) - len(code) <= depth:
                depth = None
            if depth is None and (found := header.match(line)):
                depth = len(found[1])
            if depth is not None:
                kept.append(line)
        lines = kept
    return f" {_tokens(''.join(lines))} " if lines else ""


def _read(path: str) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                return stream.read()
    return b""
