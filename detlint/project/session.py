"""One project kept up to date: once for the command line, or edit after edit for an editor."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date

from detlint.causes import Cause, Step
from detlint.config.paths import absolute, is_within, rebase, relative
from detlint.config.patterns import matches
from detlint.installed.environment import Environment
from detlint.notebook import MAX_NOTEBOOK_BYTES, Notebook, is_notebook
from detlint.project import stubs
from detlint.project.analyser import Analyser, Content, Progress, Tests
from detlint.project.cache import Cache
from detlint.project.discovery import Listing, discover, is_excluded
from detlint.project.file_kinds import is_scaffolding, is_template, is_unfilled
from detlint.project.members import combined, review_member
from detlint.project.outcome import Outcome
from detlint.project.packages import InstalledPackages
from detlint.project.scope import Project
from detlint.project.templates import Shelf
from detlint.project.variants import Variant, variants_of
from detlint.report.excerpts import Excerpts
from detlint.report.renames import Definitions
from detlint.report.review import Review, Scope, Subject, review
from detlint.report.wording import Reported
from detlint.source import MAX_SOURCE_BYTES, UnreadableSource


def ignore_progress(stage: str, done: int, total: int | None) -> None:
    pass


class Session:
    """Paths given to its methods are absolute. Use it from one thread at a time, then close it.

    A `resident` session keeps a worker alive, goes on with the last good form of a file that stops
    parsing, and spells paths from the project's root, since an editor has no working folder.
    """

    def __init__(
        self,
        project: Project,
        *,
        use_cache: bool = True,
        jobs: int | None = None,
        resident: bool = False,
    ) -> None:
        self.project = project
        self.listing = Listing((), (), {})
        self._resident = resident
        self._variants = variants_of(project)
        self._analysers = [_analyser(each, use_cache, jobs, resident) for each in self._variants]
        self._overlays: dict[str, bytes | str] = {}
        self._contents: dict[str, Content] = {}
        self._read_errors: dict[str, UnreadableSource] = {}
        self._notebooks: dict[str, Notebook] = {}
        self._shelf = Shelf((), self._template_now)
        self._open_templates: dict[str, str] = {}
        self._read_template: Callable[[str], bytes | str | None] = self._template_now
        self._is_test: dict[str, bool] = {}
        self._stale: set[str] = set()
        self._outcomes = [Outcome([], {}, {}) for _ in self._variants]
        self._borrows_analyser = False
        self.sieve: Callable[[list[Reported]], list[Reported]] = list  # narrows what is reported

    def adopt(self, project: Project) -> bool:
        """Take new settings, to be followed by `discover`. False if they need a new session."""
        if variants_of(project) != self._variants:
            return False
        self.project = project
        return True

    def set_overlay(self, path: str, content: bytes | str | None) -> None:
        """Stand in for a file from the next update on; None goes back to the disk."""
        name = relative(path, self.project.root)
        self._stale.add(name)
        if content is None or is_excluded(self.project, path):
            self._overlays.pop(name, None)
            self._open_templates.pop(name, None)
        elif isinstance(content, str) and is_template(path, content):
            self._overlays.pop(name, None)
            self._open_templates[name] = content
        else:
            self._open_templates.pop(name, None)
            self._overlays[name] = content

    def discover(self) -> None:
        """List the project's files anew, for the next update to read them all."""
        self.listing = discover(self.project)
        self._stale.update(self._contents, self._read_errors, self.listing.files)

    def update(self, changed: Iterable[str] = (), progress: Progress = ignore_progress) -> None:
        """Analyse, reading only overlays that were set and the listed files that have `changed`."""
        self._stale.update(relative(path, self.project.root) for path in changed)
        listed = set(self.listing.files)
        for name in sorted(self._stale):
            self._contents.pop(name, None)
            self._read_errors.pop(name, None)
            self._notebooks.pop(name, None)
            self._is_test.pop(name, None)
            if name in listed or name in self._overlays:
                self._read(name)
        self._stale.clear()
        contents = dict(sorted((self._stub_contents() | self._contents).items()))
        self._shelf = Shelf(self.listing.others, self._read_template)
        tests = self._tests()
        self._outcomes = [a.update(contents, tests, progress, self._shelf) for a in self._analysers]

    def go_back(
        self,
        contents: Mapping[str, bytes],
        nested: Iterable[str],
        present: "Session | None",
        progress: Progress,
        others: Iterable[str],
        read: Callable[[str], bytes | None],
    ) -> None:
        """Analyse these files alone, going on from the `present` analysis if it fits.

        Templates are looked for among the `others`, which `read` gives as they were.
        """
        root = self.project.root
        if present and present._variants == self._variants:
            self._analysers, self._borrows_analyser = present._analysers, True
        self.listing = Listing((), tuple(nested), {}, others=tuple(others))
        self._read_template = lambda name: read(absolute(name, root))
        self._overlays = {relative(path, root): content for path, content in contents.items()}
        self.update(contents, progress)
        for analyser in self._analysers:
            analyser.save_as_past()

    def review(self, shown: Collection[str] | None = None, today: date | None = None) -> Review:
        """The findings with a step in `shown`, which by default are the project's targets."""
        project, today = self.project, today or date.today()
        files = (*self._contents, *self._read_errors, *self.listing.unreadable)
        scope = Scope(
            files=sorted({*files, *self._outcomes[0].templates}),
            shows=self.shows(shown),
            is_whole=not project.overrides.exclude,
            has_nested=bool(self.listing.nested),
            working_folder=project.root if self._resident else None,
        )
        reviews = []
        for variant, outcome in zip(self._variants, self._outcomes, strict=True):
            subject = Subject(
                root=project.root,
                settings=project.settings,
                causes=[*outcome.causes, *self._unreadable()],
                comments=outcome.comments,
                excerpts=Excerpts(text_of := self._texts(outcome)),
                definitions=Definitions(outcome.keys, variant.options),
            )
            reviews += [
                review_member(project, each, subject, scope, outcome.keys, text_of, today)
                for each in project.members
                if each.root in variant.roots
            ]
        whole = combined(reviews) if reviews else review(subject, scope, today)
        return whole._replace(reported=self.sieve(whole.reported))

    def environments(self) -> list[Environment]:
        return [each.environment for each in self._variants if each.environment]

    def shows(self, shown: Collection[str] | None = None) -> Callable[[str], bool]:
        """A test of whether a path, relative to the root, is or lies in one of `shown`."""
        root = self.project.root
        paths = self.project.targets if shown is None else shown
        names = {"" if is_within(root, path) else relative(path, root) for path in paths}

        def is_shown(name: str) -> bool:
            while name and name not in names:
                name = name.rpartition("/")[0]
            return name in names

        return is_shown

    def has_anything_to_show(self) -> bool:
        """False if no file lies under the targets, and no entry needs judging either."""
        templates = self.listing.others if self.listing.files else ()
        names = (*self.listing.files, *self._overlays, *templates)
        has_entries = any(each.settings.allow for each in self.project.members or [self.project])
        return has_entries or any(map(self.shows(), names))

    def content(self, path: str) -> bytes | str | None:
        """The file as last read, if it parsed: only then do spans of causes fit it."""
        name = relative(path, self.project.root)
        content = self._contents.get(name)
        return content.data if content and name not in self._outcomes[0].refusals else None

    def notebook(self, path: str) -> Notebook | None:
        """Of which `content` gives the Python text."""
        return self._notebooks.get(relative(path, self.project.root))

    def files(self) -> dict[str, bytes]:
        """All that were read, by absolute path."""
        root, contents = self.project.root, self._contents.items()
        return {absolute(n, root): c.data for n, c in contents if isinstance(c.data, bytes)}

    def unmatched_names(self) -> dict[str, str]:
        """A warning for each name in the settings that matches nothing in this project."""
        return {name: text for each in self._outcomes for name, text in each.unmatched_names}

    def save_cache(self) -> None:
        for analyser in self._analysers:
            analyser.save()

    def close(self) -> None:
        for analyser in () if self._borrows_analyser else self._analysers:
            analyser.close()

    def _read(self, name: str) -> None:
        path = absolute(name, self.project.root)
        try:
            overlay = self._overlays.get(name)
            data = _read(path) if overlay is None else overlay
            if is_notebook(name):
                notebook = Notebook(data, lambda: overlay or _read(path))
                self._notebooks[name], data = notebook, notebook.python()
        except OSError as error:
            self._read_errors[name] = UnreadableSource(f"cannot be read: {error.strerror or error}")
            return
        except UnreadableSource as error:
            self._read_errors[name] = UnreadableSource(*error.args)  # which holds no frames
            return
        self._contents[name] = Content.of(data)

    def _tests(self) -> Tests:
        project, root = self.project, self.project.root

        def paths() -> list[str]:
            for name in self._contents.keys() - self._is_test.keys():
                settings = project.owner(os.path.join(root, name)).settings
                self._is_test[name] = matches(settings.tests, rebase(name, root, settings.base))
            return sorted(filter(self._is_test.get, self._contents))

        rules = [
            (relative(each.root, root), relative(root, each.settings.base), each.settings.tests)
            for each in (project, *project.members)
        ]
        return Tests(rules, paths)

    def _texts(self, outcome: Outcome) -> Callable[[str], bytes | str | Notebook]:
        """As they were analysed."""
        analysed, shelf, notebooks = self._analysers[0].analysed, self._shelf, dict(self._notebooks)

        def content_of(name: str) -> bytes | str | Notebook:
            if name in analysed or name in notebooks:
                return notebooks.get(name) or analysed[name].data
            return shelf.text(name) or "" if name in outcome.templates else ""

        return content_of

    def _stub_contents(self) -> dict[str, Content]:
        """Those among code. A folder of nothing but stubs is about some other package."""
        names = [name for name in self.listing.others if name.endswith(stubs.SUFFIX)]
        folders = {name.rpartition("/")[0] for name in self._contents} if names else set()
        names = [name for name in names if name.rpartition("/")[0] in folders]
        return {n: Content.of(data) for n in names if (data := self._read_template(n))}

    def _template_now(self, name: str) -> bytes | str | None:
        path = absolute(name, self.project.root)
        if is_excluded(self.project, path):
            return None
        with suppress(OSError, ValueError):  # a name may hold what no path can
            return self._open_templates.get(name) or _read(path)
        return None

    def _unreadable(self) -> list[Cause]:
        folders = self.listing.unreadable.items()
        problems = [(name, f"cannot be read: {why}", 1, 1) for name, why in folders]
        problems += [(name, e.reason, e.line, e.column) for name, e in self._read_errors.items()]
        refusals = self._outcomes[0].refusals.items()
        problems += [
            (name, *refusal[:3])
            for name, refusal in refusals
            if name in self._contents and not is_unfilled(name, self._contents[name].data)
        ]
        return [
            Cause(
                "DET901",
                Step(name, (line, column, line, column), "<module>", "not checked"),
                reason,
                "mend it, or list it under `exclude`",
                (),
            )
            for name, reason, line, column in problems
            if not is_scaffolding(absolute(name, self.project.root))
        ]


def _analyser(variant: Variant, use_cache: bool, jobs: int | None, resident: bool) -> Analyser:
    cache = Cache(variant.cache_folder) if use_cache else None
    packages = variant.environment and InstalledPackages(variant.environment, use_cache)
    return Analyser(variant.options, cache, jobs, resident, packages, variant.stamp)


def _read(path: str) -> bytes:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError("not a regular file")
    with open(path, "rb") as stream:
        # One byte past the limit is enough to have the file refused.
        limit = MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_SOURCE_BYTES
        return stream.read(limit + 1 if status.st_size > limit else -1)
