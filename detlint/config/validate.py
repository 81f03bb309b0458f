"""From a parsed TOML table to Settings, or to an error that names the key at fault."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any, Final

from detlint.causes import CONFIDENCE, DEFAULT_OUTPUTS, OUTPUT_GROUPS
from detlint.config.errors import UsageError, suggest
from detlint.config.paths import absolute, normalise
from detlint.config.patterns import compile_patterns, is_glob
from detlint.config.settings import (
    EVIDENCE,
    AllowEntry,
    Ledger,
    Selection,
    Settings,
    check_selector,
)
from detlint.rules import ALLOWABLE_CODES, DEFAULT_CODES, RULES, SOURCE_CODES

Reader = Callable[[object], Any]


@contextmanager
def _under(label: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{label}: {error}") from None


def _wrong_type(expected: str, value: object) -> UsageError:
    return UsageError(f"expected {expected}, not {str(value)[:60]!r} ({type(value).__name__})")


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise _wrong_type("a string", value)
    if not value.strip():
        raise UsageError("must not be empty")
    return value


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise _wrong_type("true or false", value)
    return value


def _count(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise _wrong_type("a whole number from 1", value)
    return value


def _date(value: object) -> date:
    if isinstance(value, datetime):
        return value.date()
    if isinstance(value, date):
        return value
    try:
        return datetime.strptime(str(value), "%Y-%m-%d").date()
    except ValueError:
        raise _wrong_type("a date such as 2027-06-30", value) from None


def _one_of(kind: str, valid: Collection[str]) -> Reader:
    def read(value: object) -> str:
        if (word := _text(value)) not in valid:
            raise UsageError(f"unknown {kind} {word!r}; {suggest(word, valid)}")
        return word

    return read


def _list_of(read_item: Reader) -> Reader:
    def read(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise _wrong_type("a list in square brackets", value)
        return tuple(read_item(item) for item in value)

    return read


def _table(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise _wrong_type("a table", value)
    return value


def _table_of(read_key: Reader, read_value: Reader) -> Reader:
    def read(value: object) -> tuple[tuple[Any, Any], ...]:
        pairs = []
        for key, item in sorted(_table(value).items()):
            with _under(repr(key)):
                if isinstance(item, dict):
                    raise UsageError("a key that holds dots needs quotes round it")
                pairs.append((read_key(key), read_value(item)))
        return tuple(pairs)

    return read


def check_pattern(value: object) -> str:
    pattern = _text(value)
    if pattern.startswith("./"):
        pattern = pattern[1:]
    try:
        compile_patterns((pattern,))
    except ValueError:
        raise UsageError(f"{value!r} is not a valid path pattern") from None
    return pattern


def _entry_path(value: object) -> str:
    path = normalise(_text(value))
    if path.startswith("/"):
        raise UsageError(f"{path!r} must be relative to the settings file")
    return check_pattern(path) if is_glob(path) else path


def _dotted_name(value: object) -> str:
    if not all(part.isidentifier() for part in _text(value).split(".")):
        raise UsageError(f"{value!r} is not a dotted name such as 'app.util.canonical'")
    return _text(value)


def check_output(value: object) -> Any:
    return _dotted_name(value) if "." in _text(value) else _one_of("group", OUTPUT_GROUPS)(value)


def _code_among(codes: Collection[str], refusal: str) -> Reader:
    def read(value: object) -> Any:
        if _text(value) in RULES and value not in codes:
            raise UsageError(f"{value} {refusal}")
        return _one_of("code", codes)(value)

    return read


def _fields(value: object, readers: Mapping[str, Reader]) -> dict[str, Any]:
    fields = {}
    for key, item in _table(value).items():
        _one_of("key", readers)(key)
        with _under(key):
            fields[key] = readers[key](item)
    return fields


ENTRY_KEYS: Final[Mapping[str, Reader]] = {
    "code": _code_among(ALLOWABLE_CODES, "cannot be allowed; mend the exception, or use `ignore`"),
    "path": _entry_path,
    "function": _text,
    "expression": _text,
    "reaches": _list_of(_text),
    "count": _count,
    "reason": _text,
    "expires": _date,
}
REQUIRED_ENTRY_KEYS: Final = ("code", "path", "reason")


def _entry(value: object) -> AllowEntry:
    if "line" in _table(value):
        raise UsageError("unknown key 'line'; narrow an entry with 'function' and 'expression'")
    fields = _fields(value, ENTRY_KEYS)
    for key in REQUIRED_ENTRY_KEYS:
        if key not in fields:
            raise UsageError(f"the key {key!r} is required")
    limit = fields.pop("count", None)
    return AllowEntry(**fields, limit=limit)


def _entries(value: object) -> tuple[AllowEntry, ...]:
    if not isinstance(value, list):
        raise UsageError("expected a list of tables; write the header in double square brackets")
    entries = []
    for number, item in enumerate(value, 1):
        with _under(f"entry {number}"):
            entries.append(_entry(item))
    return tuple(entries)


def _allowlist(value: object) -> str:
    path = normalise(_text(value))
    if not path or path.startswith(("/", "../")) or path == "..":
        raise UsageError(f"{value!r} must be a file in or under the folder of the settings")
    return path


def allowlist_entries(document: object) -> tuple[AllowEntry, ...]:
    """Those of the file that the setting `allowlist` names."""
    for key in _table(document):
        if key != "allow":
            raise UsageError(f"unknown key {key!r}; an allowlist holds only [[allow]] tables")
    entries: tuple[AllowEntry, ...] = _fields(document, KEYS).get("allow", ())
    return entries


_selectors: Final = _list_of(lambda value: check_selector(_text(value)))


def _selected_codes(value: object) -> tuple[str, ...]:
    return tuple(code for code in RULES if code.startswith(_selectors(value)))


KEYS: Final[Mapping[str, Reader]] = {
    "src": _list_of(lambda value: normalise(_text(value))),
    "exclude": _list_of(check_pattern),
    "tests": _list_of(check_pattern),
    "select": _selectors,
    "extend-select": _selectors,
    "ignore": _selectors,
    "per-file-ignores": _table_of(check_pattern, _selected_codes),
    "evidence": _one_of("evidence", EVIDENCE),
    "confidence": _one_of("confidence", CONFIDENCE),
    "outputs": _list_of(check_output),
    "extend-outputs": _list_of(check_output),
    "sanitizers": _list_of(_dotted_name),
    "sources": _table_of(_dotted_name, _code_among(SOURCE_CODES, "is not a DET1xx or DET2xx rule")),
    "unordered-types": _list_of(_dotted_name),
    "volatile-keys": _list_of(_text),
    "inline-exceptions": _boolean,
    "allow": _entries,
    "allowlist": _allowlist,
    "python": _text,
}


def settings_from(table: object, base: str) -> Settings:
    fields = {key.replace("-", "_"): value for key, value in _fields(table, KEYS).items()}
    selection = Selection(
        fields.pop("select", None), fields.pop("extend_select", ()), fields.pop("ignore", ())
    )
    outputs = {*fields.pop("outputs", DEFAULT_OUTPUTS), *fields.pop("extend_outputs", ())}
    codes = selection.applied_to(DEFAULT_CODES)
    if "allowlist" in fields:
        fields["allowlist"] = Ledger(absolute(fields["allowlist"], base))
    return Settings(base, codes=codes, outputs=tuple(sorted(outputs)), **fields)
