"""Mistakes that the user can mend, and the words for any failure."""

import os
from collections.abc import Iterable


class UsageError(ValueError):
    """Bad settings or arguments. The message is complete, and is shown without a traceback."""


def suggest(word: str, valid: Iterable[str]) -> str:
    """Name the nearest of the valid names."""
    from difflib import SequenceMatcher

    def likeness(name: str) -> float:
        return SequenceMatcher(None, word[:100].lower(), name.lower()).ratio()

    return f"the nearest valid one is {max(valid, key=likeness)!r}"


def describe(error: Exception) -> str:
    """One line, in place of a traceback."""
    if isinstance(error, UsageError):
        return str(error)
    if isinstance(error, OSError):
        reason = error.strerror or str(error)
        return reason if error.filename is None else f"{error.filename}: {reason}"
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return (
        f"internal error at {os.path.basename(frame.filename)}:{frame.lineno}: "
        f"{type(error).__name__}: {error} (PYTHONDEVMODE=1 shows the details)"
    )
