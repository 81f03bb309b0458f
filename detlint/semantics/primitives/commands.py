"""Command-line parsers, whose help is an output and whose defaults come back as values."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import frozen, union
from detlint.domain.shapes import carried_labels, is_seed_name
from detlint.domain.summary import HELP
from detlint.domain.values import ANYTHING, Value
from detlint.heap import places
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import derivation, effects, outputs, rendering
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import primitive

_TEXTS: Final = ("help", "description", "epilog", "usage", "metavar", "version", "title")


@primitive("help")
def _help(frame: Frame, call: Call, model: Model) -> Value:
    """Declares something that `--help` shows. With the option "entry" its position shows too."""
    labels = rendering.render_all(frame, _shown(call, model))
    if call.receiver is not None and model.option == "entry":
        labels = union(labels, frozen(effects.growth(frame, call.receiver.node, call.node)))
    outputs.emit(frame, "stdout", labels, call.node, "is shown by --help", ordered=False, kind=HELP)
    default, name = call.role(model, "default"), _destination(call)
    if call.receiver is None or default is None or not name:
        return ANYTHING
    is_zero_seed = is_seed_name(name) and default.value is v.constant_value(0)
    if default.value.tainted or is_zero_seed:  # which `if seed:` takes for no seed
        value = default.value if is_zero_seed else v.join(default.value, ANYTHING)
        places.update(frame, call.receiver.node, lambda old: v.with_field(old, f".{name}", value))
    return ANYTHING


def _shown(call: Call, model: Model) -> list[Argument]:
    text = call.get("help")
    if text is not None and "SUPPRESS" in repr(text.node):
        return []
    written = repr(text.node) if text else ""
    shown = [call.keywords.get(keyword) for keyword in _TEXTS]
    if "metavar" not in call.keywords or "%(choices)" in written:
        shown.append(call.role(model, "choices"))
    if "%(default)" in written or call.value("show_default").constant is True:
        shown.append(call.role(model, "default"))
    return [argument for argument in shown if argument is not None]


def _destination(call: Call) -> str:
    """The attribute that argparse stores an option in."""
    spellings = [call.value("dest"), *[each.value for each in call.arguments]]
    names = [each.constant for each in spellings if type(each.constant) is str]
    names.sort(key=lambda name: name[:1] == "-" and name[:2] != "--")
    return str(names[0]).lstrip("-").replace("-", "_") if names else ""


@primitive("parse-arguments")
def _parse_arguments(frame: Frame, call: Call, model: Model) -> Value:
    defaults = [field for field in subject(call, model).value.fields if field[0][0] == "."]
    given = frozen(carried_labels(derivation.derive(frame, call)))
    parsed = v.changed(v.FOREIGN, labels=given, fields=tuple(defaults))
    return v.record(parsed, v.sequence(v.SOME_TEXT)) if model.option == "known" else parsed
