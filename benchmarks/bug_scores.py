"""Whether detlint reports a real bug in the release that had it, and not after its fix."""

import ast
import functools
import warnings
from dataclasses import dataclass
from pathlib import Path

import tomli
from program_cases import CODES_BY_KIND
from wheels import BenchmarkError, count_lines, lint, unpacked

NEARBY_LINES = 10
_Definition = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
_findings_in = functools.cache(lint)


@dataclass(frozen=True)
class Bug:
    """One entry of bugs.toml, whose header explains the fields."""

    id: str
    package: str
    before: str
    after: str
    kind: str
    path: str
    function: str
    lines: list[int]
    reach: str
    origin: str
    clean_after: bool
    upstream: str
    note: str


def score_bugs(listing: Path, only: str, cache: Path) -> int:
    """Print each miss and the totals; return how many bugs were scored."""
    bugs = [bug for bug in _read_bugs(listing) if only in bug.id]
    if not bugs:
        return 0
    caught = clearable = cleared = 0
    for bug in bugs:
        if not _is_caught(bug, cache):
            print(f"{bug.id}: missed ({bug.kind}, {bug.reach})", flush=True)
            continue
        caught += 1
        if bug.clean_after:
            clearable += 1
            if _in_function(bug, bug.after, cache) < _in_function(bug, bug.before, cache):
                cleared += 1
            else:
                print(f"{bug.id}: still reported after its fix", flush=True)
    print(f"bugs: caught {caught}/{len(bugs)}, cleared {cleared}/{clearable}")
    _print_noise(sorted({unpacked(bug.package, bug.before, cache) for bug in bugs}))
    return len(bugs)


def _read_bugs(listing: Path) -> list[Bug]:
    try:
        return [Bug(**entry) for entry in tomli.loads(listing.read_text("utf-8")).get("bug", [])]
    except (TypeError, ValueError) as error:
        raise BenchmarkError(f"{listing}: {error}") from error


def _is_caught(bug: Bug, cache: Path) -> bool:
    release = unpacked(bug.package, bug.before, cache)
    first, last = bug.lines
    nearby = range(first - NEARBY_LINES, last + NEARBY_LINES + 1)
    return _touching(bug, release, _function_lines(bug, release).intersection(nearby)) > 0


def _in_function(bug: Bug, version: str, cache: Path) -> int:
    release = unpacked(bug.package, version, cache)
    return _touching(bug, release, _function_lines(bug, release))


def _touching(bug: Bug, release: Path, lines: set[int]) -> int:
    """How many findings of the bug's kind lie, or have a step, on these lines of its file."""
    count = 0
    for finding in _findings_in(release):
        if finding.code in CODES_BY_KIND[bug.kind]:
            places = [(finding.path, finding.line), *((s.path, s.line) for s in finding.trace)]
            count += any(path == bug.path and line in lines for path, line in places)
    return count


def _function_lines(bug: Bug, release: Path) -> set[int]:
    source = (release / bug.path).read_bytes()
    if bug.function == "<module>":
        return set(range(1, source.count(b"\n") + 2))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # old releases have invalid escape sequences
        module = ast.parse(source)
    definitions = _definitions(module, bug.function.split("."))
    if not definitions:
        raise BenchmarkError(f"{bug.id}: {release / bug.path} does not define {bug.function}")
    # The outermost of that name, and the last of those: overloads come before the real one.
    chosen = max(definitions, key=lambda node: (-node.col_offset, node.lineno))
    return set(range(chosen.lineno, (chosen.end_lineno or chosen.lineno) + 1))


def _definitions(scope: ast.AST, names: list[str]) -> list[_Definition]:
    name, *inner = names
    found = [
        node
        for node in ast.walk(scope)
        if node is not scope and isinstance(node, _Definition) and node.name == name
    ]
    return [node for outer in found for node in _definitions(outer, inner)] if inner else found


def _print_noise(releases: list[Path]) -> None:
    codes = [finding.code for release in releases for finding in _findings_in(release)]
    lines = sum(map(count_lines, releases))
    print(
        f"noise: {10_000 * len(codes) / lines:.1f} findings per 10,000 lines "
        f"({len(codes)} in {lines:,} lines), "
        f"{codes.count('DET901') + codes.count('DET905')} files or functions not analysed"
    )
