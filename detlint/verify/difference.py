"""Finds the first difference between two runs, without holding large outputs in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from detlint.verify import documents
from detlint.verify.request import Request
from detlint.verify.runner import (
    EXIT_STATUS,
    TESTS,
    Observation,
    Stream,
    compared_part,
    describe_status,
)

_CHUNK: Final = 1 << 20
# Parsed JSON takes many times its size, so larger outputs are explained by line.
_MAX_JSON_BYTES: Final = 2 << 20
_BEFORE: Final = 40
_AFTER: Final = 80


@dataclass(frozen=True)
class Difference:
    output: str  # "stdout", "stderr", "exit status" or a listed file
    runs: tuple[int, int]  # counted from 1
    excerpts: tuple[str | None, str | None]  # None where a run has nothing at that place
    line: int | None = None
    offset: int | None = None
    json_path: str | None = None
    only_order: bool | None = None


def first_difference(
    request: Request, first: Observation, second: Observation, runs: tuple[int, int]
) -> Difference:
    stream = next(
        stream
        for stream in first.digests | second.digests
        if first.digests.get(stream) != second.digests.get(stream)
    )
    if stream == EXIT_STATUS:
        statuses = describe_status(first.status), describe_status(second.status)
        return Difference(stream.name, runs, statuses)
    if not stream.is_file and not (stream in first.digests and stream in second.digests):
        told = ["pytest found tests" if run.suite else None for run in (first, second)]
        return Difference(TESTS.name, runs, (told[0], told[1]))
    if stream not in first.digests:
        return Difference(stream.name, runs, (None, "the file exists"))
    if stream not in second.digests:
        return Difference(stream.name, runs, ("the file exists", None))
    if stream not in first.copies:  # One test's outcome stands in the place of a digest.
        return Difference(stream.name, runs, (first.digests[stream], second.digests[stream]))
    left, right = first.copies[stream], second.copies[stream]
    in_part = stream in first.documents and stream in second.documents
    if in_part or max(left.stat().st_size, right.stat().st_size) <= _MAX_JSON_BYTES:
        pair = [documents.read_document(left), documents.read_document(right)]
        if in_part:
            pair = [compared_part(request, document) for document in pair]
        if documents.NOT_JSON not in pair and (found := documents.first_mismatch(*pair)):
            excerpts = _clip(found.first, found.second)
            return Difference(
                stream.name, runs, excerpts, json_path=found.path, only_order=found.only_order
            )
    return _byte_difference(stream, left, right, runs)


def _shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next(
        (at for at, (ours, theirs) in pairs if ours != theirs), min(len(first), len(second))
    )


def _clip(first: str | None, second: str | None) -> tuple[str | None, str | None]:
    """Cut both texts down to the place where they part."""
    parting = _shared_length(first or "", second or "")
    start, end = max(0, parting - _BEFORE), parting + _AFTER

    def cut(text: str | None) -> str | None:
        return text and "..." * (start > 0) + text[start:end] + "..." * (len(text) > end)

    return cut(first), cut(second)


def _byte_difference(stream: Stream, left: Path, right: Path, runs: tuple[int, int]) -> Difference:
    offset, line = 0, 1
    with left.open("rb") as first, right.open("rb") as second:
        while True:
            ours, theirs = first.read(_CHUNK), second.read(_CHUNK)
            same = len(ours) if ours == theirs else _shared_length(ours, theirs)
            offset += same
            line += ours.count(b"\n", 0, same)
            if same < _CHUNK:
                break
    windows = _window(left, offset), _window(right, offset)
    if any(_is_binary(before + after) for before, after in windows):
        in_hex = [after[:16].hex(" ") or None for _, after in windows]
        return Difference(stream.name, runs, (in_hex[0], in_hex[1]), offset=offset)
    lines = [_line_at(before, after) for before, after in windows]
    if lines[0] == lines[1]:
        lines = [
            f"{text}\n" if after else text for text, (_, after) in zip(lines, windows, strict=True)
        ]
    return Difference(stream.name, runs, _clip(*lines), line=line, offset=offset)


def _window(path: Path, offset: int) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        start = file.seek(max(0, offset - 8 * _BEFORE))
        return file.read(offset - start), file.read(8 * _AFTER)


def _is_binary(data: bytes) -> bool:
    # The window may cut a character in two at each end.
    return b"\0" in data or "\ufffd" in data.decode(errors="replace")[3:-1]


def _line_at(before: bytes, after: bytes) -> str | None:
    start = before.rpartition(b"\n")[2]
    if not start and not after:
        return None
    return (start + after.partition(b"\n")[0]).decode(errors="backslashreplace")
