"""Requests to language models, and the messages and templates that they are made of."""

import re
from typing import Final

from detlint.domain import messages
from detlint.domain import values as v
from detlint.domain.labels import Labels, union
from detlint.domain.messages import LEADING, MARKED
from detlint.domain.values import ANYTHING, Value
from detlint.heap import declared
from detlint.ir import nodes as n
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import library, prefixes, rendering
from detlint.semantics.registry import TABLE, primitive

_SLOT: Final = "^{"  # before the name of a variable that a template has in its system message
_VARIABLE: Final = re.compile(r"(?<!\{)\{(\w+)")


@primitive("prompt")
def _prompt(frame: Frame, call: Call, model: Model) -> Value:
    """Sends or keeps a prompt. With the option "guessed", only if it is seen to be given one."""
    if model.option == "guessed" and not _is_given_a_chat(call, model):
        return library.call_unknown(frame, call, call.receiver)
    labels = prefixes.of_call(frame, call, model)
    if call.receiver is not None:
        labels = union(labels, _filled(frame, call.receiver.value, call))
    prefixes.store(frame, labels, call)
    if model.output:
        return TABLE["print"](frame, call, Model(output=model.output))
    library.call_unknown(frame, call)
    return ANYTHING


def _is_given_a_chat(call: Call, model: Model) -> bool:
    chat = call.role(model, "messages")
    return chat is not None and any(
        messages.held(chat.value, field) is not None for field in (LEADING, MARKED)
    )


@primitive("request")
def _request(frame: Frame, call: Call, model: Model) -> Value:
    """An HTTP request, whose body may be for a language model."""
    for each in call.everything():
        if each.value.unstable and each.value.fields:
            prefixes.store(frame, prefixes.of_body(frame, each, call) or (), call)
    return TABLE["print"](frame, call, model)


@primitive("message")
def _message(frame: Frame, call: Call, model: Model) -> Value:
    """`option` is the role that it speaks in."""
    text = v.make(v.UNKNOWN, labels=rendering.render_all(frame, call.everything(), rendering.DATA))
    content = call.value("0|content|template")
    return _with_slots(messages.as_message(text, model.option, content), model.option, content)


def _with_slots(value: Value, role: object, text: Value) -> Value:
    is_template = role == "system" and type(text.constant) is str
    for name in _VARIABLE.findall(text.constant) if is_template else ():
        value = v.with_field(value, _SLOT + name, ANYTHING)
    return value


@primitive("chat-template", typed=True)
def _chat_template(frame: Frame, call: Call, model: Model) -> Value:
    """Messages with variables in them. Calling a template's method fills some of those."""
    labels = rendering.render_all(frame, call.everything(), rendering.DATA)
    made = v.labelled(declared.named_type(frame.models, model.returns or "any"), labels)
    if call.receiver is not None:
        template = call.receiver.value
        made = v.labelled(v.changed(made, fields=template.fields), template.labels)
        return _with_prefix(made, _filled(frame, template, call))
    chat = call.get("0|messages") or call.made(ANYTHING)
    is_written = chat.node[0] == n.LIST and chat.node[2]
    first = frame.evaluate(chat.node[2][0]) if is_written else chat.value.item or ANYTHING
    made = v.changed(made, fields=tuple([each for each in first.fields if each[0][:2] == _SLOT]))
    role, text = first.field("#0") or ANYTHING, first.field("#1") or ANYTHING
    prefix = messages.held(chat.value, MARKED)
    if prefix is None:
        prefix = messages.held(chat.value, LEADING) or ()
    return _with_prefix(_with_slots(made, role.constant, text), prefix)


def _with_prefix(template: Value, labels: Labels) -> Value:
    return messages.holding(template, LEADING, labels)


def _filled(frame: Frame, template: Value, call: Call) -> Labels:
    """The labels on a template's prefix, once the call has given its variables."""
    labels = (template.field(LEADING) or ANYTHING).labels
    mapping = call.get("0|input") or call.made(ANYTHING)
    for name in [name[2:] for name, _ in template.fields if name[:2] == _SLOT]:
        entry = Argument(mapping.value.field(f"[{name}") or ANYTHING, mapping.node)
        labels = union(labels, rendering.render(frame, call.keywords.get(name) or entry))
    return labels


@primitive("chat-chain", typed=True)
def _chat_chain(frame: Frame, call: Call, model: Model) -> Value:
    """Steps in a row, which keep the prefix and the variables of the template among them."""
    sides = [*filter(None, [call.receiver]), *call.arguments]
    fields = {name: part for each in sides for name, part in each.value.fields if name[0] == "^"}
    chain = declared.named_type(frame.models, model.returns)
    return v.changed(chain, fields=v.sorted_fields(fields))
