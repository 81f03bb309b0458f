"""Each label is checked against Python itself, by running the program."""

import sys

import pytest
from program_cases import load_cases
from program_runs import first_difference

STABLE_RUNS = 4
# Nearly every varying program differs by its third run; the rest is a margin against chance.
MOST_VARYING_RUNS = 40


@pytest.mark.parametrize("case", [c for c in load_cases() if c.run], ids=lambda case: case.name)
def test_program_varies_exactly_when_labelled_so(case, tmp_path):
    if case.max_python and list(sys.version_info[:2]) > case.max_python:
        pytest.skip("the label holds for older versions of Python")
    if case.varies:
        assert first_difference(case, tmp_path / "program", MOST_VARYING_RUNS) is not None
    else:
        assert first_difference(case, tmp_path / "program", STABLE_RUNS) is None
