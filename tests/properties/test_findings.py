"""Seeded properties of the whole linter, over generated programs."""

import ast

from example_counts import examples
from generated_programs import commented, damaged, programs, renamed, scattered, unparsed
from hypothesis import given
from hypothesis import strategies as st

import detlint
from detlint.source import split_lines


def check(folder, text):
    (folder / "detlint.toml").write_text("")
    (folder / "program.py").write_bytes(text.encode())
    return detlint.check([folder], confidence="low")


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


def placed_findings(folder, text):
    numbers, placed = node_numbers(text), []
    for found in check(folder, text):
        span = (found.line, found.column, found.end_line, found.end_column)
        placed.append((found.code, numbers.get(span, -1), found.evidence or "", found.confidence))
    return sorted(placed)


def test_rewrites_keep_the_findings(tmp_path):
    codes = set()

    @examples(40)
    @given(programs(), st.data())
    def compare(text, data):
        expected = placed_findings(tmp_path, text)
        assert not any(code.startswith("DET9") for code, *_ in expected)
        for rewrite in (unparsed, scattered, renamed, commented):
            assert placed_findings(tmp_path, data.draw(rewrite(text))) == expected
        codes.update(code for code, *_ in expected)

    compare()
    assert "DET101" in codes and len(codes) >= 4, "too little was found to compare"


def test_damaged_programs_are_analysed_or_refused(tmp_path):
    codes = set()

    @examples(80)
    @given(programs().flatmap(damaged))
    def analyse(text):
        found = {finding.code for finding in check(tmp_path, text)}
        assert "DET905" not in found
        codes.update(found)

    analyse()
    assert {"DET101", "DET901"} <= codes
