"""`detlint allow`."""

import argparse
import os
import re
from collections.abc import Sequence
from typing import Final

from detlint.cli.options import add_shared_flags, request_from
from detlint.cli.progress import progress_bar
from detlint.cli.streams import counted, tell
from detlint.config.errors import UsageError
from detlint.config.paths import from_working_folder, relative
from detlint.project.allowing import SettingsEdit, allow_findings, entry_key, prune_entries
from detlint.project.run import Result, run
from detlint.report.finding import line_in, line_of
from detlint.report.wording import Reported
from detlint.rules import ALLOWABLE_CODES

_ROUNDS: Final = 3


_Place = tuple[str, int | None, int]  # path, cell and line


class _NoFinding(UsageError):
    pass


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="detlint allow",
        usage="detlint allow PATH:LINE ... --reason TEXT\n"
        "       detlint allow --all --reason TEXT [PATH ...]\n"
        "       detlint allow --prune [PATH ...]",
        description="Record in the allowlist why findings are acceptable.",
        allow_abbrev=False,
    )
    parser.add_argument("places", nargs="*", metavar="PATH:LINE", help="where a finding is")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--all", action="store_true", help="allow every finding")
    mode.add_argument("--prune", action="store_true", help="remove entries that match nothing")
    parser.add_argument("--reason", metavar="TEXT", help="why the findings are acceptable")
    add_shared_flags(parser)
    return parser


def main(argv: Sequence[str]) -> int:
    parser = build_parser()
    arguments = parser.parse_intermixed_args(argv)
    reason = os.fsencode(arguments.reason or "").decode("utf-8", "replace").strip()
    if not (arguments.places or arguments.all or arguments.prune):
        parser.error("give PATH:LINE, --all or --prune")
    if arguments.isolated:
        parser.error("--isolated leaves no settings file to edit")
    if arguments.prune and reason:
        parser.error("--prune takes no --reason")
    if not (arguments.prune or reason):
        parser.error("--reason is required, and must not be empty")
    if arguments.prune:
        notes = _prune(_run(arguments, arguments.places or ["."]))
    elif arguments.all:
        notes = _allow_all(arguments, reason)
    else:
        places = [_place(text) for text in arguments.places]
        notes = _allow_places_at_any_level(arguments, places, reason)
    if not arguments.quiet:
        for note in notes:
            tell(note)
    return 0


def _run(arguments: argparse.Namespace, paths: list[str]) -> Result:
    with progress_bar(arguments.quiet) as progress:
        return run(request_from(arguments, paths)._replace(progress=progress))


def _place(text: str) -> _Place:
    """A column may follow, so that the start of a finding's line can be pasted."""
    if match := re.fullmatch(r"(.+?):(?:cell ?(\d{1,9}):)?(\d{1,9})(?::\d+)?:?", text):
        return match[1], int(match[2]) if match[2] else None, int(match[3])
    raise UsageError(f"expected PATH:LINE, not {text!r}; for all findings in a path, add --all")


def _write(edits: list[SettingsEdit], verb: str, preposition: str) -> list[str]:
    for edit in edits:
        edit.write()
    return [
        f"{verb} {counted(len(edit.added or edit.removed), 'entry', 'entries')} "
        f"{preposition} {relative(edit.path, os.getcwd())}."
        for edit in edits
    ]


def _prune(result: Result) -> list[str]:
    notes = _write(prune_entries(result.stale), "Removed", "from") or ["Nothing to prune."]
    if result.unreadable:
        notes.append(
            "While a file is unreadable, and not allowed to be, no entry counts as unused."
        )
    return notes


def _allowable(result: Result) -> list[Reported]:
    return [item for item in result.reported if item.finding.code in ALLOWABLE_CODES]


def _allow_all(arguments: argparse.Namespace, reason: str) -> list[str]:
    notes: list[str] = []
    paths = arguments.places or ["."]
    result = _run(arguments, paths)
    # New entries can change which of two like findings an older entry's count goes to, and a first
    # settings file makes its folder a project. So look again.
    for _ in range(_ROUNDS):
        if chosen := _allowable(result):
            notes += _write(allow_findings(chosen, reason), "Added", "to")
            result = _run(arguments, paths)
    notes = notes or ["Nothing to allow."]
    if result.reported:
        left = counted(len(result.reported), "finding")
        notes.append(f"{left} left; `detlint allow --prune` removes unused entries.")
    return notes


def _allow_places_at_any_level(
    arguments: argparse.Namespace, places: list[_Place], reason: str
) -> list[str]:
    """A place may come from a report that was made with a lower `--confidence`."""
    paths = [place[0] for place in places]
    try:
        return _allow_places(_run(arguments, paths), places, reason)
    except _NoFinding:
        if arguments.confidence:
            raise
    arguments.confidence = "low"
    return _allow_places(_run(arguments, paths), places, reason)


def _allow_places(result: Result, places: list[_Place], reason: str) -> list[str]:
    candidates = _allowable(result)
    ids = {item.finding.id for place in places for item in _findings_at(candidates, *place)}
    chosen = [item for item in candidates if item.finding.id in ids]
    others = [item for item in candidates if item.finding.id not in ids]
    notes = _write(allow_findings(chosen, reason, others), "Added", "to")
    keys = [entry_key(item) for item in chosen]
    if any(entry_key(item) in keys for item in others):
        notes.append(
            "The function holds the same finding more than once. Entries have no line numbers, "
            "so the earliest ones count as allowed."
        )
    return notes


def _findings_at(
    candidates: list[Reported], path: str, cell: int | None, line: int
) -> list[Reported]:
    name = relative(from_working_folder(path), os.getcwd())
    in_file = [item for item in candidates if item.finding.path == name]
    in_cell = [item for item in in_file if item.finding.cell == cell]
    found = [item for item in in_cell if item.finding.line == line] or [
        item for item in in_cell if item.finding.line <= line <= item.finding.end_line
    ]
    if found:
        return found
    lines = ", ".join(dict.fromkeys(line_of(item.finding) for item in in_file))
    hint = f"; the lines with findings are {lines}" if lines else ""
    raise _NoFinding(f"{name}:{line_in(cell, line)}: no finding to allow there{hint}")
