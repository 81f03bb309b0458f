"""Whether a key tells items apart: by what it keeps of them, and failing that by names."""

import re
from collections.abc import Iterable, Sequence
from typing import Final

from detlint.domain import values as v
from detlint.domain.shapes import all_labels
from detlint.domain.values import Value
from detlint.heap import classes
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY, Function
from detlint.ir.nodes import Node
from detlint.ir.walk import callee_name, name_of, names_in, walk
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.semantics import helpers, temporaries

# The answers. A name only chooses among the first three, which differ in the doubt that they add.
NO: Final = 0
UNKNOWN: Final = 1
LIKELY: Final = 2
YES: Final = 3

# What the key is for. People file and look up by what they know to be unique, and sort by anything.
FILING: Final = 0
SEARCHING: Final = 1
SORTING: Final = 2

Path = tuple[str | int, ...]  # attributes, literal keys and positions, from the item to a part
Kept = dict[Path, int]  # the parts that an expression is made from, and whether each survives
WHOLE: Final[Kept] = {(): YES}

_MAX_DEPTH: Final = 3
_LOOKUPS: Final = ("get", "__getitem__")
_FAITHFUL: Final = ("str", "repr", "tuple", "list", "sorted", "fspath", "as_posix", "encode")
_FOLDING: Final = ("lower", "upper", "casefold")
_PLACES: Final = ("line", "lineno", "col", "column", "col_offset")
_CAPITAL: Final = re.compile(r"(?<=[a-z])(?=[A-Z])")


def by_name(frame: Frame, name: str, purpose: int = SORTING) -> int:
    """What an attribute's, a key's or a function's name suggests."""
    words = frame.models.words
    last = name.strip("_").rpartition("_")[2].lower()
    if name in words["shared-names"] or last in words["ranking"]:
        return NO
    if last in words["identifying"] or last.endswith(("name", "path")):
        return LIKELY
    if last in words["lossy"]:
        return NO
    return LIKELY if purpose == FILING else UNKNOWN


def _capped(kept: Kept, most: int) -> Kept:
    return {path: min(grade, most) for path, grade in kept.items()}


def _merged(several: Iterable[Kept]) -> Kept:
    merged: Kept = {}
    for kept in several:
        merged |= {path: max(grade, merged.get(path, NO)) for path, grade in kept.items()}
    return merged


