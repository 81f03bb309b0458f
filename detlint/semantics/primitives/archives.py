"""gzip, zip and tar, which put the time into what they write unless told otherwise."""

from detlint.domain import values as v
from detlint.domain.labels import Labels, union
from detlint.domain.shapes import carried_labels
from detlint.domain.values import ANYTHING, Value, make
from detlint.ir.walk import names_in
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import outputs, rendering, seeding, sources, temporaries
from detlint.semantics.primitives import streams
from detlint.semantics.registry import primitive


def _stamp(frame: Frame, call: Call) -> Labels:
    return sources.source_labels(frame, "DET206", call.node)


def _write(frame: Frame, call: Call, archive: Argument | None, labels: Labels) -> Value:
    archive = archive or call.made(ANYTHING)
    outputs.write(frame, archive.value, archive.node, labels, call.node, call.name)
    return ANYTHING


@primitive("open-compressed", typed=True)
def _open_compressed(frame: Frame, call: Call, model: Model) -> Value:
    """gzip always has a header with a time; tar only when its mode asks for gzip."""
    opened = streams.open_file(frame, call, model)
    mode = streams.mode_of(frame, call, model)
    if mode == "?" and not _is_the_callers(frame, call.role(model, "mode")):
        return opened  # a mode from a table or from *args reads as often as it writes
    if streams.is_writing(mode) and ("gz" in mode or "gzip" in model.returns):
        pinned = call.role(model, "time")
        is_pinned = pinned is not None and seeding.is_seed(frame, pinned)
        labels = carried_labels(pinned.value) if pinned and is_pinned else _stamp(frame, call)
        outputs.deliver(frame, opened, call.node, labels, call.node, call.name)
    return opened


def _is_the_callers(frame: Frame, mode: Argument | None) -> bool:
    return mode is not None and not names_in(mode.node).isdisjoint(frame.entries)


@primitive("member-info", typed=True)
def _member_info(frame: Frame, call: Call, model: Model) -> Value:
    """A member's header, filled in from a file. `option` names its attribute for the time."""
    stamp = make(v.UNKNOWN, labels=_stamp(frame, call))
    return v.reference(v.LIBRARY, model.returns, ((f".{model.option}", stamp),))


@primitive("add-file")
def _add_file(frame: Frame, call: Call, model: Model) -> Value:
    stamp = make(v.UNKNOWN, labels=_stamp(frame, call))
    header = v.reference(v.LIBRARY, "tarfile.TarInfo", ((".mtime", stamp),))
    adjust = call.role(model, "filter")
    if adjust is not None and adjust.value.kind != v.NONE:
        frame.want(adjust.value, v.CALLEE)
        header = frame.call_back(adjust, call.passing(header)) if adjust.value.refs else ANYTHING
    content = outputs.content_of(frame, call.value("0|name|filename"))
    return _write(frame, call, call.receiver, union(carried_labels(header), content))


@primitive("add-member")
def _add_member(frame: Frame, call: Call, model: Model) -> Value:
    """A zip member given by name, not by header, gets the current time."""
    member = call.get("0|zinfo_or_arcname") or call.made(ANYTHING)
    frame.want(member.value, v.LIBRARY_TYPE)
    labels = rendering.render_all(frame, call.everything(), rendering.DATA)
    has_header = member.value.refs or "info" in temporaries.given_name(frame, member.node).lower()
    return _write(
        frame, call, call.receiver, labels if has_header else union(labels, _stamp(frame, call))
    )


@primitive("open-member", typed=True)
def _open_member(frame: Frame, call: Call, model: Model) -> Value:
    """Unlike `writestr`, it gives a member that is only named a fixed time."""
    archive = call.receiver or call.made(ANYTHING)
    if streams.is_writing(streams.mode_of(frame, call, model)):
        _write(frame, call, archive, carried_labels(call.value("0|name")))
    return streams.wrapper(frame, call, model.returns, archive)


@primitive("make-archive")
def _make_archive(frame: Frame, call: Call, model: Model) -> Value:
    path = call.role(model, "path") or call.made(ANYTHING)
    stream = streams.open_for_writing(frame, path, call, "w")
    return _write(frame, call, stream, _stamp(frame, call))
