"""What Python callers use."""

import os
from collections.abc import Iterable

from detlint.causes import CONFIDENCE
from detlint.config.settings import Overrides
from detlint.project.run import Request, run
from detlint.report.finding import Finding

__all__ = ["Finding", "check"]

Path = str | os.PathLike[str]


def check(
    paths: Path | Iterable[Path], *, config: Path | None = None, confidence: str | None = None
) -> list[Finding]:
    """Return what `detlint check` would report for these files and folders.

    `config` names a settings file to use in place of the project's own, and `confidence` the
    lowest level to return. Raises FileNotFoundError for a missing path and ValueError for bad
    settings.
    """
    if confidence is not None and confidence not in CONFIDENCE:
        raise ValueError(f"confidence is one of {', '.join(CONFIDENCE)}, not {confidence!r}")
    given = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    overrides = Overrides(
        config=None if config is None else os.fspath(config), confidence=confidence
    )
    result = run(Request([os.fspath(path) for path in given], overrides))
    return [reported.finding for reported in result.reported]
