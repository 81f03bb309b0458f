"""From the contents of files to causes, redoing no work that memory or the cache holds."""

import gc
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from detlint.causes import Cause, Options
from detlint.ir.module import Module
from detlint.project.cache import Cache, analysis_key, digest
from detlint.project.lowerings import Lowerings
from detlint.project.outcome import Outcome, outcome_from, plain_outcome
from detlint.project.packages import InstalledPackages
from detlint.project.stubs import Stubs
from detlint.project.templates import Shelf
from detlint.project.worker import Refusal

if TYPE_CHECKING:
    from detlint.analysis import Analysis
    from detlint.models.knowledge import Knowledge

_EFFORT_OF_SAVING: Final = 0.05  # as `Analysis.effort` counts

# Told the stage, and how many of how many files are done; the total is None where none is known.
Progress = Callable[[str, int, int | None], None]


class Content(NamedTuple):
    data: bytes | str  # as on disk, or as an editor holds it
    digest: bytes

    @classmethod
    def of(cls, data: bytes | str) -> "Content":
        if isinstance(data, str):
            return cls(
                data, b"text" + hashlib.sha256(data.encode("utf-8", "surrogatepass")).digest()
            )
        return cls(data, hashlib.sha256(data).digest())


class Tests(NamedTuple):
    """Matching patterns takes a tenth of a run in which nothing has changed, so it is put off."""

    rules: object  # all but a file's path that decides whether it is a test
    paths: Callable[[], list[str]]


