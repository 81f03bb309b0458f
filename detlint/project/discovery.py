"""Listing the Python files of a project."""

import os
from typing import Final, NamedTuple

from detlint.config.files import PROJECT_MARKERS, is_home
from detlint.config.paths import is_within, relative
from detlint.config.patterns import leaves_out
from detlint.project.file_kinds import is_python, is_template
from detlint.project.git import GitError, repository_of
from detlint.project.gitignore import Ignores, ignore_files_above, listed_by_git
from detlint.project.scope import Project

_TOOL_FOLDERS: Final = frozenset(
    {
        *(".bzr", ".git", ".hg", ".jj", ".svn"),
        *(".direnv", ".eggs", ".nox", ".pixi", ".pyenv", ".tox", ".venv", "venv"),
        *(".cache", ".detlint_cache", ".hypothesis", ".ipynb_checkpoints", ".mypy_cache"),
        *(".pytest_cache", ".pytype", ".ruff_cache", "__pycache__"),
        *("__pypackages__", "dist-packages", "node_modules", "site-packages"),
    }
)
_BUILD_FOLDERS: Final = frozenset({"_build", "build", "dist"})  # at the top of a project only
_ENVIRONMENT_MARKERS: Final = ("pyvenv.cfg", "conda-meta")


class Listing(NamedTuple):
    files: tuple[str, ...]  # relative to the root, sorted
    nested: tuple[str, ...]  # the roots of projects inside this one
    unreadable: dict[str, str]  # folder -> why
    warnings: tuple[str, ...] = ()
    others: tuple[str, ...] = ()  # all other files, any of which may be a template


def discover(project: Project) -> Listing:
    if project.members:
        return _of_workspace(project)
    walk = _Walk(project)
    for path in starting_points(project):
        walk.start_at(path)
    walk.follow_links()
    files = sorted(relative(path, project.root) for path in walk.files)
    nested, warnings = tuple(sorted(walk.nested)), tuple(sorted(walk.warnings))
    inside = os.path.join(project.root, "")
    others = sorted(path.removeprefix(inside).replace(os.sep, "/") for path in walk.others)
    return Listing(tuple(files), nested, walk.unreadable, warnings, tuple(others))


def _of_workspace(workspace: Project) -> Listing:
    whole = Listing((), (), {})
    roots = {member.root for member in workspace.members}
    for member in workspace.members:
        own = discover(member)
        start = relative(member.root, workspace.root)
        start += "/" * bool(start)
        whole = Listing(
            tuple(sorted({*whole.files, *(start + name for name in own.files)})),
            tuple(sorted({*whole.nested, *own.nested} - roots)),
            whole.unreadable | {start + name: why for name, why in own.unreadable.items()},
            tuple(sorted({*whole.warnings, *own.warnings})),
            tuple(sorted({*whole.others, *(start + name for name in own.others)})),
        )
    return whole


def starting_points(project: Project) -> list[str]:
    # A path that holds `src`, such as ".", is narrowed by it. Any other is analysed.
    extent = project.extent
    return [*extent, *(t for t in project.targets if not any(is_within(p, t) for p in extent))]


def is_excluded(project: Project, path: str, is_folder: bool = False) -> bool:
    """Excluded paths stay out even when named, so that a hook agrees with a full run."""
    settings, flags = project.owner(path).settings, project.overrides.exclude
    if settings.exclude and leaves_out(settings.exclude, relative(path, settings.base), is_folder):
        return True
    return bool(flags) and leaves_out(flags, relative(path, os.getcwd()), is_folder)


