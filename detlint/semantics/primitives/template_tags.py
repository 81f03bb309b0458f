"""What a template's tags and dots do. The first argument of most is the template's scope."""

from collections.abc import Callable
from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, of_comparison, union
from detlint.domain.values import ANYTHING, Value
from detlint.heap import attributes
from detlint.ir import templates as t
from detlint.ir.module import POSITIONAL
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.rules.doubts import CROWDED
from detlint.semantics import containers, derivation, templating
from detlint.semantics.registry import primitive
from detlint.semantics.templating import UNREAD, Variables, text_of

_OVERRIDES: Final = "<block>"  # before a block's name: the parts that fill it, the child's first
_UNREAD: Final = "is handed to a template that was not read"
_OF_DICTS: Final = ("items", "keys", "values")
_CALLABLE: Final = (v.FUNCTION, v.DECORATED, v.METHOD, v.DECORATED_METHOD, v.PARTIAL, v.MODELLED)


@primitive("template-tag")
def _tag(frame: Frame, call: Call, model: Model) -> Value:
    return _TAGS[call.name](frame, call)


def member(frame: Frame, owner: Argument, name: str, call: Call) -> Value:
    """A dot stands for a key, a position or an attribute."""
    value = owner.value
    if name.isdecimal():
        return containers.item_at(frame, owner, v.constant_value(int(name)))
    if value.field(f"[{name}") or (value.kind & v.DICT and not value.field(f".{name}")):
        return containers.item_at(frame, owner, v.constant_value(name))
    return attributes.load(frame, owner, name, call.node) if name else ANYTHING


def _attribute(frame: Frame, call: Call) -> Value:
    return member(frame, call.arguments[0], call.value("1").constant, call)


def _resolve(frame: Frame, call: Call) -> Value:
    """Django calls whatever it finds that can be called."""
    owner, name = call.arguments[0], call.value("1").constant
    inner = Call(call.node, name if type(name) is str else "a variable", [])
    if name in _OF_DICTS and not owner.value.refs and not owner.value.field(f"[{name}"):
        return frame.call_method(owner, name, inner)
    value = _attribute(frame, call) if type(name) is str else owner.value
    if value.refs and all(tag in _CALLABLE for tag, _ in value.refs):
        return frame.call_value(call.made(value), inner)
    return value


def _test(frame: Frame, call: Call) -> Value:
    labels = derivation.derive(frame, call).labels
    asks_for_type = len(call.arguments) == 1 and not call.value().kind & v.NUMBER
    return v.make(v.BOOL, labels=() if asks_for_type else of_comparison(labels))


def _order(frame: Frame, call: Call) -> Value:
    return text_of(*[frozen(containers.iterate(frame, each)[1]) for each in call.arguments])


def _scope(frame: Frame, call: Call) -> Value:
    scope = call.value()
    own = {f"[{name}": each.value for name, each in call.keywords.items()}
    return v.changed(scope, fields=v.sorted_fields(dict(scope.fields) | own))


def _isolated(frame: Frame, call: Call) -> Value:
    return v.make(v.DICT, fields=tuple([f for f in call.value().fields if f[0][1] == "<"]))


class _Scope:
    def __init__(self, frame: Frame, call: Call, own: Variables) -> None:
        self._frame, self._call, self._own = frame, call, own
        value = call.value()
        self.variables = {name[1:]: call.made(part) for name, part in value.fields} | own
        self._rest = call.made(value.item) if value.item else None
        self._environment = value.field(f"[{templating.ENVIRONMENT}") or ANYTHING
        self.path, self.dialect, self.part = t.split_id(frame.identifier)

    def named(self, name: Argument) -> list[str]:
        return templating.named(self._frame, name, self._environment, self.dialect)

    def run(self, part: str, given: Variables | None = None) -> Labels:
        variables = self.variables if given is None else given
        return templating.run(self._frame, part, self._call, variables, self._rest)

    def hand_over(self, given: list[Argument]) -> Labels:
        return templating.hand_over(self._frame, given, self._call, _UNREAD)

    def pass_by(self, but: list[str]) -> Labels:
        """An unread template sees the variables. A site's shared parts seldom show a view's."""
        seen = {name: e for name, e in self.variables.items() if name[0] != "<" and name not in but}
        is_shared = self.dialect == t.DJANGO
        rest = [each for name, each in seen.items() if is_shared and name not in self._own]
        doubted = templating.hand_over(self._frame, rest, self._call, _UNREAD, CROWDED)
        return union(doubted, self.hand_over([each for each in seen.values() if each not in rest]))

    def overrides(self, block: str) -> tuple[str, ...]:
        """With this template's own part after those of its children."""
        known = self.variables.get(_OVERRIDES + block)
        parts: tuple[str, ...] = known.value.constant if known else ()
        own = t.part_id(self.path, self.dialect, t.BLOCK + block)
        return parts if own in parts or not self._frame.world.function(own) else (*parts, own)

    def fill(self, block: str) -> tuple[str, ...]:
        parts = self.overrides(block)
        self.variables[_OVERRIDES + block] = self._call.made(v.make(v.OBJECT, parts))
        return parts


