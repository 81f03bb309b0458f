"""One check of some paths, over all the projects that they touch."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from detlint.config.paths import from_working_folder, is_within, rebase
from detlint.config.settings import Overrides
from detlint.project.analyser import Progress
from detlint.project.links import Links
from detlint.project.scope import find_projects, marked_project, with_members
from detlint.project.session import Session, ignore_progress
from detlint.project.warnings import Warnings
from detlint.report.ledger import StaleEntry, ledger_findings, stale_entries
from detlint.report.review import Review
from detlint.report.wording import Reported

if TYPE_CHECKING:
    from detlint.project.since import Past


class Request(NamedTuple):
    paths: Sequence[str]
    overrides: Overrides = Overrides()
    overlays: Mapping[str, bytes] = {}  # by absolute path
    use_cache: bool = True
    jobs: int | None = None
    progress: Progress = ignore_progress
    since: str | None = None  # report only what the merge base with this ref does not have


class Result(NamedTuple):
    reported: list[Reported]  # sorted
    stale: list[StaleEntry]
    files: int
    allowed: int
    hidden: int
    unreadable: int  # whether or not DET901 is selected
    warnings: list[str]
    old: int  # findings left out by `since`
    environments: list[str]  # the top folder of each one that was read
    bounds: Counter[str]


def run(request: Request, revise: Callable[[Session], None] | None = None) -> Result:
    """`revise` may change each project's files after they are analysed, and update its session."""
    with running(request, revise) as result:
        return result


@contextmanager
def running(request: Request, revise: Callable[[Session], None] | None = None) -> Iterator[Result]:
    """Like `run`, but the result can be shown before the last project's cache is written."""
    unsaved: list[Session] = []
    yield _run(request, revise, unsaved)
    _save(unsaved)


def _save(sessions: list[Session]) -> None:
    while sessions:
        sessions.pop().save_cache()


def _run(
    request: Request, revise: Callable[[Session], None] | None, unsaved: list[Session]
) -> Result:
    reviews: list[Review] = []
    warnings = Warnings()
    past = _past(request)
    environments: dict[str, None] = {}
    for session in _sessions(request):
        with closing(session):
            _save(unsaved)  # so that only one analysis is held at a time
            if past:
                past.commit_for(session.project.root)  # a bad ref is refused before the wait
            warnings.note_listing(session)
            if session.has_anything_to_show():
                session.update(progress=request.progress)
                if revise:
                    _revise(session, revise, past)
                unsaved.append(session)
                warnings.note_analysis(session)
                environments |= {each.prefix: None for each in session.environments()}
            reviews.append(review := session.review())
            if past and (review.reported or review.hidden or review.entries):
                _save(unsaved)  # the past goes on from this analysis
                past.check(session)
    stale = stale_entries(reviews)
    found = [item for review in reviews for item in review.reported] + ledger_findings(stale)
    reported, hidden = found, sum(review.hidden for review in reviews)
    if past:
        reported = past.new_among(found)
        below = [item for review in reviews for item in review.list_hidden()]
        ids = {item.finding.id for item in below}
        hidden = sum(item.finding.id in ids for item in past.new_among(found + below, hidden=True))
    return Result(
        sorted(reported, key=Reported.order),
        stale,
        files=sum(review.files for review in reviews),
        allowed=sum(review.allowed for review in reviews),
        hidden=hidden,
        unreadable=sum(review.unreadable for review in reviews),
        warnings=warnings.all(),
        old=len(found) - len(reported),
        environments=list(environments),
        bounds=sum((review.bounds for review in reviews), Counter()),
    )


def list_files(request: Request) -> list[str]:
    """The files under the request's paths that a run would check, from the working folder."""
    names = []
    for session in _sessions(request):
        with closing(session):
            shown = filter(session.shows(), session.listing.files)
            names += [rebase(name, session.project.root, os.getcwd()) for name in shown]
    return sorted(names)


def _past(request: Request) -> "Past | None":
    if request.since is None:
        return None
    from detlint.project.since import Past

    return Past(request.since, request.overrides, request.use_cache, request.jobs, request.progress)


def _revise(session: Session, revise: Callable[[Session], None], past: "Past | None") -> None:
    if past:  # old findings are left as they are
        session.save_cache()
        past.check(session)
        session.update()
        session.sieve = past.new_among
    revise(session)
    session.sieve = list


def _sessions(request: Request) -> Iterator[Session]:
    # A missing path is left as typed, for the error to quote.
    paths = [from_working_folder(path) if os.path.exists(path) else path for path in request.paths]
    found = find_projects(paths, request.overrides, request.overlays)
    pending = {project.root: project for project in found}
    links, done = Links(), set[str]()
    while pending:
        project = pending.pop(min(pending))  # a project comes before those nested in it
        if project.root in done:
            continue
        project = with_members(project, pending.values(), map(os.path.abspath, paths), links)
        done.update(member.root for member in project.members)
        session = Session(project, use_cache=request.use_cache, jobs=request.jobs)
        session.discover()
        for path, content in request.overlays.items():
            if path in project.targets:
                session.set_overlay(path, content)
        for root in session.listing.nested:
            if any(is_within(root, target) for target in project.targets):
                named = pending[root].targets if root in pending else ()
                pending[root] = marked_project(root, [root, *named], request.overrides)
        yield session
