"""Which part of a chat lies in the prefix that a provider caches.

A list joins its items, and so forgets their roles and positions. A message therefore repeats its
labels in a hidden field that says why they are in the prefix. Only a request to a model reads it.
"""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import Labels, union
from detlint.domain.shapes import carried_labels
from detlint.domain.values import NOTHING, Value

LEADING: Final = "^<leading>"  # of a system message that nothing comes before
MARKED: Final = "^<marked>"  # of a block with a cache mark, and of all that comes before it
REQUEST: Final = "^<request>"  # on the body of a request; on its text, with the prefix's labels

# The providers' own spelling.
_SYSTEM_ROLES: Final = ("system", "developer")
_MARKS: Final = ("[cache_control", "[cachePoint")
_CHATS: Final = ("[messages", "[input", "[contents")
_OF_REQUESTS: Final = ("[model", "[anthropic_version", "[inferenceConfig", "[systemInstruction")
KEYS: Final = frozenset({"[role", "[content", *_MARKS, *_CHATS})


def holding(value: Value, field: str, labels: Labels) -> Value:
    return v.with_field(value, field, v.make(v.UNKNOWN, labels=labels))


def held(value: Value, field: str) -> Labels | None:
    """In a message, or in any of a list of them. None if none has the field."""
    inner = [part for name, part in value.fields if name[0] == "#"]
    labels = None
    for message in filter(None, (value, value.item, *inner)):
        found = recognised(message).field(field)
        if found is not None:
            labels = union(labels or (), found.labels)
    return labels


def recognised(value: Value) -> Value:
    """With the hidden fields that its keys call for, if it is a message, a block or a request."""
    if value.kind == v.TUPLE and len(value.fields) == 2:
        role, content = value.field("#0"), value.field("#1")
    elif value.kind & v.DICT and not KEYS.isdisjoint(dict(value.fields)):
        role, content = value.field("[role"), value.field("[content")
        value = _as_request(_as_block(value))
    else:
        return value
    return value if content is None else as_message(value, role and role.constant, content)


def as_message(value: Value, role: object, content: Value) -> Value:
    if role in _SYSTEM_ROLES:
        value = holding(value, LEADING, carried_labels(content))
    marked = held(content, MARKED) if value.field(MARKED) is None else None
    return value if marked is None else holding(value, MARKED, marked)


def _as_block(value: Value) -> Value:
    has_mark = any(name in _MARKS and part.kind != v.NONE for name, part in value.fields)
    if has_mark and value.field(MARKED) is None and not any(map(value.field, _CHATS)):
        return holding(value, MARKED, carried_labels(value))
    return value


def _as_request(value: Value) -> Value:
    for chat in filter(None, map(value.field, _CHATS)):
        if any(map(value.field, _OF_REQUESTS)) or (chat.item and chat.item.field("[role")):
            return holding(value, REQUEST, ())
    return value


def following(earlier: Value, message: Value) -> Value:
    """An item as it is once it stands after the `earlier` ones, which may be NOTHING."""
    if not message.fields:
        return message
    if earlier is NOTHING:
        return recognised(message)
    if message.field(LEADING) is not None:
        message = v.with_field(message, LEADING, None)
    for name in ("[role", "#0"):
        if (message.field(name) or NOTHING).constant in _SYSTEM_ROLES:
            message = v.with_field(message, name, v.SOME_TEXT)  # or it would lead again
    marked = message.field(MARKED)
    if marked is None:
        return message
    return holding(message, MARKED, union(marked.labels, carried_labels(earlier)))


def added_to(chat: Value, message: Value) -> Value:
    """An item as it is at the end of a list."""
    if not message.fields:
        return message
    is_empty = chat.item is None and not chat.kind & v.UNKNOWN
    message = following(NOTHING if is_empty else chat, message)
    before = held(chat, MARKED) if chat.item and chat.item.fields else None
    # A mark that was put on an item afterwards ends the prefix where the list then ended.
    return message if before is None or message.field(MARKED) else holding(message, MARKED, before)


def first_rewritten(before: Value, after: Value) -> Value:
    """Any item of a list, when it is known to be the first that has just been changed."""
    leading = before.field(LEADING)
    if leading is None:
        return after
    new = [label for label in carried_labels(after) if label not in carried_labels(before)]
    return holding(after, LEADING, union(leading.labels, tuple(new)))
