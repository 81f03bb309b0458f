"""Applying fixes to the findings that are reported."""

import os
from collections.abc import Iterator
from typing import Final, NamedTuple

from detlint.causes import Cause
from detlint.config.paths import absolute, relative
from detlint.project.atomic import rewrite_users_file
from detlint.project.session import Session
from detlint.report.escaping import printable
from detlint.source import decode_source

_ROUNDS: Final = 8  # a fix that overlaps another waits for the next round


class Change(NamedTuple):
    before: bytes
    after: bytes
    fixes: int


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
            outcomes = {
                path: _fixed(session.content(path), causes, self._unsafe)
                for path, causes in _fixable(session).items()
                if path not in given_up
            }
            withheld = sum(count for _, count in outcomes.values())
            attempts = {path: change for path, (change, _) in outcomes.items() if change}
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
        if item.cause.code < "DET9" and shows(item.cause.place.path):
            causes.setdefault(absolute(item.cause.place.path, item.root), []).append(item.cause)
    return causes


def _fixed(
    content: bytes | str | None, causes: list[Cause], unsafe: bool
) -> tuple[Change | None, int]:
    """The change to one file, and how many unsafe fixes it leaves out."""
    from detlint.fix import apply_fixes, propose_fixes

    if not isinstance(content, bytes):
        return None, 0
    source = decode_source(content)
    fixes = []
    spans: list[tuple[tuple[int, int], tuple[int, int]]] = []
    offered = dict.fromkeys(fix for fix in propose_fixes(source.text, causes) if fix)
    wanted = [fix for fix in offered if unsafe or not fix.risk]
    for fix in wanted:
        own = [(edit.span[:2], edit.span[2:]) for edit in fix.edits]
        # Leaving out what touches an earlier fix keeps the count true.
        if not any(a <= d and c <= b for a, b in own for c, d in spans):
            fixes.append(fix)
            spans += own
    text = apply_fixes(source.text, fixes)
    change = Change(content, text.encode(source.encoding), len(fixes))
    return (None if text == source.text else change), len(offered) - len(wanted)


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
