"""What analysing a project's files comes to, and its form in the cache."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from detlint.causes import Cause, cause_from, plain_cause
from detlint.ir.module import Comment
from detlint.project.worker import Refusal


class Outcome(NamedTuple):
    causes: list[Cause]
    comments: dict[str, tuple[Comment, ...]]
    refusals: dict[str, Refusal]
    unmatched_names: tuple[tuple[str, str], ...] = ()  # of the settings, each with its warning
    keys: Mapping[str, tuple[str, ...]] = {}  # of the code in each file
    templates: tuple[str, ...] = ()  # the files in use
    loans: Mapping[Any, Any] = {}  # all that it depends on of the shelf


def plain_outcome(outcome: Outcome) -> tuple[Any, ...]:
    """Without named tuples, which marshal refuses."""
    comments = {path: tuple(map(tuple, found)) for path, found in outcome.comments.items()}
    return list(map(plain_cause, outcome.causes)), comments, *outcome[2:]


def outcome_from(causes: Any, comments: Any, *plain: Any) -> Outcome:
    named = {path: tuple(map(Comment._make, found)) for path, found in comments.items()}
    return Outcome(list(map(cause_from, causes)), named, *plain)
