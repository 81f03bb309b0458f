"""Fixes for the order of a directory's entries."""

import re
from collections.abc import Hashable
from functools import cache, cached_property
from itertools import takewhile
from typing import Final

import libcst as cst

from detlint.fix.edits import Fix
from detlint.fix.effects import keeps_the_tree
from detlint.fix.flow import Flow
from detlint.fix.proof import Gap, best, qualified, together
from detlint.fix.roles import Role, role_of
from detlint.fix.sorting import wrap_in_sorted
from detlint.fix.twins import OUTSIDE, Twins
from detlint.fix.uses import is_echoed, is_sorted_by_key, run_through_by
from detlint.fix.values import LISTS_OF_NAMES
from detlint.fix.walks import fix_walk
from detlint.lower.literals import text_value

# Their objects have pathlib's listing methods, but cannot be compared.
_PATH_LOOKALIKES: Final = (
    r"\bzip(?:file|p)\.Path\b|from zip(?:file|p) import[^\n]*\bPath\b"
    r"|\bimportlib[._]resources\b|from importlib import[^\n]*\bresources\b|\bTraversable\b"
)
_FUNCTIONS: Final = (*LISTS_OF_NAMES, "glob.iglob", "os.scandir", "os.walk", "os.fwalk")
_METHODS: Final = ("iterdir", "glob", "rglob", "walk")
_WORKING_FOLDER: Final = (
    ("literal", "."),
    "os.curdir",
    "os.getcwd",
    "pathlib.Path",
    "pathlib.Path.cwd",
)
_WILDCARD: Final = re.compile(r"[*?\[]")


class DirectoryFixes:
    def __init__(self, flow: Flow, twins: Twins) -> None:
        self._flow = flow
        self._document = flow.document
        self._twins = twins
        self._folder = cache(self._roots_of_folder)
        self._fix_one = cache(self._sort_one)

    def propose(self, place: cst.CSTNode) -> Fix | None:
        """Listings of one folder come in the same order, so they are sorted together."""
        if type(place) is not cst.Call or not self.kind(place) or self._is_sorted(place):
            return None
        with_strangers, alone = self._group(place, True), self._group(place, False)
        gaps = [Gap.TWIN] if len(alone) < len(with_strangers) else []
        fix = best(
            [
                together(map(self._fix_one, with_strangers)),
                qualified(together(map(self._fix_one, alone)), gaps),
            ]
        )
        return fix if fix and fix.edits else None

    def kind(self, node: cst.CSTNode) -> str | None:
        """The listing function's full name, or the method's."""
        if type(node) is not cst.Call:
            return None
        callee = self._document.callee(node)
        if callee in _FUNCTIONS:
            return callee
        if type(node.func) is not cst.Attribute or self._document.is_standard(node.func):
            return None
        return node.func.attr.value if node.func.attr.value in _METHODS else None

    def _group(self, place: cst.Call, with_strangers: bool) -> list[cst.Call]:
        """Strangers are the same call on values that come from outside, and may be the same."""
        twins, group = self._twins, [place]
        for member in group:
            group += [
                other
                for other in self._listings
                if other not in group
                and (
                    self._folder(member) & self._folder(other)
                    or (
                        with_strangers
                        and twins.shape(member) == twins.shape(other)
                        and all(map(twins.is_from_outside, (member, other)))
                    )
                )
            ]
        return group

    def _roots_of_folder(self, call: cst.Call) -> frozenset[Hashable]:
        """The roots of the folder that is listed."""
        is_method = type(call.func) is cst.Attribute and self.kind(call) in _METHODS
        given = [call.func] if is_method else [each.value for each in call.args[:1]]
        roots = frozenset[Hashable]().union(*map(self._twins.roots, given))
        return roots.difference(_WORKING_FOLDER, [OUTSIDE]) or frozenset(_WORKING_FOLDER)

    @cached_property
    def _listings(self) -> list[cst.Call]:
        """Those whose order is not plainly thrown away."""
        return [
            node
            for node in self._document.expressions()
            if type(node) is cst.Call and self.kind(node) and not self._is_order_ignored(node)
        ]

    def _is_order_ignored(self, call: cst.Call) -> bool:
        ends = self._flow.destinations(call)
        roles = (role_of(self._flow, use)[0] for use in ends.nodes)
        return not ends.gaps and all(role in (Role.NEUTRAL, Role.COPIED) for role in roles)

    def _is_sorted(self, call: cst.Call) -> bool:
        document = self._document
        is_walk = (self.kind(call) or "").endswith("walk")
        is_given = document.callee(document.call_taking(call)) == "sorted"
        return is_given and not is_walk and not is_sorted_by_key(document, call)

    def _sort_one(self, call: cst.Call) -> Fix | None:
        document, kind = self._document, self.kind(call) or ""
        if is_echoed(document, call) or document.is_allowed(call):
            return None
        gaps = self._twins.gaps_from_neighbours(call, is_listing=True)
        if kind in _METHODS:
            if kind != "walk" and document.has(_PATH_LOOKALIKES):
                return None
            is_foreign = kind != "walk" and document.surroundings.has(_PATH_LOOKALIKES)
            if document.defines(kind) or (is_foreign and self._twins.is_from_outside(call)):
                gaps.add(Gap.CALLEE)
        if kind.endswith("walk"):
            return qualified(fix_walk(document, call, direction=int(kind != "walk")), gaps)
        if kind not in LISTS_OF_NAMES:
            meanwhile = run_through_by(document, call)
            if meanwhile is None:
                return None
            if not self._may_be_read_first(call, kind, meanwhile):
                gaps.add(Gap.LAZY)
        key = "lambda entry: entry.name" if kind == "os.scandir" else ""
        return qualified(wrap_in_sorted(document, call, key), gaps)

    def _may_be_read_first(self, call: cst.Call, kind: str, meanwhile: cst.CSTNode) -> bool:
        document = self._document
        # Through a variable, even a listing of one folder is read later than it is asked for.
        is_direct = meanwhile is call or meanwhile in document.ancestors(call)
        if is_direct and _lists_one_folder(call, kind) and not self._is_chained(call, meanwhile):
            return True
        leaves_early = (cst.Break, cst.Return)
        if kind != "os.scandir" and any(
            isinstance(n, leaves_early) for n in document.walk(meanwhile)
        ):
            return False  # the rest of the tree, which may be vast, is not read now
        return keeps_the_tree(document, meanwhile, besides={call, *self._listings})

    def _is_chained(self, call: cst.Call, meanwhile: cst.CSTNode) -> bool:
        document = self._document
        inside = takewhile(lambda each: each is not meanwhile, document.ancestors(call))
        return meanwhile is not call and any(
            document.callee(n) == "itertools.chain" for n in inside
        )


def _lists_one_folder(call: cst.Call, kind: str) -> bool:
    """pathlib and glob read a whole folder before they give its first entry."""
    if kind == "iterdir":
        return True
    pattern = text_value(call.args[0].value) if call.args else None
    if kind not in ("glob", "glob.iglob") or pattern is None:
        return False
    folder, _, name = pattern.replace("\\", "/").rpartition("/")
    return bool(name) and "**" not in name and not _WILDCARD.search(folder)
