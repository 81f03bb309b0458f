"""A call's evaluated arguments, and how they bind to parameters."""

from detlint.domain.labels import frozen, of_order
from detlint.domain.shapes import values_of
from detlint.domain.summary import Signature
from detlint.domain.values import (
    ANYTHING,
    DICT,
    TUPLE,
    Value,
    join,
    labelled,
    make,
    sorted_fields,
)
from detlint.ir import nodes
from detlint.ir.module import POSITIONAL, STAR_ARGS, STAR_KWARGS, Parameter
from detlint.ir.nodes import OPAQUE, Node
from detlint.models import ArgumentSpec, Model, argument_spec


class Argument:
    __slots__ = ("node", "value")

    def __init__(self, value: Value, node: Node) -> None:
        self.value = value
        self.node = node


class Call:
    __slots__ = ("arguments", "keywords", "name", "node", "receiver", "star", "star_keywords")

    def __init__(self, node: Node, name: str, arguments: list[Argument]) -> None:
        self.node = node
        self.name = name  # as written, for messages
        self.arguments = arguments
        self.keywords: dict[str, Argument] = {}
        self.star: Argument | None = None  # a sequence of further arguments, of unknown length
        self.star_keywords: Argument | None = None
        self.receiver: Argument | None = None

    def made(self, value: Value) -> Argument:
        """An argument that is written nowhere."""
        return Argument(value, (OPAQUE, self.node[1]))

    def with_arguments(self, arguments: list[Argument]) -> "Call":
        twin = Call(self.node, self.name, arguments)
        twin.keywords, twin.star, twin.star_keywords = self.keywords, self.star, self.star_keywords
        return twin

    def passing(self, *values: Value) -> "Call":
        """A call that a library makes on our behalf."""
        return Call(self.node, self.name, [self.made(value) for value in values])

    def find(self, spec: ArgumentSpec) -> Argument | None:
        position, keywords = spec
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        for keyword in keywords:
            if keyword in self.keywords:
                return self.keywords[keyword]
        if position is not None and self.star is not None:
            return self.starred_item()
        return None

    def get(self, spec: str) -> Argument | None:
        return self.find(argument_spec(spec))

    def value(self, spec: str = "0") -> Value:
        argument = self.get(spec)
        return ANYTHING if argument is None else argument.value

    def role(self, model: Model, role: str) -> Argument | None:
        spec = model.roles.get(role)
        return None if spec is None else self.find(spec)

    def starred_item(self) -> Argument:
        assert self.star is not None
        rest = self.star.value
        return self.made(labelled(values_of(rest), frozen(of_order(rest.labels))))

    def positional(self) -> list[Argument]:
        return self.arguments if self.star is None else [*self.arguments, self.starred_item()]

    def everything(self) -> list[Argument]:
        found = [*self.arguments, *self.keywords.values()]
        if self.star or self.star_keywords:
            found += filter(None, (self.star, self.star_keywords))
        return found


def bind(signature: Signature, call: Call, receiver: Argument | None) -> list[Argument | None]:
    """One entry a parameter; None where the call leaves it to the default."""
    given = call.arguments if receiver is None else [receiver, *call.arguments]
    bound: list[Argument | None] = []
    used = 0
    for position, kind in enumerate(signature.kinds):
        if kind <= POSITIONAL and used < len(given):
            bound.append(given[used])
            used += 1
        elif kind == STAR_ARGS:
            bound.append(_extra_positional(call, given[used:]))
        elif kind == STAR_KWARGS:
            bound.append(_extra_keywords(call, signature))
        elif (name := signature.names[position]) in call.keywords:
            bound.append(call.keywords[name])
        elif kind <= POSITIONAL and call.star is not None:
            site = call.star.node[1]
            any_item = (nodes.SUBSCRIPT, site, call.star.node, (OPAQUE, site))
            is_variable = call.star.node[0] == nodes.LOCAL
            value = join(call.starred_item().value, ANYTHING)
            bound.append(Argument(value, any_item) if is_variable else call.made(value))
        elif call.star_keywords is not None:
            bound.append(call.made(ANYTHING))
        else:
            bound.append(None)
    return bound


def fits(parameters: tuple[Parameter, ...], call: Call, bound: bool) -> bool:
    """Whether Python would accept the call."""
    kinds = [parameter[1] for parameter in parameters]
    given = len(call.arguments) + bound
    if given > sum([kind <= POSITIONAL for kind in kinds]) and STAR_ARGS not in kinds:
        return False
    if STAR_KWARGS not in kinds and call.keywords.keys() - [each[0] for each in parameters]:
        return False
    return bool(call.star or call.star_keywords) or not any(
        kind <= POSITIONAL and default is None and name not in call.keywords
        for name, kind, default, _, _ in parameters[given:]
    )


def _extra_positional(call: Call, extra: list[Argument]) -> Argument:
    fields = sorted_fields({f"#{index}": each.value for index, each in enumerate(extra)})
    if call.star is None:
        node = extra[0].node if len(extra) == 1 else call.node
        return Argument(
            make(TUPLE, fields=fields), (nodes.TUPLE, node[1], tuple([each.node for each in extra]))
        )
    rest = call.star.value
    return call.made(make(TUPLE, labels=rest.labels, item=values_of(rest), fields=fields))


def _extra_keywords(call: Call, signature: Signature) -> Argument:
    extra = {
        f"[{name}": argument.value
        for name, argument in call.keywords.items()
        if name not in signature.names
    }
    if call.star_keywords is None:
        return call.made(make(DICT, fields=sorted_fields(extra)))
    rest = call.star_keywords.value
    item = rest.item or ANYTHING
    return call.made(make(DICT, labels=rest.labels, item=item, fields=sorted_fields(extra)))


class CallSite:
    """A call of one of the project's functions, bound to its parameters."""

    __slots__ = ("call", "entries", "guess", "has_receiver", "identifier")

    def __init__(
        self, identifier: str, call: Call, entries: list[Argument], has_receiver: bool, guess: int
    ) -> None:
        self.identifier = identifier
        self.call = call
        self.entries = entries  # as in a context
        self.has_receiver = has_receiver
        self.guess = guess  # the doubt that this is the function that is called

    @property
    def phrase(self) -> str:
        return f"is passed to {self.call.name}()"
