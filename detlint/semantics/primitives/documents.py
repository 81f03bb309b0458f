"""Documents into which a library writes the time, or a fresh id, unless it is told otherwise."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import STAMPED, Labels, as_data, union
from detlint.domain.shapes import carried_labels
from detlint.domain.values import ANYTHING, Value, make
from detlint.heap import declared, places
from detlint.ir.module import MODULE_BODY
from detlint.ir.walk import texts_among, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import outputs, seeding, sources, templating
from detlint.semantics.primitives import streams
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import primitive

_STAMP: Final = "^<stamp>"  # only what saves the document shows it
_PATH: Final = "^<path>"
_DATED_FORMATS: Final = ("svg", "svgz", "pdf", "ps", "eps")


def _stamp(frame: Frame, call: Call, pinned: Argument | None) -> Labels:
    if pinned and seeding.is_seed(frame, pinned) and pinned.value.constant not in (False, 0):
        return carried_labels(pinned.value)
    is_open = call.star_keywords or _mentions(frame, "SOURCE_DATE_EPOCH")
    return () if is_open else sources.source_labels(frame, "DET206", call.node, "", STAMPED)


def _mentions(frame: Frame, text: str) -> bool:
    """As a function or its module does that sets an option or a variable of this name."""
    module = frame.world.function(f"{frame.path}::{MODULE_BODY}") or frame.function
    return text in texts_among(walk((frame.function.body, module.body)))


@primitive("document", typed=True)
def _document(frame: Frame, call: Call, model: Model) -> Value:
    stamp = make(v.UNKNOWN, labels=_stamp(frame, call, call.role(model, "pinned")))
    made = v.with_field(declared.named_type(frame.models, model.returns), _STAMP, stamp)
    path = call.role(model, "path")
    return v.with_field(made, _PATH, path.value) if path else made


@primitive("pin-document")
def _pin_document(frame: Frame, call: Call, model: Model) -> Value:
    """With an `option`, the role is a dict, and the time is its entry of that name."""
    given, document = call.role(model, "pinned"), subject(call, model)
    time = given and given.value
    if time and model.option and time.kind == v.DICT and time.item is None:
        time = time.field(f"[{model.option}")
    if time is not None:
        stamp = make(v.UNKNOWN, labels=carried_labels(time))
        places.mutate(frame, document.node, v.with_field(document.value, _STAMP, stamp))
    return ANYTHING


@primitive("save-document")
def _save_document(frame: Frame, call: Call, model: Model) -> Value:
    document = subject(call, model).value
    frame.want(document, v.LIBRARY_TYPE)
    labels = as_data(union(carried_labels(document), (document.field(_STAMP) or ANYTHING).labels))
    kept = document.field(_PATH)
    return _saved(
        frame, call, call.role(model, "path") or (call.made(kept) if kept else None), labels
    )


def _saved(frame: Frame, call: Call, path: Argument | None, labels: Labels) -> Value:
    if path is not None and path.value.kind != v.NONE:
        stream = streams.open_for_writing(frame, path, call, "w")
        outputs.write(frame, stream.value, stream.node, labels, call.node, call.name)
    return make(v.TEXT, labels=labels)


@primitive("save-figure")
def _save_figure(frame: Frame, call: Call, model: Model) -> Value:
    """Matplotlib dates its vector formats, and salts the ids in an SVG file."""
    path, metadata = call.role(model, "path"), call.role(model, "pinned")
    named = call.role(model, "format") or path
    labels: Labels = ()
    if named and (suffix := _suffix(frame, named)) in _DATED_FORMATS:
        labels = _stamp(frame, call, metadata)
        if metadata and suffix.startswith("svg") and not _mentions(frame, "svg.hashsalt"):
            labels = union(labels, sources.source_labels(frame, "DET202", call.node, "", STAMPED))
    if labels:
        _saved(frame, call, path, as_data(labels))
    return ANYTHING


def _suffix(frame: Frame, name: Argument) -> str:
    constant = name.value.constant
    written = templating.written_as(frame, name.node)
    texts = [constant] if type(constant) is str else texts_among(walk(written))
    return texts[-1].rpartition(".")[2].lower() if texts else ""


@primitive("record-with-id")
def _record_with_id(frame: Frame, call: Call, model: Model) -> Value:
    """A dict of the arguments, with a fresh id under the key that `option` names."""
    given = call.keywords.get(model.option) or call.star_keywords
    fresh = sources.source_labels(frame, "DET202", call.node, "", STAMPED)
    identifier = given.value if given else make(v.TEXT, labels=fresh)
    rest = v.join_all([each.value for each in call.everything()] or [ANYTHING])
    return make(v.DICT, item=rest, fields=((f"[{model.option}", identifier),))