def _include(frame: Frame, call: Call) -> Value:
    scope = _Scope(frame, call, call.keywords)
    # An included template has blocks of its own.
    own = {key: each for key, each in scope.variables.items() if not key.startswith(_OVERRIDES)}
    found = scope.named(call.arguments[1])
    texts = [scope.run(each, own) for each in found if each != UNREAD]
    if UNREAD in found and not call.value("2").constant:
        # What this part names, it is taken to show itself.
        texts.append(scope.pass_by(but=[p[0] for p in frame.function.parameters]))
    return text_of(*texts)


def _extends(frame: Frame, call: Call) -> Value:
    scope = _Scope(frame, call, call.keywords)
    for block in call.value("2").constant.split():
        scope.fill(block)
    choices = [Argument(frame.evaluate(each), each) for each in call.arguments[1].node[2]]
    found = [each for name in choices for each in scope.named(name)]
    texts = [scope.run(each) for each in found if each != UNREAD]
    if UNREAD in found:  # it is taken to show every block
        filled = [each.value for key, each in scope.variables.items() if key.startswith(_OVERRIDES)]
        texts += [scope.run(each.constant[0]) for each in filled if each.constant]
        parts = [frame.world.function(part) for each in filled for part in each.constant]
        named = [parameter[0] for part in parts if part for parameter in part.parameters]
        texts.append(scope.pass_by(but=named + call.value("3").constant.split()))
    return text_of(*texts)


def _block(frame: Frame, call: Call) -> Value:
    scope = _Scope(frame, call, call.keywords)
    return text_of(*map(scope.run, scope.fill(call.value("1").constant)[:1]))


def _super(frame: Frame, call: Call) -> Value:
    scope = _Scope(frame, call, {})
    parts = scope.overrides(scope.part.removeprefix(t.BLOCK))
    later = parts[parts.index(frame.identifier) + 1 :] if frame.identifier in parts else ()
    return text_of(*map(scope.run, later[:1]))


def _macro(frame: Frame, call: Call) -> Value:
    scope = _Scope(frame, call, {})
    _, template, name, *given = call.arguments
    is_own = template.value.constant is None
    texts = []
    for holder in [t.part_id(scope.path, scope.dialect)] if is_own else scope.named(template):
        part = holder + t.MACRO + name.value.constant
        if holder == UNREAD:
            texts.append(scope.hand_over([*given, *call.keywords.values()]))
        elif function := frame.world.function(part):
            names = [each[0] for each in function.parameters if each[1] == POSITIONAL]
            variables = {key: each for key, each in scope.variables.items() if key not in names}
            variables |= dict(zip(names, given, strict=False)) | call.keywords
            if extra := [each.value for each in given[len(names) :]]:
                variables["varargs"] = call.made(v.sequence(v.join_all(extra)))
            texts.append(scope.run(part, variables))
    return text_of(*texts)


_TAGS: Final[dict[str, Callable[[Frame, Call], Value]]] = {
    "attribute": _attribute,
    "block": _block,
    "extends": _extends,
    "include": _include,
    "isolated": _isolated,
    "macro": _macro,
    "order": _order,
    "resolve": _resolve,
    "scope": _scope,
    "super": _super,
    "test": _test,
}
