"""A workspace's analysis as each member sees it: by its own paths, settings and exceptions."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache

from detlint.causes import Cause, Exit, Step
from detlint.config.paths import absolute, rebase
from detlint.notebook import Notebook
from detlint.project.scope import Project
from detlint.report.excerpts import Excerpts
from detlint.report.renames import Definitions
from detlint.report.review import Review, Scope, Subject, review
from detlint.report.wording import Reported

Test = Callable[[str], bool]


def review_member(
    workspace: Project,
    member: Project,
    whole: Subject,
    scope: Scope,
    keys: Mapping[str, tuple[str, ...]],
    text_of: Callable[[str], bytes | str | Notebook],
    today: date,
) -> Review:
    """Paths in the arguments start at the workspace's root. A finding is its place's member's."""
    inward = cache(lambda name: rebase(name, workspace.root, member.root))
    outward = cache(lambda name: rebase(name, member.root, workspace.root))
    owns: Test = cache(lambda name: workspace.owner(absolute(name, member.root)) is member)
    causes = [_moved(cause, inward) for cause in whole.causes]
    keys = {inward(name): keys[name] for name in keys}
    own = Definitions({name: keys[name] for name in filter(owns, keys)}, member.options())
    subject = Subject(
        root=member.root,
        settings=member.settings,
        causes=[_as_entries_know_it(cause, member, owns, own.has) for cause in causes],
        comments={inward(name): found for name, found in whole.comments.items()},
        excerpts=Excerpts(lambda name: text_of(outward(name))),
        definitions=Definitions(keys, member.options()),
    )
    own_scope = scope._replace(
        files=sorted(filter(owns, map(inward, scope.files))),
        shows=lambda name: scope.shows(outward(name)),
        has_nested=scope.has_nested or member.root == workspace.root,
        owns=owns,
    )
    return review(subject, own_scope, today)


def combined(reviews: list[Review]) -> Review:
    return reviews[0]._replace(
        reported=sorted((item for each in reviews for item in each.reported), key=Reported.order),
        entries=[state for each in reviews for state in each.entries],
        files=sum(each.files for each in reviews),
        allowed=sum(each.allowed for each in reviews),
        hidden=sum(each.hidden for each in reviews),
        unreadable=sum(each.unreadable for each in reviews),
        list_hidden=lambda: [item for each in reviews for item in each.list_hidden()],
        members=tuple(reviews),
    )


def _moved(cause: Cause, inward: Callable[[str], str]) -> Cause:
    def steps(old: Iterable[Step]) -> tuple[Step, ...]:
        return tuple(step._replace(path=inward(step.path)) for step in old)

    exits = tuple(e._replace(trace=steps(e.trace), handed=steps(e.handed)) for e in cause.exits)
    return cause._replace(place=steps([cause.place])[0], exits=exits)


def _as_entries_know_it(cause: Cause, member: Project, owns: Test, is_own: Test) -> Cause:
    """An entry that names no way out in another member was written about this one alone."""

    def is_outside(way_out: Exit) -> bool:
        return not owns(way_out.trace[-1].path)

    for entry in member.settings.allow if any(map(is_outside, cause.exits)) else ():
        path = rebase(cause.place.path, member.root, member.settings.base)
        fits = entry.code == cause.code and entry.function in (None, cause.place.function)
        if fits and entry.is_about(path) and entry.reaches and all(map(is_own, entry.reaches)):
            exits = [
                e._replace(reaches=entry.reaches[0]) if is_outside(e) else e for e in cause.exits
            ]
            return cause._replace(exits=tuple(exits))
    return cause
