"""Run `detlint verify` on the labelled programs and compare its verdicts with their labels.

Each program is run once to learn which files it writes. Those are listed with --files, and
--prepare puts the folder back as it was. Needs the `test` extra, which the programs import.
"""

import argparse
import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import tomli

PROGRAMS = Path(__file__).resolve().parent.parent / "fixtures" / "programs"
NAMED_CAUSES = {
    "set-order": "hash-seed",
    "hash": "hash-seed",
    "fs-order": "directory-order",
    "time": "clock",
}
OTHER_CAUSE = "entropy-or-scheduling"
MIN_AGREEMENT = 0.97
MIN_RIGHT_CAUSE = 0.90


def write_program(case: dict, folder: Path) -> None:
    for name, text in case["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def contents(folder: Path) -> dict[str, bytes]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def written_files(folder: Path) -> list[str]:
    before = contents(folder)
    subprocess.run(
        [sys.executable, "-B", "main.py"],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=60,
    )
    return [name for name, data in contents(folder).items() if before.get(name) != data]


@contextlib.contextmanager
def prepared(case: dict) -> Iterator[tuple[Path, tuple[str, ...], str]]:
    """The program's folder, and what to give to --files and to --prepare."""
    with tempfile.TemporaryDirectory() as scratch:
        pristine, work = Path(scratch, "pristine"), Path(scratch, "work").resolve()
        write_program(case, pristine)
        write_program(case, work)
        # A glob for each folder written to, since a file's name may be the thing that varies.
        patterns = {os.path.join(os.path.dirname(name), "*") for name in written_files(work)}
        prepare = f"find . -mindepth 1 -delete && cp -R {shlex.quote(str(pristine))}/. ."
        yield work, tuple(sorted(patterns)), prepare


def verify(case: dict) -> dict:
    with prepared(case) as (work, files, prepare):
        options = ["--ignore-stderr", "--format", "json", "--timeout", "60", "--prepare", prepare]
        if files:
            options += ["--files", ",".join(files)]
        done = subprocess.run(
            [sys.executable, "-m", "detlint", "verify", *options, "--", sys.executable, "main.py"],
            cwd=work,
            capture_output=True,
            text=True,
        )
    if done.returncode not in (0, 1) or not done.stdout:
        return {"verdict": f"no verdict ({done.stderr.strip()})", "causes": []}
    return json.loads(done.stdout)["data"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=sorted(PROGRAMS.glob("*.toml")))
    parser.add_argument("--only", default="", help="only programs whose name contains this")
    arguments = parser.parse_args()
    cases = [
        case
        for path in arguments.sets
        for case in tomli.loads(path.read_text("utf-8"))["case"]
        if arguments.only in case["name"]
    ]
    if not cases:
        parser.error("no program selected")
    total: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for case in cases:
        label, data = case["expect"], verify(case)
        checks = {"verdict": data["verdict"] == ("INVARIANT" if label == "stable" else "VARYING")}
        if label == "stable":
            checks["stable"] = data["verdict"] != "VARYING"
        else:
            kind = "named cause" if label in NAMED_CAUSES else "other cause"
            checks[kind] = data["causes"] == [NAMED_CAUSES.get(label, OTHER_CAUSE)]
        total.update(list(checks))
        right.update(name for name, passed in checks.items() if passed)
        if not all(checks.values()):
            print(f"{case['name']}: {label}, got", data["verdict"], *data["causes"], flush=True)
    for name, title in {
        "verdict": "verdict agrees with the label",
        "stable": "stable programs not called VARYING",
        "named cause": "exactly the right cause for set order, directory order, hash and clock",
        "other cause": f"exactly {OTHER_CAUSE} for the other varying programs",
    }.items():
        print(f"{right[name]}/{total[name]} {title}")
    return int(
        right["verdict"] < MIN_AGREEMENT * total["verdict"]
        or right["stable"] < total["stable"]
        or right["named cause"] < MIN_RIGHT_CAUSE * total["named cause"]
    )


if __name__ == "__main__":
    sys.exit(main())
