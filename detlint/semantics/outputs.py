"""The ways out: outputs, streams that lead to them, and a package's API."""

import re
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, of_order, union
from detlint.domain.shapes import carried_labels
from detlint.domain.summary import (
    API,
    DOCUMENT,
    ESCAPE,
    FAR,
    FILE_NAME,
    OUTPUT,
    REPR,
    RESULT,
    UNKNOWN_STREAM,
    Sink,
)
from detlint.domain.values import Value, labelled
from detlint.heap import classes, exits, places
from detlint.ir.nodes import ATTRIBUTE, CALL, Node
from detlint.ir.walk import name_of, names_in, texts_among, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.rules.doubts import DESCRIBES, GUESSES, LOW_WEIGHT, PASSING_NAME, PROGRESS, weight_of
from detlint.rules.frameworks import doubt_on_order_at
from detlint.semantics import dependence, effects

UNDERLYING: Final = "<underlying>"  # the field of a stream that wraps another
BESIDE: Final = "<beside>"  # the attribute in which the wrapper's owner keeps that other stream
APPENDING: Final = "<appending>"  # the field of a file whose earlier content stays
_TEMPORARY: Final = re.compile(
    r"::.*(tmp|temp(?!l))", re.IGNORECASE
)  # a function that names such files
_TEMPORARY_NAME: Final = re.compile(r"\.(tmp|temp|part|partial)\b")
_LOG_NAME: Final = re.compile(r"^[\w.-]*\.log$")
_NOT_OUTPUT: Final = (
    "__hash__",
    "__eq__",
    "__ne__",
    "__contains__",
    "__len__",
    "__bool__",
    "__dir__",
)


def emit(
    frame: Frame,
    group: str,
    labels: Labels,
    node: Node,
    phrase: str,
    ordered: bool = True,
    kind: str = "",
) -> None:
    """Write to an output. If it is `ordered`, then when each write happens shows there too."""
    enabled = group in frame.world.options.outputs
    if not enabled and group != "network":
        return
    if (
        group == "stdout"
        and frame.serialised
        and any(each is frame.serialised for each in walk(node))
    ):
        kind = DOCUMENT
    frame.acts += group == "network"
    sink = Sink(OUTPUT if enabled else ESCAPE, frame.site(node), phrase, kind or group)
    if ordered:
        if node[0] != CALL or names_in(node[3:]) or not node[3]:  # else always the same text
            note_emit(frame, sink)
        loops = frame.unordered
        if loops and all(dependence.says_the_same(node, loop, frame.guards) for loop in loops):
            counted = {label[1:4] for loop in loops if loop.numbers for label in loop.labels}
            labels = tuple([label for label in labels if label[1:4] not in counted])
        else:
            repeat(frame, sink, node)
    exits.report(frame, labels, sink)


def open_document(frame: Frame, kind: str) -> None:
    """What follows goes to a new output of this kind, such as one DAG for each pass of a loop."""
    frame.env[f"<{kind}>"] = v.constant_value(len(frame.unordered))


def note_emit(frame: Frame, sink: Sink, distance: int = 0, doubts: int = 0) -> None:
    """Callers that run this function in no fixed order write to the output in that order."""
    if f"<{sink.kind}>" in frame.env:
        return
    known = frame.emits.get(sink.kind)
    if distance >= FAR or weight_of(doubts & GUESSES) >= LOW_WEIGHT:
        frame.adds_far_below = True
    elif known is None or (weight_of(doubts), distance) < (weight_of(known[2]), known[1]):
        frame.emits[sink.kind] = (sink, distance, doubts)


