"""What stands between a rewrite and a proof that it is safe."""

from collections.abc import Iterable
from enum import Enum

from detlint.fix.edits import Fix


class Gap(Enum):
    """Each but the first makes a fix unsafe, and is the reason shown. The gravest come first."""

    LOST = "the order may be relied on where it cannot be changed"  # so no fix is offered
    ORIGIN = "it may not always be a set"
    ITEMS = "the items may not be comparable"
    LAZY = "the listing would be read before the loop runs"
    RESIZED = "the loop changes the set, which raises an error now"
    TWIN = "other code may take the same items in the same order"
    OUTSIDE = "code outside the project may share the set"
    REFLECTION = "the set may be reached by a computed name"
    NUMBERS = "a set of small integers is in ascending order now"
    CALLEE = "the method may not be the standard one"
    EFFECTS = "the texts may be made with side effects"
    FILE_NAME = "the name may be an open file"


def qualified(fix: Fix | None, gaps: Iterable[Gap]) -> Fix | None:
    found = set(gaps)
    if fix is None or Gap.LOST in found:
        return None
    return fix._replace(risk=fix.risk or next((gap.value for gap in Gap if gap in found), ""))


def together(fixes: Iterable[Fix | None]) -> Fix | None:
    """All of them as one, or nothing if one is missing."""
    whole = None
    for fix in fixes:
        if fix is None:
            return None
        whole = whole or fix
        whole = Fix(whole.title, tuple(sorted({*whole.edits, *fix.edits})), whole.risk or fix.risk)
    return whole


def best(fixes: Iterable[Fix | None]) -> Fix | None:
    """The first that is safe, or else the first."""
    return min(filter(None, fixes), key=lambda fix: bool(fix.risk), default=None)
