"""The public form of a finding. Lines and columns count from 1, in code points."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TraceStep:
    path: str
    line: int
    column: int
    note: str
    cell: int | None = None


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
    cell: int | None = None  # in a notebook, where lines count within it
    confidence: str = "high"
    doubts: tuple[str, ...] = ()


def line_of(place: Finding | TraceStep) -> str:
    """What follows the path: "3", or "cell 2:3"."""
    return line_in(place.cell, place.line)


def line_in(cell: int | None, line: int) -> str:
    return str(line) if cell is None else f"cell {cell}:{line}"
