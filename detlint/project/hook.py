"""From the files that a commit changes to the paths worth checking."""

import os
from collections.abc import Iterable
from functools import cache

from detlint.config.files import OWN_FILE, PYPROJECT, find_project_root, settings_for
from detlint.config.settings import Overrides, Settings
from detlint.project.file_kinds import is_python, is_template


def hook_paths(changed: Iterable[str], overrides: Overrides) -> list[str]:
    """Python files and templates stand for themselves, and settings for all that they govern."""

    @cache
    def settings_in(folder: str) -> Settings:
        root = find_project_root(folder) or folder
        return settings_in(root) if root != folder else settings_for(root, overrides)

    paths = []
    for path in changed:
        if os.path.isdir(path) or not os.path.lexists(path) or is_python(path):
            paths.append(path)
        elif overrides.config and os.path.realpath(path) == os.path.realpath(overrides.config):
            paths.append(".")
        elif os.path.basename(path) in (OWN_FILE, PYPROJECT):
            paths.append(os.path.dirname(path) or ".")
        else:
            settings = settings_in(os.path.dirname(os.path.abspath(path)))
            if settings.allowlist and settings.allowlist.file == os.path.abspath(path):
                paths.append(settings.base)
            elif is_template(path):
                paths.append(path)
    return paths
