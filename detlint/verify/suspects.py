"""The static findings, in the current project, that could explain a cause."""

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

from detlint.report.finding import Finding
from detlint.verify.request import CLOCK, DIRECTORY_ORDER, ENTROPY, HASH_SEED, LOCALE, TIMEZONE

_CODES: Final = {
    HASH_SEED: ("DET101", "DET104", "DET204"),
    DIRECTORY_ORDER: ("DET102", "DET104"),
    CLOCK: ("DET203", "DET206"),
    TIMEZONE: ("DET207",),
    LOCALE: ("DET207",),
    ENTROPY: ("DET103", "DET104", "DET201", "DET202", "DET205"),
}


class Suspects(NamedTuple):
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()


def find_suspects(causes: Iterable[str]) -> Suspects:
    codes = {code for cause in causes for code in _CODES.get(cause, ())}
    if not codes:
        return Suspects()
    try:
        from detlint.project.run import Request, run

        # Without the cache, which would be left behind in the user's project.
        reported = run(Request(["."], use_cache=False)).reported
    except Exception as error:  # The verdict stands whatever happens to the static check.
        return Suspects(notes=[f"No suspects are listed: {error}"])
    return Suspects([item.finding for item in reported if item.finding.code in codes])