class Reading:
    """What the expressions of one function keep of an item, given what its variables do."""

    def __init__(
        self,
        frame: Frame,
        purpose: int,
        variables: dict[str, Kept],
        function: str = "",
        item: Value = v.ANYTHING,
    ) -> None:
        self._item = item
        self._frame = frame
        self._purpose = purpose
        self._variables = variables
        self._function = function or frame.identifier
        self._depth = 0

    def kept(self, node: Node) -> Kept:
        opcode = node[0]
        if opcode in (n.LOCAL, n.GLOBAL):
            return self._variables.get(node[2], {})
        if opcode in (n.TUPLE, n.LIST, n.FORMAT):
            return self._of_several(node[2])
        if opcode in (n.FIELD, n.STARRED, n.AWAIT):
            return self.kept(node[2])
        if opcode == n.UNARY:
            return {} if node[2] == "not" else self.kept(node[3])
        if opcode == n.BOOLEAN:
            return self.kept(node[3][0])
        if opcode == n.CONDITIONAL:
            return _capped(_merged(map(self.kept, node[3:5])), LIKELY)
        if opcode == n.COMPREHENSION:
            read = (self._variables.get(name, {}) for name in sorted(names_in(node[5])))
            return _capped(_merged(read), LIKELY)
        if opcode == n.BINARY:
            keeps = all(operator in ("+", "/", "-", "*") for operator, _ in node[3])
            formats = node[2][0] == n.CONSTANT and type(node[2][2]) is str
            operands = (node[2], *[each for _, each in node[3]])
            return _merged(map(self.kept, operands)) if keeps or formats else {}
        if opcode == n.ATTRIBUTE:
            computed = self._of_member(node[2], node[3], "property")
            return self._part(node[2], node[3]) if computed is None else computed
        if opcode == n.SUBSCRIPT:
            return self._of_subscript(node[2], node[3])
        return self._of_call(node) if opcode == n.CALL else {}

    def _of_several(self, parts: Sequence[Node]) -> Kept:
        kept = _merged(map(self.kept, parts))
        is_place = len(parts) > 1 and parts[-1][0] == n.ATTRIBUTE and parts[-1][3] in _PLACES
        if is_place and self._purpose != FILING:  # and several things may be at one
            return {path: grade if not path else NO for path, grade in kept.items()}
        return kept

    def _part(self, owner: Node, step: str | int) -> Kept:
        return {(*path, step): grade for path, grade in self.kept(owner).items()}

    def _of_subscript(self, owner: Node, key: Node) -> Kept:
        if key[0] == n.SLICE:  # cutting off a fixed prefix or suffix keeps the rest
            is_open = key[3] is None or key[3][0] != n.CONSTANT or str(key[3][2])[:1] == "-"
            return _capped(self.kept(owner), LIKELY if is_open else NO)
        if key[0] != n.CONSTANT:
            return self._looked_up(owner, key, YES)
        if owner[0] == n.CALL and callee_name(owner) in self._frame.models.words["splitting"]:
            return {}
        return self._part(owner, key[2] if type(key[2]) is int else str(key[2]))

    def _looked_up(self, table: Node, key: Node, most: int) -> Kept:
        kept = self.kept(key)
        if kept and self._purpose != FILING:
            most = min(most, _holds_positions(self._frame, table, self._function))
        return _capped(kept, most)

    def _of_call(self, call: Node) -> Kept:
        if (passed := self._of_callback(call)) is not None:
            return passed
        name, callee = callee_name(call), call[2]
        receiver = (callee[2],) if callee[0] == n.ATTRIBUTE else ()
        if self._purpose != FILING and name in _LOOKUPS and receiver and call[3]:
            # All that the table lacks get the default.
            return self._looked_up(receiver[0], call[3][0], UNKNOWN if call[3][1:] else YES)
        kept = _merged(map(self.kept, (*receiver, *call[3])))
        if kept and self._purpose == SORTING and self._depth < _MAX_DEPTH:
            found = helpers.callee_of(self._frame, call, self._function)
            if found is not None:
                given = {parameter: self.kept(node) for parameter, node in found[2].items()}
                return self.returned(found[0], found[1], given)
        if receiver and (computed := self._of_member(receiver[0], name, "instance")) is not None:
            return computed
        if name in _FOLDING and self._purpose == SEARCHING:
            return _capped(kept, LIKELY)  # who ignores case expects no two to differ only by it
        if name in self._frame.models.words["lossy"]:
            return {}
        if self._purpose != FILING and by_name(self._frame, name) == NO:
            return {}
        return kept if name in _FAITHFUL else _capped(kept, LIKELY)

    def _of_callback(self, call: Node) -> Kept | None:
        """`key(item)`, where the caller has said which function that is."""
        frame, name = self._frame, name_of(call[2]) or ""
        if self._depth or call[2][0] != n.LOCAL or name not in frame.entries or len(call[3]) != 1:
            return None
        refs = frame.env.get(name, v.ANYTHING).refs
        tag, target = refs[0] if len(refs) == 1 else ("", "")
        if tag in (v.EXTERNAL, v.MODELLED):
            return self._of_call((*call[:2], (n.GLOBAL, 0, target.rpartition(".")[2]), *call[3:]))
        function = frame.world.function(target) if tag == v.FUNCTION else None
        if function is None or not function.parameters:
            return None
        return self.returned(target, function, {function.parameters[0][0]: self.kept(call[3][0])})

    def _of_member(self, owner: Node, name: str, flavour: str) -> Kept | None:
        """What a method or property of the item itself returns; None if that cannot be read."""
        identifier = _class_of(self._item)
        if identifier is None or self._depth >= _MAX_DEPTH or self.kept(owner) != WHOLE:
            return None
        found, overrides = self._frame.ask((index.MEMBER, identifier, name))[:2]
        if len(found) != 1 or overrides != () or found[0][::2] != ("method", flavour):
            return None
        method = self._frame.world.function(found[0][1][1])
        if method is None or not method.parameters:
            return None
        return self.returned(found[0][1][1], method, {method.parameters[0][0]: WHOLE})

    def returned(self, identifier: str, function: Function, given: dict[str, Kept]) -> Kept:
        """What a function's result keeps, whichever way it goes."""
        inner = Reading(self._frame, self._purpose, given, identifier, self._item)
        inner._depth = self._depth + 1
        nodes = list(walk(function.body))
        for node in nodes:
            inner._follow(node)
        results = [node[2] for node in nodes if node[0] == n.RETURN and node[2]]
        kept = _merged(map(inner.kept, results))
        return kept if len(results) == 1 else _capped(kept, LIKELY)

    def _follow(self, node: Node) -> None:
        if node[0] == n.ASSIGN and node[3]:
            self._bind(node[2][0], self.kept(node[3]))
        elif node[0] == n.FOR:
            for name in sorted(temporaries.bound_names(node[2])):
                self._variables[name] = _capped(self.kept(node[3]), LIKELY)
        elif node[0] == n.AUGMENT and node[4][0] in (n.LIST, n.TUPLE, n.FORMAT):
            self._bind(node[2], self.kept(node[4]))
        elif node[0] == n.CALL and node[2][0] == n.ATTRIBUTE and node[2][3] in classes.ADDING:
            self._bind(node[2][2], _merged(map(self.kept, node[3])))

    def _bind(self, target: Node, kept: Kept) -> None:
        if name := name_of(target):
            self._variables[name] = _merged((self._variables.get(name, {}), kept))
        for position, part in enumerate(target[2]) if target[0] == n.TUPLE else ():
            self._bind(part, {(*path, position): grade for path, grade in kept.items()})


