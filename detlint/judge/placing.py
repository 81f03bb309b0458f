"""Which place to blame for a cause, and how far that is from where it gets out."""

from typing import Final

from detlint.domain import trail
from detlint.domain.labels import Site
from detlint.domain.trail import Route

_FEW_CALLERS: Final = 3


def functions_on(route: Route) -> int:
    return len({step.site[0] for step in route.steps} | {route.sink.site[0]})


def blame_busy_helpers(by_place: dict[tuple[str, Site], list[Route]]) -> None:
    """If many callers give one helper their sets, it takes one change in the helper."""
    callers: dict[Site, list[tuple[str, Site]]] = {}
    for key, routes in by_place.items():
        steps = (step for route in routes for step in route.steps) if key[0] == "DET101" else ()
        helpers = {step.site for step in steps if step.kind == trail.ORDERED}
        if len(helpers) == 1 and key[1] not in helpers:
            callers.setdefault(helpers.pop(), []).append(key)
    for helper, keys in callers.items():
        for key in keys if len(keys) > _FEW_CALLERS else ():
            routes = [r._replace(label=r.label._replace(detail="")) for r in by_place.pop(key)]
            by_place.setdefault(("DET101", helper), []).extend(routes)
