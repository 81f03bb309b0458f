"""A forgiving scanner for the checks and repairs that come before parsing.

The standard library's `tokenize` knows only the running Python's syntax, and stops at an error.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import Final, NamedTuple


class Kind(Enum):
    WORD = auto()  # a name, keyword or number
    STRING = auto()  # a plain literal, or the prefix and quote that open an f- or t-string
    STRING_END = auto()  # the quote that closes an f- or t-string
    OPEN = auto()  # a bracket, or the brace of a field
    CLOSE = auto()
    PUNCTUATION = auto()  # one character
    NEWLINE = auto()  # the end of a line that no bracket or backslash continues


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


PLAIN_STRING: Final = "|".join(
    [rf"{q * 3}[^{q}\\]*(?:(?:\\.|{q}(?!{q * 2}))[^{q}\\]*)*(?:{q * 3}|\\?\Z)" for q in "\"'"]
    + [rf"{q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}?" for q in "\"'"]
)
_TOKEN: Final = re.compile(
    r"""(?:[ \t\f]+|\\\n|#[^\n]*)*(?:"""
    r"""(?P<FORMAT>(?i:[ft]r?|r[ft])(?:"{3}|'{3}|["']))"""
    rf"|(?P<STRING>(?i:[ubr]|br|rb)?(?:{PLAIN_STRING}))"
    # Spelt by the ASCII that a word cannot hold: a range over all of Unicode is slow to compile.
    r"|(?P<WORD>[^\x00-/:-@\[-^`{-\x7f]+)|(?P<OPEN>[(\[{])|(?P<CLOSE>[)\]}])"
    r"|(?P<NEWLINE>\n|\Z)|(?P<PUNCTUATION>.))",
    re.DOTALL,
)
_KINDS: Final = {kind.name: kind for kind in Kind}
_FIELD: Final = "field"
_SPECIFICATION: Final = ":"


def scan(text: str) -> Iterator[Token]:
    """The tokens of a text whose line ends are all LF. The last one is a NEWLINE."""
    # What is open, innermost last: a bracket, a field, its specification, or a string's quote.
    contexts: list[str] = []
    offset = 0
    while offset < len(text):
        context = contexts[-1] if contexts else ""
        if context == _SPECIFICATION or context[:1] in ("'", '"'):
            found = _literal_text(context).match(text, offset)
            assert found is not None
            stop, offset = found[1], found.end()
            if stop == "{":
                contexts.append(_FIELD)
            else:
                contexts.pop()
            kind = {"{": Kind.OPEN, "}": Kind.CLOSE}.get(stop, Kind.STRING_END)
            yield Token(kind, stop, found.start(1))
            continue
        found = _TOKEN.match(text, offset)
        assert found is not None and found.lastgroup is not None
        group, offset = found.lastgroup, found.end()
        token = Token(_KINDS.get(group, Kind.STRING), found[group], found.start(group))
        if group == "FORMAT":
            contexts.append(token.text.lstrip("fFtTrR"))
        elif group == "OPEN":
            contexts.append(token.text)
        elif group == "CLOSE":
            del contexts[-1:]
        elif group == "NEWLINE" and contexts:
            continue
        elif context == _FIELD and token.text == ":":
            contexts[-1] = _SPECIFICATION
        yield token
    yield Token(Kind.NEWLINE, "", len(text))


@cache
def _literal_text(context: str) -> re.Pattern[str]:
    """Matches up to the next field, or the end of the string or specification."""
    if context == _SPECIFICATION:
        return re.compile(r"[^{}]*([{}]|\Z)")
    end = context if len(context) == 3 else context + r"|(?=\n)"
    return re.compile(rf"(?:\{{\{{|\\[^{{]|(?!{end})[^{{])*(\{{|{end}|\Z)")
