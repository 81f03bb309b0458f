"""What the analysis no longer needs is freed, although the collector is off while it runs."""

import gc

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.domain import values
from detlint.domain.retention import sweep
from detlint.lower import lower_source
from detlint.machine.frame import Frame

OPTIONS = Options(("DET101", "DET302", "DET905"))
FILES = {
    "app.py": """
class Base:
    def fill(self, text):
        names = set(text.split())
        self.rows = [name for name in names]

class Table(Base):
    def show(self):
        print(self.rows)
""",
    "test_app.py": """
import pytest

@pytest.fixture
def names():
    return list({"a", "b"})

def test_names(names):
    assert names == ["a", "b"]
""",
}
MODULES = {path: lower_source(text) for path, text in FILES.items()}


def test_a_sweep_frees_a_value_with_its_parts_and_keeps_what_is_held():
    held = values.sequence(values.make(values.TEXT, "held in this test"))
    values.join(held, values.sequence(values.sequence(values.make(values.TEXT, "let go"))))
    sweep(values._interned)
    assert "let go" not in [each.constant for each in values._interned.values()]
    assert values.sequence(values.make(values.TEXT, "held in this test")) is held


def test_a_sweep_can_spare_the_old():
    values.make(values.TEXT, "old in this test")
    old = len(values._interned)
    values.make(values.TEXT, "young in this test")
    sweep(values._interned, spared=old)
    left = [each.constant for each in values._interned.values()]
    assert ("old in this test" in left, "young in this test" in left) == (True, False)


def test_a_sweep_between_edits_changes_no_cause():
    analysis = Analysis(OPTIONS)
    expected = analysis.update(MODULES, ["test_app.py"])
    assert sorted(cause.code for cause in expected) == ["DET101", "DET302"]
    for modules in ({}, MODULES):
        sweep(values._interned)
        found = analysis.update(modules, ["test_app.py"])
    assert found == expected


def test_no_evaluation_is_left_in_a_cycle():
    analysis = Analysis(OPTIONS)
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        analysis.update(MODULES, ["test_app.py"])
        gc.collect()
        frames = [each for each in gc.garbage if isinstance(each, Frame)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert frames == []
