"""When the command runs pytest, the outcomes of its tests are compared."""

import subprocess
import sys
from pathlib import Path

import pytest

from detlint.verify.suite import read_suite, varying_tests

pytestmark = pytest.mark.usefixtures("no_suspects", "quick_pytest")

UNUSED = "cacheprovider doctest junitxml legacypath logging faulthandler unittest pastebin stepwise"
PYTEST = (sys.executable, "-m", "pytest", "-q", "--assert=plain", "--tb=no")


@pytest.fixture
def quick_pytest(verifier, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-pno:{name}" for name in UNUSED.split()))
    Path("pytest.ini").touch()


def assert_fails_alone(test):
    done = subprocess.run(test["reproduce"], shell=True, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"FAILED {test['id']}" in done.stdout
    assert "passed" not in done.stdout


def test_what_pytest_prints_and_what_its_tests_run_is_not_compared(verifier):
    Path("inner.py").write_text(
        "import os\ndef test_inner(): assert os.environ['PYTHONHASHSEED'] == '1'\n"
    )
    Path("test_a.py").write_text("""
import os, pytest
def test_outer(tmp_path):
    print(os.urandom(8), tmp_path)
    pytest.main(["inner.py"])
""")
    status, out, _ = verifier.run("--times", "2", "--", *PYTEST, "-s")
    assert status == 0
    assert "the outcomes of 1 test, the order of their collection" in out


def test_flaky_test_is_named_with_its_line_and_a_command(verifier):
    Path("app.py").write_text("import os\ndef names():\n    return os.listdir('data')\n")
    for name in "ab":
        Path("data", name).mkdir(parents=True)
    Path("test_a.py").write_text("""import app
def test_sound(): assert sorted(app.names()) == ["a", "b"]
def test_flaky(): assert app.names() == ["a", "b"]
""")
    data = verifier.data("--blame", "--times", "2", "--", *PYTEST, "test_a.py")
    [test] = data["tests"]
    assert (test["id"], test["causes"]) == ("test_a.py::test_flaky", ["directory-order"])
    assert_fails_alone(test)
    [culprit] = data["culprits"]
    assert (culprit["path"], culprit["line"]) == ("app.py", 3)
    assert culprit["stack"] == [{"path": "test_a.py", "line": 3}]


def test_command_for_a_hash_seed_needs_no_detlint(verifier):
    Path("test_a.py").write_text("""import os
def test_sound(): pass
def test_flaky(): assert os.environ["PYTHONHASHSEED"] == "1"
""")
    data = verifier.data("--times", "2", "--vary", "hash-seed", "--", *PYTEST)
    [test] = data["tests"]
    assert test["causes"] == data["causes"] == ["hash-seed"]
    assert test["reproduce"].startswith("PYTHONHASHSEED=2 ")
    assert_fails_alone(test)


def test_collection_order_that_varies_is_blamed_on_the_set(verifier):
    Path("test_a.py").write_text("""import pytest
@pytest.mark.parametrize("name", set("abcdef"))
def test_each(name): pass
""")
    data = verifier.data("--blame", "--times", "2", "--", *PYTEST)
    assert (data["verdict"], data["tests"]) == ("VARYING", [])
    assert "breaks pytest-xdist" in data["notes"][0]
    assert [(culprit["path"], culprit["line"]) for culprit in data["culprits"]] == [
        ("test_a.py", 2)
    ]


def test_test_that_was_never_reached_does_not_vary_but_a_file_that_fails_to_load_does():
    suites = [
        read_suite([("outcome", "a", "passed"), ("outcome", "b", "passed")]),
        read_suite(
            [("outcome", "a", "passed"), ("outcome", "a", "error"), ("uncollected", "c.py")]
        ),
    ]
    assert varying_tests(suites) == ["a", "c.py"]
    assert read_suite([("session", None), ("order", [])]) is None
