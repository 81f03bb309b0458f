"""Finding the template that a name means, and running it or saying that it was not read."""

import posixpath
import re
from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, union
from detlint.domain.shapes import without_order
from detlint.domain.summary import TEMPLATE
from detlint.domain.values import ANYTHING, Value, make
from detlint.heap import exits
from detlint.ir import nodes as n
from detlint.ir import templates as t
from detlint.ir.module import MODULE_BODY
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.semantics import displays, rendering

# The fields of an environment, which its templates have too.
DIALECT: Final = "<dialect>"
FOLDER: Final = "<folder>"  # the last name in the path that its loader was given
SOURCES: Final = "<sources>"  # the dict of a DictLoader
ENVIRONMENT: Final = "<environment>"  # beside a template's variables
UNREAD: Final = ""  # in place of a template's id
_FIELD: Final = re.compile(r"%(\(\w+\))?s|\{[^{}]*\}")

Variables = dict[str, Argument]


def text_in(environment: Value, field: str) -> str:
    constant = (environment.field(field) or ANYTHING).constant
    return constant if type(constant) is str else ""


def written_as(frame: Frame, node: Node) -> Node:
    """The expression behind a variable that is only given one, by `=` or `with`."""
    name, scope = name_of(node), frame.function
    if node[0] == n.GLOBAL:
        scope = frame.world.function(f"{frame.path}::{MODULE_BODY}") or scope
    sources = []
    for each in walk(scope.body) if name else ():
        if each[0] == n.ASSIGN and each[3] and name_of(each[2][0]) == name:
            sources.append(each[3])
        elif each[0] == n.WITH:
            sources += [source for source, target in each[2] if target and name_of(target) == name]
    return sources[-1] if len(sources) == 1 else node


def _pattern(node: Node) -> str:
    """Of a name that is put together."""
    if node[0] == n.CONSTANT and type(node[2]) is str:
        return node[2]
    if node[0] == n.FIELD:
        return _pattern(node[2])
    if node[0] == n.FORMAT:
        return "".join(map(_pattern, node[2]))
    if node[0] == n.BINARY and all(symbol == "+" for symbol, _ in node[3]):
        return "".join(map(_pattern, [node[2], *[operand for _, operand in node[3]]]))
    if node[0] == n.CALL and node[2][0] == n.ATTRIBUTE and node[2][3] == "add":
        return "".join(map(_pattern, node[3][-2:]))
    if node[0] == n.BINARY and node[2][0] == n.CONSTANT and node[3][0][0] == "%":
        return _FIELD.sub(t.ANY_TEXT, str(node[2][2]))
    if node[0] == n.CALL and callee_name(node) == "format" and node[2][0] == n.ATTRIBUTE:
        return _FIELD.sub(t.ANY_TEXT, _pattern(node[2][2]))
    return t.ANY_TEXT


def named(frame: Frame, name: Argument, environment: Value, dialect: str) -> list[str]:
    """The id of each template that may be meant. UNREAD stands for any that cannot be read."""
    frame.want(name.value, v.CONSTANTS)
    constant = displays.literal(frame, name).constant
    if type(constant) is str:
        return called(frame, constant, environment, dialect)
    node = written_as(frame, name.node)
    if node[0] not in (n.LIST, n.TUPLE, n.CONDITIONAL):
        return called(frame, _pattern(node), environment, dialect)
    choices = node[3:] if node[0] == n.CONDITIONAL else node[2]
    found = {each for c in choices for each in called(frame, _pattern(c), environment, dialect)}
    return sorted(found - {UNREAD}) or [UNREAD]


def called(frame: Frame, name: str, environment: Value, dialect: str) -> list[str]:
    source = (environment.field(SOURCES) or ANYTHING).field(f"[{name}")
    if source is not None:
        return [of_text(frame, source, dialect)]
    asker = "" if t.is_literal(frame.path) else frame.path
    if name.startswith(("./", "../")) and t.is_template_file(frame.identifier):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(asker), name))
    question = t.TEMPLATES_NAMED, name, asker, text_in(environment, FOLDER)
    paths = frame.ask(question) if name.strip(t.ANY_TEXT) else ()
    return [_if_readable(frame, t.part_id(path, dialect)) for path in paths] or [UNREAD]


def of_text(frame: Frame, text: Value, dialect: str) -> str:
    if type(text.constant) is not str:
        return UNREAD
    return _if_readable(frame, t.part_id(t.literal_path(text.constant), dialect))


def _if_readable(frame: Frame, identifier: str) -> str:
    return identifier if frame.world.function(identifier) else UNREAD


def run(frame: Frame, part: str, call: Call, variables: Variables, rest: Argument | None) -> Labels:
    """`rest` is the value of any variable whose name is not known."""
    inner = Call(call.node, call.name, [])
    inner.keywords, inner.star_keywords = variables, rest
    return frame.invoke(part, inner, None).labels


def hand_over(
    frame: Frame, given: list[Argument], call: Call, phrase: str, doubt: int = 0
) -> Labels:
    """To a template that was not read. Returns the labels on what it makes of them."""
    labels = rendering.render_all(frame, given, rendering.Style((), opens_objects=False))
    labels = levels.doubted(labels, doubt)
    exits.escape(frame, labels, call.node, phrase, TEMPLATE)
    # The template may sort, so what comes out is only known to differ for other causes.
    return tuple(label for label in labels if label.code not in levels.ORDER_CODES)


def looked_up(mapping: Argument) -> Argument:
    """A template finds its variables by name, in whatever order they were given."""
    is_dict = mapping.value.kind & v.DICT
    return Argument(without_order(mapping.value), mapping.node) if is_dict else mapping


def text_of(*labels: Labels) -> Value:
    joined: Labels = ()
    for each in labels:
        joined = union(joined, each)
    return make(v.TEXT, labels=joined)
