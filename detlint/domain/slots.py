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
    label_from,
    normalise,
)
from detlint.domain.retention import remembered
from detlint.domain.shapes import has_one_shape, map_labels
from detlint.domain.summary import LIGHT, Sink, Summary
from detlint.domain.trail import Trail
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

# What a slot stands for, and whether a finding on the set belongs where the argument is.
_Group = tuple[Labels, bool]


class Slots:
    """The labels behind each slot of one call, and the way back from the callee's labels."""

    __slots__ = ("_callee", "_guess", "_slots", "_trail", "task")

    def __init__(self, trail: Trail, callee: str, guess: int) -> None:
        self._trail = trail
        self._callee = callee
        self._guess = guess  # the doubt that this is the function that is called
        self.task = -1
        self._slots: list[tuple[Labels, Site, bool]] = []  # groups, with that place

    def abstract(self, value: Value, site: Site, blames_caller: bool) -> Value:
        if not value.tainted:
            return value
        slots = self._slots
        known = [(labels, blames) if at == site else None for labels, at, blames in slots]
        value, added = _abstracted(value, blames_caller, self._guess, tuple(known))
        for labels, blames in added:
            slots.append((labels, site, blames))
        return value

    def expand(self, label: Label, site: int, kind: int, sink: Sink | None = None) -> list[Label]:
        """The callee's label as the caller's, one step on."""
        if label.slot < 0:
            moved = label.moved(site, self._guess)
            edge = (moved.doubts, self._guess, kind, self._callee, None, self.task, label, 0)
            self._trail.link(moved, edge, sink)
            return [moved]
        actuals, given, blames_caller = self._slots[label.slot]
        # What comes back from a wrong guess would have come back from unknown code too.
        guess = self._guess if sink else THROUGH_UNKNOWN * bool(self._guess & CALL_BY_NAME)
        found = []
        for actual in actuals:
            if not sink and label.step == NO_STEP:  # the callee left it where it was
                found.append(_filled(label, actual, None, actual.step, 0))
                continue
            filled = _filled(label, actual, given if blames_caller else None, site, guess)
            step = (filled.doubts, guess, kind, self._callee, actual, self.task, label, given[1])
            self._trail.link(filled, step, sink)
            found.append(filled)
        return found

    def expand_all(self, labels: Labels, site: int, kind: int) -> Labels:
        return normalise([new for label in labels for new in self.expand(label, site, kind)])

    def restore_from(self, callee: Summary, value: Value, site: int, kind: int) -> Value:
        """For a result, or an argument as the call leaves it."""
        if not value.tainted:
            return value
        if (
            not value.unstable
            or (callee.weight <= LIGHT and not callee.is_recursive)
            or has_one_shape(value)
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


@remembered
def _abstracted(
    value: Value, blames_caller: bool, guess: int, known: tuple[_Group | None, ...]
) -> tuple[Value, list[_Group]]:
    """With the slots that it adds. Of those that are taken, `known` has the ones it can share."""
    groups = list(known)
    value = _with_stand_ins(value, blames_caller, guess, groups)
    return value, [each for each in groups[len(known) :] if each]


def _with_stand_ins(
    value: Value, blames_caller: bool, guess: int, groups: list[_Group | None]
) -> Value:
    if not value.tainted:
        return value
    return make(
        value.kind,
        value.constant,
        value.refs,
        value.labels and _stand_ins(value.labels, blames_caller, guess, groups),
        value.item and _with_stand_ins(value.item, blames_caller, guess, groups),
        value.key and _with_stand_ins(value.key, blames_caller, guess, groups),
        tuple(
            [
                (name, _with_stand_ins(part, blames_caller and name[0] in "[#", guess, groups))
                for name, part in value.fields
            ]
        ),
    )


def _stand_ins(
    labels: Labels, blames_caller: bool, guess: int, groups: list[_Group | None]
) -> Labels:
    alike: dict[tuple[int, str], list[Label]] = {}
    for label in labels:
        alike.setdefault((label.level, label.code), []).append(label)
    stand_ins = []
    for (level, code), found in alike.items():
        group = (tuple(found), blames_caller)
        if group not in groups:  # the parts of a document mostly have the same labels
            groups.append(group)
        least = min([weight_of((each.doubts | guess) & GUESSES) for each in found])
        doubts = CALLER_GUESSED * (least >= 2)
        number = groups.index(group)
        stand_ins.append(Label(level, code, number, NOWHERE, "", doubts, NOWHERE, NO_STEP))
    return tuple(stand_ins)


def _filled(label: Label, actual: Label, blamed: Site | None, step: int, guess: int) -> Label:
    place, detail = actual.place, actual.detail
    if label.place != NOWHERE:
        place = label.place
        detail = DECLARED if actual.detail == DECLARED else label.detail
        ordered_by_helper = actual.level == SET and label.code == actual.code
        stays = label.detail == DECLARED or is_template_file(place[0])
        if ordered_by_helper and blamed and not stays:
            place = blamed
    doubts = with_doubt(with_doubt(actual.doubts, label.doubts & ~CALLER_GUESSED), guess)
    return label_from(
        (label.level, label.code, actual.slot, place, detail, doubts, actual.origin, step)
    )
