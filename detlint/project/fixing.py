"""Applying fixes to the findings that are reported."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Final, NamedTuple

from detlint.causes import Cause
from detlint.config.paths import absolute, rebase, relative
from detlint.project.atomic import rewrite_users_file
from detlint.project.scope import Project
from detlint.project.session import Session
from detlint.report.escaping import printable
from detlint.report.wording import Reported
from detlint.source import Source, decode_source

if TYPE_CHECKING:
    from detlint.fix import Surroundings

_ROUNDS: Final = 8  # a fix that overlaps another waits for the next round


class Change(NamedTuple):
    before: bytes
    after: bytes
    fixes: int


class _Outcome(NamedTuple):
    change: Change | None = None
    withheld: int = 0
    lines: frozenset[int] = frozenset()  # those of the expressions that it fixes


class Fixer:
    """Fixes are tried on overlays, so each file is written once, and only if it still parses."""

    def __init__(self, write: bool, unsafe: bool = False) -> None:
        self.changes: dict[str, Change] = {}  # by absolute path
        self.failures: list[str] = []
        self.withheld = 0  # unsafe fixes that were not asked for
        self._write = write
        self._unsafe = unsafe

    def revise(self, session: Session) -> None:
        changes: dict[str, Change] = {}
        given_up: set[str] = set()
        withheld = 0
        for _ in range(_ROUNDS):
            fixable = {p: causes for p, causes in _fixable(session).items() if p not in given_up}
            outcomes = _fixed_together(session, fixable, self._unsafe)
            withheld = sum(outcome.withheld for outcome in outcomes.values())
            attempts = {path: each.change for path, each in outcomes.items() if each.change}
            if not attempts:
                break
            _show(session, {path: change.after for path, change in attempts.items()})
            broken = {p: c.before for p, c in attempts.items() if session.content(p) is None}
            given_up.update(broken)
            _show(session, broken)
            for path, change in attempts.items():
                if path not in broken:
                    earlier = changes.get(path, change._replace(fixes=0))
                    changes[path] = Change(
                        earlier.before, change.after, earlier.fixes + change.fixes
                    )
        self.withheld += withheld
        unwritten = {
            p: c.before for p, c in changes.items() if self._write and not self._save(p, c)
        }
        _show(session, unwritten)
        self.changes |= {path: change for path, change in changes.items() if path not in unwritten}

    def patch(self, inert: bool) -> bytes:
        """A unified diff in the files' own bytes, or an `inert` rendering of it for a terminal."""
        lines = [line for path in sorted(self.changes) for line in _diff(path, self.changes[path])]
        if not inert:
            return b"".join(lines)
        texts = (line.decode("utf-8", "backslashreplace").rstrip("\r\n") for line in lines)
        return "".join(printable(text.expandtabs()) + "\n" for text in texts).encode()

    def _save(self, path: str, change: Change) -> bool:
        try:
            with open(path, "rb") as stream:
                if stream.read() != change.before:
                    raise OSError("it changed while it was being checked")
            rewrite_users_file(path, change.after)
        except OSError as error:
            name = relative(path, os.getcwd())
            self.failures.append(f"{name}: cannot be fixed: {error.strerror or error}")
            return False
        return True


def surroundings(
    session: Session,
    unlisted: Iterable[str] = (),
    will_be_fixed: Callable[[tuple[str, int]], bool] = lambda line: False,
) -> Callable[[str], "Surroundings"]:
    """For a file's absolute path, what its fixes must know about the rest of the project."""
    from detlint.fix import Surroundings

    root = session.project.root
    texts = {}
    for name in (*session.listing.files, *(relative(path, root) for path in unlisted)):
        if (content := session.content(absolute(name, root))) is not None:
            texts[name] = content if isinstance(content, str) else content.decode(errors="replace")
    allowed = _allowed(session)

    def around(path: str) -> Surroundings:
        name = relative(path, root)
        spans = {cause.place.span for cause in allowed if cause.place.path == name}
        return Surroundings(name, texts, spans, will_be_fixed)

    return around


def _without_exceptions(project: Project) -> Project:
    strict = project.settings._replace(allow=(), inline_exceptions=False)
    return project._replace(
        settings=strict, members=tuple(map(_without_exceptions, project.members))
    )