class _Walk:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files: set[str] = set()
        self.others: set[str] = set()
        self.nested: set[str] = set()
        self.unreadable: dict[str, str] = {}
        self.warnings: set[str] = set()
        self._folders: set[str] = set()
        self._links: list[tuple[str, Ignores]] = []

    def start_at(self, path: str) -> None:
        is_folder = os.path.isdir(path)
        if is_excluded(self.project, path, is_folder):
            return
        if not is_folder:
            (self.others if is_template(path) else self.files).add(path)
        elif path not in self._folders:
            self._descend(path, self._ignores_at(path), named=True)

    def _ignores_at(self, start: str) -> Ignores:
        try:
            if (listed := listed_by_git(start)) is not None:
                return listed.only_tracked() if self.project.overrides.hook else listed
        except GitError as error:
            marker = os.path.join(repository_of(start) or start, ".git")
            is_pointer = os.path.isfile(marker) and os.path.getsize(marker)  # as in a worktree
            if is_pointer or os.path.exists(os.path.join(marker, "index")):
                self.warnings.add(f"tracked files that .gitignore matches are left out: {error}")
        return ignore_files_above(start, self.project.root)

    def follow_links(self) -> None:
        """Links come last, and are followed only to what has not been seen under its own name."""
        if not self._links:
            return
        seen = {_identity(path) for path in self._folders | self.files}
        while self._links:
            path, ignores = self._links.pop(0)
            real = os.path.realpath(path)
            if not os.path.exists(path):
                self.files.add(path)  # to be reported as unreadable
            elif _identity(path) in seen or is_within(os.path.realpath(self.project.root), real):
                continue
            elif os.path.isdir(path):
                self._descend(path, ignores.beyond(path), named=False, seen=seen)
            else:
                seen.add(_identity(path))
                self.files.add(path)

    def _descend(
        self, start: str, ignores: Ignores, named: bool, seen: set[object] | None = None
    ) -> None:
        pending = [(start, ignores)]
        while pending:
            folder, ignores = pending.pop()
            if seen is not None:
                if _identity(folder) in seen:
                    continue
                seen.add(_identity(folder))
            entries = self._list(folder)
            if not (named and folder == start):
                if self._belongs_to_a_tool(folder, entries):
                    if not ignores.tracks(folder):
                        continue
                    ignores = ignores.only_tracked()
                if not entries.keys().isdisjoint(PROJECT_MARKERS) and not is_home(folder):
                    self.nested.add(folder)
                    continue
            self._folders.add(folder)
            if ".gitignore" in entries:
                ignores = ignores.entering(folder)
            for name in sorted(entries):
                entry = entries[name]
                is_link = entry.is_symlink()
                is_folder = os.path.isdir(entry.path) if is_link else entry.is_dir()
                if ignores.hides(entry.path, is_folder):
                    continue
                if not (is_folder or is_python(entry.path)):
                    self.others.add(entry.path)
                    continue
                if not self._wants(entry.path, is_folder, ignores):
                    continue
                if is_link:
                    self._links.append((entry.path, ignores))
                elif is_folder:
                    pending.append((entry.path, ignores))
                elif entry.is_file():
                    self.files.add(entry.path)
                    if seen is not None:
                        seen.add(_identity(entry.path))

    def _list(self, folder: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return {entry.name: entry for entry in entries}
        except OSError as error:
            self.unreadable[relative(folder, self.project.root)] = error.strerror or str(error)
            return {}

    def _belongs_to_a_tool(self, folder: str, entries: dict[str, os.DirEntry[str]]) -> bool:
        return not entries.keys().isdisjoint(_ENVIRONMENT_MARKERS) or self._is_tools(folder)

    def _wants(self, path: str, is_folder: bool, ignores: Ignores) -> bool:
        if is_folder and self._is_tools(path) and not ignores.tracks(path):
            return False
        return not is_excluded(self.project, path, is_folder)

    def _is_tools(self, folder: str) -> bool:
        name = folder.rpartition(os.sep)[2]
        if name in _BUILD_FOLDERS:
            if (parent := os.path.dirname(folder)) != self.project.root or _is_package(parent):
                return False
        elif name not in _TOOL_FOLDERS:
            return False
        return not _is_package(folder)


def _is_package(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "__init__.py"))


def _identity(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return path
    return status.st_dev, status.st_ino
