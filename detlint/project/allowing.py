"""Keeping the allowlist: new entries for findings, and pruning those that are no longer needed."""

import os
import re
from collections.abc import Iterable
from typing import Final, NamedTuple

from detlint.config.editing import add_entries, file_to_edit, remove_entries
from detlint.config.errors import UsageError
from detlint.config.files import read_text
from detlint.config.paths import rebase
from detlint.config.patterns import escape
from detlint.config.settings import AllowEntry
from detlint.project.atomic import rewrite_users_file
from detlint.report.expressions import one_line, syntax_key
from detlint.report.ledger import StaleEntry
from detlint.report.wording import Reported

_LONGEST_EXPRESSION: Final = 300  # a longer one would be outdated by any edit inside it
_SURROGATES: Final = re.compile("[\ud800-\udfff]+")


class SettingsEdit(NamedTuple):
    path: str  # absolute
    before: str  # empty for a file that does not exist yet
    after: str
    entries: int  # added or removed

    def write(self) -> None:
        if (read_text(self.path) if os.path.exists(self.path) else "") != self.before:
            raise UsageError(f"{self.path}: left as it was, since it changed during the run")
        rewrite_users_file(self.path, self.after.encode("utf-8"))


def allow_findings(reported: Iterable[Reported], reason: str) -> list[SettingsEdit]:
    """The new text of each settings file, with entries as narrow as the findings."""
    texts: dict[str, str] = {}
    entries: dict[str, dict[object, AllowEntry]] = {}
    for item in reported:
        path, text = file_to_edit(item.settings)
        texts[path] = text
        entry, key = entry_for(item, reason), entry_key(item)
        if twin := entries.setdefault(path, {}).get(key):
            entry = twin._replace(limit=(twin.limit or 0) + 1)
        entries[path][key] = entry
    return [
        SettingsEdit(path, text, add_entries(path, text, new), len(new))
        for path, text in texts.items()
        for new in [list(entries[path].values())]
    ]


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
    entry = entry_for(item, "")
    return item.settings.base, entry._replace(expression=syntax_key(entry.expression or ""))


def prune_entries(stale: Iterable[StaleEntry]) -> list[SettingsEdit]:
    positions: dict[tuple[str, str], list[int]] = {}
    for entry in stale:
        if entry.can_be_pruned:
            positions.setdefault(file_to_edit(entry.settings), []).append(entry.position)
    return [
        SettingsEdit(path, text, remove_entries(path, text, found), len(found))
        for (path, text), found in positions.items()
    ]