class Analyser:
    """A `resident` one stays ready for the next edit, and keeps a broken file's last good form."""

    def __init__(
        self,
        options: Options,
        cache: Cache | None,
        jobs: int | None,
        resident: bool,
        packages: InstalledPackages | None = None,
        packages_stamp: object = None,
    ) -> None:
        self._packages = packages
        self._stubs = Stubs()
        self._packages_stamp = packages_stamp
        self.analysed: dict[str, Content] = {}  # what the spans of the causes refer to
        self._options = options
        self._cache = cache
        self._jobs = jobs
        self._resident = resident
        self._lowerings = Lowerings(cache, jobs, resident)
        self._shelf = Shelf((), lambda path: None)
        self._analysis: Analysis | None = None
        self._is_new = True
        self._in_use: list[bytes] = []
        self._saved_digests: dict[str, bytes] = {}
        self._unsaved: tuple[bytes, Outcome] | None = None

    def update(
        self, contents: Mapping[str, Content], tests: Tests, progress: Progress, shelf: Shelf
    ) -> Outcome:
        self._shelf = shelf
        if not self._resident and (outcome := self._saved_outcome(_state(contents, tests))):
            self.analysed = {p: c for p, c in contents.items() if p not in outcome.refusals}
            return outcome
        with collector_paused():
            total, counts = self._lowerings.lower({c.digest: c.data for c in contents.values()})
            if self._is_new:  # while the workers import libcst and parse
                self._is_new = False
                self._resume()
            test_paths = tests.paths()
            for done in counts:
                progress("Parsing", done, total)
        refusals = self._take_contents(contents)
        progress("Analysing", 0, None)
        modules = self._modules(self._digests())
        causes = self._analyse(modules, [path for path in test_paths if path in modules])
        templates = dict(sorted(self._analysis.templates.items())) if self._analysis else {}
        comments = {p: each.comments for p, each in (templates | modules).items() if each.comments}
        keys = {path: tuple(module.code) for path, module in modules.items()}
        outcome = Outcome(causes, comments, refusals, self._unmatched_names(modules), keys)
        outcome = outcome._replace(templates=tuple(templates), loans=shelf.loans)
        repeatable = all(refusal[3] and path not in modules for path, refusal in refusals.items())
        self._unsaved = _state(contents, tests) if repeatable and self._cache else b"", outcome
        return outcome

    def save(self) -> None:
        if self._packages:
            self._packages.save()
        if not (self._cache and self._unsaved and self._analysis):
            return
        (state, outcome), self._unsaved = self._unsaved, None
        # Each run redoes what differs from the saved analysis, until that has cost as much as
        # saving it again would.
        spent = self._cache.read("effort", self._key())
        spent = self._analysis.effort + (spent if isinstance(spent, float) else 0)
        self._analysis.effort = 0.0
        if is_due := spent >= _EFFORT_OF_SAVING:
            self._saved_digests, spent = self._digests(), 0.0
        self._lowerings.save([*self._in_use, *self._saved_digests.values()])
        if is_due:
            with collector_paused():
                parts = chain([self._saved_digests], self._analysis.dump())
                self._cache.write_parts("analysis", self._key(), parts)
        self._cache.write("effort", self._key(), spent)
        if state:
            self._cache.write("causes", self._key(state), plain_outcome(outcome))

    def save_as_past(self) -> None:
        """Keep only the outcome, and beside that of the work tree, which the next run needs too."""
        if self._cache and self._unsaved and self._unsaved[0]:
            state, outcome = self._unsaved
            self._cache.write("past-causes", self._key(state), plain_outcome(outcome))
        self._unsaved = None

    def close(self) -> None:
        self._lowerings.close()

    def _unmatched_names(self, modules: dict[str, Module]) -> tuple[tuple[str, str], ...]:
        from detlint.project.declared_names import unmatched_names

        texts = (content.data for content in self.analysed.values())
        return () if self._resident else tuple(unmatched_names(self._options, modules, texts))

    def _key(self, *more: bytes) -> bytes:
        return digest(analysis_key(), self._options, self._packages_stamp, *more)

    def _knowledge(self) -> "Knowledge":
        from detlint.models.knowledge import Knowledge

        return Knowledge(self._packages)

    def _saved_outcome(self, state: bytes) -> Outcome | None:
        with suppress(TypeError, ValueError, AttributeError), collector_paused():
            for name in ("causes", "past-causes"):
                if self._cache and (record := self._cache.read(name, self._key(state))):
                    outcome = outcome_from(*record)
                    if self._shelf.agrees_with(outcome.loans):
                        return outcome
        return None

    def _resume(self) -> None:
        from detlint.analysis import Analysis

        if not (self._cache and (record := self._cache.read_parts("analysis", self._key()))):
            return
        # Two runs may have written the records in turn, so that they do not fit together.
        with suppress(Exception):
            digests, *dump = record
            modules = self._modules(digests)
            self._analysis = Analysis.load(self._options, dump, modules, self._knowledge())
            self._saved_digests = digests

    def _modules(self, digests: Mapping[str, bytes]) -> dict[str, Module]:
        known: Mapping[bytes, Any] = self._lowerings.known
        return self._stubs.applied({path: known[key] for path, key in digests.items()})

    def _take_contents(self, contents: Mapping[str, Content]) -> dict[str, Refusal]:
        analysed, refusals = {}, {}
        for path, content in contents.items():
            if isinstance(lowered := self._lowerings.known[content.digest], Module):
                analysed[path] = content
                continue
            refusals[path] = lowered
            if self._resident and path in self.analysed:
                analysed[path] = self.analysed[path]
        self.analysed = analysed
        self._in_use = [content.digest for content in (*contents.values(), *analysed.values())]
        if self._resident:
            self._lowerings.keep_only([*self._in_use, *self._saved_digests.values()])
        return refusals

    def _digests(self) -> dict[str, bytes]:
        return {path: content.digest for path, content in self.analysed.items()}

    def _analyse(self, modules: dict[str, Module], tests: list[str]) -> list[Cause]:
        # An update that fails half-way leaves nothing worth keeping.
        analysis, self._analysis = self._analysis, None
        if analysis is not None:
            with suppress(Exception):  # a fault of the engine itself comes up again below
                causes = analysis.update(modules, tests, self._shelf)
                self._analysis = analysis
                return causes
        self._analysis, causes = self._analyse_anew(modules, tests)
        return causes

    def _analyse_anew(
        self, modules: dict[str, Module], tests: list[str]
    ) -> tuple["Analysis", list[Cause]]:
        from detlint.analysis import Analysis
        from detlint.analysis.exchange import Incomplete
        from detlint.project.leader import Leader

        with closing(Leader(self._shelf, self._packages)) as leader, suppress(Incomplete):
            if leader.start(self._jobs, self._options, modules, tests):
                analysis = Analysis(self._options, self._knowledge())
                return analysis, analysis.update(modules, tests, self._shelf, leader)
        analysis = Analysis(self._options, self._knowledge())
        return analysis, analysis.update(modules, tests, self._shelf)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Loading and saving make many tuples and no garbage, so collecting only takes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _state(contents: Mapping[str, Content], tests: Tests) -> bytes:
    return digest([(path, content.digest) for path, content in contents.items()], tests.rules)
