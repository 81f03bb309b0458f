"""`detlint check`, the default subcommand."""

import argparse
import atexit
import gc
import os
import re
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Final, TextIO

from detlint.cli.options import add_shared_flags, request_from
from detlint.cli.output_file import check_output_file, write_output_file
from detlint.cli.progress import progress_bar
from detlint.cli.streams import complain, counted, tell, wants_colour, write
from detlint.config.errors import UsageError
from detlint.config.paths import from_working_folder, is_within, relative
from detlint.project.analyser import collector_paused
from detlint.project.fixing import Fixer
from detlint.project.hook import hook_paths
from detlint.project.run import Request, Result, list_files, running
from detlint.report.formats import FORMATS, Report, render
from detlint.report.formats.text import inert, shown_path, statistics
from detlint.version import __version__

_EPILOG: Final = """other commands:
  detlint allow     record why a finding is acceptable
  detlint explain   describe a rule
  detlint verify    run a command several times and see whether it varies
  detlint lsp       serve an editor

exit status: 0 clean, 1 findings, 2 wrong usage or an error"""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="detlint",
        usage="detlint [check] [OPTION ...] [PATH ...]",
        description="Find the Python code whose output changes from run to run.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files and folders (default: .); - is stdin")
    add("--stdin-filename", metavar="NAME", help="the file that standard input stands for")
    add("--since", metavar="REF", help="only findings that the merge base with REF does not have")
    add("--hook", action="store_true", help="the PATHs are a commit's files; ignore untracked ones")
    add("--fix", action="store_true", help="apply the safe fixes, then report what is left")
    add("--diff", action="store_true", help="print those fixes as a patch, and change nothing")
    add("--unsafe-fixes", action="store_true", help="include the fixes that are only likely right")
    add("--version", action="version", version=f"detlint {__version__}")
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, default="text", help="(default: text)")
    add("-o", "--output-file", metavar="FILE", help="write to this file in place of stdout")
    add("--show-files", action="store_true", help="list the files that would be checked, and exit")
    add("--statistics", action="store_true", help="also count the findings of each rule")
    add("--stable-output", action="store_true", help="leave `meta` out of the JSON")
    add("--exit-zero", action="store_true", help="exit 0 even if there are findings")
    add("--print-schema", choices=("output", "config"), help="print a JSON Schema and exit")
    add_shared_flags(parser)
    return parser


def main(argv: Sequence[str]) -> int:
    started = time.perf_counter()
    arguments = _parse(list(argv))
    if arguments.print_schema:
        write(sys.stdout, _schema(arguments.print_schema))
        return 0
    atexit.register(gc.freeze)  # spares a last collection over the whole analysis
    if arguments.output_file is not None:
        check_output_file(arguments.output_file)
    request = _request(arguments)._replace(since=arguments.since)
    if arguments.show_files:
        names = "".join(shown_path(name) + "\n" for name in list_files(request))
        _deliver(inert(names), sys.stdout, arguments)
        return 0
    fixer = Fixer(write=not (arguments.diff or request.overlays), unsafe=arguments.unsafe_fixes)
    revise = fixer.revise if arguments.fix or arguments.diff else None
    with collector_paused():
        with ExitStack() as saving:
            with progress_bar(arguments.quiet) as progress:
                result = saving.enter_context(running(request._replace(progress=progress), revise))
            status = _report(request, result, fixer, arguments, started)
        # Makes every object old, or the first collection would scan the whole analysis.
        gc.freeze()
        gc.unfreeze()
    return status


def _report(
    request: Request, result: Result, fixer: Fixer, arguments: argparse.Namespace, started: float
) -> int:
    for warning in result.warnings:
        complain(f"warning: {warning}")
    for failure in fixer.failures:
        complain(failure)
    summary = _summary(result, fixer, arguments)
    if arguments.diff:
        on_terminal = sys.stdout.isatty() and not arguments.output_file
        _deliver(fixer.patch(inert=on_terminal), sys.stdout, arguments)
    elif arguments.fix and request.overlays:
        [(path, content)] = request.overlays.items()
        write(sys.stdout, fixer.changes[path].after if path in fixer.changes else content)
        _print_findings(sys.stderr, result, summary, arguments, started)
    else:
        _print_findings(sys.stdout, result, summary, arguments, started)
    if not arguments.quiet:
        tell(summary)
        if fixer.withheld:
            more = counted(fixer.withheld, "more fix", "more fixes")
            tell(f"{more} can be made with --unsafe-fixes; review those with --diff.")
    if fixer.failures:
        return 2
    has_findings = bool(result.reported or (arguments.diff and fixer.changes))
    return int(has_findings and not arguments.exit_zero)


