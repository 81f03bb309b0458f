"""Which place to blame for a cause, and which of its ways out to show."""

from detlint.domain.labels import PASSED_THROUGH, PUT_IN_ORDER, Label, Site
from detlint.domain.summary import (
    ESCAPE,
    Hit,
    Sink,
)

_GUESSES = (PASSED_THROUGH, "stored in")
_FEW_CALLERS = 3
_READABLE = 8  # steps
_SHORT = 5


def blame_busy_helpers(by_place: dict[tuple[str, Site], list[Hit]]) -> None:
    """If many callers give one helper their sets, it takes one change in the helper."""
    callers: dict[Site, list[tuple[str, Site]]] = {}
    for key, hits in by_place.items():
        steps = (step for label, _ in hits for step in label.trace) if key[0] == "DET101" else ()
        helpers = {site for site, note in steps if note == PUT_IN_ORDER}
        if len(helpers) == 1 and key[1] not in helpers:
            callers.setdefault(helpers.pop(), []).append(key)
    for helper, keys in callers.items():
        for key in keys if len(keys) > _FEW_CALLERS else ():
            hits = [(label._replace(detail=""), sink) for label, sink in by_place.pop(key)]
            by_place.setdefault(("DET101", helper), []).extend(hits)


def rank(hit: Hit) -> tuple[object, ...]:
    """The shortest route to an output, or else the surest, followed as far as it goes."""
    label, sink = hit
    if sink.evidence != ESCAPE:
        return 0, len(label.trace), hit
    guesses = sum(note.startswith(_GUESSES) for _, note in label.trace[:-1])
    is_dead_end = "follow" in sink.phrase or "no known reader" in sink.phrase
    is_shown = sink.phrase.endswith(("__str__()", "__repr__()")) or "template" in sink.phrase
    return 1, is_dead_end, guesses, not is_shown, abs(len(label.trace) - _READABLE), hit


def is_credible(label: Label, sink: Sink) -> bool:
    """Losing sight of an order only counts if the route there was plain."""
    is_too_deep = "too deep" in sink.phrase
    has_unknown_callee = sink.phrase.startswith("is passed to") and "." not in sink.phrase
    if not (is_too_deep or (has_unknown_callee and len(label.route) > _SHORT)):
        return True
    sites = [site for site, _ in label.route]
    is_plain = not any(note.startswith(_GUESSES) for _, note in label.route)
    return is_plain and not (is_too_deep and len(set(sites)) < len(sites))