def repeat(frame: Frame, sink: Sink, node: Node, doubts: int = 0) -> None:
    """This statement, or a function that it calls, adds to an output."""
    if frame.unordered:
        loops, opened = frame.unordered, frame.env.get(f"<{sink.kind}>", v.ANYTHING).constant
        frame.unordered = loops[opened:] if type(opened) is int else loops
        labels = levels.doubted(effects.sequence_labels(frame, node), doubt_on_order_at(sink.kind))
        frame.unordered = loops
        if sink.evidence == ESCAPE and sink.kind == "network":
            # Requests that are made side by side are not meant to have an order.
            labels = tuple([label for label in labels if label.detail != levels.SHARED])
        exits.report(frame, levels.doubted(labels, doubts), sink)
    exits.report(frame, levels.doubted(frame.condition, doubts), sink)


def expose(frame: Frame, value: Value, node: Node, verb: str, kind: str = RESULT) -> None:
    """The value goes to the function's caller, who may be outside the project."""
    if frame.generic and value.unstable and not frame.key.endswith(_NOT_OUTPUT):
        owner = frame.function.owner
        if owner and classes.is_exception(
            frame.ask((index.CLASS_FACTS, f"{frame.path}::{owner}"))[1]
        ):
            return  # its text is an output of its own
        name = frame.key.rpartition(".")[2].partition("#")[0]
        if "hash" in name and (name[0] == "_" or frame.key.count(".") > bool(owner)):
            return  # made to serve as some class's `__hash__`
        sink = Sink(API, frame.site(node), f"{verb} {name}()", REPR if name == "__repr__" else kind)
        exits.report(frame, carried_labels(exits.without_volatile(frame, value)), sink)


def groups_of(frame: Frame, stream: Value) -> list[str]:
    types = frame.models.types
    return [types[name].output for tag, name in stream.refs if tag == v.TOOL and name in types]


def is_stream(frame: Frame, value: Value) -> bool:
    return any(groups_of(frame, value)) or value.field(UNDERLYING) is not None


def write(frame: Frame, stream: Value, place: Node, labels: Labels, node: Node, name: str) -> None:
    """One more piece goes to a stream."""
    frame.want(stream, v.LIBRARY_TYPE)
    if stream.kind == v.OBJECT and classes.defines(frame, stream, "write"):
        call = Call(node, "write", []).passing(v.make(v.TEXT, labels=labels))
        frame.call_special(Argument(stream, place), "write", call=call)
        return
    if stream.kind & v.UNKNOWN and place[0] == ATTRIBUTE and not any(groups_of(frame, stream)):
        note_emit(frame, Sink(ESCAPE, frame.site(node), f"is written by {name}()", UNKNOWN_STREAM))
    deliver(
        frame, stream, place, union(labels, frozen(effects.growth(frame, place, node))), node, name
    )


def deliver(
    frame: Frame,
    stream: Value,
    place: Node,
    labels: Labels,
    node: Node,
    name: str,
    again: bool = False,
) -> None:
    """`again` if a callee has done so, but did not know the stream."""
    followed = set()  # after `out = wrap(out)`, the name leads back to the wrapper
    while (underlying := stream.field(UNDERLYING)) is not None:
        key = name_of(place) or place[1]
        inner = None if key in followed else frame.wrapped.get(key) or _beside(stream, place)
        stream = underlying
        followed.add(key)
        if inner is not None:
            stream, place = places.peek(frame, inner), inner
            effects.growth(frame, inner, node)
    groups = list(filter(None, groups_of(frame, stream)))
    for group in groups:
        if group == "scratch":
            exits.keep_in_scratch(frame, labels)
        else:
            ordered = group != "files" or stream.field(APPENDING) is not None
            emit(frame, group, labels, node, f"reaches {name}()", ordered)
    if not labels or groups:
        return
    is_known = any(tag in (v.TOOL, v.LIBRARY) for tag, _ in stream.refs)
    if not again and (not is_known or (stream.kind & v.UNKNOWN and stream.refs[0][0] == v.TOOL)):
        exits.escape(frame, labels, node, f"is written by {name}()", UNKNOWN_STREAM)
    if is_known:
        places.update(frame, place, lambda value: labelled(value, labels))
    elif (target := places.target_of(frame, place)) and type(target[0]) is int and not target[1]:
        frame.written[target[0]] = union(frame.written.get(target[0], ()), labels)


