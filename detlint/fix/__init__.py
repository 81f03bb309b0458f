"""Fixes for findings. Each changes an order or a time stamp, and nothing else.

Importing this package imports libcst, which is slow.
"""

from collections.abc import Sequence

import libcst as cst

from detlint.causes import Cause
from detlint.fix.archives import fix_archive_timestamp
from detlint.fix.directories import DirectoryFixes
from detlint.fix.document import Document
from detlint.fix.edits import Edit, Fix, apply_fixes
from detlint.fix.flow import Flow
from detlint.fix.sets import SetFixes
from detlint.fix.surroundings import Surroundings
from detlint.fix.twins import Twins
from detlint.fix.uses import is_echoed
from detlint.lower.parsing import with_tree
from detlint.source import UnreadableSource

__all__ = ["Edit", "Fix", "Surroundings", "apply_fixes", "propose_fixes"]

_FIXABLE_CODES = ("DET101", "DET102", "DET104", "DET206")


def propose_fixes(
    text: str, causes: Sequence[Cause], surroundings: Surroundings | None = None
) -> list[Fix | None]:
    """For each cause in the file that holds `text`, a fix if there is one. Causes may share one."""

    def propose_all(followed: str, tree: cst.Module) -> list[Fix | None]:
        proposer = _Proposer(Document(text, followed, tree, surroundings or Surroundings()))
        return list(map(proposer.propose, causes))

    if any(cause.code in _FIXABLE_CODES for cause in causes):
        try:
            return with_tree(text, propose_all)
        except UnreadableSource:  # an editor's buffer may have changed since it was analysed
            pass
    return [None] * len(causes)


class _Proposer:
    def __init__(self, document: Document) -> None:
        self._document = document
        flow = Flow(document)
        twins = Twins(flow)
        self._sets = SetFixes(flow, twins)
        self._directories = DirectoryFixes(flow, twins)

    def propose(self, cause: Cause) -> Fix | None:
        document = self._document
        place = document.expression_at(cause.place.span)
        if place is None or is_echoed(document, place):
            return None
        if cause.code == "DET101":
            return self._sets.propose(place, cause.sortable)
        if cause.code == "DET102":
            return self._directories.propose(place)
        if cause.code == "DET104" and type(place) is cst.Call and place.args:
            items = place.args[0].value
            if self._directories.kind(items):
                return self._directories.propose(items)
            return self._sets.propose(items, cause.sortable)
        if cause.code == "DET206":
            return fix_archive_timestamp(document, place)
        return None
