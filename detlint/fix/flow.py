"""Where a value comes from and goes to unchanged, through variables, attributes and calls.

The order of statements is ignored, so every path counts. What cannot be followed leaves a gap.
"""

from collections.abc import Callable
from functools import cache
from typing import Final, NamedTuple

import libcst as cst

from detlint.fix import functions
from detlint.fix.document import Document, Variable
from detlint.fix.proof import Gap
from detlint.lower.scopes import Kind

_READS_VARIABLES: Final = (
    r"\b(?:locals|globals|vars)\(\)|(?<![\w.])(?:eval|exec)\("
    r"|\bf_(?:locals|globals)\b|\bmodules\[__name__\]"
)
_READS_ATTRIBUTES: Final = r"\b(?:vars|[gs]etattr|asdict|astuple)\(|\b__dict__\b"
_OF_OTHER_MODULES: Final = r"\b(?:vars|getattr)\(|\b__dict__\b"


class Links(NamedTuple):
    nodes: tuple[cst.CSTNode, ...] = ()
    gaps: frozenset[Gap] = frozenset()
    losses: int = 0  # of a whole search: at how many places the value went out of sight


_LOST: Final = Links(gaps=frozenset({Gap.LOST}))


class Flow:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.is_set: dict[tuple[cst.CSTNode, int], bool] = {}  # answers, by depth of search
        self.feeders = cache(self._feeders)
        self._receivers = cache(self._next_holders)
        self._passed = cache(self._reads_of_parameter)
        self._search = cache(_ends)
        self._reads_of = cache(self._reads)
        self._values_of = cache(self._values)
        self._callers = cache(lambda function: functions.callers(document, function))

    def origins(self, node: cst.CSTNode) -> Links:
        """The expressions that make the value. A loop's or an unpacking's target is its own."""
        return self._search(node, self.feeders)

    def destinations(self, node: cst.CSTNode) -> Links:
        """The expressions at which the value is put to use."""
        return self._search(node, self._receivers)

    def _feeders(self, node: cst.CSTNode) -> Links | None:
        """One step back, or None if the value is made here."""
        document = self.document
        if type(node) is cst.IfExp:
            return Links((node.body, node.orelse))
        if type(node) is cst.BooleanOperation:
            return Links((node.left, node.right))
        if type(node) is cst.NamedExpr:
            return Links((node.value,))
        if type(node) is cst.Call and (function := functions.function_called(document, node)):
            return self._results(function)
        if document.is_target(node) or not (holder := self._holder(node)):
            return None
        values = self._values_of(holder)
        if type(node) is cst.Attribute and not self._is_own_attribute(node):
            return Links(values.nodes, values.gaps | {Gap.ORIGIN})
        return values

    def _next_holders(self, node: cst.CSTNode) -> Links | None:
        document = self.document
        parent = document.parent(node)
        if document.is_target(node):
            return None if type(parent) is cst.AugAssign else self._stored(node)
        if type(parent) is cst.BooleanOperation or (
            type(parent) is cst.IfExp and node is not parent.test
        ):
            return Links((parent,))
        if type(parent) is cst.NamedExpr:
            return _joined(Links((parent,)), self._stored(parent.target))
        if type(parent) is cst.AnnAssign:
            return self._stored(parent.target)
        if type(parent) is cst.Assign:
            targets = [each.target for each in parent.targets]
            if all(isinstance(target, (cst.Tuple, cst.List)) for target in targets):
                return None
            return _joined(*map(self._stored, targets))
        if type(parent) is cst.Param:
            return self._passed(parent)
        if type(parent) is cst.Return:
            function = functions.function_around(document, parent)
            if type(function) is not cst.FunctionDef or not self._is_plain(function):
                return _LOST
            calls, gaps = self._callers(function)
            return Links(tuple(calls), frozenset(gaps))
        call = document.parent(parent) if type(parent) is cst.Arg else None
        if type(call) is cst.Call and (function := functions.function_called(document, call)):
            given = functions.arguments(document, call, function)
            if given is None:
                return None
            return next((self._passed(key) for key in given if given[key] is node), _LOST)
        return None

    def _reads_of_parameter(self, parameter: cst.Param) -> Links:
        variable = functions.variable_of(self.document, parameter)
        if variable is None:
            return Links(gaps=frozenset({Gap.REFLECTION} if self._is_reflective() else ()))
        return self._reads_of(variable)

    def _stored(self, target: cst.CSTNode) -> Links:
        holder = self._holder(target)
        if holder is None:
            return _LOST
        reads = self._reads_of(holder)
        if type(target) is cst.Attribute and not self._is_own_attribute(target):
            return Links(reads.nodes, reads.gaps | {Gap.LOST})  # its class is not in view
        return reads

    def _holder(self, node: cst.CSTNode) -> Variable | str | None:
        """A variable, or the name of an attribute of any object."""
        if type(node) is cst.Attribute:
            return node.attr.value
        variable = self.document.variable(node)
        is_member = variable and variable.scope.kind is Kind.CLASS and "." not in variable.name
        return variable.name if variable and is_member else variable

    def _mentions(self, holder: Variable | str) -> list[cst.CSTNode]:
        if isinstance(holder, Variable):
            return list(holder.mentions)
        members = (name for name in self.document.names(holder) if self._holder(name) == holder)
        return [*self.document.attributes(holder), *members]

    def _reads(self, holder: Variable | str) -> Links:
        document = self.document
        reads = (
            each
            for each in self._mentions(holder)
            if not document.is_target(each) or type(document.parent(each)) is cst.AugAssign
        )
        return Links(tuple(reads), self._exposure(holder))

    def _values(self, holder: Variable | str) -> Links:
        document = self.document
        values: list[cst.CSTNode] = []
        for target in filter(document.is_target, self._mentions(holder)):
            if value := document.assigned_value(target):
                values.append(value)
            elif not isinstance(document.parent(target), (cst.AnnAssign, cst.Del)):
                values.append(target)
        found = Links(tuple(values), self._exposure(holder))
        if isinstance(holder, Variable) and holder.is_parameter:
            return _joined(found, self._given(holder))
        return found if values else Links((), found.gaps | {Gap.ORIGIN})

    def _given(self, variable: Variable) -> Links:
        document = self.document
        parameter = functions.parameter_of(document, variable)
        function = parameter and functions.function_around(document, parameter)
        if parameter is None or parameter.star or type(function) is not cst.FunctionDef:
            return _LOST
        calls, gaps = self._callers(function)
        found = Links((parameter.default,) if parameter.default else (), frozenset(gaps))
        for call in calls:
            given = functions.arguments(document, call, function)
            if given is None:
                found = _joined(found, _LOST)
            elif parameter in given:
                found = _joined(found, Links((given[parameter],)))
        return found

    def _results(self, function: cst.FunctionDef) -> Links | None:
        if function.name.value == "__init__" or not self._is_plain(function):
            return None
        returns = self.document.own_nodes(function, cst.Return)
        is_method = functions.class_of(self.document, function) is not None
        is_overridden = is_method and self.document.defines_elsewhere(function.name.value)
        values = tuple(each.value for each in returns if each.value)
        return Links(values, _LOST.gaps if is_overridden else frozenset())

    def _is_plain(self, function: cst.FunctionDef) -> bool:
        return not function.asynchronous and not self.document.own_nodes(function, cst.Yield)

    def _is_own_attribute(self, node: cst.Attribute) -> bool:
        """Whether the object's class is in this file, and itself sets the attribute."""
        document = self.document
        targets = filter(document.is_target, self._mentions(node.attr.value))
        owners = {a for t in targets for a in document.ancestors(t) if type(a) is cst.ClassDef}
        return any(
            functions.is_instance(document, node.value, owner)
            or (type(node.value) is cst.Name and node.value.value == owner.name.value)
            for owner in owners
        )

    def _exposure(self, holder: Variable | str) -> frozenset[Gap]:
        """The ways to read or write it that do not show as its mentions."""
        document, others = self.document, self.document.surroundings
        name = holder if isinstance(holder, str) else holder.name
        is_public = others.is_in_package and not name.startswith("_")
        if isinstance(holder, str):
            is_lost = others.mentions(name) or document.quotes(name) or self._is_computed(name)
            is_reflected = document.has(_READS_ATTRIBUTES) or others.has(_READS_ATTRIBUTES)
        else:
            is_global = holder.scope.kind is Kind.MODULE and "." not in name
            is_lost = document.is_bound_otherwise(holder) or (is_global and others.may_import(name))
            is_public &= is_global
            is_reflected = self._is_reflective() or (
                is_global and others.is_imported and others.has(_OF_OTHER_MODULES)
            )
        found = {Gap.LOST: is_lost, Gap.OUTSIDE: is_public, Gap.REFLECTION: is_reflected}
        return frozenset(gap for gap, applies in found.items() if applies)

    def _is_reflective(self) -> bool:
        return self.document.has(_READS_VARIABLES)

    def _is_computed(self, attribute: str) -> bool:
        """A property, or what a constructor may set from an argument, as a dataclass's does."""
        document = self.document
        for name in document.names(attribute):
            parent, owner = document.parent(name), functions.class_of(document, name)
            if type(parent) is cst.Arg and parent.keyword is name:
                call = document.parent(parent)
                if type(call) is not cst.Call or not functions.function_called(document, call):
                    return True
            elif type(parent) is cst.MatchKeywordElement:
                return True
            elif type(parent) is cst.AnnAssign and owner and (owner.decorators or owner.bases):
                uses = map(document.parent, document.names(owner.name.value))
                is_given = any(type(use) is cst.Call and use.args for use in uses)
                if is_given or document.surroundings.may_import(owner.name.value):
                    return True
        return bool(document.definitions(attribute))


def _joined(*links: Links) -> Links:
    nodes = tuple(node for each in links for node in each.nodes)
    return Links(nodes, frozenset(gap for each in links for gap in each.gaps))


def _ends(start: cst.CSTNode, step: Callable[[cst.CSTNode], Links | None]) -> Links:
    queue, seen = [start], {start}
    ends, gaps, losses = [], set[Gap](), 0
    for node in queue:
        links = step(node)
        if links is None:
            ends.append(node)
            continue
        gaps |= links.gaps
        losses += Gap.LOST in links.gaps
        queue += [each for each in dict.fromkeys(links.nodes) if each not in seen]
        seen.update(links.nodes)
    return Links(tuple(ends), frozenset(gaps), losses)
