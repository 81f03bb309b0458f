"""The open files at one moment, with their findings as the protocol's diagnostics."""

import os
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Final, NamedTuple

from lsprotocol import converters, types
from pygls.uris import to_fs_path
from pygls.workspace import Workspace as Editor

from detlint.causes import Step
from detlint.config.paths import absolute
from detlint.lsp.workspace import Checked
from detlint.project.file_kinds import is_template
from detlint.report.excerpts import Excerpts
from detlint.report.formats.diagnostics import character, diagnostic
from detlint.report.wording import Reported
from detlint.rules.doubts import DOUBTS
from detlint.source import split_lines

_MARK: Final = "\ufeff"
CONVERTER: Final = converters.get_converter()
# "Go to definition" opens these. They are not the user's to mend, nor part of the project.
_LIBRARY_FOLDERS: Final = frozenset({"site-packages", "dist-packages"})


class Buffer(NamedTuple):
    uri: str  # as the editor spells it
    version: int | None
    text: str  # without a byte-order mark
    has_mark: bool = False  # the editor's own text starts with one, and counts it


class Shown(NamedTuple):
    item: Reported
    diagnostic: types.Diagnostic


class Snapshot(NamedTuple):
    """Keyed by absolute path."""

    buffers: Mapping[str, Buffer] = {}
    findings: Mapping[str, list[Shown]] = {}
    unparsed: frozenset[str] = frozenset()
    problems: frozenset[str] = frozenset()
    encoding: str = "utf-16"

    @classmethod
    def of(cls, buffers: Mapping[str, Buffer], checked: Checked, encoding: str) -> "Snapshot":
        placer = _Placer(buffers, checked.unparsed, encoding)
        findings = {
            path: [Shown(item, placer.diagnostic(path, item)) for item in items]
            for path, items in checked.findings.items()
        }
        return cls(buffers, findings, checked.unparsed, checked.problems, encoding)

    def diagnostics(self, path: str) -> list[types.Diagnostic]:
        return [shown.diagnostic for shown in self.findings.get(path, ())]

    def uri(self, path: str) -> str:
        return self.buffers[path].uri if path in self.buffers else Path(path).as_uri()


def path_of(uri: str) -> str:
    """Empty for a document that is not a file."""
    path = to_fs_path(uri)
    return os.path.normpath(path) if path else ""


def open_buffers(editor: Editor) -> dict[str, Buffer]:
    return {
        path: Buffer(document.uri, document.version, text, text != document.source)
        for document in editor.text_documents.values()
        if (path := path_of(document.uri))
        and _is_checked(path, document.language_id, document.source)
        for text in [document.source.removeprefix(_MARK)]
    }


def count_mark(found: types.Range, buffer: Buffer, encoding: str) -> types.Range:
    """Moves a range that is on the first line past the editor's byte-order mark."""
    width = character(_MARK, 2, encoding) * buffer.has_mark
    found.start, found.end = (
        types.Position(each.line, each.character + width * (each.line == 0))
        for each in (found.start, found.end)
    )
    return found


def _is_checked(path: str, language: str | None, text: str) -> bool:
    is_python = path.endswith(".py") or (language == "python" and not path.endswith(".pyi"))
    is_wanted = is_python or is_template(path, text)
    return is_wanted and _LIBRARY_FOLDERS.isdisjoint(path.split(os.sep))


class _Placer:
    """Makes diagnostics that fit the buffers, also those that do not parse at the moment."""

    def __init__(
        self, buffers: Mapping[str, Buffer], unparsed: frozenset[str], encoding: str
    ) -> None:
        self._buffers = buffers
        self._unparsed = {path: buffers[path].text for path in unparsed}
        self._encoding = encoding
        self._movers: dict[str, Callable[[int], int]] = {}

    def diagnostic(self, path: str, item: Reported) -> types.Diagnostic:
        if item.cause.code == "DET901" and path in self._unparsed:
            now = item._replace(excerpts=Excerpts(lambda _: self._unparsed[path]))
            result = self._convert(now)
        else:
            result = self._convert(item)
            for found, step in _ranges(result, item):
                self._move(found, item, step)
        for found, step in _ranges(result, item):
            if buffer := self._buffers.get(absolute(step.path, item.root)):
                count_mark(found, buffer, self._encoding)
        for doubt in item.finding.doubts:
            result.message += f"\n{doubt}: {DOUBTS[doubt].summary}."
        return result

    def _convert(self, item: Reported) -> types.Diagnostic:
        return CONVERTER.structure(diagnostic(item, self._encoding), types.Diagnostic)

    def _move(self, found: types.Range, item: Reported, step: Step) -> None:
        if (path := absolute(step.path, item.root)) not in self._unparsed:
            return
        if path not in self._movers:
            now = split_lines(self._unparsed[path])
            self._movers[path] = _line_mover(item.excerpts.lines(step.path), now)
        for position in (found.start, found.end):
            position.line = self._movers[path](position.line)
        found.end = max(found.start, found.end)


def _ranges(found: types.Diagnostic, item: Reported) -> list[tuple[types.Range, Step]]:
    related = (each.location.range for each in found.related_information or ())
    return [(found.range, item.cause.place), *zip(related, item.steps(), strict=True)]


def _line_mover(before: list[str], after: list[str]) -> Callable[[int], int]:
    """Tells where a line of the last good text is now, counting from 0."""
    blocks = SequenceMatcher(None, before, after).get_opcodes()

    def move(line: int) -> int:
        for _, start, end, new_start, new_end in blocks:
            if start <= line < end:
                return max(new_start, min(new_start + line - start, new_end - 1))
        return len(after)

    return move
