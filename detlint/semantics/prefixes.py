"""The part of a request to a language model that its provider caches."""

from typing import Final

from detlint.domain import messages
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, union
from detlint.domain.messages import LEADING, MARKED, REQUEST
from detlint.domain.values import ANYTHING, Value
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import frameworks, rendering

FRAMEWORK: Final = "prompt"
_BODY: Final = "network.LanguageModel.*"  # the model whose keywords are also the keys of a body


def store(frame: Frame, labels: Labels, call: Call) -> None:
    frameworks.store(frame, FRAMEWORK, frozen(labels), call.node, f"{call.name}()")


def of_call(frame: Frame, call: Call, model: Model) -> Labels:
    """A provider reads the tools, the system prompt and the messages, up to the last mark."""
    tools, system, chat = (_given(call, model, role) for role in ("tools", "system", "messages"))
    for settings in _given(call, model, "settings"):
        inner = _as_call(settings, call)
        tools += _given(inner, frame.models.calls[_BODY], "tools")
        for role in ("system", "messages"):  # messages among the settings fill an explicit cache
            system += _given(inner, frame.models.calls[_BODY], role)
    tools = [_part(each, "[tools") or each for each in tools]
    system = [_called(frame, each, call) for each in system]
    sections = [tools, system, chat]
    marks = [_held(section, MARKED) for section in sections]
    if "cache_control" in call.keywords and marks[2] is None:  # which marks the last message
        marks = [None] * len(sections)
    last = max([place for place, held in enumerate(marks) if held is not None], default=2)
    labels = marks[last]
    if labels is None:
        labels = _held(chat, LEADING) or ()
    elif last == 0:  # the order of the tools counts, even if the mark was put on afterwards
        labels = union(labels, rendering.render_all(frame, tools, rendering.DATA))
    whole = [each for section in sections[:last] for each in section]
    return union(labels, rendering.render_all(frame, whole, rendering.DATA))


def of_body(frame: Frame, body: Argument, call: Call) -> Labels | None:
    """None unless it is a request's JSON, as a dict or as text."""
    request = messages.recognised(body.value).field(REQUEST)
    if request is None or not body.value.kind & v.DICT:
        return None if request is None else request.labels
    return of_call(frame, _as_call(body, call), frame.models.calls[_BODY])


def as_text(frame: Frame, text: Value, source: Argument, call: Call) -> Value:
    """A request's JSON remembers which of its labels are in the prefix."""
    labels = of_body(frame, source, call) if text.labels and source.value.fields else None
    return text if labels is None else messages.holding(text, REQUEST, labels)


def _given(call: Call, model: Model, role: str) -> list[Argument]:
    """Every spelling of the role that the call has."""
    position, keywords = model.roles.get(role, (None, ()))
    found = (call.find((position, ())), *map(call.keywords.get, keywords))
    return [each for each in found if each is not None]


def _as_call(mapping: Argument, call: Call) -> Call:
    inner = call.passing()
    inner.keywords = {
        name[1:]: Argument(part, mapping.node)
        for name, part in mapping.value.fields
        if name[0] == "["
    }
    return inner


def _part(mapping: Argument, name: str) -> Argument | None:
    part = mapping.value.field(name)
    return None if part is None else Argument(part, mapping.node)


def _held(section: list[Argument], field: str) -> Labels | None:
    found = [messages.held(each.value, field) for each in section]
    return next((labels for labels in found if labels is not None), None)


def _called(frame: Frame, prompt: Argument, call: Call) -> Argument:
    """A function in a prompt's place gives the prompt."""
    if not any(tag in (v.FUNCTION, v.METHOD) for tag, _ in prompt.value.refs):
        return prompt
    inner = call.passing()
    inner.star = call.made(v.sequence(ANYTHING))
    return Argument(frame.call_value(prompt, inner), prompt.node)
