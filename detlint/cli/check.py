"""`detlint check`, the default subcommand."""

import argparse
import atexit
import gc
import os
import re
import sys
import time
from collections.abc import Sequence
from typing import Final, TextIO

from detlint.cli.options import add_shared_flags, request_from
from detlint.cli.progress import progress_bar
from detlint.cli.streams import complain, counted, tell, wants_colour, write
from detlint.config.errors import UsageError
from detlint.config.paths import from_working_folder
from detlint.project.analyser import collector_paused
from detlint.project.fixing import Fixer
from detlint.project.hook import hook_paths
from detlint.project.run import Request, Result, run
from detlint.report.formats import FORMATS, Report, render
from detlint.report.formats.text import statistics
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
    add("--hook", action="store_true", help="the PATHs are a commit's files; ignore untracked ones")
    add("--fix", action="store_true", help="apply the safe fixes, then report what is left")
    add("--diff", action="store_true", help="print those fixes as a patch, and change nothing")
    add("--unsafe-fixes", action="store_true", help="include the fixes that are only likely right")
    add("--version", action="version", version=f"detlint {__version__}")
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, default="text", help="(default: text)")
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
    request = _request(arguments)
    fixer = Fixer(write=not (arguments.diff or request.overlays), unsafe=arguments.unsafe_fixes)
    with collector_paused(), progress_bar(arguments.quiet) as progress:
        revise = fixer.revise if arguments.fix or arguments.diff else None
        result = run(request._replace(progress=progress), revise)
        # Makes every object old, or the first collection would scan the whole analysis.
        gc.freeze()
        gc.unfreeze()
    for warning in result.warnings:
        complain(f"warning: {warning}")
    for failure in fixer.failures:
        complain(failure)
    if arguments.diff:
        write(sys.stdout, fixer.patch(inert=sys.stdout.isatty()))
    elif arguments.fix and request.overlays:
        [(path, content)] = request.overlays.items()
        write(sys.stdout, fixer.changes[path].after if path in fixer.changes else content)
        _print_findings(sys.stderr, result, arguments, started)
    else:
        _print_findings(sys.stdout, result, arguments, started)
    if not arguments.quiet:
        tell(_summary(result, fixer, arguments))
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
    words = [os.path.join(".", word) if _is_dashed_file(word) else word for word in argv[:end]]
    arguments = build_parser().parse_intermixed_args(words)
    arguments.paths = [*arguments.paths, *argv[end + 1 :]]
    return arguments


def _is_dashed_file(word: str) -> bool:
    """pre-commit puts no "--" before the names of files."""
    is_like_a_flag = re.fullmatch(r"-|-[qh]|--[a-z-]+(=.*)?", word) is not None
    return word.startswith("-") and not is_like_a_flag and os.path.lexists(word)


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
    stream: TextIO, result: Result, arguments: argparse.Namespace, started: float
) -> None:
    meta: dict[str, object] = {
        "version": __version__,
        "files": result.files,
        "allowed": result.allowed,
        "hidden": result.hidden,
        "duration_ms": round((time.perf_counter() - started) * 1000),
    }
    report = Report(
        result.reported, None if arguments.stable_output else meta, wants_colour(stream)
    )
    write(stream, render(arguments.format, report))
    if arguments.statistics:
        write(stream if arguments.format in ("text", "full") else sys.stderr, statistics(report))


def _summary(result: Result, fixer: Fixer, arguments: argparse.Namespace) -> str:
    if not (result.files or result.reported):
        return "No Python files to check: the paths hold none, or they are excluded."
    found = counted(len(result.reported), "finding") if result.reported else "No findings"
    notes = [f"{result.allowed} allowed"] if result.allowed else []
    if result.hidden:
        notes.append(f"{result.hidden} of lower confidence hidden; see --confidence")
    if result.unreadable:
        notes.append(f"{counted(result.unreadable, 'file')} unreadable")
    remark = f" ({', '.join(notes)})" if notes else ""
    files = counted(result.files, "file")
    if not (arguments.fix or arguments.diff):
        return f"{found} in {files}{remark}."
    fixes = counted(sum(change.fixes for change in fixer.changes.values()), "fix", "fixes")
    verb = "Would make" if arguments.diff else "Made"
    return (
        f"{verb} {fixes} in {counted(len(fixer.changes), 'file')}. {found} left in {files}{remark}."
    )
