"""SQL: the order of the rows that it gives, and what it writes to a database file."""

import re
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, at_level, union
from detlint.domain.shapes import without_order
from detlint.domain.values import ANYTHING, Value
from detlint.heap import exits, places
from detlint.ir import nodes as n
from detlint.ir.walk import name_of, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import outputs, rendering, sources
from detlint.semantics.primitives import streams
from detlint.semantics.registry import primitive

_IGNORED: Final = re.compile(r"'[^']*'|--[^\n]*|/\*.*?\*/", re.DOTALL)
_INNERMOST: Final = re.compile(r"\([^()]*\)")
_WRITING: Final = re.compile(r"\b(INSERT|UPDATE|REPLACE|CREATE|ALTER)\b(?!\s*<>)")
# Which row such a statement writes does not depend on those that ran before it.
_KEYED: Final = re.compile(r"^\s*(UPDATE\b.*\bWHERE|(INSERT\s+OR\s+)?REPLACE)\b", re.DOTALL)
_AGGREGATE: Final = re.compile(r"\bSELECT\s+(COUNT|SUM|TOTAL|MIN|MAX|AVG|EXISTS)\s*<>(?!\s*OVER)")
_BY_KEY: Final = re.compile(r"\bWHERE\s+(\w+\.)?(ID|ROWID|PK|UUID|KEY)\s*=\s*[^\s]+\s*(AND\b|;|$)")


@primitive("connect", typed=True)
def _connect(frame: Frame, call: Call, model: Model) -> Value:
    path = call.role(model, "path") or call.made(ANYTHING)
    frame.want(path.value, v.CONSTANTS)
    name = path.value.constant
    if type(name) is str and (not name or ":memory:" in name or "mode=memory" in name):
        storage = call.made(streams.standard(frame, "buffer"))
    else:
        storage = streams.open_for_writing(frame, path, call, "a")
    return streams.wrapper(frame, call, model.returns, storage)


@primitive("cursor", typed=True)
def _cursor(frame: Frame, call: Call, model: Model) -> Value:
    return streams.wrapper(frame, call, model.returns, call.receiver or call.made(ANYTHING))


@primitive("sql")
def _sql(frame: Frame, call: Call, model: Model) -> Value:
    """Runs a statement. With the option "cursor" the rows also stay on the receiver."""
    statement = call.get("0|sql|query|statement") or call.made(ANYTHING)
    frame.want(statement.value, v.CONSTANTS if "DET106" in frame.world.options.codes else 0)
    outline = _outline(statement)
    database = call.receiver
    if database is not None and not outputs.is_stream(frame, database.value):
        frame.want(database.value, v.LIBRARY_TYPE)
        database = None
    order: Labels = ()
    if database is not None and _WRITING.search(outline):
        is_keyed = _KEYED.search(outline) and _is_on_disk(frame, database.value)
        given = call.everything()
        if is_keyed and call.name == "executemany":
            given = [Argument(without_order(each.value), each.node) for each in given]
        written = rendering.render_all(frame, given, rendering.DATA)
        if is_keyed:
            outputs.emit(frame, "files", written, call.node, f"reaches {call.name}()", False)
        else:
            outputs.write(frame, database.value, database.node, written, call.node, call.name)
    elif not re.match(r"\s*(SELECT|DELETE)\b", outline) or not re.search(r"\bIN\b", outline):
        exits.hand_over(frame, statement.value, statement.node, f"is passed to {call.name}()")
    if _leaves_order_open(outline):
        order = _insertion_order(frame, database) if database else ()
        if type(statement.value.constant) is str:
            order = union(order, sources.source_labels(frame, "DET106", call.node))
    if model.option == "cursor" and call.receiver is not None and frame.discarded is call.node:
        places.update(frame, call.receiver.node, lambda cursor: _holding(cursor, order))
    return v.make(v.UNKNOWN, labels=order)


def _is_on_disk(frame: Frame, stream: Value) -> bool:
    while (underlying := stream.field(outputs.UNDERLYING)) is not None:
        stream = underlying
    return "files" in outputs.groups_of(frame, stream)


def _holding(cursor: Value, order: Labels) -> Value:
    return v.changed(cursor, labels=union(levels.of_content(cursor.labels), order))


def _outline(statement: Argument) -> str:
    """The literal text in capitals, less its strings, comments and anything in brackets."""
    text = statement.value.constant
    if type(text) is not str:
        pieces = [node for node in walk((statement.node,)) if node[0] == n.CONSTANT]
        text = " ".join(node[2] for node in pieces if type(node[2]) is str)
    text, replaced = _IGNORED.sub(" ? ", text).upper(), 1
    while replaced:
        text, replaced = _INNERMOST.subn(" <> ", text)
    return text


def _leaves_order_open(outline: str) -> bool:
    words = outline.split()
    if words[:1] not in (["SELECT"], ["WITH"]) or "FROM" not in words or "ORDER" in words:
        return False
    has_one_row = _AGGREGATE.search(outline) or (_BY_KEY.search(outline) and "JOIN" not in words)
    return "GROUP" in words or "UNION" in words or not has_one_row


def _insertion_order(frame: Frame, database: Argument) -> Labels:
    """Rows come back from a database in memory as they went in."""
    connection = frame.wrapped.get(name_of(database.node) or database.node[1])
    stored = (places.peek(frame, connection) if connection else database.value).labels
    written = [each for each in stored if each.level == levels.VALUE]
    return at_level(
        tuple(each for each in written if each.code in levels.ORDER_CODES), levels.ORDER
    )
