"""`detlint --fix` on the programs in fixtures/fixes/. tests/programs/ runs them."""

import pytest
from run_record import load_fixes

CASES = load_fixes()


@pytest.mark.parametrize("name", CASES)
def test_fix_gives_the_expected_text(name, workspace):
    case = CASES[name]
    workspace.write({"main.py": case["before"]})
    assert workspace.findings()
    for _ in range(2):
        run = workspace.run("--fix")
        assert workspace.read("main.py") == case.get("after", case["before"])
        assert run.status == (0 if "after" in case else 1), run.out


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize(
    ("header", "encoding"), [("# é\n", "utf-8-sig"), ("# coding: latin-1 é\n\f\n", "latin-1")]
)
def test_nothing_else_in_the_file_changes(header, encoding, line_end, workspace):
    def saved(text):
        text = (header + text.rstrip()).replace("    ", "\t").replace("\n", line_end)
        return text.encode(encoding)

    path = workspace.root / "main.py"
    path.write_bytes(saved(CASES["walk"]["before"]))
    path.chmod(0o750)
    assert workspace.run("--fix").status == 0
    assert path.read_bytes() == saved(CASES["walk"]["after"])
    assert path.stat().st_mode & 0o777 == 0o750
