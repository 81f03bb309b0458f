"""A session for each project that has a file open in the editor. Used from one thread."""

import os
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Final, NamedTuple

from detlint.config.errors import UsageError, describe
from detlint.config.files import OWN_FILE, PYPROJECT, find_project_root, folders_upwards
from detlint.config.paths import absolute, is_within
from detlint.config.settings import Overrides
from detlint.project.analyser import Progress
from detlint.project.file_kinds import is_template
from detlint.project.fixing import surroundings
from detlint.project.links import Links
from detlint.project.scope import find_projects, outermost_package, with_members
from detlint.project.session import Session
from detlint.report.ledger import ledger_findings, stale_entries
from detlint.report.wording import Reported

if TYPE_CHECKING:
    from detlint.fix import Surroundings

# Editors close one file before they open the next, which must not cost a whole analysis.
_IDLE_SESSIONS: Final = 2


class Checked(NamedTuple):
    findings: dict[str, list[Reported]]  # by the file that holds each one's place
    unparsed: frozenset[str]  # open files whose findings, if any, are about an earlier text
    problems: frozenset[str]


class Workspace:
    """Paths are absolute. A project's anchor is the path that `detlint check` would be given."""

    def __init__(self) -> None:
        self._sessions: dict[str, Session] = {}  # by anchor, the most recently used last
        self._buffers: dict[str, Mapping[str, str]] = {}  # as each anchor's session has them
        self._unsaved: list[Session] = []
        self._stamps: dict[str, object] = {}
        self._first_members: dict[str, str] = {}

    def check(
        self, buffers: Mapping[str, str], folders: Sequence[str], rescan: bool, progress: Progress
    ) -> Checked:
        """Files that are not open are read again only on a `rescan`, or under new settings."""
        groups: dict[str, dict[str, str]] = {}
        rescan = rescan or self.settings_changed()
        if rescan:
            self._first_members.clear()
        for path, text in buffers.items():
            groups.setdefault(self._first_member(_anchor(path, folders)), {})[path] = text
        self._stamps = {
            file: _stamp(file)
            for anchor in (*groups, *self._first_members)
            for file in _settings_files(anchor)
        }
        reviews, unparsed, problems = [], set[str](), set[str]()
        for anchor, texts in groups.items():
            must_read = rescan or anchor not in self._sessions
            if must_read:
                with _noting(problems):  # if this fails, the last good settings stay in force
                    self._read_settings(anchor, is_folder=anchor in folders)
            if session := self._sessions.pop(anchor, None):
                self._sessions[anchor] = session
                self._watch_allowlist(session)
                with _noting(problems):
                    if must_read:
                        session.discover()
                    self._show(anchor, texts)
                    session.update(progress=progress)
                    reviews.append(session.review(texts))
                    code = [path for path, text in texts.items() if not is_template(path, text)]
                    unparsed.update(path for path in code if session.content(path) is None)
        for anchor in [a for a in self._sessions if a not in groups][:-_IDLE_SESSIONS]:
            self._end(anchor)
        findings: dict[str, list[Reported]] = {}
        stale = ledger_findings(stale_entries(reviews))
        for item in [item for review in reviews for item in review.reported] + stale:
            findings.setdefault(absolute(item.cause.place.path, item.root), []).append(item)
        return Checked(findings, frozenset(unparsed), frozenset(problems))

    def surroundings(self, path: str) -> "Surroundings | None":
        """Those of an open file at the last check, or None if it was not checked as Python."""
        for anchor, session in reversed(self._sessions.items()):
            if path in (buffers := self._buffers.get(anchor, {})) and session.content(path):
                return surroundings(session, buffers)(path)
        return None

    def settings_changed(self) -> bool:
        """For editors that watch no files, and for settings above the folder that they watch."""
        return any(_stamp(file) != stamp for file, stamp in self._stamps.items())

    def save_caches(self) -> None:
        """Once for each session, which is enough for a quick start the next time."""
        while self._unsaved:
            with suppress(Exception):
                self._unsaved.pop().save_cache()

    def close(self) -> None:
        """Stop the workers. Unlike the rest, this may be called while a check is running."""
        for session in list(self._sessions.values()):
            session.close()

    def _first_member(self, anchor: str) -> str:
        """All the members of a workspace share one session."""
        if anchor not in self._first_members:
            self._first_members[anchor] = anchor
            with suppress(UsageError, OSError):  # reported when the settings are read
                [project] = find_projects([anchor], Overrides(), unsaved=[anchor])
                if members := with_members(project, (), (), Links()).members:
                    self._first_members[anchor] = members[0].root
        return self._first_members[anchor]

    def _read_settings(self, anchor: str, is_folder: bool) -> None:
        [project] = find_projects([anchor], Overrides(), unsaved=[anchor])
        is_own = project.root == anchor
        project = with_members(project, (), (), Links())
        if anchor in self._sessions:
            if self._sessions[anchor].adopt(project):
                return
            self._end(anchor)
        # Looking at a stray file must leave nothing beside it.
        use_cache = is_own and (is_folder or find_project_root(anchor) == anchor)
        session = self._sessions[anchor] = Session(project, use_cache=use_cache, resident=True)
        self._unsaved.append(session)

    def _watch_allowlist(self, session: Session) -> None:
        if allowlist := session.project.settings.allowlist:
            self._stamps[allowlist.file] = _stamp(allowlist.file)

    def _show(self, anchor: str, texts: Mapping[str, str]) -> None:
        for path in {**self._buffers.get(anchor, {}), **texts}:
            self._sessions[anchor].set_overlay(path, texts.get(path))
        self._buffers[anchor] = texts

    def _end(self, anchor: str) -> None:
        session = self._sessions.pop(anchor)
        session.close()
        self._buffers.pop(anchor, None)
        self._unsaved = [other for other in self._unsaved if other is not session]


def _anchor(path: str, folders: Sequence[str]) -> str:
    if root := find_project_root(os.path.dirname(path)):
        return root
    home = os.path.expanduser("~")
    holders = [f for f in folders if is_within(path, f) and not is_within(home, f)]
    return max(holders, key=len) if holders else outermost_package(path)


def _settings_files(anchor: str) -> list[str]:
    names = OWN_FILE, PYPROJECT
    return [os.path.join(folder, name) for folder in folders_upwards(anchor) for name in names]


def _stamp(file: str) -> object:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def _noting(problems: set[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if sys.flags.dev_mode:
            traceback.print_exception(error)
        problems.add(describe(error))
