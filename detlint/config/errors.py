"""Mistakes that the user can mend."""

from collections.abc import Iterable


class UsageError(ValueError):
    """Bad settings or arguments. The message is complete, and is shown without a traceback."""


def suggest(word: str, valid: Iterable[str]) -> str:
    """Name the nearest of the valid names."""
    from difflib import SequenceMatcher

    def likeness(name: str) -> float:
        return SequenceMatcher(None, word[:100].lower(), name.lower()).ratio()

    return f"the nearest valid one is {max(valid, key=likeness)!r}"
