"""Fixes for findings. Each changes an order or a time stamp, and nothing else.

Importing this package imports libcst, which is slow.
"""

from collections.abc import Sequence

import libcst as cst

from detlint.causes import Cause
from detlint.fix.archives import fix_archive_timestamp
from detlint.fix.directories import fix_directory_order
from detlint.fix.document import Document
from detlint.fix.edits import Edit, Fix, apply_fixes
from detlint.fix.sets import fix_set_order, fix_sort_ties
from detlint.fix.uses import is_echoed
from detlint.lower.parsing import with_tree
from detlint.source import UnreadableSource

__all__ = ["Edit", "Fix", "apply_fixes", "propose_fixes"]

_FIXABLE_CODES = ("DET101", "DET102", "DET104", "DET206")


def propose_fixes(text: str, causes: Sequence[Cause]) -> list[Fix | None]:
    """For each cause in the file that holds `text`, a safe fix if there is one."""

    def propose_all(followed: str, tree: cst.Module) -> list[Fix | None]:
        document = Document(text, followed, tree)
        return [_propose(document, cause) for cause in causes]

    if any(cause.code in _FIXABLE_CODES for cause in causes):
        try:
            return with_tree(text, propose_all)
        except UnreadableSource:  # an editor's buffer may have changed since it was analysed
            pass
    return [None] * len(causes)


def _propose(document: Document, cause: Cause) -> Fix | None:
    place = document.expression_at(cause.place.span)
    if place is None or is_echoed(document, place):
        return None
    if cause.code == "DET101":
        return fix_set_order(document, place, cause.sortable)
    if cause.code == "DET102":
        return fix_directory_order(document, place)
    if cause.code == "DET104":
        return fix_sort_ties(document, place, cause.sortable)
    if cause.code == "DET206":
        return fix_archive_timestamp(document, place)
    return None
