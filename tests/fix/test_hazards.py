"""Programs that a careless fix would break. Each asserts what it needs, before and after."""

import runpy
import shutil
import sys
from pathlib import Path

import pytest
import tomli

FOLDER = Path(__file__).resolve().parents[2] / "fixtures" / "fixes" / "hazards"
CASES = {
    case["name"]: case
    for source in sorted(FOLDER.glob("*.toml"))
    for case in tomli.loads(source.read_text("utf-8"))["case"]
}


def run_program(workspace, files):
    shutil.rmtree("t", ignore_errors=True)
    data = {f"data/{folder}{name}.txt": "" for folder in ("", "old/") for name in "cafebd"}
    workspace.write(files | data)
    try:
        runpy.run_path("main.py")
    finally:
        for name in files:
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            sys.modules.pop(module, None)


@pytest.mark.parametrize("name", CASES)
def test_a_fix_is_safe_unsafe_or_not_offered(name, workspace, fix_files, monkeypatch):
    files, expected = CASES[name]["files"], CASES[name]["fix"]
    monkeypatch.syspath_prepend(workspace.root)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "argv", ["main.py"])
    run_program(workspace, files)

    fixed = fix_files(files)

    assert (fixed.files != files) == (not fixed.left) == (expected == "safe"), fixed
    assert bool(fixed.withheld) == (expected in ("unsafe", "breaks"))
    if expected == "unsafe":
        fixed = fix_files(files, unsafe=True)
        assert fixed.left == []
    run_program(workspace, fixed.files)
    if expected == "breaks":
        with pytest.raises(OSError):
            run_program(workspace, fix_files(files, unsafe=True).files)
