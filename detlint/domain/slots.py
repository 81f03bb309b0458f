"""Swapping a caller's labels for numbered slots, so that one summary serves many callers."""

from detlint.domain.labels import (
    DECLARED,
    NOWHERE,
    SET,
    Label,
    Labels,
    Site,
    normalise,
    shorten,
)
from detlint.domain.shapes import map_labels
from detlint.domain.values import Value, make


class Slots:
    """The labels behind each slot of one call."""

    def __init__(self, callee: str) -> None:
        self._note = f"passed to {callee}()"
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
            stand_ins.append(Label(level, code, self._slots.index(slot), NOWHERE, "", ()))
        return tuple(stand_ins)

    def expand(self, label: Label) -> list[Label]:
        if label.slot < 0:
            return [label]
        actuals, site, blames_caller = self._slots[label.slot]
        return [self._fill(label, actual, site, blames_caller) for actual in actuals]

    def _fill(self, label: Label, actual: Label, site: Site, blames_caller: bool) -> Label:
        if not label.trace and label.level == actual.level:
            return actual
        place, detail = actual.place, actual.detail
        if label.place != NOWHERE:
            place = label.place
            detail = DECLARED if actual.detail == DECLARED else label.detail
            ordered_by_helper = actual.level == SET and label.code == actual.code
            if ordered_by_helper and blames_caller and label.detail != DECLARED:
                place = site
        trace = shorten(actual.via(site, self._note).trace + label.trace)
        return Label(label.level, label.code, actual.slot, place, detail, trace)

    def expand_all(self, labels: Labels) -> Labels:
        return normalise(new for label in labels for new in self.expand(label))

    def restore(self, value: Value) -> Value:
        return map_labels(value, self.expand) if self._slots else value
