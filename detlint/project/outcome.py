"""What analysing a project's files comes to, and its form in the cache."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Final, NamedTuple

from detlint.causes import Cause, Exit, Step
from detlint.ir.module import Comment
from detlint.project.worker import Refusal

_step: Final[Any] = partial(tuple.__new__, Step)  # much quicker than `_make`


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
    causes = [_rebuilt(cause, tuple, tuple, tuple) for cause in outcome.causes]
    comments = {path: tuple(map(tuple, found)) for path, found in outcome.comments.items()}
    return causes, comments, *outcome[2:]


def outcome_from(causes: Any, comments: Any, *plain: Any) -> Outcome:
    return Outcome(
        [_rebuilt(cause, Cause._make, Exit._make, _step) for cause in causes],
        {path: tuple(map(Comment._make, found)) for path, found in comments.items()},
        *plain,
    )


def _rebuilt(fields: Any, as_cause: Any, as_exit: Any, as_step: Any) -> Any:
    def way_out(fields: Any) -> Any:
        old = Exit._make(fields)
        trace, handed = tuple(map(as_step, old.trace)), tuple(map(as_step, old.handed))
        return as_exit(old._replace(trace=trace, handed=handed))

    old = Cause._make(fields)
    return as_cause(old._replace(place=as_step(old.place), exits=tuple(map(way_out, old.exits))))
