"""Printing, serialising, and the files and streams that they write to."""

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, of_comparison, union
from detlint.domain.shapes import carried_labels
from detlint.domain.values import ANYTHING, Value, labelled, make
from detlint.heap import declared, exits, places
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, names_in, texts_among, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.names import index
from detlint.semantics import (
    containers,
    dependence,
    derivation,
    effects,
    lifetimes,
    outputs,
    prefixes,
    rendering,
    sources,
)
from detlint.semantics.primitives.general import subject
from detlint.semantics.primitives.machine import without_places
from detlint.semantics.registry import primitive
from detlint.semantics.rendering import Style

COLUMNS = "<columns>"
_DESCRIPTORS = {1: "stdout", 2: "stderr"}


def standard(frame: Frame, group: str) -> Value:
    return declared.library_object(frame.models, f"stream.{group}")


def _flag(frame: Frame, flag: Argument | None, default: bool) -> bool:
    """A flag that cannot be seen is given the benefit of the doubt."""
    if flag is None:
        return default
    frame.want(flag.value, v.CONSTANTS)
    return flag.value.constant is v.VARIES or bool(flag.value.constant)


def _destination(frame: Frame, call: Call, model: Model) -> Argument | None:
    stream = call.role(model, "stream")
    if stream is not None and stream.value.kind != v.NONE:
        frame.want(stream.value, v.CONSTANTS)
        return stream
    if _flag(frame, call.role(model, "stderr"), default=False):
        return call.made(standard(frame, "stderr"))
    return None


def _send(frame: Frame, call: Call, model: Model, labels: Labels) -> None:
    stream = _destination(frame, call, model)
    if stream is not None:
        outputs.write(frame, stream.value, stream.node, labels, call.node, call.name)
    elif model.output:
        ordered = model.output != "network" and bool(call.everything())
        outputs.emit(frame, model.output, labels, call.node, f"reaches {call.name}()", ordered)


def _shown(call: Call, model: Model) -> list[Argument]:
    if "data" in model.roles:
        return [subject(call, model)]
    skipped = [call.role(model, role) for role in model.roles] + [call.keywords.get("timeout")]
    shown = [argument for argument in call.everything() if argument not in skipped]
    return [*shown, call.receiver] if call.receiver and model.option == "itself" else shown


@primitive("print")
def _print(frame: Frame, call: Call, model: Model) -> Value:
    if model.output in ("logging", "stderr") and model.output not in frame.world.options.outputs:
        return ANYTHING
    is_data = model.output == "network" or model.option == "data"
    style = rendering.DATA if is_data else rendering.STR
    _send(frame, call, model, rendering.render_all(frame, _shown(call, model), style))
    return ANYTHING


@primitive("write")
def _write(frame: Frame, call: Call, model: Model) -> Value:
    stream = call.receiver or call.made(ANYTHING)
    columns = stream.value.field(COLUMNS)
    style = rendering.STR if model.option == "str" else rendering.DATA
    labels = rendering.render_all(
        frame, _shown(call, model), style._replace(sorts_keys=bool(columns))
    )
    outputs.write(
        frame,
        stream.value,
        stream.node,
        union(labels, columns.labels if columns else ()),
        call.node,
        call.name,
    )
    return ANYTHING


@primitive("serialise")
def _serialise(frame: Frame, call: Call, model: Model) -> Value:
    """`option` lists what it does unasked: sorts-keys, sorts-sets, refuses-sets and so on."""
    habits = model.option.split()
    flag = _setting(call, model, "sorted")
    sorts_keys = _flag(frame, flag, "sorts-keys" in habits)
    if flag is not None and "options" in habits:  # bits, which a variable may hide
        sorts_keys = "SORT" in repr(flag.node) or "'OPT_" not in repr(flag.node)
    sorts_sets = sorts_keys and "sorts-sets" in habits
    if "refuses-sets" in habits:
        sorts_sets = _converter_sorts(frame, _setting(call, model, "default"))
    style = Style(rendering.REPR.special if "repr" in habits else (), sorts_keys, sorts_sets)
    leaves = tuple([each.removeprefix("leaves-") for each in habits if each.startswith("leaves-")])
    style = style._replace(converter=_setting(call, model, "default"), leaves=leaves)
    shown = call.everything() if "everything" in habits else [subject(call, model)]
    for each in shown:
        frame.want(each.value, v.IDENTITY)  # its class knows of the sets among its attributes
    labels = rendering.render_all(frame, shown, style)
    if "repr" not in habits:
        labels, frame.serialised = levels.as_data(labels), call.node
    path = call.role(model, "path")
    if "stamps" in habits or ("compresses" in habits and _is_compressed(frame, call, path)):
        labels = union(labels, sources.source_labels(frame, "DET206", call.node))
    stream = call.receiver if "to-receiver" in habits else None
    if path is not None and path.value.kind != v.NONE:
        stream = open_for_writing(frame, path, call, "w")
    if stream is not None:
        outputs.write(frame, stream.value, stream.node, labels, call.node, call.name)
    else:
        _send(frame, call, model, labels)
    return prefixes.as_text(frame, make(v.TEXT, labels=labels), subject(call, model), call)


