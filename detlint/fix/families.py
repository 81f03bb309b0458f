"""All that shares one set's order. Its uses stay paired only if they all change, or none does."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Final

import libcst as cst

from detlint.fix.document import Variable
from detlint.fix.flow import Flow
from detlint.fix.proof import Gap
from detlint.fix.roles import Role, copied_from, is_set_maker, is_updated, role_of
from detlint.fix.twins import Twins
from detlint.fix.uses import (
    gaps_in_reader,
    is_only_iterated,
    is_resized_in_its_loop,
    is_sorted_by_key,
)
from detlint.fix.values import LISTS_OF_NAMES, SET_OPERATORS

_EMPTY: Final = "the shape of a set that starts empty"
_TAKING_ORDER: Final = (Role.ORDERED, Role.UNKNOWN, Role.COPIED)
_SEQUENCE_CALLS: Final = ("list", "tuple", "sorted", "dict", "dict.fromkeys", *LISTS_OF_NAMES)


@dataclass
class Family:
    """The dicts are ordered sets."""

    uses: dict[cst.CSTNode, None] = field(default_factory=dict)  # those that take the order
    origins: dict[cst.CSTNode, None] = field(default_factory=dict)
    gaps: set[Gap] = field(default_factory=set)
    is_changed: bool = False  # items are added after a set is made


class Families:
    def __init__(self, flow: Flow, twins: Twins) -> None:
        self._flow = flow
        self._document = flow.document
        self._twins = twins
        self._roles = cache(self._roles_after)

    def of(self, use: cst.CSTNode, *, with_strangers: bool) -> Family:
        """Strangers are sets made alike from values that come from outside, and may be the same."""
        family = Family()
        uses = [use]
        origins: list[cst.CSTNode] = []
        while (uses or origins) and Gap.LOST not in family.gaps:
            if uses:
                origins += self._add_use(family, uses.pop())
            elif (origin := origins.pop()) not in family.origins:
                family.origins[origin] = None
                uses += self._add_origin(family, origin, origins)
                for twin, is_stranger in self._twins_of(origin):
                    if with_strangers or not is_stranger:
                        origins.append(twin)
                    else:
                        family.gaps.add(Gap.TWIN)
        return family

    def _add_use(self, family: Family, use: cst.CSTNode) -> list[cst.CSTNode]:
        if use in family.uses:
            return []
        document = self._document
        family.uses[use] = None
        found = self._flow.origins(use)
        family.gaps |= found.gaps | gaps_in_reader(document, use)
        if is_resized_in_its_loop(document, use):
            family.gaps.add(Gap.RESIZED)
        call = document.call_taking(use)
        if document.is_allowed(use) or (call and document.is_allowed(call)):
            family.gaps.add(Gap.LOST)
        origins = [n for n in found.nodes if not (is_updated(document, n) or self._is_empty(n))]
        for origin in origins:
            if not is_set_maker(self._flow, origin):
                family.gaps.add(Gap.LOST if self._may_be_relied_on(origin, use) else Gap.ORIGIN)
        if not origins:
            family.gaps.add(Gap.ORIGIN)
            if self._twins.is_imported(use) or self._has_namesake(use):
                family.gaps.add(Gap.LOST)
        return origins

    def _add_origin(
        self, family: Family, origin: cst.CSTNode, origins: list[cst.CSTNode]
    ) -> list[cst.CSTNode]:
        """Returns its ordered uses, and adds to `origins` its copies and what it is a copy of."""
        roles, gaps = self._roles(origin)
        family.gaps |= gaps
        if self._makers.get(origin, _EMPTY) != _EMPTY and not self._is_made_in_private(origin):
            family.gaps |= self._twins.gaps_from_neighbours(origin)
        if source := copied_from(self._document, origin):
            origins += (n for n in self._flow.origins(source).nodes if is_set_maker(self._flow, n))
        for _, role, nodes in roles:
            if role is Role.UNKNOWN:
                family.gaps.add(Gap.LOST)
            elif role is Role.COPIED:
                origins += nodes
            family.is_changed |= role in (Role.GETS_ITEM, Role.GETS_ITEMS)
        return [use for use, role, _ in roles if role is Role.ORDERED]

    def _is_made_in_private(self, origin: cst.CSTNode) -> bool:
        """From variables whose values never leave this file, so no other can make it again."""
        variables = [each for each in self._twins.roots(origin) if isinstance(each, Variable)]
        if not variables or self._twins.is_from_outside(origin):
            return False
        targets = (n for each in variables for n in each.mentions if self._document.is_target(n))
        return all(
            not gaps and all(role is not Role.UNKNOWN for _, role, _ in roles)
            for roles, gaps in map(self._roles, targets)
        )

    def _roles_after(
        self, origin: cst.CSTNode
    ) -> tuple[list[tuple[cst.CSTNode, Role, tuple[cst.CSTNode, ...]]], frozenset[Gap]]:
        ends = self._flow.destinations(origin)
        return [(use, *role_of(self._flow, use)) for use in ends.nodes], ends.gaps

    def _twins_of(self, origin: cst.CSTNode) -> list[tuple[cst.CSTNode, bool]]:
        twins, found = self._twins, []
        if origin not in self._makers:
            return []
        shape = self._makers[origin]
        for other, other_shape in self._makers.items():
            if other is origin or not self._may_be_ordered(other):
                continue
            are_alike = self._are_filled_alike if shape == _EMPTY else twins.share_roots
            if shape == other_shape and are_alike(origin, other):
                found.append((other, False))
            elif shape == other_shape and all(map(twins.is_from_outside, (origin, other))):
                found.append((other, True))
            elif self._is_made_from(origin, other) or self._is_made_from(other, origin):
                found.append((other, False))
        return found

    def _is_made_from(self, origin: cst.CSTNode, other: cst.CSTNode) -> bool:
        """`set(names)` beside `{"a", "b"}` or an empty set, where the items come to be the same."""
        source = copied_from(self._document, origin)
        sources = self._flow.origins(source).nodes if source else ()
        if self._makers[other] == _EMPTY:
            added = self._added(other)
            return bool(source) and any(self._twins.share_roots(origin, each) for each in added)
        is_display = (cst.List, cst.Tuple)
        shapes = [self._twins.shape(each) for each in sources if isinstance(each, is_display)]
        return self._makers[other] in shapes

    def _are_filled_alike(self, one: cst.CSTNode, other: cst.CSTNode) -> bool:
        twins = self._twins
        return any(
            twins.shape(a) == twins.shape(b) and twins.share_roots(a, b)
            for a in self._added(one)
            for b in self._added(other)
        )

    def _added(self, origin: cst.CSTNode) -> list[cst.CSTNode]:
        adding = (Role.GETS_ITEM, Role.GETS_ITEMS)
        return [n for _, role, nodes in self._roles(origin)[0] if role in adding for n in nodes]

    def _may_be_ordered(self, origin: cst.CSTNode) -> bool:
        roles, gaps = self._roles(origin)
        return Gap.LOST in gaps or any(role in _TAKING_ORDER for _, role, _ in roles)

    @cached_property
    def _makers(self) -> dict[cst.CSTNode, Hashable]:
        document = self._document
        return {
            node: _EMPTY
            if document.code(node) in ("set()", "frozenset()")
            else self._twins.shape(node)
            for node in document.expressions()
            if is_set_maker(self._flow, node)
        }

    def _is_empty(self, node: cst.CSTNode) -> bool:
        """None fails to be iterated, sorted or not, and an empty sequence has no order."""
        if isinstance(node, (cst.List, cst.Tuple)):
            roles, gaps = self._roles(node)
            harmless = (Role.ORDERED, Role.NEUTRAL)
            return not (node.elements or gaps) and all(role in harmless for _, role, _ in roles)
        return type(node) is cst.Name and node.value == "None"

    def _may_be_relied_on(self, origin: cst.CSTNode, use: cst.CSTNode) -> bool:
        """For what is not plainly a set: it has an order of its own, or is also had another way."""
        document, twins = self._document, self._twins
        is_sequence = (cst.List, cst.Tuple, cst.Dict, cst.BaseComp, cst.BaseString)
        if isinstance(origin, is_sequence) or document.callee(origin) in _SEQUENCE_CALLS:
            return True
        if twins.is_imported(origin):
            return True
        if type(origin) is cst.BinaryOperation:
            return not isinstance(origin.operator, SET_OPERATORS) or self._is_repeated(origin)
        # It may be an item of a container, into which any set that is lost from sight can go.
        if self._has_shared_set_out_of_sight:
            return True
        containers = (n for n in document.walk(origin) if not document.full_name(n))
        if any(Gap.LOST in self._flow.origins(n).gaps for n in containers if document.variable(n)):
            return True
        own = {origin, *document.walk(use)}
        return any(
            other not in own and twins.share_roots(origin, other) and not self._feeds(other, origin)
            for other in self._taken_from_containers
        )

    @cached_property
    def _has_shared_set_out_of_sight(self) -> bool:
        for maker in self._makers:
            roles, gaps = self._roles(maker)
            taken = [role for _, role, _ in roles if role in _TAKING_ORDER]
            is_lost = Role.UNKNOWN in taken or Gap.LOST in gaps
            ways = len(taken) + self._flow.destinations(maker).losses
            if is_lost and (ways > 1 or self._twins_of(maker)):
                return True
        return False

    def _is_repeated(self, origin: cst.CSTNode) -> bool:
        twins = self._twins
        return any(
            other is not origin
            and type(other) is type(origin)
            and twins.shape(other) == twins.shape(origin)
            and twins.share_roots(origin, other)
            for other in self._document.expressions()
        )

    def _feeds(self, other: cst.CSTNode, target: cst.CSTNode) -> bool:
        """Whether `other` is, or is beside, the loop variable `target` in its loop's header."""
        document = self._document
        loops = (a for a in document.ancestors(target) if isinstance(a, (cst.For, cst.CompFor)))
        loop = next(loops, None) if document.is_target(target) else None
        return loop is not None and other in {
            *document.walk(loop.iter),
            *document.walk(loop.target),
        }

    @cached_property
    def _taken_from_containers(self) -> list[cst.CSTNode]:
        """The origins of all that is iterated and may be an item of a container."""
        document = self._document
        found: list[cst.CSTNode] = []
        for node in document.expressions():
            if is_only_iterated(document, node) or is_sorted_by_key(document, node):
                found += filter(self._may_be_an_item, self._flow.origins(node).nodes)
            elif _is_look_up(node) and not document.is_target(node) and self._may_be_ordered(node):
                found.append(node)
        return found

    def _may_be_an_item(self, origin: cst.CSTNode) -> bool:
        if type(origin) is cst.Call:
            is_view = _method(origin) in ("keys", "values", "items")
            return not is_view and not self._document.is_standard(origin.func)
        return type(origin) is cst.Subscript or self._document.is_target(origin)

    def _has_namesake(self, use: cst.CSTNode) -> bool:
        """For a parameter or attribute that nothing in the file sets: another such is iterated."""
        document = self._document
        name = use.attr if type(use) is cst.Attribute else use
        if type(name) is not cst.Name:
            return True
        mentions = [*document.names(name.value), *document.attributes(name.value)]
        return any(
            role_of(self._flow, each)[0] in _TAKING_ORDER
            for mention in mentions
            if document.is_expression(mention) and not document.is_target(mention)
            for each in self._flow.destinations(mention).nodes
            if each is not use
        )


def _is_look_up(node: cst.CSTNode) -> bool:
    return type(node) is cst.Subscript or _method(node) in ("get", "setdefault")


def _method(node: cst.CSTNode) -> str | None:
    return (
        node.func.attr.value
        if type(node) is cst.Call and type(node.func) is cst.Attribute
        else None
    )
