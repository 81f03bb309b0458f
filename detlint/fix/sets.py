"""Fixes for a set's order: keep the order that its items were given in, or else sort them."""

from collections.abc import Sequence

import libcst as cst

from detlint.fix.document import Document, Variable
from detlint.fix.edits import Fix
from detlint.fix.effects import is_pure
from detlint.fix.families import Families, Family
from detlint.fix.flow import Flow
from detlint.fix.items import NUMBER, Types, are_comparable, are_incomparable
from detlint.fix.keeping import keep_order
from detlint.fix.proof import Gap, best, qualified, together
from detlint.fix.sorting import wrap_in_sorted
from detlint.fix.twins import Twins
from detlint.fix.uses import (
    always_precedes,
    is_collection_query,
    is_echoed,
    is_joined,
    is_only_iterated,
    is_sorted_by_key,
    local_reads,
)


class SetFixes:
    def __init__(self, flow: Flow, twins: Twins) -> None:
        self._flow = flow
        self._document = flow.document
        self._twins = twins
        self._families = Families(flow, twins)

    def propose(self, use: cst.CSTNode, likely_sortable: bool) -> Fix | None:
        """A sort is stable, so sorting first settles the ties of a later key and no more."""
        if not (is_only_iterated(self._document, use) or is_sorted_by_key(self._document, use)):
            return None
        families = [self._families.of(use, with_strangers=True)]
        if len(families[0].origins) > 1:
            families.append(self._families.of(use, with_strangers=False))
        return best(
            qualified(fix, family.gaps)
            for family in families
            if Gap.LOST not in family.gaps
            and not any(is_echoed(self._document, each) for each in family.uses)
            for fix in self._candidates(family, likely_sortable)
        )

    def _candidates(self, family: Family, likely_sortable: bool) -> list[Fix | None]:
        fixes = [self._keep_order(family), self._sort(family, likely_sortable)]
        if any(is_sorted_by_key(self._document, use) for use in family.uses):
            fixes.reverse()
        return [*fixes, self._sort_texts(family)]

    def _keep_order(self, family: Family) -> Fix | None:
        document = self._document
        shapes = {self._twins.shape(origin, ordered=True) for origin in family.origins}
        if len(shapes) != 1 or not all(self._needs_no_set(each) for each in family.origins):
            return None
        if any(is_echoed(document, origin) for origin in family.origins):
            return None
        types = set[str]().union(*map(Types(self._flow).of_items, family.origins))
        fix = together(keep_order(document, origin) for origin in family.origins)
        return qualified(fix, [Gap.NUMBERS] if self._may_be_all_numbers(types, family) else [])

    def _may_be_all_numbers(self, types: set[str], family: Family) -> bool:
        """One caller's integers beside another's strings, as opposed to one mixed collection."""
        if NUMBER not in types:
            return False
        document = self._document
        variables = (n for o in family.origins for n in document.walk(o) if document.variable(n))
        sources = (origin for each in variables for origin in self._flow.origins(each).nodes)
        return any(Types(self._flow).of_items(source) == {NUMBER} for source in sources)

    def _needs_no_set(self, origin: cst.CSTNode) -> bool:
        """Whether it, or the local variable that it is the only value of, is just iterated."""
        document = self._document
        reads: Sequence[cst.CSTNode] = local_reads(document, origin) or [origin]
        tests = (is_only_iterated, is_collection_query, is_sorted_by_key)
        return all(any(test(document, read) for test in tests) for read in reads)

    def _sort(self, family: Family, likely_sortable: bool) -> Fix | None:
        document, gaps = self._document, set()
        for use in family.uses:
            if self._holds_strings(use, family):
                continue
            types = Types(self._flow).of_items(use)
            if not are_comparable(types):
                is_likely = likely_sortable or any(is_joined(document, n) for n in family.uses)
                gaps.add(Gap.ITEMS if is_likely and not are_incomparable(types) else Gap.LOST)
        return qualified(together(wrap_in_sorted(document, use) for use in family.uses), gaps)

    def _holds_strings(self, use: cst.CSTNode, family: Family) -> bool:
        """`str.join` raises for anything else, here or on the way here."""
        document = self._document
        if is_joined(document, use):
            return True
        variable = document.variable(use)
        if variable is None or family.is_changed or document.only_value(use) is None:
            return False
        return any(
            is_joined(document, each) and always_precedes(document, each, use)
            for each in variable.mentions
        )

    def _sort_texts(self, family: Family) -> Fix | None:
        """In `", ".join(map(str, tags))` the strings can be sorted even if the items cannot.

        That order is the texts' own, so it suits no second use, nor texts that differ each time.
        """
        document = self._document
        if len(family.uses) != 1:
            return None
        [use] = family.uses
        texts = _texts_made_of(document, use)
        if texts is None or not is_joined(document, texts):
            return None
        gaps = set()
        if isinstance(texts, cst.BaseSimpleComp):
            own = set(map(document.variable, document.walk(texts.for_in.target)))
            names = (n for n in document.walk(texts.elt) if not document.full_name(n))
            if any(
                v and v not in own and not _is_function(v) for v in map(document.variable, names)
            ):
                return None
            if not all(is_pure(document, part) for part in (texts.elt, *texts.for_in.ifs)):
                gaps.add(Gap.EFFECTS)
        elif type(texts) is cst.Call and texts.args[0].value is not use:
            function = texts.args[0].value
            if document.code(function) != "None" and not document.is_standard(function):
                variable = document.variable(function)
                if variable is None or not _is_function(variable):
                    return None
                gaps.add(Gap.EFFECTS)
        return qualified(wrap_in_sorted(document, texts), gaps)


def _is_function(variable: Variable) -> bool:
    return {binding[0] for binding in variable.all_bindings} == {"def"}


def _texts_made_of(document: Document, use: cst.CSTNode) -> cst.CSTNode | None:
    parent = document.parent(use)
    if type(parent) is cst.CompFor and parent.inner_for_in is None:
        texts = document.parent(parent)
        return texts if isinstance(texts, (cst.GeneratorExp, cst.ListComp)) else None
    call = document.call_taking(use)
    is_mapped = document.callee(call) in ("map", "filter", "list", "tuple")
    return call if call and is_mapped and len(call.args) <= 2 else None
