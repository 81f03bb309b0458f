"""The demo project is the first thing that a new user runs detlint on."""

import shutil

import pytest
from program_cases import PROGRAMS, Case
from program_runs import first_difference

import detlint

DEMO = PROGRAMS.parent / "demo"
REMEDIES = {
    "os.listdir(folder)": "sorted(os.listdir(folder))",
    "list(self.requirements)": "sorted(self.requirements)",
    "uuid.uuid4()": "uuid.uuid5(uuid.NAMESPACE_URL, version)",
    "hash(self.version)": "sum(self.version.encode())",
}


@pytest.fixture
def demo(tmp_path, monkeypatch):
    copy = tmp_path / "demo"
    shutil.copytree(DEMO, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    monkeypatch.chdir(copy)
    return copy


def test_each_finding_crosses_into_the_module_that_prints(demo):
    findings = detlint.check(["."])

    assert sorted((finding.code, finding.path) for finding in findings) == [
        ("DET101", "shipyard/manifest.py"),
        ("DET102", "shipyard/assets.py"),
        ("DET202", "shipyard/manifest.py"),
        ("DET204", "shipyard/manifest.py"),
    ]
    assert {finding.trace[-1].path for finding in findings} == {"shipyard/__main__.py"}


def test_the_date_is_reported_without_its_allowlist_entry(demo):
    (demo / "pyproject.toml").write_text("")

    assert ("DET203", "shipyard/notes.py") in [(f.code, f.path) for f in detlint.check(["."])]


@pytest.mark.parametrize("left_in", [*REMEDIES, None])
def test_the_four_faults_are_all_that_varies_besides_the_date(demo, tmp_path, left_in):
    edits = {fault: remedy for fault, remedy in REMEDIES.items() if fault != left_in}
    edits["date.today()"] = "date.min"
    files = {"main.py": "from shipyard.__main__ import main\nmain()\n"}
    for path in demo.glob("*/*"):
        text = path.read_text("utf-8")
        for fault, remedy in edits.items():
            text = text.replace(fault, remedy)
        files[path.relative_to(demo).as_posix()] = text

    difference = first_difference(Case("demo", DEMO, files), tmp_path / "program", 4)

    assert (difference is None) == (left_in is None)
