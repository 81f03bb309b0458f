"""Validated settings, and the command line's changes to them."""

from datetime import date
from typing import Final, NamedTuple
from unicodedata import normalize

from detlint.causes import DEFAULT_OUTPUTS
from detlint.config.errors import UsageError, suggest
from detlint.config.patterns import is_glob, matches
from detlint.rules import DEFAULT_CODES, RULES

EVIDENCE: Final = ("escape", "output")
DEFAULT_TESTS: Final = ("test_*.py", "*_test.py", "conftest.py", "tests/")


class AllowEntry(NamedTuple):
    code: str
    path: str
    reason: str
    function: str | None = None
    expression: str | None = None
    reaches: tuple[str, ...] | None = None
    limit: int | None = None  # the key `count`
    expires: date | None = None

    def is_about(self, path: str) -> bool:
        """Whether the entry names this file, a folder that holds it, or a glob that fits it."""
        # macOS may spell an accented name with combining marks, where Linux has none.
        own, path = normalize("NFC", self.path), normalize("NFC", path)
        if not own or path == own or path.startswith(own + "/"):
            return True
        return is_glob(own) and matches(("/" + own,), path)


class Ledger(NamedTuple):
    """A file with `allow` entries."""

    file: str  # absolute
    text: str = ""  # empty if it does not exist yet
    entries: int = 0


class Settings(NamedTuple):
    base: str  # the folder that paths and patterns start from
    file: str | None = None
    text: str = ""  # of the file
    src: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    tests: tuple[str, ...] = DEFAULT_TESTS
    codes: tuple[str, ...] = DEFAULT_CODES
    per_file_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    evidence: str = "escape"
    confidence: str = "medium"
    outputs: tuple[str, ...] = DEFAULT_OUTPUTS
    sanitizers: tuple[str, ...] = ()
    sources: tuple[tuple[str, str], ...] = ()
    unordered_types: tuple[str, ...] = ()
    volatile_keys: tuple[str, ...] = ("meta",)
    inline_exceptions: bool = True
    allow: tuple[AllowEntry, ...] = ()  # those of the file, then those of the allowlist
    allowlist: Ledger | None = None
    python: str | None = None

    def ledgers(self) -> list[Ledger]:
        """The files that hold the entries, in the order of `allow`."""
        own = len(self.allow) - (self.allowlist.entries if self.allowlist else 0)
        found = [Ledger(self.file or "", self.text, own)]
        return [*found, self.allowlist] if self.allowlist else found

    def ledger_of(self, position: int) -> Ledger:
        ledgers = self.ledgers()
        return ledgers[0] if position < ledgers[0].entries else ledgers[-1]

    def reports(self, code: str, path: str) -> bool:
        return code in self.codes and not any(
            code in codes and matches((pattern,), path) for pattern, codes in self.per_file_ignores
        )


class Selection(NamedTuple):
    """Codes, or their prefixes, as one layer of settings gives them."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def applied_to(self, codes: tuple[str, ...]) -> tuple[str, ...]:
        if self.select is not None:
            # A prefix alone does not opt in, or `select = ["DET1"]` would flag every dict.
            codes = (*self.select, *(c for c in DEFAULT_CODES if c.startswith(self.select)))
        return tuple(
            code
            for code in RULES
            if (code in codes or code.startswith(self.extend_select))
            and not code.startswith(self.ignore)
        )


class Overrides(NamedTuple):
    config: str | None = None
    isolated: bool = False
    selection: Selection = Selection()
    evidence: str | None = None
    exclude: tuple[str, ...] = ()  # from the working folder
    confidence: str | None = None
    hook: bool = False  # a commit is being checked, so untracked files play no part
    outputs: tuple[str, ...] = ()  # to add
    python: str | None = None  # from the working folder
    no_site_packages: bool = False

    def applied_to(self, settings: Settings) -> Settings:
        return settings._replace(
            codes=self.selection.applied_to(settings.codes),
            evidence=self.evidence or settings.evidence,
            confidence=self.confidence or settings.confidence,
            outputs=tuple(sorted({*settings.outputs, *self.outputs})),
        )


def check_selector(selector: str) -> str:
    """Accept a rule's code, or a prefix of it from "DET" on."""
    if selector.startswith("DET") and any(code.startswith(selector) for code in RULES):
        return selector
    named = [rule.code for rule in RULES.values() if rule.name == selector]
    raise UsageError(f"unknown code {selector!r}; {suggest(selector, named or RULES)}")
