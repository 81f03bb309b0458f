"""`--since`: checking the projects as the merge base had them, to tell which findings are new."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial

from detlint.config.errors import UsageError
from detlint.config.paths import is_within, relative
from detlint.config.settings import Overrides
from detlint.project.analyser import Progress
from detlint.project.cache import FOLDER_NAME
from detlint.project.commits import Commit, Entry, merge_base
from detlint.project.discovery import is_excluded, starting_points
from detlint.project.file_kinds import (
    MAX_TEMPLATE_BYTES,
    has_python_suffix,
    may_be_script,
    starts_like_script,
)
from detlint.project.git import repository_of
from detlint.project.scope import Project, marked_project, workspace_of
from detlint.project.session import Session
from detlint.report.ledger import ledger_findings, stale_entries
from detlint.report.novelty import added
from detlint.report.review import Review
from detlint.report.wording import Reported


class Past:
    def __init__(
        self, ref: str, overrides: Overrides, use_cache: bool, jobs: int | None, progress: Progress
    ) -> None:
        self._ref = ref
        self._overrides = overrides
        self._use_cache = use_cache
        self._jobs = jobs
        self._progress = progress
        self._commits: dict[str, Commit] = {}  # by the top of each repository
        self._reviews: dict[str, Review] = {}  # by the root of each project

    def commit_for(self, root: str) -> Commit:
        if not (top := repository_of(root)):
            place = relative(root, os.getcwd()) or "."
            raise UsageError(
                f"--since: {place} is not in a git repository; check it without --since"
            )
        if top not in self._commits:
            outer = max((t for t in self._commits if is_within(top, t)), key=len, default=None)
            found = self._commits[outer].submodule(top) if outer else merge_base(top, self._ref)
            self._commits[top] = found
        return self._commits[top]

    def check(self, session: Session) -> None:
        """Takes over the session's analysis, so that only what differs is analysed again."""
        now = session.project
        commit = self.commit_for(now.root)
        roots = [
            commit.project_root(each.root)
            for each in now.members or [now]
            if any(is_within(path, each.root) for path in commit.entries)
        ]
        self._check(commit, roots, session)

    def new_among(self, reported: Sequence[Reported], hidden: bool = False) -> list[Reported]:
        """A finding that was `hidden` is new once it is sure enough to be shown."""
        if added(reported, self._findings(hidden)):
            # A file may have come from a project that this run has not looked at.
            for commit, root in self._projects_that_lost_files():
                self._check(commit, [root], None)
        return added(reported, self._findings(hidden))

    def _findings(self, hidden: bool) -> list[Reported]:
        reviews = list(self._reviews.values())
        found = [item for review in reviews for item in review.reported]
        found += [item for review in reviews for item in review.list_hidden()] if hidden else []
        return found + ledger_findings(stale_entries(reviews))

    def _projects_that_lost_files(self) -> Iterator[tuple[Commit, str]]:
        for commit in self._commits.values():
            for path in commit.entries:
                if not has_python_suffix(path.rpartition(os.sep)[2]):
                    continue
                root = commit.project_root(os.path.dirname(path))
                if root not in self._reviews and not os.path.lexists(path):
                    yield commit, root

    def _check(self, commit: Commit, roots: list[str], present: Session | None) -> None:
        members = [self._project(commit, root, present) for root in sorted(set(roots))]
        if all(member.root in self._reviews for member in members):
            return
        project = workspace_of(members) if members[1:] else members[0]
        root, own_roots = project.root, {member.root for member in members}
        # A project that has gone, or was never checked, must not get a cache folder.
        use_cache = self._use_cache and os.path.isdir(os.path.join(root, FOLDER_NAME))
        with closing(Session(project, use_cache=use_cache, jobs=self._jobs)) as session:
            found = [_files(commit, member, present) for member in members]
            contents = {path: content for files, _ in found for path, content in files.items()}
            nested = sorted({each for _, inside in found for each in inside} - own_roots)
            others = [
                relative(path, root)
                for path in commit.entries
                if is_within(path, root) and path not in contents
                if commit.project_root(os.path.dirname(path)) in own_roots
            ]
            read = partial(_template, commit, project)
            session.go_back(contents, nested, present, self._progress, others, read)
            whole = session.review([root])
            for each in whole.members or [whole]:
                self._reviews.setdefault(each.root, each)

    def _project(self, commit: Commit, root: str, present: Session | None) -> Project:
        targets = present.project.owner(root).targets if present else ()
        try:
            return marked_project(root, targets, self._overrides, commit)
        except UsageError:  # the change may be the one that mends the settings
            return marked_project(root, targets, self._overrides)


def _files(
    commit: Commit, project: Project, present: Session | None
) -> tuple[dict[str, bytes], list[str]]:
    """The content of each Python file of the project, and the roots of projects inside it."""
    now = present.files() if present else {}
    starts = starting_points(project)
    starts = [project.root] if project.root in starts else starts
    contents: dict[str, bytes] = {}
    sources: dict[str, str] = {}  # of those that git has to give
    nested = set()
    for path in dict.fromkeys([*commit.entries, *now]):
        name = os.path.basename(path)
        source = commit.behind_links(path) if path in now else path
        entry = commit.entries.get(source)
        if not (path in now or has_python_suffix(name)) and not (
            entry and may_be_script(name, entry.is_executable) and not os.path.lexists(path)
        ):
            continue
        if not any(is_within(path, start) for start in starts) or is_excluded(project, path):
            continue
        if (root := commit.project_root(os.path.dirname(path))) != project.root:
            nested.add(root)
        elif not is_within(source, commit.top):
            contents[path] = now[path]  # no change to the repository can have touched it
        elif entry and path in now and _is_checkout_of(entry, now[path]):
            contents[path] = now[path]
        elif entry and entry.is_file:
            sources[path] = source
    for path, content in zip(sources, commit.read_all(list(sources.values())), strict=True):
        if path in now or has_python_suffix(os.path.basename(path)) or starts_like_script(content):
            contents[path] = content
    return contents, sorted(nested)


def _template(commit: Commit, project: Project, path: str) -> bytes | None:
    if path not in commit.entries or is_excluded(project, path):
        return None
    entry = commit.entries.get(source := commit.behind_links(path))
    if entry is None or not entry.is_file:
        return None
    if os.path.isfile(source):  # which spares starting git
        with suppress(OSError), open(source, "rb") as stream:
            if _is_checkout_of(entry, content := stream.read(MAX_TEMPLATE_BYTES)):
                return content
    return commit.read(source)


def _is_checkout_of(entry: Entry, content: bytes) -> bool:
    return entry.holds(content) or entry.holds(content.replace(b"\r\n", b"\n"))
