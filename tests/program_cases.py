"""The labelled programs in fixtures/programs/: how they are read, written out and judged."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli

PROGRAMS = Path(__file__).resolve().parents[1] / "fixtures" / "programs"
STABLE = "stable"
CODES_BY_KIND = {
    "set-order": {"DET101", "DET104"},
    "fs-order": {"DET102", "DET104"},
    "completion-order": {"DET103", "DET104"},
    "random": {"DET201"},
    "uuid": {"DET202"},
    "time": {"DET203", "DET206"},
    "hash": {"DET204"},
    "identity": {"DET205"},
}
_KEYS = {"name", "expect", "files", "run", "known", "max_python", "confidence", "doubts"}
_STEP = re.compile(r"#.*\bstep (\d+)")
_MARKER = re.compile(r"#\s*expect:\s*(DET\d{3}(?:[ ,]+DET\d{3})*)")


@dataclass(frozen=True)
class Case:
    """One [[case]] table; fixtures/programs/README.md describes the keys."""

    name: str
    source: Path
    files: dict[str, str]
    expect: str | None = None
    run: bool = True
    known: str | None = None
    max_python: list[int] | None = None
    confidence: str | None = None
    doubts: list[str] | None = None

    @property
    def varies(self) -> bool:
        return self.expect != STABLE

    @property
    def marked_findings(self) -> list[tuple[str, int, str]]:
        """The (path, line, code) of each `# expect:` comment."""
        return [
            (path, number, code)
            for path, text in self.files.items()
            for number, line in enumerate(text.split("\n"), 1)
            for codes in _MARKER.findall(line)
            for code in re.findall(r"DET\d{3}", codes)
        ]

    @property
    def marked_route(self) -> list[tuple[str, int]]:
        """The (path, line) of each `# step N` comment, in the order of the numbers."""
        steps = [
            (int(step), path, number)
            for path, text in self.files.items()
            for number, line in enumerate(text.split("\n"), 1)
            for step in _STEP.findall(line)
        ]
        return [(path, number) for _, path, number in sorted(steps)]

    def write(self, folder: Path) -> None:
        for name, text in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())


def load_cases(root: Path = PROGRAMS) -> list[Case]:
    cases = [
        _read_case(table, source)
        for source in sorted(root.rglob("*.toml"))
        for table in tomli.loads(source.read_text("utf-8"))["case"]
    ]
    repeated = [name for name, uses in Counter(case.name for case in cases).items() if uses > 1]
    if repeated:
        raise ValueError(f"{root}: more than one case is named {', '.join(repeated)}")
    return cases


def _read_case(table, source):
    def refuse(reason):
        raise ValueError(f"{source}: case {table.get('name')!r} {reason}")

    if unknown := sorted(table.keys() - _KEYS):
        refuse(f"has the unknown key {unknown[0]!r}")
    if missing := sorted({"name", "files"} - table.keys()):
        refuse(f"lacks the key {missing[0]!r}")
    case = Case(source=source, **table)
    if case.expect is None:
        if case.run or not case.marked_findings:
            refuse("needs `expect`, or both `run = false` and `# expect:` comments")
    elif case.varies and case.expect not in CODES_BY_KIND:
        refuse(f"expects the unknown kind {case.expect!r}")
    if case.run and "main.py" not in case.files:
        refuse("needs a main.py, or `run = false`")
    return case


def agrees_with_label(case: Case, findings: Sequence[Any]) -> bool:
    """Silence if stable; else the kind's code, at most one other, and nothing left unanalysed."""
    codes = {finding.code for finding in findings}
    if not case.varies:
        return not codes
    wanted = CODES_BY_KIND[case.expect]
    others = codes - wanted
    return (
        bool(codes & wanted)
        and len(others) <= 1
        and not any(code.startswith("DET9") for code in others)
        and all(finding.path in case.files for finding in findings)
    )
