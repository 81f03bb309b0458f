"""Seeded properties of the whole linter, over generated programs."""

import ast

import pytest
from generated_programs import commented, damaged, generate, renamed, scattered, unparsed

import detlint
from detlint.source import split_lines

SEEDS = range(24)


def check(folder, programs):
    (folder / "detlint.toml").write_text("")
    for seed, text in programs.items():
        (folder / f"program_{seed}.py").write_bytes(text.encode())
    return detlint.check([folder])


def node_numbers(text):
    """Numbers each expression by its place in the tree, which no rewrite changes."""
    lines = [line.encode() for line in split_lines(text)]

    def position(line, byte):
        return line, len(lines[line - 1][:byte].decode(errors="replace")) + 1

    return {
        (
            *position(node.lineno, node.col_offset),
            *position(node.end_lineno, node.end_col_offset),
        ): number
        for number, node in enumerate(ast.walk(ast.parse(text)))
        if isinstance(node, ast.expr)
    }


def placed_findings(folder, programs):
    numbers = {seed: node_numbers(text) for seed, text in programs.items()}
    placed = []
    for found in check(folder, programs):
        seed = int(found.path.rpartition("_")[2].removesuffix(".py"))
        span = (found.line, found.column, found.end_line, found.end_column)
        placed.append((seed, numbers[seed].get(span, -1), found.code, found.evidence or ""))
    return sorted(placed)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    programs = {seed: generate(seed) for seed in SEEDS}
    return placed_findings(tmp_path_factory.mktemp("original"), programs)


def test_programs_have_findings_and_are_fully_analysed(expected):
    codes = {code for _, _, code, _ in expected}
    assert codes >= {"DET101", "DET102", "DET201", "DET202", "DET203"}
    assert not any(code.startswith("DET9") for code in codes)


@pytest.mark.parametrize("rewrite", [unparsed, scattered, renamed, commented])
def test_rewrite_keeps_the_findings(rewrite, expected, tmp_path):
    programs = {seed: rewrite(generate(seed), seed) for seed in SEEDS}
    assert placed_findings(tmp_path, programs) == expected


def test_damaged_programs_are_analysed_or_refused(tmp_path):
    findings = check(tmp_path, {seed: damaged(generate(seed), seed) for seed in range(60)})
    codes = {finding.code for finding in findings}
    assert {"DET101", "DET901"} <= codes
    assert "DET905" not in codes
