"""The static findings, in the current project, that could explain a cause."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Final

from detlint.verify.request import CLOCK, DIRECTORY_ORDER, ENTROPY, HASH_SEED, LOCALE, TIMEZONE

if TYPE_CHECKING:
    from detlint import Finding

_CODES: Final = {
    HASH_SEED: ("DET101", "DET104", "DET204"),
    DIRECTORY_ORDER: ("DET102", "DET104"),
    CLOCK: ("DET203", "DET206"),
    TIMEZONE: ("DET207",),
    LOCALE: ("DET207",),
    ENTROPY: ("DET103", "DET104", "DET201", "DET202", "DET205"),
}


def find_suspects(causes: Iterable[str]) -> list["Finding"]:
    codes = {code for cause in causes for code in _CODES.get(cause, ())}
    if not codes:
        return []
    from detlint import check

    return [finding for finding in check(["."]) if finding.code in codes]