def _parse(argv: list[str]) -> argparse.Namespace:
    # Before Python 3.12, intermixed parsing loses track of "--".
    end = argv.index("--") if "--" in argv else len(argv)
    words = [
        os.path.join(".", word) if _is_dashed_file(word, "--hook" in argv) else word
        for word in argv[:end]
    ]
    arguments = build_parser().parse_intermixed_args(words)
    arguments.paths = [*arguments.paths, *argv[end + 1 :]]
    return arguments


def _is_dashed_file(word: str, in_hook: bool) -> bool:
    """pre-commit puts no "--" before the names of files, which must not be obeyed as flags."""
    flags = r"--hook" if in_hook else r"-|-[qho]|--[a-z-]+(=.*)?"
    return word.startswith("-") and not re.fullmatch(flags, word) and os.path.lexists(word)


def _schema(name: str) -> str:
    from detlint.config.schema import config_schema
    from detlint.report.formats.document import dump, output_schema

    return dump(output_schema() if name == "output" else config_schema())


def _request(arguments: argparse.Namespace) -> Request:
    paths, name = arguments.paths, arguments.stdin_filename
    if "-" not in paths and name is None:
        request = request_from(arguments, paths or ["."])
        if not arguments.hook:
            return request
        overrides = request.overrides._replace(hook=True)
        return request._replace(paths=hook_paths(request.paths, overrides), overrides=overrides)
    if not name:
        raise UsageError("reading standard input needs --stdin-filename NAME")
    if paths not in ([], ["-"]):
        raise UsageError("standard input cannot be checked together with other paths")
    if os.path.isdir(name):
        raise UsageError(f"--stdin-filename: {name} is a folder")
    path = from_working_folder(name)
    return request_from(arguments, [path])._replace(overlays={path: sys.stdin.buffer.read()})


def _print_findings(
    stream: TextIO, result: Result, summary: str, arguments: argparse.Namespace, started: float
) -> None:
    meta: dict[str, object] = {
        "version": __version__,
        "files": result.files,
        "allowed": result.allowed,
        "hidden": result.hidden,
        "environment": _environments(result) or None,
        "duration_ms": round((time.perf_counter() - started) * 1000),
    }
    colour = wants_colour(stream) and not arguments.output_file
    report = Report(result.reported, None if arguments.stable_output else meta, colour, summary)
    counts = statistics(report, result.bounds) if arguments.statistics else ""
    is_prose = arguments.format in ("text", "full", "grouped")
    _deliver(render(arguments.format, report) + counts * is_prose, stream, arguments)
    if counts and not is_prose:
        write(sys.stderr, counts)


def _deliver(content: str | bytes, stream: TextIO, arguments: argparse.Namespace) -> None:
    if arguments.output_file:
        write_output_file(arguments.output_file, content)
    else:
        write(stream, content)


def _environments(result: Result) -> str:
    working = os.getcwd()
    return ", ".join(
        (relative(path, working) or ".") if is_within(path, working) else path
        for path in result.environments
    )


def _summary(result: Result, fixer: Fixer, arguments: argparse.Namespace) -> str:
    if not (result.files or result.reported):
        return "No Python files to check: the paths hold none, or they are excluded."
    noun = "finding" if arguments.since is None else "new finding"
    found = counted(len(result.reported), noun) if result.reported else f"No {noun}s"
    notes = [f"{result.old} already in {arguments.since}"] if result.old else []
    if result.allowed:
        notes.append(f"{result.allowed} allowed")
    if result.hidden:
        notes.append(f"{result.hidden} of lower confidence hidden; see --confidence")
    if result.unreadable:
        notes.append(f"{counted(result.unreadable, 'file')} unreadable")
    remark = f" ({', '.join(notes)})" if notes else ""
    remark += f", with the packages in {_environments(result)}" if result.environments else ""
    files = counted(result.files, "file")
    if not (arguments.fix or arguments.diff):
        return f"{found} in {files}{remark}."
    fixes = counted(sum(change.fixes for change in fixer.changes.values()), "fix", "fixes")
    verb = "Would make" if arguments.diff else "Made"
    return (
        f"{verb} {fixes} in {counted(len(fixer.changes), 'file')}. {found} left in {files}{remark}."
    )