def _beside(wrapper: Value, place: Node) -> Node | None:
    name = (wrapper.field(BESIDE) or v.ANYTHING).constant
    is_kept = place[0] == ATTRIBUTE and type(name) is str and name != place[3]
    return (*place[:3], name) if is_kept else None


def is_scratch(path: Value) -> bool:
    return any(label.level == levels.SCRATCH for label in path.labels)


def in_name(labels: Labels, parts: tuple[Node, ...]) -> Labels:
    """In `f"{token}.tmp"`, the token names a temporary file."""
    if labels and any(map(_LOG_NAME.search, texts_among(parts))):
        return tuple([each.doubted(PASSING_NAME * (each.code != "DET207")) for each in labels])
    if not labels or not any(map(_TEMPORARY_NAME.search, texts_among(parts))):
        return labels
    return levels.normalise(
        label
        if label.code in levels.ORDER_CODES or label.level == levels.CHOICE
        else label.at(levels.SCRATCH)
        for label in labels
    )


def content_of(frame: Frame, path: Value) -> Labels:
    """The labels on what is read from a file."""
    labels = levels.of_comparison(path.labels)
    if any(label.level == levels.SCRATCH for label in path.labels):
        return frame.env.get(exits.SCRATCH_CONTENT, v.ANYTHING).labels
    return tuple(label for label in labels if label.code not in ("DET203", "DET205"))


def name_file(frame: Frame, path: Value, node: Node, is_log: bool) -> None:
    """A file that is appended to `is_log`."""
    labels = tuple(
        label.doubted(PASSING_NAME * bool(is_log or _TEMPORARY.search(label.place[0])))
        for label in path.labels
        if label.level in (levels.VALUE, levels.TOKEN)
    )
    if labels and not is_scratch(path):
        emit(frame, "files", labels, node, "names a file", ordered=False, kind=FILE_NAME)


def forget_file(frame: Frame, path: Value) -> None:
    """The file is renamed or removed, so its name does not stay."""
    causes = {label[1:4] for label in path.labels if not of_order((label,))}
    for label, sink in list(frame.hits):
        if sink.kind == FILE_NAME and label[1:4] in causes:
            del frame.hits[label, sink]


def grow(frame: Frame, container: Node, node: Node) -> None:
    """A callee adds to a list, dict or stream that is known here by this expression."""
    labels = effects.growth(frame, container, node)
    if not labels:
        return
    value = places.peek(frame, container)
    if is_stream(frame, value):
        deliver(frame, value, container, frozen(labels), node, "write")
    elif not value.kind & v.SET:
        is_text = value.kind == v.TEXT or any(tag in (v.LIBRARY, v.TOOL) for tag, _ in value.refs)
        places.mutate(frame, container, labelled(value, frozen(labels) if is_text else labels))


def note_progress(frame: Frame, order: Labels, earlier_hits: int) -> None:
    """A loop has done some work for each item, so what it printed meanwhile only tells of that."""
    causes = {label[1:4] for label in order}
    for label, sink in list(frame.hits)[earlier_hits:]:
        if sink.kind in ("stdout", UNKNOWN_STREAM) and label[1:4] in causes:
            del frame.hits[label, sink]
            frame.hits[label.doubted(PROGRESS), sink] = None
    told = [each.doubted(PROGRESS * (each[1:4] in causes)) for each in frame.yielded.labels]
    frame.yielded = v.changed(frame.yielded, labels=tuple(told))


def in_description(labels: Labels, parts: tuple[Node, ...]) -> Labels:
    """`f"<Node at 0x{id(node):x}>"`."""
    is_address = [each.code == "DET205" and not each.detail for each in labels]
    if not any(is_address) or not any("0x" in text for text in texts_among(walk(parts))):
        return labels
    return tuple(
        [each.doubted(DESCRIBES * found) for each, found in zip(labels, is_address, strict=True)]
    )
