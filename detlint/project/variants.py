"""The analyses that a project needs: one, unless its members differ in what the engine is told."""

import os
from typing import NamedTuple

from detlint.causes import Options
from detlint.installed.environment import Environment
from detlint.project.cache import FOLDER_NAME, digest
from detlint.project.packages import environment_for
from detlint.project.scope import Project


class Variant(NamedTuple):
    options: Options
    environment: Environment | None
    stamp: object  # of the environment
    cache_folder: str
    roots: tuple[str, ...]  # of the members that it speaks for


def variants_of(project: Project) -> list[Variant]:
    shared = environment_for(project.root, project.settings, project.overrides)
    shared = shared and shared.beside(project.root)
    folder = os.path.join(project.root, FOLDER_NAME)
    if not project.members:
        return [Variant(project.options(), shared, shared and shared.stamp(), folder, ())]
    groups: dict[tuple[Options, Environment | None], list[str]] = {}
    for member in project.members:
        own = environment_for(member.root, member.settings, member.overrides)
        own = own.beside(project.root) if own else shared
        groups.setdefault((project.options_for(member), own), []).append(member.root)
    variants = []
    for (options, environment), roots in groups.items():
        # The folder itself is the cache of whichever project has that root.
        name = digest(os.path.relpath(roots[0], project.root)).hex()[:8]
        own_folder = folder if roots[0] == project.root else os.path.join(folder, name)
        stamp = environment and environment.stamp()
        variants.append(Variant(options, environment, stamp, own_folder, tuple(roots)))
    return variants
