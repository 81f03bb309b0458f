"""The generated models, and the script that makes them."""

import hashlib
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from detlint.models import facts, knowledge
from detlint.models.facts import Fact

SCRIPTS = Path(__file__).parents[2] / "scripts"
EXTRAS = "from packaging.requirements import Requirement\nprint(list(Requirement('a').extras))\n"


def test_they_apply_with_no_environment_and_yield_to_one(install, workspace):
    workspace.write({"main.py": EXTRAS})
    assert workspace.places() == ["main.py:2 DET101"]
    install({"packaging/requirements.py": "class Requirement:\n    extras: list[str]"})
    assert workspace.places() == []


@pytest.mark.parametrize(("other", "expected"), [("import sympy", ["a.py:2 DET101"]), ("", [])])
def test_a_name_alone_needs_the_import(install, workspace, other, expected):
    workspace.write({"a.py": "def show(term):\n    print(list(term.free_symbols))", "b.py": other})
    assert workspace.places() == expected


def test_every_file_holds_facts_about_a_listed_release_and_is_in_the_digest():
    releases = (SCRIPTS / "packages.txt").read_text().splitlines()
    files = sorted(knowledge.GENERATED.glob("*.json"))
    for file in files:
        content = json.loads(file.read_bytes())
        assert content.pop("release") in releases
        content.pop(facts.SET_NAMES, None)
        for name, plain in [entry for found in content.values() for entry in found.items()]:
            assert name.startswith(file.stem + ".")
            assert Fact.of(plain).plain()
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    assert digest in (knowledge.GENERATED / "digest.toml").read_text()


def test_the_script_reads_a_wheel(tmp_path):
    [release] = [r for r in (SCRIPTS / "packages.txt").read_text().split() if r[:7] == "blinker"]
    with zipfile.ZipFile(tmp_path / f"{release.replace('==', '-')}-py3-none-any.whl", "w") as wheel:
        source = "raise SystemExit(3)\ndef a(x): return set(x)\ndef b(x): return [len(set(x))]"
        wheel.writestr("blinker/__init__.py", source)
    command = [
        SCRIPTS / "generate_models.py",
        "--wheels",
        tmp_path,
        "--output",
        tmp_path,
        "blinker",
    ]
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    generated = json.loads((tmp_path / "blinker.json").read_text())
    assert generated["call"] == {"blinker.a": {"returns": "set[any]"}}
