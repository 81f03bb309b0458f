"""Path patterns, in the syntax of .gitignore."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

_WILDCARD = re.compile(r"[*?\[\\]")
_TRAILING_SPACES = re.compile(r"((?:\\.|[^\\])*?) *", re.DOTALL)
# Put after every pattern and path, so that a pattern for a folder does not match what lies in it.
_END = "/\0"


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


class IgnoreRules:
    """Judges each step of a path by itself, as git does. Lines that are not valid are skipped."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._rules: list[tuple[re.Pattern[str], bool, bool]] = []  # the last line first
        for line in lines:
            if (found := _TRAILING_SPACES.fullmatch(line)) and not line.startswith("#"):
                self._add(found[1])

    def _add(self, line: str) -> None:
        from pathspec import GitIgnoreSpec

        glob = line.removeprefix("!").removesuffix("/")
        if not glob.strip("/"):
            return
        glob = "/" + glob.removeprefix("/") if "/" in glob else "**/" + glob
        glob += "/*" * glob.endswith("/**")
        with suppress(ValueError, re.error):
            [pattern] = GitIgnoreSpec.from_lines([glob + _END]).patterns
            if expression := getattr(pattern, "regex", None):
                self._rules.insert(0, (expression, not line.startswith("!"), line.endswith("/")))

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if matched, and False if taken back by a `!` line."""
        for expression, ignores, needs_folder in self._rules if path else ():
            if (is_folder or not needs_folder) and expression.match(path + _END):
                return ignores
        return None


@cache
def _ignore_rules(lines: tuple[str, ...]) -> IgnoreRules:
    return IgnoreRules(lines)


def leaves_out(lines: tuple[str, ...], path: str, is_folder: bool = False) -> bool:
    """Whether git would ignore the path, or a folder that holds it, under these lines."""
    while lines and path and not path.endswith(".."):
        if _ignore_rules(lines).verdict(path, is_folder):
            return True
        path, is_folder = path.rpartition("/")[0], True
    return False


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
