"""The public form of a finding. Lines and columns count from 1, in code points."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TraceStep:
    path: str
    line: int
    column: int
    note: str


@dataclass(frozen=True)
class Finding:
    id: str
    code: str
    name: str
    message: str
    evidence: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    function: str
    trace: tuple[TraceStep, ...]
    confidence: str = "high"
    doubts: tuple[str, ...] = ()
