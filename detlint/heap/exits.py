"""Recording that a value gets out, or goes where it cannot be followed."""

from collections.abc import Callable
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label, Labels
from detlint.domain.retention import remembered
from detlint.domain.shapes import carried_labels, every_label, keep_labels
from detlint.domain.summary import CUT_OFF, ESCAPE, OUTPUT, UNKNOWN_CODE, Sink
from detlint.domain.values import Value, labelled
from detlint.ir.nodes import Node
from detlint.machine.frame import Frame
from detlint.rules.doubts import ONE_PICKED

SCRATCH_CONTENT: Final = "<scratch>"  # the variable for what temporary files hold
IN_SCRATCH: Final = Sink("scratch", levels.NOWHERE, "", "scratch")


def without_volatile(frame: Frame, document: Value) -> Value:
    """A document may hold volatile values under the top-level keys that the settings name."""
    for key in frame.world.options.volatile_keys if document.fields else ():
        for name in (f"[{key}", f".{key}"):
            part = document.field(name)
            if part is not None and part.tainted:
                part = keep_labels(part, lambda label: label.code in levels.ORDER_CODES)
                document = v.with_field(document, name, part)
    return document


def report(frame: Frame, labels: Labels, sink: Sink) -> None:
    if sink == IN_SCRATCH:
        keep_in_scratch(frame, labels)
        return
    if sink.evidence != OUTPUT and sink.kind != CUT_OFF:
        labels = tuple([label for label in labels if label.slot >= 0 or label.can_escape])
    frame.hit(labels, sink)


def escape(frame: Frame, labels: Labels, node: Node, phrase: str, kind: str = UNKNOWN_CODE) -> None:
    report(frame, labels, Sink(ESCAPE, frame.site(node), phrase, kind))


def stop_following(
    frame: Frame, value: Value, node: Node, phrase: str, stops: Callable[[Label], bool] = bool
) -> Value:
    """The value without some labels, by default all. They are reported, not lost."""
    kept, stopped = divided(value, stops)
    if stopped:
        escape(frame, stopped, node, phrase, CUT_OFF)
    return kept


@remembered
def divided(value: Value, stops: Callable[[Label], bool]) -> tuple[Value, Labels]:
    stopped = set(filter(stops, every_label(value)))
    if not stopped:
        return value, ()
    flowing = [each for each in stopped if levels.SET < each.level < levels.CHOICE]
    return keep_labels(value, lambda label: label not in stopped), levels.normalise(flowing)


def keep_in_scratch(frame: Frame, labels: Labels) -> None:
    if labels:
        frame.env[SCRATCH_CONTENT] = labelled(frame.env.get(SCRATCH_CONTENT, v.ANYTHING), labels)
        if not frame.generic:  # the caller, whose folder it may be, sees what becomes of it
            frame.hit(labels, IN_SCRATCH)


def hand_over(frame: Frame, value: Value, node: Node, phrase: str, doubt: int = 0) -> None:
    """The value goes where we cannot follow."""
    if value.unstable:
        labels = carried_labels(without_volatile(frame, value))
        if not value.kind & (v.TEXT | v.CONTAINER):
            labels = tuple([each.doubted(ONE_PICKED * _is_pick(each, value)) for each in labels])
        escape(frame, levels.doubted(labels, doubt), node, phrase)


def _is_pick(label: Label, value: Value) -> bool:
    return (
        label.level == levels.VALUE and label.code in levels.ORDER_CODES and label in value.labels
    )
