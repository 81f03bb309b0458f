"""Documents into which a library writes the time, or a fresh id, unless it is told otherwise."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import (
    ORDER,
    STAMPED,
    UNPINNABLE,
    Labels,
    as_data,
    doubted,
    frozen,
    normalise,
    union,
)
from detlint.domain.shapes import carried_labels
from detlint.domain.values import ANYTHING, Value, make
from detlint.heap import declared, places
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY, is_notebook
from detlint.ir.walk import callee_name, texts_among, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.names import index
from detlint.rules.doubts import ON_PURPOSE
from detlint.semantics import derivation, library, outputs, rendering, seeding, sources, templating
from detlint.semantics.primitives import streams
from detlint.semantics.primitives.general import subject
from detlint.semantics.primitives.orders import without_any_order
from detlint.semantics.registry import TABLE, primitive

_STAMP: Final = "^<stamp>"  # only what saves the document shows it
_PATH: Final = "^<path>"
_DATED_FORMATS: Final = ("svg", "svgz", "pdf", "ps", "eps")


def _stamp(frame: Frame, call: Call, pinned: Argument | None, code: str = "") -> Labels:
    if pinned and seeding.is_seed(frame, pinned) and pinned.value.constant not in (False, 0):
        return carried_labels(pinned.value)
    is_open = call.star_keywords or _mentions(frame, "SOURCE_DATE_EPOCH")
    return () if is_open else sources.source_labels(frame, code or "DET206", call.node, "", STAMPED)


def _mentions(frame: Frame, text: str) -> bool:
    """As a function or its module does that sets an option or a variable of this name."""
    module = frame.world.function(f"{frame.path}::{MODULE_BODY}") or frame.function
    return text in texts_among(walk((frame.function.body, module.body)))


@primitive("document", typed=True)
def _document(frame: Frame, call: Call, model: Model) -> Value:
    """`option` is the rule for what it is stamped with, if that is not the time."""
    stamp = make(v.UNKNOWN, labels=_stamp(frame, call, call.role(model, "pinned"), model.option))
    made = v.with_field(declared.named_type(frame.models, model.returns), _STAMP, stamp)
    made = v.labelled(made, carried_labels(call.receiver.value)) if call.receiver else made
    path = call.role(model, "path")
    return v.with_field(made, _PATH, path.value) if path else made


@primitive("pin-document")
def _pin_document(frame: Frame, call: Call, model: Model) -> Value:
    """With an `option`, the role is a dict, and the time is its entry of that name."""
    given, document = call.role(model, "pinned"), subject(call, model)
    time = given.value if given else None
    if time and model.option and time.kind == v.DICT and time.item is None:
        time = time.field(f"[{model.option}")
    if time is None:
        return ANYTHING
    pinned = v.with_field(document.value, _STAMP, make(v.UNKNOWN, labels=carried_labels(time)))
    places.mutate(frame, document.node, pinned)
    return pinned


@primitive("save-document")
def _save_document(frame: Frame, call: Call, model: Model) -> Value:
    document = subject(call, model).value
    frame.want(document, v.LIBRARY_TYPE)
    pinned = call.role(model, "pinned")
    stamp = pinned.value if pinned else document.field(_STAMP) or ANYTHING
    labels = as_data(union(carried_labels(document), stamp.labels))
    kept = document.field(_PATH)
    return _saved(
        frame, call, call.role(model, "path") or (call.made(kept) if kept else None), labels
    )


@primitive("save-stamped")
def _save_stamped(frame: Frame, call: Call, model: Model) -> Value:
    content = rendering.render(frame, subject(call, model), rendering.DATA)
    stamp = _stamp(frame, call, call.role(model, "pinned"), model.option)
    if "pinned" not in model.roles:
        stamp = _unpinnable(frame, stamp)
    return _saved(frame, call, call.role(model, "path"), as_data(union(content, stamp)))


def _unpinnable(frame: Frame, stamp: Labels) -> Labels:
    """Only rewriting the file helps, which a build's script may do and few others would."""
    is_a_script = not (is_notebook(frame.path) or frame.ask((index.IN_PACKAGE, frame.path)))
    unfixed = tuple([each._replace(detail=UNPINNABLE) for each in stamp])
    return unfixed if is_a_script else doubted(unfixed, ON_PURPOSE)


@primitive("save-table")
def _save_table(frame: Frame, call: Call, model: Model) -> Value:
    """Serialises it. A workbook holds the time, and the parts of a data set get fresh names."""
    saved = TABLE["serialise"](frame, call, model._replace(option=""))
    parts, path = call.role(model, "parts"), call.role(model, "path")
    if path and model.option == "DET206":
        stamp = _unpinnable(frame, _stamp(frame, call, None))
        _saved(frame, call, path, as_data(stamp))
    elif path and ("parts" not in model.roles or seeding.is_seed(frame, parts)):
        names = _stamp(frame, call, call.role(model, "pinned"), model.option)
        outputs.emit(frame, "files", as_data(names), call.node, "names the files", ordered=False)
    return saved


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
        # A notebook's figures are for looking at, and they look the same.
        labels = doubted(labels, ON_PURPOSE * is_notebook(frame.path))
        _saved(frame, call, path, as_data(labels))
    return ANYTHING


@primitive("plot")
def _plot(frame: Frame, call: Call, model: Model) -> Value:
    """Drawn into a file, if the function saves a figure. `option` says that order does not show."""
    if model.option:
        call = call.with_arguments([without_any_order(each) for each in call.arguments])
    saves = (
        node[0] == n.CALL and callee_name(node) == "savefig" for node in walk(frame.function.body)
    )
    if not any(saves):
        return library.call_unknown(frame, call, call.receiver)
    labels = frozen(derivation.derive(frame, call).labels)
    outputs.emit(frame, "files", labels, call.node, f"is drawn by {call.name}()", not model.option)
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


@primitive("page-part")
def _page_part(frame: Frame, call: Call, model: Model) -> Value:
    """A node that a library will write out. Orders only escape, as it may be sorted by then."""
    given = [label for each in call.everything() for label in each.value.labels]
    labels = normalise([each for each in given if each.level > ORDER and not each.can_escape])
    outputs.emit(frame, model.output, labels, call.node, "is put on a page", ordered=False)
    return library.call_unknown(frame, call)
