import os

import pytest
from workspaces import BROKEN, UNSTABLE

from detlint.analysis import Analysis
from detlint.cli import main
from detlint.project import analyser, cache, lowerings
from detlint.project.cache import Cache
from detlint.project.pool import Pool

FILES = {
    "lib.py": "def unique(names):\n    return set(names)\n",
    "main.py": 'from lib import unique\nprint(list(unique(["a", "b"])))\n',
    "other.py": UNSTABLE + "# noqa: DET203\n",
    "broken.py": BROKEN,
}
EXPECTED = ["broken.py:1 DET901", "main.py:2 DET101", "other.py:2 DET101"]
SORTED_LIB = {"lib.py": "def unique(names):\n    return sorted(names)\n"}


@pytest.fixture
def warm(workspace):
    workspace.write(FILES)
    assert workspace.places() == EXPECTED
    return workspace


@pytest.fixture
def parsed(monkeypatch):
    contents = []
    lower = Pool.lower

    def recording(self, missing):
        contents.extend(missing.values())
        return lower(self, missing)

    monkeypatch.setattr(Pool, "lower", recording)
    return contents


def records(workspace):
    return sorted((workspace.root / ".detlint_cache").glob("*.*-*"))


def test_findings_are_printed_before_the_cache_is_written(workspace, monkeypatch, capsys):
    workspace.write(FILES)
    monkeypatch.chdir(workspace.root)
    printed = []
    monkeypatch.setattr(Cache, "write", lambda *_: printed.append(capsys.readouterr().out))
    assert main(["."]) == 1
    assert "main.py:2" in printed[0]


def test_an_unchanged_run_imports_neither_libcst_nor_the_engine_and_starts_no_worker(warm):
    script = "import sys, detlint; print(len(detlint.check('.')), *sys.modules)"
    count, *modules = warm.python("-c", script, text=True).stdout.split()
    assert int(count) == len(EXPECTED)
    slow = {"libcst", "detlint.analysis", "detlint.project.pool", "pathspec", "rich"}
    assert slow.isdisjoint(modules)


def test_an_edit_is_seen_by_content_and_only_that_file_is_parsed(warm, parsed):
    before = os.stat("lib.py")
    warm.write(SORTED_LIB)
    os.utime("lib.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert warm.places() == [EXPECTED[0], EXPECTED[2]]
    assert parsed == [SORTED_LIB["lib.py"].encode()]


def test_a_small_edit_leaves_the_large_record_alone(workspace, parsed):
    workspace.write({f"m{number}.py": f"x = {number}" for number in range(20)})
    workspace.run()
    [large] = (workspace.root / ".detlint_cache").glob("modules.*")
    before = large.read_bytes()
    for name in ("m0.py", "m1.py"):
        workspace.write({name: f"# {name}"})
        workspace.run()
    assert (large.read_bytes(), parsed[20:]) == (before, [b"# m0.py", b"# m1.py"])


def test_the_analysis_is_saved_again_once_redoing_an_edit_has_added_up(workspace, monkeypatch):
    def functions(count, result):
        return "".join(f"def f{number}(): return {result}\n" for number in range(count))

    workspace.write({"large.py": functions(1000, 0), "small.py": functions(20, 0)})
    workspace.run()
    dumps, dump = [], Analysis.dump
    monkeypatch.setattr(Analysis, "dump", lambda self: dumps.append(run) or dump(self))
    for run in range(6):
        workspace.write({"small.py": functions(20, 1) + f"# {run}"})
        workspace.run()
    assert dumps == [2]


def test_the_saved_analysis_is_resumed(warm, monkeypatch):
    loaded, updated = [], []
    load, update = Analysis.load, Analysis.update
    monkeypatch.setattr(Analysis, "load", lambda *a: loaded.append(load(*a)) or loaded[0])
    monkeypatch.setattr(Analysis, "update", lambda *a: updated.append(a[0]) or update(*a))
    os.remove("other.py")
    assert warm.places() == EXPECTED[:2]
    assert updated[-1] is loaded[0]


def test_settings_change_the_result_without_parsing_again(warm, parsed):
    warm.write({"detlint.toml": 'tests = ["other.py"]'})
    assert warm.places() == EXPECTED[:2]
    warm.write({"detlint.toml": 'outputs = ["files"]'})
    assert warm.places() == EXPECTED[:1]
    assert parsed == []


def test_another_version_of_detlint_trusts_nothing(warm, parsed, monkeypatch):
    monkeypatch.setattr(lowerings, "lowering_key", lambda: b"other")
    monkeypatch.setattr(analyser, "analysis_key", lambda: b"other")
    assert warm.places() == EXPECTED
    assert len(parsed) == len(FILES)


@pytest.mark.parametrize("name", ["code.py", "written.toml", "generated.json"])
def test_a_change_to_code_or_to_a_model_is_another_version(tmp_path, name):
    for version in "12":
        (tmp_path / version).mkdir()
        (tmp_path / version / name).write_text(version)
    assert cache._code_digest(str(tmp_path / "1")) != cache._code_digest(str(tmp_path / "2"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"main", b"mein"),
        lambda data: data[:36] + b"\xff" * 64,
        lambda data: data[: 44 + int.from_bytes(data[32:40], "big")],  # only its first part
    ],
)
@pytest.mark.parametrize("edit", ["", "# edited\n"])
def test_damage_costs_only_time(warm, damage, edit):
    assert len(records(warm)) == 5
    for path in records(warm):
        path.write_bytes(damage(path.read_bytes()))
    warm.write({"lib.py": FILES["lib.py"] + edit})
    assert warm.places() == EXPECTED


def test_records_of_two_runs_may_be_mixed(warm):
    saved = {path: path.read_bytes() for path in records(warm) if "modules" not in path.name}
    warm.write(SORTED_LIB)
    expected = warm.places()
    for path, data in saved.items():
        path.write_bytes(data)
    assert warm.places() == expected


def test_a_resumed_analysis_that_fails_gives_way_to_a_cold_one(warm, monkeypatch):
    monkeypatch.setattr(Analysis, "load", lambda *_: object())
    os.remove("other.py")
    assert warm.places() == EXPECTED[:2]


def test_the_cache_hides_from_git_and_can_be_turned_off(workspace):
    workspace.write({"a.py": ""})
    workspace.run("--no-cache")
    assert os.listdir() == ["a.py"]
    workspace.run()
    assert workspace.read(".detlint_cache/.gitignore") == "*\n"


@pytest.mark.parametrize("block", [lambda path: path.touch(), lambda path: path.symlink_to("away")])
def test_a_cache_that_is_no_folder_is_left_alone(workspace, block):
    workspace.write({"a.py": BROKEN})
    os.mkdir("away")
    block(workspace.root / ".detlint_cache")
    assert workspace.places() == ["a.py:1 DET901"]
    assert os.listdir("away") == []
