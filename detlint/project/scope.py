"""Which projects the given paths belong to."""

import errno
import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from detlint.causes import Options
from detlint.config.files import DISK, PYPROJECT, Disk, find_project_root, is_home, settings_for
from detlint.config.paths import absolute, is_within, relative
from detlint.config.patterns import leaves_out
from detlint.config.settings import Overrides, Settings
from detlint.project.links import Links
from detlint.rules import DEFAULT_CODES


class Project(NamedTuple):
    """All paths are absolute."""

    root: str
    settings: Settings
    targets: tuple[str, ...]  # the paths that were asked for
    extent: tuple[str, ...]  # what is analysed whichever paths are asked for
    overrides: Overrides
    members: tuple["Project", ...] = ()  # if it is a workspace, whose root may be none of theirs

    def owner(self, path: str) -> "Project":
        """The project whose settings govern a path."""
        if not self.members:
            return self
        holders = [member for member in self.members if is_within(path, member.root)]
        return max(holders, key=lambda member: len(member.root), default=self)

    def options_for(self, member: "Project") -> Options:
        """Of the whole workspace. What a member declares about its own code holds for all."""
        options = member.options()
        roots = [
            r
            for each in self.members
            for r in (*each.extent, each.root, os.path.join(each.root, "src"))
        ]
        shared = {
            field: {
                entry
                for each in self.members
                for entry in getattr(each.settings, field)
                if each is member or each.defines(entry if isinstance(entry, str) else entry[0])
            }
            for field in ("outputs", "sanitizers", "sources", "unordered_types")
        }
        return options._replace(
            codes=tuple(sorted({*options.codes, *DEFAULT_CODES})),
            import_roots=tuple(
                dict.fromkeys(relative(root, self.root) for root in roots if os.path.isdir(root))
            ),
            root_name=os.path.basename(self.root),
            **{field: tuple(sorted(entries)) for field, entries in shared.items()},
        )

    def defines(self, dotted: str) -> bool:
        top, dot, _ = dotted.partition(".")
        folders = (*self.extent, self.root, os.path.join(self.root, "src"))
        paths = (os.path.join(folder, top + suffix) for folder in folders for suffix in ("", ".py"))
        return bool(dot) and any(map(os.path.exists, paths))

    def options(self) -> Options:
        settings = self.settings
        folders = (path for path in self.extent if path != self.root and not os.path.isfile(path))
        return Options(
            codes=settings.codes,
            outputs=settings.outputs,
            sanitizers=settings.sanitizers,
            sources=settings.sources,
            unordered_types=settings.unordered_types,
            volatile_keys=settings.volatile_keys,
            import_roots=tuple(relative(folder, self.root) for folder in folders),
            root_name=os.path.basename(self.root),
        )


def find_projects(
    paths: Iterable[str], overrides: Overrides, unsaved: Collection[str] = ()
) -> list[Project]:
    """Group paths by project. Those in `unsaved` need not exist."""
    targets: dict[str | None, list[str]] = {}
    roots: dict[str, str | None] = {}
    for given in paths:
        if not os.path.lexists(given) and given not in unsaved:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), given)
        path = os.path.abspath(given)
        if (folder := _folder_of(path)) not in roots:
            roots[folder] = find_project_root(folder)
        targets.setdefault(roots[folder], []).append(path)
    projects = [
        marked_project(root, found, overrides) if root else _loose_project(found, overrides)
        for root, found in targets.items()
    ]
    return sorted(projects, key=lambda project: project.root)


def with_members(
    project: Project, others: Iterable[Project], paths: Iterable[str], links: Links
) -> Project:
    """The workspace that a project belongs to, if any. `others` and `paths` are the whole run's."""
    if not os.path.isfile(os.path.join(project.root, PYPROJECT)):
        return project
    roots = links.members(project.root)
    if len(roots) < 2:
        return project
    named = {each.root: each for each in (*others, project) if not each.members}
    members = [named.get(root) or marked_project(root, (), project.overrides) for root in roots]
    members = [each for each in members if not _is_left_out(each, members)]
    if len(members) < 2 or project not in members:
        return project
    holding = [path for path in paths if any(is_within(each.root, path) for each in members)]
    return workspace_of(members, holding)


def _is_left_out(member: Project, members: list[Project]) -> bool:
    """By the settings of a member that holds it."""
    return any(
        leaves_out(each.settings.exclude, relative(member.root, each.settings.base), True)
        for each in members
        if each.settings.exclude and each is not member and is_within(member.root, each.root)
    )


def workspace_of(members: list[Project], more_targets: Iterable[str] = ()) -> Project:
    root = os.path.commonpath([member.root for member in members])
    targets = {*more_targets, *(target for member in members for target in member.targets)}
    extent = tuple(path for member in members for path in member.extent)
    first = members[0]
    settings = first.settings if first.root == root else first.overrides.applied_to(Settings(root))
    return Project(root, settings, tuple(sorted(targets)), extent, first.overrides, tuple(members))


def marked_project(
    root: str, targets: Iterable[str], overrides: Overrides, disk: Disk = DISK
) -> Project:
    settings = settings_for(root, overrides, disk)
    src = [absolute(entry, settings.base) for entry in settings.src]
    extent = tuple(path for path in src if is_within(path, root)) or (root,)
    return Project(root, settings, tuple(sorted(set(targets))), extent, overrides)


def _loose_project(targets: list[str], overrides: Overrides) -> Project:
    """With no folder marked as a project: the given paths and the packages that they lie in."""
    extent = sorted({outermost_package(target) for target in targets})
    root = os.path.commonpath([_folder_of(path) for path in extent])
    working = os.getcwd()
    # Ids, the cache and a new settings file are then the same whichever paths are given.
    if is_within(root, working) and not is_home(working) and os.path.dirname(working) != working:
        root = working
    project = marked_project(root, targets, overrides)
    return project if project.settings.src else project._replace(extent=tuple(extent))


def outermost_package(path: str) -> str:
    outermost = path
    while (parent := os.path.dirname(path)) != path and not is_home(parent):
        if os.path.isfile(os.path.join(parent, "__init__.py")):
            outermost = parent
        elif outermost != path or os.path.isfile(os.path.join(path, "__init__.py")):
            break  # one folder without __init__.py may lie between a file and its package
        path = parent
    return outermost


def _folder_of(path: str) -> str:
    return path if os.path.isdir(path) else os.path.dirname(path)
