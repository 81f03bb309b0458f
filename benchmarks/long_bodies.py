"""Measure how the cost of a cold run grows when one body becomes ten times as long.

Costs are CPU seconds of detlint and its workers, less those of a run on one line.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from textwrap import indent

# Each is repeated with a new number, so that the variables grow in number with the body.
PIECES = {
    "statements": "v{n} = [given, {n}]\nv{n}.append(len(given))\n",
    "branches": "v{n} = {n}\nif given == {n}:\n    v{n} = [given]\nelse:\n    last = str(v{n})\n",
    "try": "try:\n    v{n} = int(given) + {n}\nexcept ValueError:\n    v{n} = None\n",
    "loops": "v{n} = 0\nfor item in given:\n    v{n} += len(item)\n",
    "findings": 'v{n} = {{"a{n}", "b"}}\nprint(list(v{n}))\n',
}


def program(shape: str, length: int) -> str:
    """The findings are in a script, and the other shapes in a function."""
    body = "".join(PIECES[shape].format(n=number) for number in range(length))
    return body if shape == "findings" else "def run(given):\n" + indent(body, "    ")


def cost(shape: str, length: int) -> float:
    command = [sys.executable, "-m", "detlint", "--no-cache", "--format", "json", "long.py"]
    with tempfile.TemporaryDirectory(prefix="detlint-long-") as folder:
        Path(folder, "long.py").write_text(program(shape, length), "utf-8")
        before = _seconds_of_children()
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        seconds = _seconds_of_children() - before
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode(errors="replace"))
    codes = [finding["code"] for finding in json.loads(done.stdout)["data"]["findings"]]
    if codes != ["DET101"] * (length if shape == "findings" else 0):  # giving up would be quick
        sys.exit(f"{shape}, {length} long: {len(codes)} findings, of {sorted(set(codes))}")
    return seconds


def _seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(PIECES)}; default: all")
    add("--length", type=int, default=1000, metavar="N", help="of the shorter body (1000)")
    add("--runs", type=int, default=5, metavar="N", help="rounds, of which the median counts (5)")
    arguments = parser.parse_args()
    if set(arguments.shapes) - PIECES.keys() or min(arguments.length, arguments.runs) < 1:
        parser.error(f"the shapes are {', '.join(PIECES)}, and the numbers must be at least 1")
    for shape in arguments.shapes or PIECES:
        lengths = 1, arguments.length, 10 * arguments.length
        # The lengths take turns, since a machine's speed drifts.
        rounds = [[cost(shape, length) for length in lengths] for _ in range(arguments.runs)]
        short, long = (median(each[at] - each[0] for each in rounds) for at in (1, 2))
        growth = f"{long / short:.1f} times" if short > 0 else "too short to compare"
        print(f"{shape}: {short:.2f} s, ten times as long {long:.2f} s, {growth}", flush=True)


if __name__ == "__main__":
    main()
