"""Reads JSON output and says how two documents differ."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Final, NamedTuple

NOT_JSON: Final = object()
_ABSENT: Final = object()
# Deeper documents are compared as bytes, which keeps the recursion here within Python's limit.
_MAX_DEPTH: Final = 200

# Keys from the root; None stands for every index of an array.
_Column = tuple[str | None, ...]


class Mismatch(NamedTuple):
    path: str
    only_order: bool
    first: str | None  # as JSON; None where the document has nothing at this path
    second: str | None


def read_document(path: Path) -> Any:
    with path.open("rb") as file:
        # Spares reading a large output that is plainly something else.
        if file.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in (b"{", b"[", b""):
            return NOT_JSON
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return NOT_JSON
    level = [document]
    for _ in range(_MAX_DEPTH):
        level = [child for value in level for child in _children(value)]
    return NOT_JSON if level else document


def _children(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def only_data(document: Any) -> Any:
    if isinstance(document, dict) and "data" in document:
        return {"data": document["data"]}
    return NOT_JSON


def without_meta(document: Any) -> Any:
    if isinstance(document, dict):
        return {key: value for key, value in document.items() if key != "meta"}
    return document


def first_mismatch(first: Any, second: Any, path: str = "$") -> Mismatch | None:
    # As text, since == takes 1, 1.0 and true for the same and ignores the order of keys.
    texts = [None if value is _ABSENT else json.dumps(value) for value in (first, second)]
    if texts[0] == texts[1]:
        return None
    children: list[tuple[Any, Any, str]] = []
    if isinstance(first, dict) and isinstance(second, dict):
        if list(first) != list(second) and first.keys() == second.keys():
            return Mismatch(path, not values_differ(first, second), *texts)
        children = [
            (first.get(key, _ABSENT), second.get(key, _ABSENT), path + _step(key))
            for key in first | second
        ]
    elif isinstance(first, list) and isinstance(second, list):
        items = [[_canonical(item) for item in side] for side in (first, second)]
        if items[0] != items[1] and sorted(items[0]) == sorted(items[1]):
            return Mismatch(path, True, *texts)
        children = [
            (_item(first, index), _item(second, index), f"{path}[{index}]")
            for index in range(max(len(first), len(second)))
        ]
    for child in children:
        if mismatch := first_mismatch(*child):
            return mismatch
    return Mismatch(path, False, *texts)


def _item(items: list[Any], index: int) -> Any:
    return items[index] if index < len(items) else _ABSENT


def _step(key: str) -> str:
    return f".{key}" if key.isidentifier() else f"[{json.dumps(key)}]"


def values_differ(first: Any, second: Any) -> bool:
    """Whether a difference is left once every array and object is sorted."""
    return _canonical(first) != _canonical(second)


def _canonical(value: Any) -> str:
    if isinstance(value, dict):
        members = [f"{json.dumps(key)}:{_canonical(value[key])}" for key in sorted(value)]
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(sorted([_canonical(item) for item in value])) + "]"
    return json.dumps(value)


def array_order_differs(first: Any, second: Any) -> bool:
    """Also where the items hold values that vary: their other fields then show the order."""
    if not values_differ(first, second):
        return json.dumps(first, sort_keys=True) != json.dumps(second, sort_keys=True)
    left, right = _columns(first), _columns(second)
    shared = [column for column in left if column in right and None in column]
    # Distinct values that stay in place prove that their array was not reordered.
    fixed = {
        _array_of(column)
        for column in shared
        if left[column] == right[column] and len(set(left[column])) == len(left[column]) > 1
    }
    return any(
        _reordered(left[column], right[column])
        for column in shared
        if _array_of(column) not in fixed
    )


def _columns(document: Any) -> dict[_Column, list[str]]:
    columns: dict[_Column, list[str]] = defaultdict(list)

    def collect(value: Any, column: _Column) -> None:
        if isinstance(value, dict):
            for key, child in value.items():
                collect(child, (*column, key))
        elif isinstance(value, list):
            for child in value:
                collect(child, (*column, None))
        else:
            columns[column].append(json.dumps(value))

    collect(document, ())
    return columns


def _array_of(column: _Column) -> _Column:
    return column[: len(column) - column[::-1].index(None)]


def _reordered(left: list[str], right: list[str]) -> bool:
    left_counts, right_counts = Counter(left), Counter(right)
    kept = [
        [value for value in side if left_counts[value] == right_counts[value]]
        for side in (left, right)
    ]
    # A few values in common may be chance.
    return 2 * len(kept[0]) > len(left) and kept[0] != kept[1]
