"""From the files that a commit changes to the paths worth checking."""

import os
from collections.abc import Iterable

from detlint.config.files import OWN_FILE, PYPROJECT
from detlint.config.settings import Overrides
from detlint.project.file_kinds import is_python


def hook_paths(changed: Iterable[str], overrides: Overrides) -> list[str]:
    """Python files stand for themselves, and settings for all that they govern."""
    paths = []
    for path in changed:
        if os.path.isdir(path) or not os.path.lexists(path) or is_python(path):
            paths.append(path)
        elif overrides.config and os.path.realpath(path) == os.path.realpath(overrides.config):
            paths.append(".")
        elif os.path.basename(path) in (OWN_FILE, PYPROJECT):
            paths.append(os.path.dirname(path) or ".")
    return paths