def _is_compressed(frame: Frame, call: Call, path: Argument | None) -> bool:
    """In a format with a time in its header, as `compression` or else the file's name says."""
    if path is None:
        return False
    chosen = call.keywords.get("compression")
    frame.want(chosen.value if chosen else path.value, v.CONSTANTS)
    if chosen is not None and chosen.value.constant != "infer":
        method = chosen.value.field("[method") or chosen.value
        return method.constant in ("gzip", "zip", "tar") and not chosen.value.field("[mtime")
    name = path.value.constant
    texts = [name] if type(name) is str else texts_among(walk(path.node))
    return bool(texts) and texts[-1].endswith((".gz", ".zip", ".tar", ".tar.bz2", ".tar.xz"))


def _setting(call: Call, model: Model, role: str) -> Argument | None:
    """An argument of the call, or of the call that made the encoder."""
    kept = (
        call.receiver.value.field(f".{role}") if call.receiver and "data" in model.roles else None
    )
    return call.role(model, role) or (None if kept is None else call.made(kept))


def _converter_sorts(frame: Frame, converter: Argument | None) -> bool:
    """Without a converter JSON refuses a set, so that its order cannot get out either."""
    if converter is None or name_of(converter.node) == "sorted":
        return True
    for tag, name in converter.value.refs:
        found = [name]
        if tag == v.CLASS:
            found = [
                each[1][1]
                for each in frame.ask((index.MEMBER, name, "default"))[0]
                if each[0] == "method"
            ]
        functions = [frame.world.function(each) for each in found if tag in (v.FUNCTION, v.CLASS)]
        if any(function and "sorted" in names_in(function.body) for function in functions):
            return True
    return not converter.value.refs


def open_for_writing(frame: Frame, path: Argument, call: Call, mode: str) -> Argument:
    """The stream for a path; many functions take an open stream in its place."""
    if any(tag == v.TOOL for tag, _ in path.value.refs):
        return path
    if path.node[0] == n.CONSTANT and path.node[2] in _DESCRIPTORS:
        return call.made(standard(frame, _DESCRIPTORS[path.node[2]]))
    frame.want(path.value, v.KEPT)
    if (
        outputs.is_scratch(path.value)
        or lifetimes.is_only_held(frame.function, path.node)
        or lifetimes.is_removed_on_leaving(frame, path.node)
    ):
        return Argument(standard(frame, "scratch"), path.node)
    frame.acts += 1
    outputs.name_file(frame, without_places(path.value), call.node, is_log="a" in mode)
    stream = standard(frame, "files")
    same_file = [
        loop for loop in effects.active_loops(frame) if not dependence.depends(path.node, loop)
    ]
    if "a" in mode and (same_file or not frame.unordered):
        stream = v.with_field(stream, outputs.APPENDING, v.AN_INT)
    elif same_file and "r" not in mode:  # each pass overwrites the last
        labels = frozen(
            levels.normalise(label for loop in same_file if loop.derived for label in loop.labels)
        )
        outputs.emit(frame, "files", labels, call.node, f"reaches {call.name}()", ordered=False)
    return call.made(stream)


def mode_of(frame: Frame, call: Call, model: Model) -> str:
    """ "?" if it cannot be seen."""
    mode = call.role(model, "mode")
    if mode is None:
        return model.option or "r"
    frame.want(mode.value, v.CONSTANTS)
    return mode.value.constant if type(mode.value.constant) is str else "?"


def is_writing(mode: str) -> bool:
    return bool(set(mode.partition(":")[0].partition("|")[0]) & set("wax+?"))


@primitive("open", typed=True)
def open_file(frame: Frame, call: Call, model: Model) -> Value:
    path = call.role(model, "path") or call.receiver or call.made(ANYTHING)
    given = call.role(model, "stream")
    mode = mode_of(frame, call, model)
    if not is_writing(mode):
        typed = declared.named_type(frame.models, model.returns or "stream.input")
        return labelled(typed, outputs.content_of(frame, (given or path).value))
    stream = given or open_for_writing(frame, path, call, mode)
    return wrapper(frame, call, model.returns, stream) if model.returns else stream.value


