"""A test is evaluated only as far as something could be found in it."""

import pytest

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.lower import lower_source

APP = lower_source("def listed(names):\n    return list(names)\n")
TEST = """
from app import listed
def test_names():
    names = listed({{"a", "b"}})
    assert {asserted}
"""


@pytest.mark.parametrize(
    ("asserted", "codes"),
    [('names == ["a", "b"]', ["DET302"]), ('"a" in names', []), ("names == names.copy()", [])],
)
def test_the_code_under_test_is_only_entered_for_a_fixed_expectation(asserted, codes):
    analysis = Analysis(Options(("DET302", "DET905")))
    modules = {"app.py": APP, "test_app.py": lower_source(TEST.format(asserted=asserted))}
    assert [cause.code for cause in analysis.update(modules, ["test_app.py"])] == codes
    keys = analysis._program.solver.keys
    assert any(key[0] == "app.py::listed" and key[1] for key in keys) == bool(codes)
