"""Finds through which callers a guilty line matters, and where its set was made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Final

from detlint.verify.blame.bisection import grouped, guilty_in, one_of
from detlint.verify.blame.trials import Trials, Unrepeatable
from detlint.verify.pins import SET, UNSHARED, Context, Pins, Place, Site
from detlint.verify.runner import Observation

# Contexts that part only beyond this many callers are not worth the runs to tell apart.
_NEAREST: Final = 3
# For a set that a dataclass or `copy` made. Each frame slows every allocation.
_FRAMES_PAST_HELPERS: Final = 5


@dataclass(frozen=True)
class Origin:
    function: str
    is_programs: bool  # and not the standard library's
    flavour: str
    made: Place | None
    callers: tuple[Place, ...]
    run: Observation  # with the line flipped, and its copies kept


def trace_origin(
    trials: Trials, site: Site, flipped: Pins, unflipped: Pins, background: int
) -> Origin:
    watching = replace(flipped, watched=site, otherwise=background, maker_frames=1)
    run = trials.repeat(watching, like=flipped, keep=True)
    if site[0] == SET and not any(Context(*row[1]).made for row in run.trace):
        watching = replace(watching, maker_frames=_FRAMES_PAST_HELPERS)
        run = trials.repeat(watching, like=flipped, keep=True)
    marks: dict[Context, set[int]] = {}
    details = {}
    for _, context, mark, detail in run.trace:
        marks.setdefault(Context(*context), set()).add(mark)
        details[Context(*context)] = detail
    contexts = list(marks)
    if not contexts:
        raise Unrepeatable  # The flip made a difference, and yet its line was not reached.
    if len({(context.callers[:_NEAREST], context.made) for context in contexts}) > 1:
        contexts = _guilty_contexts(trials, watching, unflipped, marks) or contexts
    function, is_programs, flavour = details[contexts[0]]
    makers = {context.made for context in contexts}
    levels = zip(*(context.callers for context in contexts), strict=False)
    shared = tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
    made = makers.pop() if len(makers) == 1 else None
    return Origin(function, is_programs, flavour, made, shared, run)


def _guilty_contexts(
    trials: Trials, watching: Pins, unflipped: Pins, marks: dict[Context, set[int]]
) -> list[Context]:
    # Tracing allocations is slow, and needless where the callers tell the contexts apart.
    needs_makers = len({context.callers for context in marks}) < len(marks)

    def changes(contexts: Sequence[Context]) -> bool:
        if len(contexts) == len(marks):
            return True
        only = tuple(c if needs_makers else c._replace(made=None) for c in contexts)
        frames = watching.maker_frames if needs_makers else 0
        run = trials.result(replace(watching, only=only, maker_frames=frames))
        return run.digests != trials.result(unflipped).digests

    groups = grouped(marks, lambda context: marks[context] - {UNSHARED})
    index = one_of(groups, changes)
    return [] if index is None else guilty_in(groups[index], changes)[-1:]
