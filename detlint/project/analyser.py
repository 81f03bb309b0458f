"""From the contents of files to causes, redoing no work that memory or the cache holds."""

import gc
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from detlint.causes import Cause, Exit, Options, Step
from detlint.ir.module import Comment, Module, decode_module
from detlint.project.cache import Cache, analysis_key, digest, lowering_key
from detlint.project.packages import InstalledPackages
from detlint.project.stubs import Stubs
from detlint.project.templates import Shelf
from detlint.project.worker import Lowered, Refusal

if TYPE_CHECKING:
    from detlint.analysis import Analysis
    from detlint.models.knowledge import Knowledge
    from detlint.project.pool import Pool

_MOST_RECENT: Final = 0.1  # of all files
_MOST_REDONE: Final = 3  # files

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


class Outcome(NamedTuple):
    causes: list[Cause]
    comments: dict[str, tuple[Comment, ...]]
    refusals: dict[str, Refusal]
    unmatched_names: tuple[tuple[str, str], ...] = ()  # of the settings, each with its warning
    keys: Mapping[str, tuple[str, ...]] = {}  # of the code in each file
    templates: tuple[str, ...] = ()  # the files in use
    loans: Mapping[Any, Any] = {}  # all that it depends on of the shelf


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
        self._pool: Pool | None = None
        self._shelf = Shelf((), lambda path: None)
        self._analysis: Analysis | None = None
        self._lowered: dict[bytes, Lowered] = {}
        self._modules: dict[str, tuple[bytes, Module]] = {}
        self._has_read_cache = False
        self._in_main_record: set[bytes] = set()
        self._saved_digests: dict[str, bytes] = {}
        self._unsaved: tuple[bytes, Outcome] | None = None

    def update(
        self, contents: Mapping[str, Content], tests: list[str], progress: Progress, shelf: Shelf
    ) -> Outcome:
        self._shelf = shelf
        if not self._resident and (outcome := self._saved_outcome(_state(contents, tests))):
            self.analysed = {p: c for p, c in contents.items() if p not in outcome.refusals}
            return outcome
        self._lower(contents, progress)
        with collector_paused():
            refusals = self._take_modules(contents)
        progress("Analysing", 0, None)
        modules = self._stubs.applied({path: each for path, (_, each) in self._modules.items()})
        causes = self._analyse(modules, [path for path in tests if path in modules])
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
        digests = {path: content.digest for path, content in self.analysed.items()}
        self._save_lowerings(self._cache)
        if self._has_drifted(digests):
            self._cache.write("analysis", self._key(), (digests, self._analysis.dump()))
            self._saved_digests = digests
        if state:
            self._cache.write("causes", self._key(state), _plain(outcome))

    def save_as_past(self) -> None:
        """Keep only the outcome, and beside that of the work tree, which the next run needs too."""
        if self._cache and self._unsaved and self._unsaved[0]:
            self._cache.write("past-causes", self._key(self._unsaved[0]), _plain(self._unsaved[1]))
        self._unsaved = None

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _unmatched_names(self, modules: dict[str, Module]) -> tuple[tuple[str, str], ...]:
        from detlint.project.declared_names import unmatched_names

        texts = (content.data for content in self.analysed.values())
        return () if self._resident else tuple(unmatched_names(self._options, modules, texts))

    def _has_drifted(self, digests: dict[str, bytes]) -> bool:
        """Redoing a few files on each run takes less time than saving the whole analysis."""
        saved = self._saved_digests
        if saved.keys() != digests.keys() or not self._in_main_record.issuperset(saved.values()):
            return True
        return sum(saved[path] != digests[path] for path in saved) > _MOST_REDONE

    def _key(self, *more: bytes) -> bytes:
        return digest(analysis_key(), self._options, self._packages_stamp, *more)

    def _knowledge(self) -> "Knowledge":
        from detlint.models.knowledge import Knowledge

        return Knowledge(self._packages)

    def _saved_outcome(self, state: bytes) -> Outcome | None:
        with suppress(TypeError, ValueError, AttributeError), collector_paused():
            for name in ("causes", "past-causes"):
                if self._cache and (record := self._cache.read(name, self._key(state))):
                    outcome = _outcome_from(*record)
                    if self._shelf.agrees_with(outcome.loans):
                        return outcome
        return None

    def _read_lowerings(self, cache: Cache) -> None:
        for name in ("modules", "recent-modules"):
            if isinstance(saved := cache.read(name, lowering_key()), dict):
                self._lowered.update(saved)
                if name == "modules":
                    self._in_main_record = set(saved)

    def _save_lowerings(self, cache: Cache) -> None:
        """A few edited files go in a record of their own, which spares rewriting the large one."""
        lowerings = {k: v for k, v in self._lowered.items() if isinstance(v, bytes) or v[3]}
        recent = {k: v for k, v in lowerings.items() if k not in self._in_main_record}
        if len(recent) > len(lowerings) * _MOST_RECENT:
            cache.write("modules", lowering_key(), lowerings)
            self._in_main_record, recent = set(lowerings), {}
        cache.write("recent-modules", lowering_key(), recent)

    def _lower(self, contents: Mapping[str, Content], progress: Progress) -> None:
        from detlint.project.pool import Pool

        resuming, self._has_read_cache = not self._has_read_cache, True
        self._pool = self._pool or Pool(self._jobs)
        if contents:
            self._pool.warm_up()  # importing libcst is the longest step after a small edit
        if resuming and self._cache:
            self._read_lowerings(self._cache)
        missing = {c.digest: c.data for c in contents.values() if c.digest not in self._lowered}
        results = self._pool.lower(missing)
        if resuming:
            self._resume()  # while the workers import libcst and parse
        for done, (key, lowered) in enumerate(results, 1):
            self._lowered[key] = lowered
            progress("Parsing", done, len(missing))
        self._pool.shrink(keep=1 if self._resident else 0)

    def _resume(self) -> None:
        from detlint.analysis import Analysis

        if not (self._cache and (record := self._cache.read("analysis", self._key()))):
            return
        # Two runs may have written the records in turn, so that they do not fit together.
        with suppress(Exception), collector_paused():
            digests, dump = record
            decoded = {path: self._decode(key) for path, key in digests.items()}
            modules = self._stubs.applied(decoded)
            self._analysis = Analysis.load(self._options, dump, modules, self._knowledge())
            self._modules = {path: (digests[path], module) for path, module in decoded.items()}
            self._saved_digests = digests
            if not self._resident:  # unpacks what the next update needs, in time that is spare
                self._analysis.update(modules, self._analysis.tests, self._shelf)

    def _decode(self, key: bytes) -> Module:
        lowered = self._lowered[key]
        assert isinstance(lowered, bytes)
        return decode_module(lowered)

    def _take_modules(self, contents: Mapping[str, Content]) -> dict[str, Refusal]:
        analysed, modules, refusals = {}, {}, {}
        for path, content in contents.items():
            if not isinstance(lowered := self._lowered[content.digest], bytes):
                refusals[path] = lowered
                if not (self._resident and path in self.analysed):
                    continue
                content = self.analysed[path]
            known = self._modules.get(path)
            if known is None or known[0] != content.digest:
                known = content.digest, self._decode(content.digest)
            analysed[path], modules[path] = content, known
        self.analysed, self._modules = analysed, modules
        in_use = [content.digest for content in (*contents.values(), *analysed.values())]
        self._lowered = {key: self._lowered[key] for key in in_use}
        return refusals

    def _analyse(self, modules: dict[str, Module], tests: list[str]) -> list[Cause]:
        from detlint.analysis import Analysis

        # An update that fails half-way leaves nothing worth keeping.
        analysis, self._analysis = self._analysis, None
        causes = None
        if analysis is not None:
            with suppress(Exception):  # a fault of the engine itself comes up again below
                causes = analysis.update(modules, tests, self._shelf)
        if causes is None:
            analysis = Analysis(self._options, self._knowledge())
            causes = analysis.update(modules, tests, self._shelf)
        self._analysis = analysis
        return causes


@contextmanager
def collector_paused() -> Iterator[None]:
    """Loading makes many tuples and no garbage, so collecting meanwhile only takes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _state(contents: Mapping[str, Content], tests: list[str]) -> bytes:
    return digest([(path, content.digest) for path, content in contents.items()], tests)


def _plain(value: Any) -> Any:
    """Without named tuples, which marshal refuses."""
    if isinstance(value, (tuple, list)):
        return tuple(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value


def _outcome_from(causes: Any, comments: Any, refusals: Any, *plain: Any) -> Outcome:
    def exit_from(evidence: str, reaches: str, phrase: str, trace: Any, *judgement: Any) -> Exit:
        way_out = Exit(evidence, reaches, phrase, tuple(map(Step._make, trace)), *judgement)
        return way_out._replace(handed=tuple(map(Step._make, way_out.handed)))

    return Outcome(
        [
            cause._replace(
                place=Step._make(cause.place), exits=tuple(exit_from(*e) for e in cause.exits)
            )
            for cause in map(Cause._make, causes)
        ],
        {path: tuple(map(Comment._make, found)) for path, found in comments.items()},
        dict(refusals),
        *plain,
    )
