"""The words for each step of a route. `{}` stands for the source text at the step."""

from typing import Final

from detlint.domain import labels, trail
from detlint.domain.labels import Label, Site
from detlint.domain.trail import Route, RouteStep
from detlint.rules.doubts import GUESSES, names_of

_MAX_STEPS: Final = 32
_STEPS: Final = {
    trail.ORDERED: "`{}` is put in an order",
    trail.TIED: "`{}` leaves ties",
    trail.LOOPED: "`{}` is looped over",
    trail.REPEATED: "done once for each item",
    trail.ADDED: "added to once for each item",
    trail.YIELDED_EACH: "yielded for each item",
    trail.YIELDED: "yielded",
    trail.RETURNED: "returned",
    trail.RAISED: "raised",
    trail.STORED: "stored in `NAME`",
    trail.READ: "read from `NAME`",
    trail.THROUGH_UNKNOWN: "passed through NAME()",
    trail.PASSED: "passed to NAME()",
    trail.RESULT: "comes from NAME()",
    trail.RENDERED: "rendered by NAME",
    trail.CHANGED: "changed by NAME()",
    trail.THROWN: "raised by NAME()",
    trail.REACHED: "happens in NAME()",
    trail.KEPT: "happens in NAME()",
}
_SOURCES: Final = {
    "DET101": "`{}` has a set's order",
    "DET102": "`{}` lists in the file system's order",
    "DET103": "`{}` gives results as they finish",
    "DET104": "`{}` leaves ties",
    "DET105": "`{}` has a dict's order",
    "DET106": "`{}` has no ORDER BY",
    "DET201": "`{}` is random",
    "DET202": "`{}` makes a new uuid",
    "DET203": "`{}` reads a clock",
    "DET204": "`{}` is salted per process",
    "DET205": "`{}` differs per process",
    "DET206": "`{}` stamps the time",
    "DET207": "`{}` depends on the machine",
}
_SOURCES_BY_DETAIL: Final = {
    labels.DECLARED: "`{}` is declared a set",
    labels.DEFAULT_REPR: "the default repr of `{}` holds an address",
    labels.IGNORED_SEED: "`{}` is not given the seed",
    labels.SHARED: "`{}` runs side by side with other workers",
}


def notes_of(route: Route) -> list[tuple[Site, str]]:
    """From the source to the sink, with one note for a site that several steps share."""
    steps: list[RouteStep] = []
    for step in route.steps:
        if not steps or steps[-1].site != step.site or step.guess & ~steps[-1].guess:
            steps.append(step)
    if len(steps) > 1 and steps[-1].site == route.sink.site and not steps[-1].guess:
        steps.pop()
    if len(steps) > _MAX_STEPS:
        head, tail = steps[: _MAX_STEPS // 2], steps[-_MAX_STEPS // 2 :]
        middle = steps[len(head) : -len(tail)]
        steps = [*head, *[s for s in middle if s.guess or s.site == route.label.place], *tail]
    notes = [(step.site, _note(step, route.source)) for step in steps]
    return [*notes, (route.sink.site, route.sink.phrase)]


def _note(step: RouteStep, source: Label) -> str:
    if step.kind == trail.MADE:
        usual = "`{}` is a set" if source.level == labels.SET else _SOURCES.get(source.code)
        return _SOURCES_BY_DETAIL.get(source.detail) or usual or "`{}` is unstable"
    note = _STEPS[step.kind].replace("NAME", step.name)
    if step.kind == trail.PASSED and step.name.startswith("the "):  # no function's name
        note = note.removesuffix("()")
    guesses = names_of(step.guess & GUESSES)
    return f"{note} (a guess: {', '.join(guesses)})" if guesses else note