def _from_root(item: Reported, project: Project) -> Cause:
    """A member of a workspace spells a place from its own folder."""
    place = item.cause.place
    return item.cause._replace(
        place=place._replace(path=rebase(place.path, item.root, project.root))
    )


def _allowed(session: Session) -> list[Cause]:
    """What would be reported as well if there were no exceptions."""
    project = session.project
    review = session.review([project.root])
    if not review.allowed:
        return []
    session.adopt(_without_exceptions(project))
    try:
        causes = [_from_root(item, project) for item in session.review([project.root]).reported]
    finally:
        session.adopt(project)
    reported = {(item.cause.code, _from_root(item, project).place) for item in review.reported}
    return [cause for cause in causes if (cause.code, cause.place) not in reported]


def _show(session: Session, contents: dict[str, bytes]) -> None:
    for path, content in contents.items():
        session.set_overlay(path, content)
    if contents:
        session.update()


def _fixable(session: Session) -> dict[str, list[Cause]]:
    """A finding may be shown for a step of its trace, but only named files are changed."""
    shows = session.shows()
    causes: dict[str, list[Cause]] = {}
    for item in session.review().reported:
        if item.cause.code < "DET9" and shows(_from_root(item, session.project).place.path):
            causes.setdefault(absolute(item.cause.place.path, item.root), []).append(item.cause)
    return causes


def _fixed_together(
    session: Session, fixable: dict[str, list[Cause]], unsafe: bool
) -> dict[str, _Outcome]:
    """A fix may count on one in another file. Where that is not made, it is thought over."""
    if not fixable:
        return {}
    root = session.project.root
    unfixed: set[tuple[str, int]] = set()
    around = surroundings(session, will_be_fixed=lambda line: line not in unfixed)
    outcomes, relied_on = {}, {}
    pending = list(fixable)
    while pending:
        for path in pending:
            others = around(path)
            outcomes[path] = _fixed(session, path, fixable[path], others, unsafe)
            relied_on[path] = others.relied_on
        fixed = {(relative(p, root), n) for p, outcome in outcomes.items() for n in outcome.lines}
        pending = [path for path in fixable if relied_on[path] - fixed]
        unfixed.update(*(lines - fixed for lines in relied_on.values()))
    return outcomes


def _fixed(
    session: Session, path: str, causes: list[Cause], around: "Surroundings", unsafe: bool
) -> _Outcome:
    from detlint.fix import Fix, apply_fixes, propose_fixes

    content, notebook = session.content(path), session.notebook(path)
    if content is None or (isinstance(content, str) and not notebook):
        return _Outcome()
    source = decode_source(content) if isinstance(content, bytes) else Source(content, "utf-8")
    fixes: list[Fix] = []
    spans: list[tuple[tuple[int, int], tuple[int, int]]] = []
    # One fix may settle several findings, and counts once for each.
    offered = [fix for fix in propose_fixes(source.text, causes, around) if fix]
    wanted = [fix for fix in offered if unsafe or not fix.risk]
    for fix in wanted:
        own = [(edit.span[:2], edit.span[2:]) for edit in fix.edits]
        # Leaving out what touches an earlier fix keeps the count true.
        if fix in fixes or not any(a <= d and c <= b for a, b in own for c, d in spans):
            fixes.append(fix)
            spans += own
    text = apply_fixes(source.text, fixes)
    if isinstance(content, bytes):
        change = Change(content, text.encode(source.encoding), len(fixes))
    elif notebook and (files := notebook.edited({edit for fix in fixes for edit in fix.edits})):
        change = Change(*files, len(fixes))
    else:
        return _Outcome()
    # A walk's fix starts the line below it.
    lines = frozenset(line - (column == 1) for (line, column), _ in spans)
    return _Outcome(None if text == source.text else change, len(offered) - len(wanted), lines)


def _diff(path: str, change: Change) -> Iterator[bytes]:
    from difflib import diff_bytes, unified_diff
    from io import BytesIO

    name = printable(relative(path, os.getcwd())).encode()
    name += b"\t" * (b" " in name)  # tells `patch` where the name ends
    before, after = BytesIO(change.before).readlines(), BytesIO(change.after).readlines()
    for line in diff_bytes(unified_diff, before, after, b"a/" + name, b"b/" + name):
        if line.endswith(b"\n"):
            yield line
        else:
            yield from (line + b"\n", b"\\ No newline at end of file\n")