def _holds_positions(frame: Frame, table: Node, function: str) -> int:
    """Whether no two keys of a table have one value: by how it was made, or by its name."""
    name = table[3] if table[0] == n.ATTRIBUTE else name_of(table) or ""
    source = made_from(frame, table, function) or table
    if source[0] == n.DICT and source[2] and all(e[0] == n.CONSTANT for _, e in source[2]):
        return YES if len({each[2] for _, each in source[2]}) == len(source[2]) else NO
    if source[0] == n.COMPREHENSION and source[2] == "dict":
        target, rows, _ = source[5][0]
        is_counted = rows[0] == n.CALL and callee_name(rows) == "enumerate"
        is_number = is_counted and target[0] == n.TUPLE and len(source[5]) == 1
        return YES if is_number and name_of(target[2][0]) in names_in(source[4]) else UNKNOWN
    calls = {callee_name(each) for each in walk(source) if each[0] == n.CALL}
    if "enumerate" in calls or ("zip" in calls and calls & {"range", "count"}):
        return YES
    if table[0] == n.LOCAL and source is not table:  # a local, whose own name says nothing
        named = source[2] if source[0] == n.CALL else source
        name = named[3] if named[0] == n.ATTRIBUTE else name_of(named) or ""
    name = _CAPITAL.sub("_", name).lower()
    if name.endswith("_map"):
        return NO if by_name(frame, name.removesuffix("_map")) == NO else LIKELY
    return by_name(frame, name)


def made_from(frame: Frame, variable: Node, function: str) -> Node | None:
    """The one thing that a variable is given, in this function or round it."""
    name = name_of(variable)
    path, _, key = function.rpartition("::")
    key = MODULE_BODY if variable[0] == n.GLOBAL else key
    while name and key:
        scope = frame.world.function(f"{path}::{key}")
        found = temporaries.bindings(scope.body) if scope else []
        sources = [each for each in found if name_of(each[0]) == name]
        if sources:
            is_one = len(sources) == 1 and not sources[0][2]
            return temporaries.resolved(frame, sources[0][1], f"{path}::{key}") if is_one else None
        key = key.rpartition(".")[0]
    return None


