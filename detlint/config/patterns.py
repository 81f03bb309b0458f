"""Path patterns, in the syntax of .gitignore."""

import re
from collections.abc import Iterable
from functools import cache

_WILDCARD = re.compile(r"[*?\[\\]")


class Patterns:
    """Raises ValueError for a pattern that is not valid."""

    def __init__(self, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        try:
            self._spec = GitIgnoreSpec.from_lines(lines)
        except re.error as error:
            raise ValueError(str(error)) from error
        # Most paths match no line, which one expression tells far sooner than a loop over all.
        expressions = [getattr(pattern, "regex", None) for pattern in self._spec.patterns]
        joined = "|".join(expression.pattern for expression in expressions if expression)
        self._any_line = re.compile(re.sub(r"\(\?P<\w+>", "(?:", joined))

    def verdict(self, path: str) -> bool | None:
        """True if matched, False if taken back by a `!` line. A folder's path ends in a slash."""
        return self._spec.check_file(path).include if self._any_line.search(path) else None


@cache
def compile_patterns(lines: tuple[str, ...]) -> Patterns:
    return Patterns(lines)


def matches(lines: tuple[str, ...], path: str) -> bool:
    return bool(lines and compile_patterns(lines).verdict(path))


def is_glob(path: str) -> bool:
    return _WILDCARD.search(path) is not None


def escape(path: str) -> str:
    return _WILDCARD.sub(r"\\\g<0>", path)


def fixed_folder(glob: str) -> str:
    """The folder that holds everything which an anchored glob can match."""
    return _WILDCARD.split(glob)[0].rpartition("/")[0]
