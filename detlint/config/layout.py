"""Where tables stand in the text of a valid TOML file, which neither tomli nor tomlkit tells."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from detlint.config.settings import Ledger, Settings

_STRINGS: Final = (
    r'"""(?:\\.|[^\\])*?"{3,5}',
    r"'''.*?'{3,5}",
    r'"(?:\\.|[^"\\\n])*"',
    r"'[^'\n]*'",
)
_TOKEN: Final = re.compile("|".join((*_STRINGS, r"#[^\n]*", r"[\w-]+", r"[^\s\ufeff]")), re.DOTALL)
_ALLOW_KEYS: Final = (("allow",), ("tool", "detlint", "allow"))


class Statement(NamedTuple):
    """A header or an assignment."""

    key: tuple[str, ...]  # from the top of the document
    is_header: bool
    start: int
    end: int  # of its last line, past the line end
    inline_tables: tuple[int, ...]  # where those start that are items of its array


def statements(text: str) -> Iterator[Statement]:
    table: tuple[str, ...] = ()
    tokens: list[re.Match[str]] = []
    inline_tables: list[int] = []
    depth = 0
    for token in _TOKEN.finditer(text):
        word = token[0]
        if word.startswith("#"):
            continue
        tokens.append(token)
        if word == "{" and depth == 1:
            inline_tables.append(token.start())
        depth += (word in ("[", "{")) - (word in ("]", "}"))
        if depth:
            continue
        end = text.find("\n", token.end()) + 1 or len(text)
        if text[token.end() : end].strip()[:1] not in ("", "#"):
            continue
        words = [found[0] for found in tokens]
        is_header = words[0] == "["
        names = words if is_header else words[: words.index("=")]
        key = tuple(name.strip("\"'") for name in names if name not in ("[", "]", "."))
        if is_header:
            table = key
        whole_key = key if is_header else table + key
        yield Statement(whole_key, is_header, tokens[0].start(), end, tuple(inline_tables))
        tokens, inline_tables = [], []


def entry_extents(text: str) -> list[tuple[int, int]]:
    """For each `[[allow]]` table, from its header to the end of its last key's line."""
    extents: list[tuple[int, int]] = []
    for statement in statements(text):
        if statement.is_header and statement.key in _ALLOW_KEYS:
            extents.append((statement.start, statement.end))
        elif extents and statement.key[:-1] in _ALLOW_KEYS:
            extents[-1] = extents[-1][0], statement.end
    return extents


def entry_lines(settings: Settings) -> list[int]:
    """For each entry, its line in the file that holds it."""
    return [line for ledger in settings.ledgers() for line in _lines_in(ledger)]


def _lines_in(ledger: Ledger) -> list[int]:
    text = ledger.text
    starts = [start for start, _ in entry_extents(text)] or [
        start for s in statements(text) if s.key in _ALLOW_KEYS for start in s.inline_tables
    ]
    if len(starts) != ledger.entries:  # all of detlint's table is one inline table
        return [1] * ledger.entries
    return [text.count("\n", 0, start) + 1 for start in starts]
