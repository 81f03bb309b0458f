"""Paths for a code host, which can show a file's lines under its real name only."""

import os

from detlint.causes import Step
from detlint.config.files import find_repository
from detlint.config.paths import absolute, is_within, relative
from detlint.report.wording import Reported


def real_path(item: Reported, step: Step, start: str | None = None) -> str:
    """From `start` or the working folder. A link that leaves the repository stays as it is."""
    path = absolute(step.path, item.root)
    real, top = os.path.realpath(path), os.path.realpath(find_repository(item.root) or item.root)
    start = start or os.getcwd()
    if is_within(real, top) and os.path.exists(real):
        path, start = real, os.path.realpath(start)
    return relative(path, start) or "."
