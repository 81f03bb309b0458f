"""Regular expressions built by joining a set.

The order of alternatives decides what is matched when one is a prefix of another. It never decides
whether there is a match, and nothing at all once the pattern is anchored or sorted by length.
"""

import re
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, union
from detlint.domain.shapes import carried_labels
from detlint.domain.values import ANYTHING, Value, make
from detlint.ir.walk import texts_among, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import derivation
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import primitive

_TEXT: Final = "._pattern"  # private, so that it does not escape with the compiled pattern
_MATCHED: Final = "._matched"
_ADDRESSES: Final = "._addresses"
# A group that something must follow, a word's or the text's end, or a class of characters.
_CLOSED: Final = re.compile(r"\)[^\s)|*+?{%]|\\b|\\Z|\$|^[^\[]*\]|\[\^?(%s|\{\w*\})\]")


def _deciding(pattern: Argument) -> Labels:
    labels = carried_labels(pattern.value)
    if not labels:
        return ()
    is_closed = any(map(_CLOSED.search, texts_among(walk((pattern.node,)))))
    harmless = levels.ORDER_CODES if is_closed else {"DET104"}
    return tuple(
        [
            label
            for label in labels
            if label.code not in harmless and label.detail != levels.ANCHORED
        ]
    )


@primitive("pattern", typed=True)
def _pattern(frame: Frame, call: Call, model: Model) -> Value:
    text = call.get("0|pattern") or call.made(ANYTHING)
    written = make(v.TEXT, labels=frozen(carried_labels(text.value)))
    compiled = v.reference(v.LIBRARY, model.returns, ((_TEXT, written),) if written.labels else ())
    if _matches_addresses(text):
        compiled = v.with_field(compiled, _ADDRESSES, v.A_BOOL)
    return v.labelled(compiled, frozen(_deciding(text)))


def _matches_addresses(pattern: Argument) -> bool:
    text = pattern.value.constant
    return (type(text) is str and "0x" in text) or pattern.value.field(_ADDRESSES) is not None


@primitive("pattern-text")
def _pattern_text(frame: Frame, call: Call, model: Model) -> Value:
    return subject(call, model).value.field(_TEXT) or v.SOME_TEXT


@primitive("match")
def _match(frame: Frame, call: Call, model: Model) -> Value:
    """Whether there is one depends on the text alone."""
    searched = [subject(call, model)] if "data" in model.roles else call.arguments
    found = derivation.derive(frame, Call(call.node, call.name, searched))
    deciding = frozen(_deciding(call.receiver or call.get("0|pattern") or call.made(ANYTHING)))
    if not deciding or call.name == "fullmatch":
        return found
    fields = ((_MATCHED, make(v.TEXT, labels=deciding)),)
    return v.changed(found, kind=v.OBJECT | v.NONE, refs=((v.LIBRARY, "re.Match"),), fields=fields)


@primitive("matched")
def _matched(frame: Frame, call: Call, model: Model) -> Value:
    match = subject(call, model).value
    return make(v.UNKNOWN, labels=union(match.labels, (match.field(_MATCHED) or ANYTHING).labels))


@primitive("extract")
def _extract(frame: Frame, call: Call, model: Model) -> Value:
    """Depends on the text, and on what the pattern matches in it."""
    pattern = call.receiver or call.get("0|pattern") or call.made(ANYTHING)
    rest = Call(call.node, call.name, [each for each in call.everything() if each is not pattern])
    labels = union(derivation.derive(frame, rest).labels, _deciding(pattern))
    replacement = rest.get("0|repl")
    if model.option == "replaces" and _matches_addresses(pattern):
        labels = tuple([label for label in labels if label.code != "DET205"])
    if model.option == "replaces" and replacement is not None and replacement.value.refs:
        made = frame.call_back(replacement, call.passing(ANYTHING))
        labels = union(labels, carried_labels(made))
    return make(v.UNKNOWN, labels=frozen(labels))
