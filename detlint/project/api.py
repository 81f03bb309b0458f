"""What Python callers use."""

import os
from collections.abc import Iterable

from detlint.config.settings import Overrides
from detlint.project.run import Request, run
from detlint.report.finding import Finding

__all__ = ["Finding", "check"]

Path = str | os.PathLike[str]


def check(paths: Path | Iterable[Path], *, config: Path | None = None) -> list[Finding]:
    """Return what `detlint check` would report for these files and folders.

    `config` names a settings file to use in place of the project's own. Raises FileNotFoundError
    for a missing path and ValueError for bad settings.
    """
    given = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    overrides = Overrides(config=None if config is None else os.fspath(config))
    result = run(Request([os.fspath(path) for path in given], overrides))
    return [reported.finding for reported in result.reported]
