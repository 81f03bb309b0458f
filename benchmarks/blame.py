"""Score `detlint verify --blame`: does it name the faulty line, and at what cost?

`programs` needs the `test` extra and no network. `bugs` installs released packages and runs them.
"""

import argparse
import contextlib
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import tomli
from verify_programs import PROGRAMS, prepared, write_program
from wheels import add_cache_option

from detlint.verify.blame.culprit import Culprit
from detlint.verify.diagnosis import BLAMING
from detlint.verify.request import Request
from detlint.verify.session import Outcome, verify

BUGS = Path(__file__).with_name("blame_bugs.toml")
COVERED = ("set-order", "fs-order", "hash", "random", "uuid", "time")
MOST_CULPRITS = 3
NEAREST_CALLERS = 3


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def blame(request: Request) -> tuple[Outcome, list[float]]:
    """Also gives the CPU seconds of each run that looked for the line."""
    starts: list[tuple[str, float]] = []
    outcome = verify(request, lambda number, stage: starts.append((stage, children_seconds())))
    spans = pairwise([*starts, ("", children_seconds())])
    return outcome, [end - start for (stage, start), (_, end) in spans if stage == BLAMING]


def lines_in_findings(folder: Path) -> set[tuple[str, int]]:
    check = [sys.executable, "-m", "detlint", "--confidence=low", "--no-cache", "--format=json"]
    printed = subprocess.run(check, cwd=folder, capture_output=True).stdout
    findings = json.loads(printed)["data"]["findings"]
    steps = [step for finding in findings for step in (finding, *finding["trace"])]
    return {(str(folder / step["path"]), step["line"]) for step in steps}


def own_place(culprit: Culprit, folder: Path) -> tuple[str, int] | None:
    places = (culprit.place, *culprit.stack[:NEAREST_CALLERS])
    return next((place for place in places if Path(place[0]).is_relative_to(folder)), None)


def score_programs(only: str) -> bool:
    tally: Counter[str] = Counter()
    counts = []
    for path in sorted(PROGRAMS.glob("*.toml")):
        for case in tomli.loads(path.read_text("utf-8"))["case"]:
            if only not in case["name"]:
                continue
            with prepared(case) as (work, files, prepare):
                command = (sys.executable, "main.py")
                options = {"files": files, "prepare": prepare, "ignore_stderr": True}
                outcome, runs = blame(Request(command, blame=True, folder=work, **options))
                places = {own_place(culprit, work) for culprit in outcome.culprits}
                is_covered = case["expect"] in COVERED
                right = (
                    bool(places) and places <= lines_in_findings(work) if is_covered else not places
                )
            kind = "covered" if is_covered else "stable" if case["expect"] == "stable" else "other"
            tally.update({kind: 1, f"{kind} right": right})
            counts += [len(runs)] * is_covered
            if not right:
                print(case["name"], [culprit.place for culprit in outcome.culprits], *outcome.notes)
    for kind, title in {
        "covered": "varying programs get the right line",
        "stable": "stable programs get no culprit",
        "other": "programs that vary by threads or addresses get no culprit",
    }.items():
        print(f"{tally[f'{kind} right']}/{tally[kind]} {title}")
    if counts:
        print(f"runs to find the line: median {statistics.median(counts):g}, most {max(counts)}")
    return all(tally[kind] == tally[f"{kind} right"] for kind in ("covered", "stable", "other"))


def python_with(requirements: list[str], folder: Path) -> str:
    python = str(folder / "bin" / "python")
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        pip = [sys.executable, "-m", "pip", "--python", python]
        subprocess.run([*pip, "install", "-qqq", "--no-deps", *requirements], check=True)
        (folder / "ready").touch()
    return python


@contextlib.contextmanager
def driving(driver: dict, side: str, cache: Path) -> Iterator[Request]:
    python = python_with(driver[side], cache / "environments" / f"{driver['name']}-{side}")
    with tempfile.TemporaryDirectory() as scratch:
        write_program(driver, Path(scratch))
        yield Request((python, "main.py"), blame=True, folder=Path(scratch))


def seconds_without_detlint(request: Request) -> float:
    start = children_seconds()
    subprocess.run(request.command, cwd=request.folder, capture_output=True, check=True)
    return children_seconds() - start


def is_guilty(driver: dict, culprit: Culprit) -> bool:
    return any(
        path.endswith(span["path"]) and span["first"] <= line <= span["last"]
        for path, line in filter(
            None, (culprit.place, culprit.made, *culprit.stack[:NEAREST_CALLERS])
        )
        for span in driver["guilty"]
    )


def score_bugs(only: str, cache: Path) -> bool:
    drivers = [d for d in tomli.loads(BUGS.read_text("utf-8"))["driver"] if only in d["name"]]
    named = clean = 0
    counts, costs = [], []
    for driver in drivers:
        with driving(driver, "requires", cache) as request:
            outcome, runs = blame(request)
            plain = statistics.median(seconds_without_detlint(request) for _ in range(5))
        with driving(driver, "fixed_requires", cache) as request:
            fixed = verify(request)
        right = len(outcome.culprits) <= MOST_CULPRITS and any(
            is_guilty(driver, culprit) for culprit in outcome.culprits
        )
        named += right
        clean += fixed.verdict == "INVARIANT"
        counts.append(len(runs))
        costs.append(statistics.median(runs) / plain)
        print(
            f"{driver['name']:32} {'named' if right else 'MISSED'}, {len(runs)} runs at "
            f"{costs[-1]:.2f} of {plain:.2f} s, the slowest {max(runs) / plain:.1f}; "
            f"fixed release {fixed.verdict}",
            flush=True,
        )
    print(f"{named}/{len(drivers)} named, {clean}/{len(drivers)} fixed releases INVARIANT")
    if drivers:
        runs, cost = statistics.median(counts), statistics.median(costs)
        print(f"median {runs:g} runs, each at {cost:.2f} of a run without detlint")
    return named == clean == len(drivers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["programs", "bugs"])
    parser.add_argument("--only", default="", help="only cases whose name contains this")
    add_cache_option(parser)
    arguments = parser.parse_args()
    if arguments.part == "programs":
        return int(not score_programs(arguments.only))
    return int(not score_bugs(arguments.only, arguments.cache.resolve()))


if __name__ == "__main__":
    sys.exit(main())