def tells_apart(
    frame: Frame, kept: Kept, purpose: int, item: Value = v.ANYTHING, first_is_unique: bool = True
) -> int:
    """Whether items differ in what is kept of them."""
    below: dict[str | int, Kept] = {}
    for path, grade in kept.items():
        if path and grade:
            below.setdefault(path[0], {})[path[1:]] = grade
    parts = {
        step: tells_apart(frame, inner, purpose, _part_of(item, step), first_is_unique)
        for step, inner in below.items()
    }
    answers = [kept.get((), NO)]
    for step, answer in parts.items():
        answers.append(min(answer, _is_unique(frame, item, step, purpose, first_is_unique)))
    fields = _fields(frame, item) if parts else ()
    if fields:  # what ties on all of its fields is equal
        answers.append(min(parts.get(field, NO) for field in fields))
    positions = sorted([answer for step, answer in parts.items() if type(step) is int])
    if len(positions) > 1 and (first_is_unique or not fields):  # which may well be all
        answers.append(min(positions[-2], LIKELY))
    return max(answers)


def _part_of(item: Value, step: str | int) -> Value:
    return item.field(f"#{step}" if type(step) is int else f".{step}") or v.ANYTHING


def _class_of(item: Value) -> str | None:
    owners = {name for tag, name in item.refs if tag in (v.INSTANCE, v.EXACT)}
    return owners.pop() if len(owners) == 1 else None


def _fields(frame: Frame, item: Value) -> Sequence[str | int]:
    """All that two items can differ in; nothing if that is not known."""
    if owner := _class_of(item):
        is_record = classes.is_record(frame, owner)
        _, bases, _, fields = frame.ask((index.CLASS_FACTS, owner))
        names: Sequence[str] = () if bases else frame.ask((index.ATTRIBUTE_NAMES, owner))
        return fields if is_record else names
    if not item.kind & v.TUPLE or item.kind & v.UNKNOWN:
        return ()
    named = [name[1:] for name, _ in item.fields if name[0] == "."]
    return named or ([] if item.item else range(len(item.fields)))


def _is_unique(
    frame: Frame, item: Value, step: str | int, purpose: int, first_is_unique: bool
) -> int:
    part = _part_of(item, step)
    if part.constant is not v.VARIES and part.kind & (v.TEXT | v.NUMBER):
        return NO  # the same for all
    if item.kind == v.TEXT and not isinstance(step, str):
        return NO  # one character
    if not isinstance(step, str):
        return LIKELY if purpose == FILING or (step == 0 and first_is_unique) else UNKNOWN
    owner = _class_of(item)
    bases = frame.ask((index.CLASS_FACTS, owner))[1] if owner else ()
    if any(base.startswith("enum.") for base in bases) and step in ("name", "value"):
        return YES
    if step == "value" and len(_fields(frame, item)) > 1:
        return UNKNOWN  # no enum's, so the name says nothing
    answer = by_name(frame, step, purpose)
    is_stamp = any(each.code in ("DET202", "DET203") for each in all_labels(part))
    return LIKELY if answer == UNKNOWN and is_stamp else answer


def applied(
    frame: Frame, key: Node, functions: Sequence[tuple[str, bool]] = (), item: Value = v.ANYTHING
) -> list[Kept]:
    """What a sort key keeps of its argument, for each function that it may be, bound or not."""
    reading = Reading(frame, SORTING, {_ITEM[2]: WHOLE}, item=item)
    if key[0] == n.FUNCTION and not functions:
        functions = [(f"{frame.path}::{key[2]}", False)]
    found = []
    for identifier, is_bound in functions:
        function = frame.world.function(identifier)
        if function is not None and function.parameters:
            parameter = function.parameters[min(is_bound, len(function.parameters) - 1)][0]
            found.append(reading.returned(identifier, function, {parameter: WHOLE}))
    return found or [reading.kept(_as_call(made_from(frame, key, frame.identifier) or key))]


_ITEM: Final = (n.LOCAL, 0, "<item>")


def _as_call(key: Node) -> Node:
    """The expression that a key such as `len` or `itemgetter(1)` computes."""
    maker = callee_name(key) if key[0] == n.CALL else ""
    written = [argument for argument in key[3] if argument[0] == n.CONSTANT] if maker else []
    if maker == "itemgetter" and written:
        return (n.TUPLE, 0, tuple((n.SUBSCRIPT, 0, _ITEM, each) for each in written))
    if maker == "attrgetter" and written:
        names = [str(name[2]).rpartition(".")[2] for name in written]
        return (n.TUPLE, 0, tuple((n.ATTRIBUTE, 0, _ITEM, name) for name in names))
    return (n.CALL, 0, key, (_ITEM,), ())