def wrapper(frame: Frame, call: Call, type_name: str, stream: Argument) -> Value:
    frame.want(stream.value, v.LIBRARY_TYPE)
    if places.as_place(stream.node):
        frame.wrapped[call.node[1]] = stream.node
    made = v.reference(v.TOOL, type_name, ((outputs.UNDERLYING, stream.value),))
    if stream.node[0] == n.ATTRIBUTE and name_of(stream.node[2]) == "self":
        return v.with_field(made, outputs.BESIDE, v.constant_value(stream.node[3]))
    return made


@primitive("wrap", typed=True)
def _wrap(frame: Frame, call: Call, model: Model) -> Value:
    stream = _destination(frame, call, model) or call.made(
        standard(frame, model.output or "buffer")
    )
    made = wrapper(frame, call, model.returns, stream)
    columns = call.role(model, "columns")
    if columns is None:
        return made
    return v.with_field(
        made, COLUMNS, make(v.LIST, labels=frozen(containers.listed(frame, columns).labels))
    )


@primitive("temporary", typed=True)
def _temporary(frame: Frame, call: Call, model: Model) -> Value:
    name = make(v.TEXT, labels=sources.source_labels(frame, "DET201", call.node, "scratch"))
    if model.option == "file":
        return v.with_field(standard(frame, "scratch"), ".name", name)
    if model.option == "folder":
        return v.with_field(name, ".name", name)
    return v.record(v.changed(name, kind=v.INT), name) if model.option == "pair" else name


@primitive("read")
def _read(frame: Frame, call: Call, model: Model) -> Value:
    source = subject(call, model).value
    if "scratch" in outputs.groups_of(frame, source):
        return frame.env.get(exits.SCRATCH_CONTENT, ANYTHING)
    source = source.field(outputs.UNDERLYING) or source
    is_path = not any(name.startswith("stream") for _, name in source.refs)
    return make(v.UNKNOWN, labels=outputs.content_of(frame, source) if is_path else source.labels)


@primitive("move")
def _move(frame: Frame, call: Call, model: Model) -> Value:
    """Renames, copies or, with no target, removes a file."""
    source, target = subject(call, model), call.role(model, "target")
    frame.acts += 1
    if "copy" not in model.option:
        outputs.forget_file(frame, source.value)
    if target is not None:
        # One target for many sources is a folder, in which each file keeps its name.
        is_folder = "into-folder" in model.option and not _names_a_file(target.node)
        named_by = (n.TUPLE, target.node[1], (target.node, source.node))
        path = Argument(target.value, named_by if is_folder else target.node)
        stream = open_for_writing(frame, path, call, "w")
        labels = outputs.content_of(frame, source.value)
        outputs.write(frame, stream.value, stream.node, labels, call.node, call.name)
    return ANYTHING if target is None else target.value


def _names_a_file(path: Node) -> bool:
    texts = texts_among(walk(path))
    return bool(texts) and "." in texts[-1].lstrip("./")


@primitive("exit")
def _exit(frame: Frame, call: Call, model: Model) -> Value:
    status = call.get("0|code|status")
    if status is not None:
        labels = of_comparison(levels.computed(carried_labels(status.value)))
        labels = union(labels, effects.item_labels(frame, status.node) if frame.unordered else ())
        group = "stderr" if status.value.kind & v.TEXT else "exit"
        labels = union(labels, frame.condition) if group == "exit" else labels
        outputs.emit(frame, group, labels, call.node, "reaches the exit status", ordered=False)
    return ANYTHING


@primitive("write-file")
def _write_file(frame: Frame, call: Call, model: Model) -> Value:
    content = call.everything()[1:] if "data" in model.roles else call.arguments[:1]
    labels = rendering.render_all(frame, content, rendering.DATA)
    stream = open_for_writing(frame, subject(call, model), call, "w")
    if content:
        labels = union(labels, frame.condition)
    outputs.deliver(frame, stream.value, stream.node, labels, call.node, call.name)
    return ANYTHING


@primitive("open-method")
def _open_method(frame: Frame, call: Call, model: Model) -> Value:
    """`thing.open("w")` is a path's method; with other arguments it could be anything's."""
    mode = call.role(model, "mode")
    if mode is not None and not (type(mode.value.constant) is str and len(mode.value.constant) < 4):
        return derivation.derive(frame, call, call.receiver)
    return open_file(frame, call, model)
