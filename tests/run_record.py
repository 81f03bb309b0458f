"""What the fixtures claim about running them, and the record of which claims have been verified.

As a script, it verifies the claims that are not recorded for this Python, and updates the record.
"""

import argparse
import hashlib
import json
import platform
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import tomli
from program_cases import PROGRAMS, Case, load_cases
from program_runs import first_difference

RECORD = PROGRAMS.parent / "verified.txt"
FIXES = PROGRAMS.parent / "fixes"
PYTHON = "{}-{}.{}".format(platform.python_implementation(), *sys.version_info)
STABLE_RUNS = 4
# Nearly every varying program differs by its third run; the rest is a margin against chance.
MOST_VARYING_RUNS = 40

_FIX_DATA = {f"data/{folder}{name}.txt": "" for folder in ("", "old/", "new/") for name in "abc"}
# A change to the conditions of a run outdates every entry.
_CONDITIONS = [
    (Path(__file__).parent / name).read_text("utf-8")
    for name in (
        "program_runs.py",
        "programs/startup/launcher.py",
        "programs/startup/sitecustomize.py",
    )
]


class Entry(NamedTuple):
    name: str
    digest: str
    python: str


class Claim(NamedTuple):
    """That a program varies, or that it does not."""

    program: Case
    varies: bool

    @property
    def runs(self):
        return MOST_VARYING_RUNS if self.varies else STABLE_RUNS

    @property
    def entry(self):
        text = json.dumps([self.program.files, self.varies, self.runs, _CONDITIONS], sort_keys=True)
        return Entry(self.program.name, hashlib.sha256(text.encode()).hexdigest()[:16], PYTHON)

    @property
    def is_for_this_python(self):
        newest = self.program.max_python
        return not newest or list(sys.version_info[:2]) <= newest

    def verify(self, folder):
        difference = first_difference(self.program, folder / "program", self.runs)
        if self.varies:
            assert difference, f"{self.program.name} gave one result {self.runs} times"
        else:
            assert not difference, f"{self.program.name} varies: {difference}"


def load_fixes():
    return {
        case["name"]: case
        for source in sorted(FIXES.glob("*.toml"))
        for case in tomli.loads(source.read_text("utf-8"))["case"]
    }


def load_claims():
    labels = [Claim(case, case.varies) for case in load_cases() if case.run]
    fixes = [
        Claim(Case(f"{name}:{when}", FIXES, {"main.py": fix[when], **_FIX_DATA}), when == "before")
        for name, fix in load_fixes().items()
        if "after" in fix
        for when in ("before", "after")
    ]
    return labels + fixes


def read_record(path=RECORD):
    return {Entry(*line.rsplit(" ", 2)) for line in path.read_text("utf-8").splitlines() if line}


def due(claims, record):
    return [claim for claim in claims if claim.is_for_this_python and claim.entry not in record]


def refresh(claims, path=RECORD, everything=False):
    """Verify what is due, drop the entries of texts that are gone, and return the failures."""
    texts = {claim.entry[:2] for claim in claims}
    record = {entry for entry in read_record(path) if entry[:2] in texts}
    failures = []
    try:
        for claim in due(claims, () if everything else record):
            with tempfile.TemporaryDirectory() as folder:
                try:
                    claim.verify(Path(folder).resolve())
                    record.add(claim.entry)
                except (AssertionError, RuntimeError) as failure:
                    record.discard(claim.entry)
                    failures.append(str(failure))
    finally:  # an interrupted run keeps what it has verified
        path.write_bytes("".join(" ".join(entry) + "\n" for entry in sorted(record)).encode())
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="verify the recorded claims too")
    sys.exit("\n".join(refresh(load_claims(), everything=parser.parse_args().all)) or 0)
