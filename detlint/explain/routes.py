"""Following a label back from a sink to each of its causes, across calls and cells."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any, Final, NamedTuple

from detlint.domain import stored, trail
from detlint.domain.labels import DECLARED, NO_STEP, NOWHERE, ORDER_CODES, SET, Label, Site
from detlint.domain.summary import Sink, Store
from detlint.domain.trail import Route, RouteStep, Trail
from detlint.explain.memo import Memo
from detlint.rules.doubts import RENDERED

# What a callee does to an argument is shown if the cause or the way out lies in there.
# Otherwise only the loop is, in which an order takes effect.
_LOOKED_INTO: Final = (trail.REACHED, trail.KEPT)
_TRAILS_KEPT: Final = 512
# Much quicker than `_make`.
_label: Final[Any] = partial(tuple.__new__, Label)
_step: Final[Any] = partial(tuple.__new__, RouteStep)


class _Leg(NamedTuple):
    """The part of a route since it was made or last left a cell."""

    source: Label
    steps: tuple[RouteStep, ...]


class Routes:
    """`evaluation` gives a task's function, its packed trail, and what it read."""

    def __init__(
        self,
        evaluation: Callable[[int], tuple[str, bytes, tuple[int, ...]]],
        stores: Iterable[tuple[int, Store]],
        memo: Memo,
    ) -> None:
        self._memo = memo
        self._evaluation = evaluation
        self._unpacked = lru_cache(maxsize=_TRAILS_KEPT)(Trail)
        self._stored: dict[Site, list[tuple[int, Label]]] = {}
        for task, (site, label) in stores:
            self._stored.setdefault(site, []).append((task, label))

    def to_sink(self, task: int, label: Label, sink: Sink) -> list[Route]:
        """One for each cause."""
        key = task, label, sink
        return self._memo.result(key, lambda: self._to_sink(*key), _routes_from)

    def behind(self, stand_in: Site) -> list[tuple[Label, _Leg]]:
        """What was stored, each by its shortest way through the cells."""
        return self._memo.result(stand_in, lambda: self._behind(stand_in), _causes_from)

    def _to_sink(self, task: int, label: Label, sink: Sink) -> list[Route]:
        source, steps = self._leg(task, label, sink, set())
        stand_in = _stand_in(source)
        if stand_in is None:
            return [Route(label, source, steps, sink)]
        causes = self.behind(stand_in)
        if not causes and not stored.is_stand_in(source.origin):
            made = RouteStep(source.origin, trail.MADE)
            causes = [(source._replace(place=source.origin), _Leg(source, (made,)))]
        if not stored.is_stand_in(label.place):  # it was put in an order after the cell
            return [Route(label, leg.source, leg.steps + steps, sink) for _, leg in causes[:1]]
        return [
            Route(_as_cause(label, cause), leg.source, leg.steps + steps, sink)
            for cause, leg in causes
        ]

    def _behind(self, stand_in: Site) -> list[tuple[Label, _Leg]]:
        found: list[tuple[Label, _Leg]] = []
        queue: list[tuple[Site, Label | None, tuple[RouteStep, ...]]] = [(stand_in, None, ())]
        seen: set[tuple[Site, Site]] = {(stand_in, NOWHERE)}
        for site, placed, later in queue:
            for label, (source, steps) in self._ways_into(site):
                cause = placed or (None if stored.is_stand_in(label.place) else label)
                earlier = _stand_in(source)
                if earlier is None:
                    found.append((cause or label, _Leg(source, steps + later)))
                elif (key := (earlier, cause.place if cause else NOWHERE)) not in seen:
                    seen.add(key)
                    queue.append((earlier, cause, steps + later))
        found.sort(key=lambda each: (each[0].detail == DECLARED, len(each[1].steps), each))
        distinct: dict[Site, tuple[Label, _Leg]] = {}
        for cause, leg in found[:1] if stand_in[1] == SET else found:
            distinct.setdefault(cause.place, (cause, leg))
        return list(distinct.values())

    def _ways_into(self, stand_in: Site) -> list[tuple[Label, _Leg]]:
        def work() -> list[tuple[Label, _Leg]]:
            self._memo.rests_on(stand_in)
            stores = self._stored.get(stand_in, ())
            return [(each, self._leg(task, each, trail.IN_A_CELL, set())) for task, each in stores]

        return self._memo.result((stand_in,), work, _causes_from)

    def _leg(self, task: int, label: Label, sink: Sink | None, seen: set[object]) -> _Leg:
        identifier, edges, reads = self._trail(task)
        backwards: list[RouteStep] = []
        while label.step != NO_STEP:
            edge = (sink and edges.edge_to(label, sink)) or edges.edge_to(label)
            if edge is None or (task, edge) in seen:  # round a recursion; its start is known
                break
            seen.add((task, edge))
            at, inner = (identifier, label.step), edge.inner
            callee = reads[edge.task] if inner else -1
            if edge.kind not in _LOOKED_INTO or edge.before is None:
                backwards.append(RouteStep(at, edge.kind, edge.name, edge.guess))
            inner_sink, sink = sink if edge.kind in _LOOKED_INTO else None, None
            if inner is not None and edge.before is None:
                source, steps = self._leg(callee, inner, inner_sink, seen)
                later = [
                    step
                    for step in reversed(backwards)
                    if step.kind not in _LOOKED_INTO or step.guess
                ]
                return _Leg(source, (*steps, *later))
            if inner is not None:
                if edge.kind in _LOOKED_INTO or inner.place != NOWHERE or inner.doubts & RENDERED:
                    backwards += reversed(self._leg(callee, inner, inner_sink, seen).steps)
                elif label.code in ORDER_CODES:
                    steps = self._leg(callee, inner, None, seen).steps
                    backwards += [step for step in reversed(steps) if step.kind == trail.LOOPED][:1]
                backwards.append(
                    RouteStep((identifier, edge.argument), trail.PASSED, edge.name, edge.guess)
                )
            assert edge.before is not None
            label = edge.before
        if label.slot < 0 and _stand_in(label) is None:
            backwards.append(RouteStep(label.origin, trail.MADE))
        return _Leg(label, tuple(reversed(backwards)))

    def _trail(self, task: int) -> tuple[str, Trail, tuple[int, ...]]:
        self._memo.rests_on(task)
        identifier, packed, reads = self._evaluation(task)
        return identifier, self._unpacked(packed), reads


def _routes_from(plain: Any) -> list[Route]:
    return [
        Route(_label(label), _label(source), tuple(map(_step, steps)), Sink._make(sink))
        for label, source, steps, sink in plain
    ]


def _causes_from(plain: Any) -> list[tuple[Label, _Leg]]:
    return [
        (_label(cause), _Leg(_label(source), tuple(map(_step, steps))))
        for cause, (source, steps) in plain
    ]


def _as_cause(label: Label, cause: Label) -> Label:
    return label._replace(place=cause.place, detail=label.detail or cause.detail)


def _stand_in(source: Label) -> Site | None:
    return next(filter(stored.is_stand_in, (source.place, source.origin)), None)
