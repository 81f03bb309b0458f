"""Keeping the allowlist: new entries for findings, and pruning those that are no longer needed."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

from detlint.config.editing import add_entries, entries_in, file_to_edit, remove_entries
from detlint.config.files import read_text
from detlint.config.paths import rebase
from detlint.config.patterns import escape
from detlint.config.settings import AllowEntry, Settings
from detlint.project.atomic import rewrite_users_file
from detlint.project.locking import locked
from detlint.report.expressions import one_line, syntax_key
from detlint.report.ledger import StaleEntry
from detlint.report.wording import Reported

_LONGEST_EXPRESSION: Final = 300  # a longer one would be outdated by any edit inside it
_SURROGATES: Final = re.compile("[\ud800-\udfff]+")


@dataclass
class SettingsEdit:
    """Entries to add to one file, and to remove from it."""

    settings: Settings  # as the run read them
    path: str  # absolute
    added: list[AllowEntry] = field(default_factory=list)
    removed: list[AllowEntry] = field(default_factory=list)
    # How many findings each new entry could cover, were it not for its count.
    room: Counter[object] = field(default_factory=Counter)

    @cached_property
    def before(self) -> str:
        texts = {ledger.file: ledger.text for ledger in self.settings.ledgers()}
        return texts.get(self.path) or self._current_text()

    @cached_property
    def after(self) -> str:
        return self._edited(self.before)

    def write(self) -> None:
        """Edits the file as it is now, which another process may have changed since the run."""
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        with locked(self.path):
            self.before = self._current_text()
            self.after = self._edited(self.before)
            if self.after != self.before:
                rewrite_users_file(self.path, self.after.encode("utf-8"))

    def _current_text(self) -> str:
        return read_text(self.path) if os.path.exists(self.path) else ""

    def _edited(self, text: str) -> str:
        """Also drops from `added` and `removed` what has been done already."""
        present = entries_in(self.path, text)
        unwanted, positions = Counter(self.removed), []
        for position, entry in enumerate(present):
            if unwanted[entry]:
                unwanted[entry] -= 1
                positions.append(position)
        self.removed = [present[position] for position in positions]
        self.added = self._still_needed(present)
        text = remove_entries(self.path, text, positions) if positions else text
        return add_entries(self.path, text, self.added) if self.added else text

    def _still_needed(self, present: Iterable[AllowEntry]) -> list[AllowEntry]:
        room = self.room.copy()
        for entry in (Counter(present) - Counter(self.settings.allow)).elements():
            room[_key(entry)] -= entry.limit or room[_key(entry)]
        return [
            entry._replace(limit=min(entry.limit or 1, room[_key(entry)]))
            for entry in self.added
            if room[_key(entry)] > 0
        ]


def allow_findings(
    chosen: Iterable[Reported], reason: str, others: Iterable[Reported] = ()
) -> list[SettingsEdit]:
    """Entries as narrow as the chosen findings. `others` are the findings that are left."""
    edits: dict[str, SettingsEdit] = {}
    entries: dict[str, dict[object, AllowEntry]] = {}
    for item in chosen:
        path, entry = file_to_edit(item.settings), entry_for(item, reason)
        edits.setdefault(path, SettingsEdit(item.settings, path)).room[_key(entry)] += 1
        entries.setdefault(path, {}).setdefault(_key(entry), entry)
    for path, edit in edits.items():
        edit.added = [entry._replace(limit=edit.room[key]) for key, entry in entries[path].items()]
    for item in others:
        if (path := file_to_edit(item.settings)) in edits:
            edits[path].room[_key(entry_for(item, reason))] += 1
    return list(edits.values())


def entry_for(item: Reported, reason: str) -> AllowEntry:
    cause = item.cause
    # A file name that is not text cannot be written in TOML, but a glob can stand for it.
    path = _SURROGATES.sub("*", escape(rebase(cause.place.path, item.root, item.settings.base)))
    if cause.code == "DET901":
        return AllowEntry(cause.code, path or ".", reason, limit=1)
    expression = one_line(item.excerpts.at(cause.place))
    is_usable = 0 < len(expression.strip()) <= _LONGEST_EXPRESSION
    reaches = tuple(sorted({way_out.reaches for way_out in item.exits}))
    is_nameable = all(name and not _SURROGATES.search(name) for name in reaches)
    return AllowEntry(
        cause.code,
        path,
        reason,
        function=cause.place.function or None,
        expression=expression if is_usable else None,
        reaches=reaches if reaches and is_nameable else None,
        limit=1,
    )


def entry_key(item: Reported) -> object:
    """Equal for findings that no entry can tell apart."""
    return item.settings.base, _key(entry_for(item, ""))


def _key(entry: AllowEntry) -> object:
    return entry.code, entry.path, entry.function, syntax_key(entry.expression or ""), entry.reaches


def prune_entries(stale: Iterable[StaleEntry]) -> list[SettingsEdit]:
    edits: dict[str, SettingsEdit] = {}
    for item in stale:
        if item.can_be_pruned:
            path = item.settings.ledger_of(item.position).file
            edit = edits.setdefault(path, SettingsEdit(item.settings, path))
            edit.removed.append(item.settings.allow[item.position])
    return list(edits.values())
