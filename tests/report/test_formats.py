import json
import os
import re

import jsonschema
import pytest
from built_causes import cause, reported, step, way_out
from lsprotocol import converters, types

from detlint.report.formats import FORMATS, Report, render
from detlint.report.formats.document import output_schema
from detlint.report.formats.line_hashes import LineHashes
from detlint.rules import RULES

FILES = {"é a,b.py": "\tx = '😀', tags\n".lstrip(), "b.py": "\nprint(\n  x)\n"}
PLACE = step(FILES, "é a,b.py", "tags")
FLOW = cause(PLACE, way_out("b", PLACE, step(FILES, "b.py", "print(\n  x)")))
MESSAGE = "order of `tags` reaches print() at b.py:2; use sorted()"


@pytest.fixture
def report(workspace):
    return Report(reported(workspace, FILES, [FLOW]))


def test_text(report):
    assert render("text", report) == f"é a,b.py:1:10: DET101 {MESSAGE}\n"


def test_full_marks_each_step(report):
    assert render("full", report).splitlines()[1:] == [
        "  é a,b.py:1:10: `tags` is here",
        "    1 | x = '😀', tags",
        "      |           ^^^^",
        "  b.py:2:1: `print(x)` is here",
        "    2 | print(",
        "      | ^^^^^^",
    ]


def test_json_follows_its_schema(report):
    meta = {"version": "1", "files": 2, "allowed": 0, "hidden": 0, "duration_ms": 3}
    document = json.loads(render("json", report._replace(meta=meta)))
    schema = output_schema()
    jsonschema.validate(document, schema)
    [finding] = document["data"]["findings"]
    assert (
        list(finding) == schema["properties"]["data"]["properties"]["findings"]["items"]["required"]
    )
    assert (document["ok"], finding["column"], finding["end_column"]) == (False, 10, 14)
    assert schema["properties"]["meta"]["volatile"] is True


def test_lsp_counts_utf16_units_from_zero(workspace, report):
    [raw] = json.loads(render("lsp", report))
    published = converters.get_converter().structure(raw, types.PublishDiagnosticsParams)
    [diagnostic] = published.diagnostics
    assert published.uri == (workspace.root / "é a,b.py").as_uri()
    assert repr(diagnostic.range) == "0:10-0:14"
    assert repr(diagnostic.related_information[1].location.range) == "1:0-2:4"


def test_sarif_has_the_flow_the_rule_and_a_fingerprint(report):
    [run] = json.loads(render("sarif", report))["runs"]
    [result] = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "DET101"
    assert result["partialFingerprints"]["detlint/v1"] == report.reported[0].finding.id
    flow = [item["location"] for item in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    uris = [location["physicalLocation"]["artifactLocation"]["uri"] for location in flow]
    assert uris == ["%C3%A9%20a%2Cb.py", "b.py"]


def test_sarif_lists_every_rule_whatever_was_found(report):
    [some], [none] = (json.loads(render("sarif", each))["runs"] for each in (report, Report([])))
    assert some["tool"] == none["tool"]
    assert [rule["id"] for rule in none["tool"]["driver"]["rules"]] == list(RULES)


def test_sarif_doubles_braces_and_names_the_file_behind_a_link(workspace):
    workspace.write({"lib/real.txt": "print(list({'a', 'b'}))\n"})
    os.symlink("lib/real.txt", "link.py")
    output = workspace.run("--format", "sarif").out
    [result] = json.loads(output)["runs"][0]["results"]
    assert "`{{'a', 'b'}}`" in result["message"]["text"]
    assert set(re.findall(r'"uri": "(.*)"', output)) == {"lib/real.txt"}
    expected = LineHashes(workspace.read("link.py")).of(1)
    assert result["partialFingerprints"]["primaryLocationLineHash"] == expected


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        ("", 1, "c129715d7a2bc9a3:1"),
        (" a\nb\n  \t\tc\n d", 2, "54703d4cd895b18:1"),
        ("a\r\nb\rc\r\nd", 1, "271789c17abda88f:1"),
        ("Lorem ipsum dolor sit amet.\n" * 10, 6, "a7f2ff13bc495cf2:6"),
    ],
)
def test_line_hashes_are_those_that_github_computes(text, line, expected):
    assert LineHashes(text).of(line) == expected


def test_github(report):
    assert render("github", report) == (
        "::error file=é a%2Cb.py,line=1,endLine=1,col=10,endColumn=14,title=DET101 set-order"
        f"::é a,b.py:1:10: DET101 {MESSAGE}\n"
    )


@pytest.mark.parametrize("name", FORMATS)
def test_text_from_checked_code_stays_text(workspace, name):
    path, text = "::x\n::notice::\x1b[2J.py", "{'''\x1b[2J\u202e%0A##[notice]\n::notice::'''}"
    files = {path: text}
    output = render(name, Report(reported(workspace, files, [cause(step(files, path, text))])))
    lines = output.splitlines()
    assert all(line.isprintable() and "##[" not in line for line in lines)
    assert sum(line.lstrip().startswith("::") for line in lines) == (name == "github")
    assert name != "github" or "%0A" not in output
