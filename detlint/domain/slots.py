"""Swapping a caller's labels for numbered slots, so that one summary serves many callers."""

from detlint.domain.labels import (
    DECLARED,
    NO_STEP,
    NOWHERE,
    ORDER,
    SET,
    Label,
    Labels,
    Site,
    normalise,
)
from detlint.domain.shapes import has_one_shape, map_labels
from detlint.domain.summary import LIGHT, Sink, Summary
from detlint.domain.trail import Edge, Trail
from detlint.domain.values import Value, make
from detlint.ir.templates import is_template_file
from detlint.rules.doubts import (
    CALL_BY_NAME,
    CALLER_GUESSED,
    GUESSES,
    MIXED_ONCE,
    THROUGH_UNKNOWN,
    weight_of,
    with_doubt,
)


class Slots:
    """The labels behind each slot of one call, and the way back from the callee's labels."""

    __slots__ = ("_callee", "_guess", "_slots", "_trail", "task")

    def __init__(self, trail: Trail, callee: str, guess: int) -> None:
        self._trail = trail
        self._callee = callee
        self._guess = guess  # the doubt that this is the function that is called
        self.task = -1
        # The labels, the argument's site, and whether a finding on the set belongs at that site.
        self._slots: list[tuple[list[Label], Site, bool]] = []

    def abstract(self, value: Value, site: Site, blames_caller: bool) -> Value:
        if not value.tainted:
            return value
        return make(
            value.kind,
            value.constant,
            value.refs,
            value.labels and self._stand_ins(value.labels, site, blames_caller),
            value.item and self.abstract(value.item, site, blames_caller),
            value.key and self.abstract(value.key, site, blames_caller),
            tuple(
                [
                    (name, self.abstract(part, site, blames_caller and name[0] in "[#"))
                    for name, part in value.fields
                ]
            ),
        )

    def _stand_ins(self, labels: Labels, site: Site, blames_caller: bool) -> Labels:
        groups: dict[tuple[int, str], list[Label]] = {}
        for label in labels:
            groups.setdefault((label.level, label.code), []).append(label)
        stand_ins = []
        for (level, code), group in groups.items():
            slot = (group, site, blames_caller)
            if slot not in self._slots:  # the parts of a document mostly have the same labels
                self._slots.append(slot)
            least = min([weight_of((each.doubts | self._guess) & GUESSES) for each in group])
            doubts = CALLER_GUESSED * (least >= 2)
            number = self._slots.index(slot)
            stand_ins.append(Label(level, code, number, NOWHERE, "", doubts, NOWHERE, NO_STEP))
        return tuple(stand_ins)

    def expand(self, label: Label, site: int, kind: int, sink: Sink | None = None) -> list[Label]:
        """The callee's label as the caller's, one step on."""
        if label.slot < 0:
            moved = label.moved(site, self._guess)
            edge = Edge(moved.doubts, self._guess, kind, self._callee, None, self.task, label)
            self._trail.link(moved, edge, sink)
            return [moved]
        actuals, given, blames_caller = self._slots[label.slot]
        # What comes back from a wrong guess would have come back from unknown code too.
        guess = self._guess if sink else THROUGH_UNKNOWN * bool(self._guess & CALL_BY_NAME)
        found = []
        for actual in actuals:
            if not sink and label.step == NO_STEP:  # the callee left it where it was
                found.append(_filled(label, actual, None).moved(actual.step))
                continue
            filled = _filled(label, actual, given if blames_caller else None).moved(site, guess)
            edge = Edge(
                filled.doubts, guess, kind, self._callee, actual, self.task, label, given[1]
            )
            self._trail.link(filled, edge, sink)
            found.append(filled)
        return found

    def expand_all(self, labels: Labels, site: int, kind: int) -> Labels:
        return normalise([new for label in labels for new in self.expand(label, site, kind)])

    def restore_from(self, callee: Summary, value: Value, site: int, kind: int) -> Value:
        """For a result, or an argument as the call leaves it."""
        if (
            not value.unstable
            or has_one_shape(value)
            or (callee.weight <= LIGHT and not callee.is_recursive)
        ):
            return self.restore(value, site, kind)
        return map_labels(
            value,
            lambda label: [
                each.doubted(MIXED_ONCE * (each.level > ORDER and label.step != NO_STEP))
                for each in self.expand(label, site, kind)
            ],
        )

    def restore(self, value: Value, site: int, kind: int, sink: Sink | None = None) -> Value:
        return map_labels(value, lambda label: self.expand(label, site, kind, sink))


def _filled(label: Label, actual: Label, blamed: Site | None) -> Label:
    place, detail = actual.place, actual.detail
    if label.place != NOWHERE:
        place = label.place
        detail = DECLARED if actual.detail == DECLARED else label.detail
        ordered_by_helper = actual.level == SET and label.code == actual.code
        stays = label.detail == DECLARED or is_template_file(place[0])
        if ordered_by_helper and blamed and not stays:
            place = blamed
    doubts = with_doubt(actual.doubts, label.doubts & ~CALLER_GUESSED)
    return Label(
        label.level, label.code, actual.slot, place, detail, doubts, actual.origin, NO_STEP
    )
