"""The open files at one moment, with their findings as the protocol's diagnostics."""

import os
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import unquote

from lsprotocol import converters, types
from pygls.uris import to_fs_path
from pygls.workspace import Workspace as Editor

from detlint.causes import Step
from detlint.config.paths import absolute
from detlint.ir.module import Span
from detlint.lsp.workspace import Checked
from detlint.notebook import as_saved, is_notebook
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
    notebook: str = ""  # the path of the one that it is a cell of
    cell: int = 0  # its number there


class Shown(NamedTuple):
    item: Reported
    diagnostic: types.Diagnostic


class Snapshot(NamedTuple):
    """Keyed by absolute path, or for a notebook's cell by its URI."""

    buffers: Mapping[str, Buffer] = {}
    findings: Mapping[str, list[Shown]] = {}
    unparsed: frozenset[str] = frozenset()
    problems: frozenset[str] = frozenset()
    encoding: str = "utf-16"

    @classmethod
    def of(cls, buffers: Mapping[str, Buffer], checked: Checked, encoding: str) -> "Snapshot":
        placer = _Placer(buffers, checked.unparsed, encoding)
        findings: dict[str, list[Shown]] = {}
        for path, items in checked.findings.items():
            for item in items:
                key = placer.cell_of(item, item.cause.place) or path
                # The cells of the last good text are not known.
                if key == path or path not in checked.unparsed or item.cause.code == "DET901":
                    findings.setdefault(key, []).append(Shown(item, placer.diagnostic(path, item)))
        cells = {key for key, buffer in buffers.items() if buffer.notebook in checked.unparsed}
        return cls(buffers, findings, checked.unparsed | cells, checked.problems, encoding)

    def diagnostics(self, path: str) -> list[types.Diagnostic]:
        return [shown.diagnostic for shown in self.findings.get(path, ())]

    def uri(self, path: str) -> str:
        return self.buffers[path].uri if path in self.buffers else Path(path).as_uri()


def path_of(uri: str) -> str:
    """Empty for a document that is not a file."""
    path = to_fs_path(uri)
    return os.path.normpath(path) if path else ""


def key_of(editor: Editor, uri: str) -> str:
    return unquote(uri) if editor.get_notebook_document(cell_uri=uri) else path_of(uri)


def open_buffers(editor: Editor) -> dict[str, Buffer]:
    files = {
        path: Buffer(document.uri, document.version, text, text != document.source)
        for document in editor.text_documents.values()
        if (path := path_of(document.uri))
        and not editor.get_notebook_document(cell_uri=document.uri)
        and _is_checked(path, document.language_id, document.source)
        for text in [document.source.removeprefix(_MARK)]
    }
    return files | dict(_open_cells(editor))


def _open_cells(editor: Editor) -> Iterator[tuple[str, Buffer]]:
    for notebook in editor.notebook_documents.values():
        path = path_of(notebook.uri)
        for number, cell in enumerate(notebook.cells if is_notebook(path) else (), 1):
            key = unquote(cell.document)
            document = editor.text_documents.get(key)
            if document and document.language_id == "python" and _is_the_users(path):
                yield (
                    key,
                    Buffer(document.uri, document.version, document.source, False, path, number),
                )


def texts_of(buffers: Mapping[str, Buffer]) -> dict[str, str]:
    """By path. The cells of a notebook are put together as if it had been saved."""
    cells: dict[str, dict[int, str]] = {}
    for buffer in buffers.values():
        if buffer.notebook:
            cells.setdefault(buffer.notebook, {})[buffer.cell] = buffer.text
    texts = {path: buffer.text for path, buffer in buffers.items() if not buffer.notebook}
    return texts | {path: as_saved(sources) for path, sources in cells.items()}


def range_in(lines: list[str], span: Span, encoding: str) -> types.Range:
    def position(line: int, column: int) -> types.Position:
        text = "".join(lines[line - 1 : line])
        return types.Position(line - 1, character(text, column, encoding))

    return types.Range(position(*span[:2]), position(*span[2:]))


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
    return is_wanted and not is_notebook(path) and _is_the_users(path)


def _is_the_users(path: str) -> bool:
    return _LIBRARY_FOLDERS.isdisjoint(path.split(os.sep))


class _Placer:
    """Makes diagnostics that fit the buffers, also those that do not parse at the moment."""

    def __init__(
        self, buffers: Mapping[str, Buffer], unparsed: frozenset[str], encoding: str
    ) -> None:
        self._buffers = buffers
        self._unparsed = {path: buffers[path].text for path in unparsed if path in buffers}
        self._cells = {(each.notebook, each.cell): key for key, each in buffers.items()}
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
        self._move_into_cells(result, item)
        for doubt in item.finding.doubts:
            result.message += f"\n{doubt}: {DOUBTS[doubt].summary}."
        return result

    def cell_of(self, item: Reported, step: Step) -> str | None:
        """The key of the open cell that holds the step."""
        if not is_notebook(step.path):
            return None
        number, _ = item.excerpts.placed(step)
        return self._cells.get((absolute(step.path, item.root), number or 0))

    def _move_into_cells(self, found: types.Diagnostic, item: Reported) -> None:
        locations = [None, *[each.location for each in found.related_information or ()]]
        for location, (place, step) in zip(locations, _ranges(found, item), strict=True):
            if key := self.cell_of(item, step):
                cell, (_, span) = self._buffers[key], item.excerpts.placed(step)
                inside = range_in(split_lines(cell.text), span, self._encoding)
                place.start, place.end = inside.start, inside.end
                if location:
                    location.uri = cell.uri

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
