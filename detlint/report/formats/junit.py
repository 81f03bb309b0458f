"""JUnit XML, as Jenkins and GitLab read it: a suite for each file, a failure for each finding."""

from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from detlint.report.escaping import printable
from detlint.report.formats import Report, full
from detlint.report.wording import Reported


def render(report: Report) -> str:
    failures = len(report.reported)
    suites = Element("testsuites", _counts("detlint", failures))
    for path, found in groupby(report.reported, key=lambda item: item.finding.path):
        items = list(found)
        suite = SubElement(suites, "testsuite", _counts(printable(path), len(items)))
        suite.extend(map(_case, items))
    if not failures:  # Jenkins takes a report with no test for an error
        suite = SubElement(suites, "testsuite", _counts("detlint", 0))
        SubElement(suite, "testcase", classname="detlint", name="No findings")
    indent(suites)
    text = tostring(suites, encoding="unicode").replace("##[", "##&#91;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _counts(name: str, failures: int) -> dict[str, str]:
    return {"name": name, "tests": str(failures or 1), "failures": str(failures), "errors": "0"}


def _case(item: Reported) -> Element:
    finding = item.finding
    # GitLab drops a case whose name repeats, and compares runs by name; so the id, and no line.
    name = printable(
        f"{finding.code} {finding.name} in {finding.function or 'file'} ({finding.id})"
    )
    case = Element("testcase", classname=printable(finding.path), name=name)
    failure = SubElement(case, "failure", type=finding.code, message=finding.message)
    failure.text = full.render(Report([item]))
    return case
