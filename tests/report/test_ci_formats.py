"""`grouped`, and the formats for GitLab and Jenkins against what those require."""

import json
from xml.etree import ElementTree

import jsonschema
import pytest
from built_causes import cause, reported, step, way_out

from detlint.report.formats import Report, render

FILES = {"a.py": "tags, tags\nprint(x)\n", "é & <b>.py": "names\nsave(y)\n"}
PRINT, SAVE = step(FILES, "a.py", "print(x)"), step(FILES, "é & <b>.py", "save(y)")
FIRST, SECOND = (step(FILES, "a.py", "tags", nth) for nth in (0, 1))
THIRD = step(FILES, "é & <b>.py", "names")
CAUSES = [
    cause(FIRST, way_out("b.f", FIRST, SAVE)),
    cause(SECOND, way_out("a.f", SECOND, PRINT)),
    cause(THIRD, way_out("a.f", THIRD, PRINT)._replace(confidence="medium")),
]


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TEXT = {"type": "string", "minLength": 1}
CODE_QUALITY_ISSUE = record(
    description=TEXT,
    check_name=TEXT,
    fingerprint=TEXT,
    severity={"enum": ["info", "minor", "major", "critical", "blocker"]},
    location=record(path={**TEXT, "pattern": "^[^./]"}, lines=record(begin={"type": "integer"})),
)
# From junit-10.xsd of Jenkins's xUnit plug-in: required attributes, optional ones, and children.
JUNIT = {
    "testsuites": (set(), {"name", "time", "tests", "failures", "errors"}, {"testsuite"}),
    "testsuite": ({"name", "tests", "failures", "errors"}, {"time", "skipped"}, {"testcase"}),
    "testcase": ({"name"}, {"time", "classname"}, {"failure"}),
    "failure": (set(), {"type", "message"}, set()),
}


@pytest.fixture
def report(workspace):
    return Report(reported(workspace, FILES, CAUSES))


def test_grouped_puts_the_busiest_way_out_first(report):
    assert render("grouped", report).splitlines() == [
        "a.py:2 in f: reaches print() (2 findings)",
        "  a.py:1:7: DET101 order of `tags`; use sorted()",
        "  é & <b>.py:1:1: DET101 order of `names`; use sorted()",
        "",
        "é & <b>.py:2 in f: reaches print() (1 finding)",
        "  a.py:1:1: DET101 order of `tags`; use sorted()",
    ]


def test_gitlab_gets_distinct_issues_with_paths_from_the_top(workspace, report, monkeypatch):
    workspace.write({".git/HEAD": ""})
    monkeypatch.chdir(".git")
    issues = json.loads(render("gitlab", report))
    jsonschema.validate(issues, {"type": "array", "items": CODE_QUALITY_ISSUE})
    assert len({issue["fingerprint"] for issue in issues}) == 3
    assert [(issue["location"]["path"], issue["severity"]) for issue in issues] == [
        ("a.py", "major"),
        ("a.py", "major"),
        ("é & <b>.py", "minor"),
    ]


@pytest.mark.parametrize(("failures", "tests"), [(3, 3), (0, 1)])
def test_junit_has_a_distinct_failure_for_each_finding(report, failures, tests):
    top = ElementTree.fromstring(render("junit", Report(report.reported[:failures])).encode())
    for element in top.iter():
        required, optional, children = JUNIT[element.tag]
        assert required <= set(element.attrib) <= required | optional
        assert {child.tag for child in element} <= children
        if "tests" in element.attrib:
            counts = [str(len(element.findall(f".//{tag}"))) for tag in ("testcase", "failure")]
            assert [element.get("tests"), element.get("failures")] == counts
    assert len({(c.get("classname"), c.get("name")) for c in top.iter("testcase")}) == tests
    messages = [failure.get("message") for failure in top.iter("failure")]
    assert messages == [item.finding.message for item in report.reported[:failures]]
