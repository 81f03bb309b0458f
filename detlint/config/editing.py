"""Adding and removing allowlist entries in the text of a settings file, leaving the rest alone.

tomlkit renders entries and edits inline arrays. `[[allow]]` tables are spliced into the text,
because tomlkit files the comments above a table with the table before it, and would move or drop
them.
"""

import json
import os
from collections.abc import Collection, Sequence
from typing import Any

import tomli
import tomlkit

from detlint.config.errors import UsageError
from detlint.config.files import OWN_FILE, PYPROJECT, is_under_tool
from detlint.config.layout import entry_extents, statements
from detlint.config.settings import AllowEntry, Settings
from detlint.config.validate import KEYS


def file_to_edit(settings: Settings) -> str:
    """A project without settings gets them in pyproject.toml if it has one."""
    if settings.allowlist:
        return settings.allowlist.file
    path = settings.file or os.path.join(settings.base, PYPROJECT)
    return path if os.path.isfile(path) else os.path.join(settings.base, OWN_FILE)


def entries_in(file: str, text: str) -> tuple[AllowEntry, ...]:
    document = _load(file, text)
    try:
        entries: tuple[AllowEntry, ...] = KEYS["allow"](
            _allow_list(document, _prefix(file, document))
        )
    except UsageError as error:
        raise UsageError(f"{file}: left as it was: {error}") from None
    return entries


def add_entries(file: str, text: str, entries: Sequence[AllowEntry]) -> str:
    document = _load(file, text)
    prefix = _prefix(file, document)
    tables = [_table(entry) for entry in entries]
    if _is_inline(text, prefix):
        edited = tomlkit.parse(text.removeprefix("\ufeff"))
        array = _allow_list(edited, prefix)
        for table in tables:
            inline = tomlkit.inline_table()
            inline.update(_items(table))
            array.append(inline)
        new_text = _like(text, tomlkit.dumps(edited))
    else:
        header = f"[[{'.'.join((*prefix, 'allow'))}]]\n"
        new_text = _insert(text, prefix, [header + tomlkit.dumps(_items(t)) for t in tables])
    _allow_list(document, prefix).extend(tables)
    return _verified(file, new_text, document, prefix)


def remove_entries(file: str, text: str, positions: Collection[int]) -> str:
    document = _load(file, text)
    prefix = _prefix(file, document)
    backwards = sorted(positions, reverse=True)
    if _is_inline(text, prefix):
        edited = tomlkit.parse(text.removeprefix("\ufeff"))
        for position in backwards:
            del _allow_list(edited, prefix)[position]
        text = _like(text, tomlkit.dumps(edited))
    else:
        extents = entry_extents(text)
        for position in backwards:
            text = _cut(text, *extents[position])
    for position in backwards:
        del _allow_list(document, prefix)[position]
    return _verified(file, text, document, prefix)


def _load(file: str, text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text.removeprefix("\ufeff"))
    except tomli.TOMLDecodeError as error:
        raise UsageError(f"{file}: left as it was, since it is not valid TOML: {error}") from None


def _prefix(file: str, document: dict[str, Any]) -> tuple[str, ...]:
    return ("tool", "detlint") if is_under_tool(file, document) else ()


def _allow_list(document: Any, prefix: tuple[str, ...]) -> Any:
    for key in prefix:
        if key not in document:
            document[key] = {}
        document = document[key]
    if "allow" not in document:
        document["allow"] = []
    return document["allow"]


def _is_inline(text: str, prefix: tuple[str, ...]) -> bool:
    """Whether the list, or a table that holds it, is written as a value after an equals sign."""
    key = (*prefix, "allow")
    return any(not s.is_header and s.key == key[: len(s.key)] for s in statements(text))


def _table(entry: AllowEntry) -> dict[str, Any]:
    table = {
        "code": entry.code,
        "path": entry.path,
        "function": entry.function,
        "expression": entry.expression,
        "reaches": None if entry.reaches is None else list(entry.reaches),
        "count": entry.limit,
        "reason": entry.reason,
        "expires": entry.expires,
    }
    return {key: value for key, value in table.items() if value is not None}


def _items(table: dict[str, Any]) -> dict[str, Any]:
    return {key: _item(value) for key, value in table.items()}


def _item(value: Any) -> Any:
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array.multiline(sum(map(len, value)) > 80 and len(value) > 1)
    if not isinstance(value, str):
        return value
    if value.isprintable() and "'" not in value and ('"' in value or "\\" in value):
        return tomlkit.string(value, literal=True)
    # tomlkit would write direction marks raw, and an escape character in a form new in TOML 1.1.
    return tomlkit.value('"' + "".join(map(_escaped, value)) + '"')


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if character.isprintable():
        return character
    return "\\n" if character == "\n" else f"\\U{ord(character):08x}"


def _settings_end(text: str, prefix: tuple[str, ...]) -> int:
    """The end of the last table that holds settings of detlint, or 0."""
    end, holds_settings = 0, False
    for statement in statements(text):
        is_ours = statement.key[: len(prefix)] == prefix
        holds_settings = is_ours or (holds_settings and not statement.is_header)
        if holds_settings:
            end = statement.end
    return end


def _insert(text: str, prefix: tuple[str, ...], blocks: list[str]) -> str:
    extents = entry_extents(text)
    at = extents[-1][1] if extents else _settings_end(text, prefix) or len(text)
    before = text[:at].removeprefix("\ufeff").replace("\r\n", "\n")
    line_ends = len(before) - len(before.rstrip("\n"))
    addition = "\n" * max(0, 2 - line_ends) * bool(before) + "\n".join(blocks)
    return text[:at] + addition.replace("\n", _line_end(text)) + text[at:]


def _cut(text: str, start: int, end: int) -> str:
    """Remove whole lines, and the blank one that set them apart."""
    before, after, line_end = text[:start].rstrip(" \t"), text[end:], _line_end(text)
    if before.endswith(line_end * 2) and (not after or after.startswith(line_end)):
        return before.removesuffix(line_end) + after
    return before + (after if before.strip("\ufeff") else after.removeprefix(line_end))


def _line_end(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def _like(original: str, text: str) -> str:
    if _line_end(original) == "\r\n":
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    return "\ufeff" * original.startswith("\ufeff") + text


def _verified(file: str, text: str, expected: dict[str, Any], prefix: tuple[str, ...]) -> str:
    """The new text must say just what was meant."""
    try:
        actual = tomli.loads(text.removeprefix("\ufeff"))
        for document in (actual, expected):
            _allow_list(document, prefix)  # no list and an empty one mean the same
        if _canonical(actual) == _canonical(expected):
            return text
    except tomli.TOMLDecodeError:
        pass
    raise UsageError(f"{file}: left as it was; write `allow` as tables in double square brackets")


def _canonical(document: dict[str, Any]) -> str:
    return json.dumps(document, sort_keys=True, default=str)  # unlike ==, takes nan for nan
