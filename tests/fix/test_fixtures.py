"""`detlint --fix` on the programs in fixtures/fixes/, which are run before and after."""

from pathlib import Path

import pytest
import tomli
from program_cases import Case
from program_runs import first_difference

FOLDER = Path(__file__).resolve().parents[2] / "fixtures" / "fixes"
CASES = {
    case["name"]: case
    for source in sorted(FOLDER.glob("*.toml"))
    for case in tomli.loads(source.read_text("utf-8"))["case"]
}
FIXABLE = [name for name, case in CASES.items() if "after" in case]
DATA = {f"data/{folder}{name}.txt": "" for folder in ("", "old/", "new/") for name in "abc"}


def varies(name, text, folder, runs):
    program = Case(name, FOLDER, {"main.py": text, **DATA})
    return first_difference(program, folder / "run", runs) is not None


@pytest.mark.parametrize("name", CASES)
def test_fix_gives_the_expected_text(name, workspace):
    case = CASES[name]
    workspace.write({"main.py": case["before"]})
    assert workspace.findings()
    for _ in range(2):
        run = workspace.run("--fix")
        assert workspace.read("main.py") == case.get("after", case["before"])
        assert run.status == (0 if "after" in case else 1), run.out


@pytest.mark.parametrize("name", FIXABLE)
def test_program_varies_before_and_not_after(name, tmp_path):
    assert varies(name, CASES[name]["before"], tmp_path, runs=20)
    assert not varies(name, CASES[name]["after"], tmp_path, runs=4)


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
