"""Which projects the given paths belong to."""

import errno
import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from detlint.causes import Options
from detlint.config.files import DISK, Disk, find_project_root, is_home, settings_for
from detlint.config.paths import absolute, is_within, relative
from detlint.config.settings import Overrides, Settings


class Project(NamedTuple):
    """All paths are absolute."""

    root: str
    settings: Settings
    targets: tuple[str, ...]  # the paths that were asked for
    extent: tuple[str, ...]  # what is analysed whichever paths are asked for
    overrides: Overrides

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
