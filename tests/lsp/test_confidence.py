"""How sure a finding is, as an editor shows it."""

import pytest
from built_causes import cause, reported, step, way_out
from lsprotocol.types import DiagnosticSeverity

from detlint.lsp.snapshot import Snapshot
from detlint.lsp.workspace import Checked
from detlint.rules.doubts import DOUBTS

FILES = {"a.py": "def f():\n    print(list(tags))\n"}


@pytest.mark.parametrize(
    ("confidence", "doubts", "severity"),
    [
        ("high", (), DiagnosticSeverity.Warning),
        ("medium", ("ends-in-unknown-code",), DiagnosticSeverity.Information),
        ("low", tuple(sorted(DOUBTS)[:2]), DiagnosticSeverity.Hint),
    ],
)
def test_severity_and_doubts(workspace, confidence, doubts, severity):
    place = step(FILES, "a.py", "tags")
    way = way_out("a.f", place)._replace(confidence=confidence, doubts=doubts)
    [item] = reported(workspace, FILES, [cause(place, way)], 'confidence = "low"')
    path = str(workspace.root / "a.py")

    snapshot = Snapshot.of({}, Checked({path: [item]}, frozenset(), frozenset()), "utf-16")

    [found] = snapshot.diagnostics(path)
    assert found.severity == severity
    assert found.message.splitlines() == [
        item.finding.message,
        *(f"{name}: {DOUBTS[name].summary}." for name in doubts),
    ]
