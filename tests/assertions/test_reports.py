"""What the rules for tests say, and how they fit the rest of the analysis."""

import pytest

from detlint.testrules import interpreter

APP = """\
import datetime

def unique(names):
    return list(set(names))

def year():
    return datetime.date.today().year
"""
ORDER = """\
from app import unique

def test_unique():
    assert unique(["a", "b"]) == ["a", "b"]
"""
YEAR = "from app import year\n\ndef test_year():\n    assert year() == 2020\n"
FROZEN = """\
import pytest
from freezegun import freeze_time

@pytest.fixture(autouse=True)
def in_2020():
    with freeze_time("2020-06-01"):
        yield
"""


def test_the_finding_is_in_the_test_and_its_trace_starts_at_the_cause(workspace):
    workspace.write({"app.py": APP, "test_app.py": ORDER})
    [finding] = workspace.findings()
    assert (finding["path"], finding["line"], finding["column"]) == ("test_app.py", 4, 12)
    assert "follows a set's order and is compared with a fixed value" in finding["message"]
    assert (finding["trace"][0]["path"], finding["trace"][0]["line"]) == ("app.py", 4)


def test_a_new_or_removed_fixture_changes_a_warm_run(workspace):
    workspace.write({"detlint.toml": "", "app.py": APP, "tests/test_app.py": YEAR})
    assert workspace.places() == ["tests/test_app.py:4 DET302"]
    workspace.write({"conftest.py": FROZEN})
    assert workspace.places() == []
    workspace.write({"conftest.py": FROZEN.replace("autouse=True", "")})
    assert workspace.places() == ["tests/test_app.py:4 DET302"]


def test_the_tests_setting_decides_which_files_are_judged(workspace):
    workspace.write({"detlint.toml": "", "app.py": APP, "checks.py": ORDER})
    assert workspace.places() == []
    workspace.write({"detlint.toml": 'tests = ["checks.py"]'})
    assert workspace.places() == ["checks.py:4 DET302"]


@pytest.mark.parametrize(("name", "is_read"), [("checks.py", False), ("test_checks.py", True)])
def test_only_test_files_are_read_as_written(workspace, monkeypatch, name, is_read):
    read = []
    script = interpreter.Script
    monkeypatch.setattr(interpreter, "Script", lambda *given: read.append(given) or script(*given))
    workspace.write({"app.py": APP, name: ORDER + "    case.assertEqual(1, 1)\n"})
    workspace.findings("--no-cache", "--jobs", "1")
    assert bool(read) == is_read


@pytest.mark.parametrize(
    "statement",
    [
        "self.assertEqual()",
        "self.assertEqual(*pair)",
        "self.assertEqual(list({'a', 'b'}), **more)",
        "assert list({'a', 'b'}) == [*more, 'b']",
        "assert {'k': list({'a', 'b'})} == {**more}",
        "assert text == json.dumps()",
        "assert text == bytes()",
        "assert text == LOOP",
        "assert text == '[' * 5",
        f"assert text == '{'[' * 5000}'",
        "assert text == b'{\\xff'",
        "assert os.getenv() == requests.get() == open()",
        "socket.create_connection(())",
    ],
    ids=lambda statement: statement[:50],
)
def test_odd_assertions_are_passed_over(workspace, statement):
    header = "import json, os, requests, socket\nLOOP = LOOP.strip()\n"
    function = f"def test_is_stable(self, text, pair, more):\n    {statement}\n"
    workspace.write({"test_odd.py": header + function})
    assert workspace.places("--extend-select", "DET303,DET304") == []
