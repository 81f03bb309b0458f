"""Telling a route through a template without the steps that have no place in a file."""

from detlint.domain.trail import RETURNED, Route
from detlint.ir.templates import is_literal, is_template


def as_written(route: Route) -> Route:
    """A template has no `return`, and one in a string has no lines of its own."""
    steps = tuple(
        step
        for step in route.steps
        if not (is_template(step.site[0]) and (step.kind == RETURNED or is_literal(step.site[0])))
    )
    if len(steps) == len(route.steps) and not is_literal(route.sink.site[0]):
        return route
    first = next((at for at, step in enumerate(route.steps) if is_literal(step.site[0])), 0)
    entry = steps[: max(first, 1)][-1].site if steps else route.sink.site
    label, sink = route.label, route.sink
    return route._replace(
        label=label._replace(place=entry) if is_literal(label.place[0]) else label,
        sink=sink._replace(site=entry) if is_literal(sink.site[0]) else sink,
        steps=steps,
    )
