"""Each program gets the findings that its label or its `# expect:` comments call for."""

from itertools import groupby

import pytest
from program_cases import agrees_with_label, load_cases

import detlint


def as_parameter(case):
    known = pytest.mark.xfail(reason=case.known, strict=True, raises=AssertionError)
    return pytest.param(case, id=case.name, marks=[known] if case.known else [])


@pytest.mark.parametrize("case", [as_parameter(case) for case in load_cases()])
def test_program_gets_the_right_findings(case, tmp_path, monkeypatch):
    case.write(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DETLINT_STRICT", "1")

    findings = detlint.check(["."], confidence="low" if case.confidence == "low" else None)

    shown = "\n".join(f"{f.path}:{f.line}: {f.code} {f.message}" for f in findings) or "nothing"
    if case.marked_findings:
        assert sorted((f.path, f.line, f.code) for f in findings) == sorted(case.marked_findings), (
            f"{case.source.name}: found\n{shown}"
        )
    else:
        assert agrees_with_label(case, findings), (
            f"{case.source.name}: expected {case.expect}, found\n{shown}"
        )
    if case.confidence:
        assert {finding.confidence for finding in findings} == {case.confidence}, shown
    if case.doubts is not None:
        assert {finding.doubts for finding in findings} == {tuple(case.doubts)}, shown
    if case.marked_route:
        [finding] = findings
        lines = [(step.path, step.line) for step in finding.trace]
        assert [line for line, _ in groupby(lines)] == case.marked_route
