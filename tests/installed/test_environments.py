"""Which environment is read, and what is remembered of it."""

import json
import shutil

import pytest

from detlint.installed.reader import Reader

SET = {"kit.py": "def names(): return {'a', 'b'}\ndef other(): return {'c', 'd'}"}
LIST = {"kit.py": "def names(): return ['a', 'b']"}
PROGRAM = "print(list(kit.names()))"


def used(workspace, *flags):
    workspace.write({"main.py": ""})
    return json.loads(workspace.run("--format", "json", *flags).out)["meta"]["environment"]


def test_each_way_to_name_one_wins_over_the_next(install, workspace, monkeypatch):
    assert used(workspace) is None
    for prefix in ("venv", ".venv"):
        install(SET, prefix=prefix)
        assert used(workspace) == prefix
    for variable in ("CONDA_PREFIX", "VIRTUAL_ENV"):
        install(SET, prefix=variable)
        monkeypatch.setenv(variable, str(workspace.root / variable))
        assert used(workspace) == variable
    install(SET, prefix="envs/a")
    workspace.write({"detlint.toml": 'python = "envs/a"'})
    assert used(workspace) == "envs/a"
    for path in ("venv", "venv/bin", "venv/bin/python"):
        assert used(workspace, "--python", path) == "venv"
    assert used(workspace, "--no-site-packages") is None
    assert workspace.run().err == "No findings in 1 file, with the packages in envs/a.\n"


def test_a_hook_prefers_the_projects_environment_to_its_own(install, workspace, monkeypatch):
    install(SET)
    install(SET, prefix="hook")
    monkeypatch.setenv("VIRTUAL_ENV", str(workspace.root / "hook"))
    monkeypatch.setattr("sys.prefix", str(workspace.root / "hook"))
    assert (used(workspace), used(workspace, "--hook", "main.py")) == ("hook", ".venv")


def test_without_site_packages_nothing_is_read(install, codes):
    install(SET)
    assert codes(PROGRAM) == ["DET101"]
    assert codes(PROGRAM, "--no-site-packages") == []


def test_the_layout_on_windows_and_the_system_packages(install, workspace, codes):
    install(SET, prefix="../system")
    home = workspace.root.parent / "system" / "bin"
    config = f"home = {home}\r\ninclude-system-site-packages = true\r\n"
    workspace.write({"venv/Lib/site-packages/x.py": "", "venv/pyvenv.cfg": config})
    assert codes(PROGRAM) == ["DET101"]


def test_a_wrong_flag_is_an_error_and_a_missing_setting_a_warning(install, workspace):
    workspace.write({"main.py": "", "detlint.toml": 'python = "later"'})
    run = workspace.run("--python", "main.py")
    assert run.status == 2
    assert "--python: 'main.py' is not a Python interpreter or environment" in run.err
    run = workspace.run()
    assert run.status == 0
    assert "warning: python: 'later' is not" in run.err


def test_an_upgrade_is_noticed(install, workspace, codes):
    install(SET)
    assert codes(PROGRAM) == ["DET101"]
    shutil.rmtree(workspace.root / ".venv")
    install(LIST, release="kit-2.0")
    assert codes(PROGRAM) == []


def test_another_project_reuses_what_was_read_and_adds_to_it(
    install, workspace, codes, monkeypatch
):
    install(SET)
    install(SET, prefix="../elsewhere")
    assert codes(PROGRAM) == ["DET101"]
    with monkeypatch.context() as patch:
        patch.setattr(Reader, "answer", lambda *_: pytest.fail("it was read again"))
        assert codes(PROGRAM, "--python", "../elsewhere") == ["DET101"]
    assert codes("print(list(kit.other()))") == ["DET101"]


def test_the_users_cache_is_disposable(install, workspace, codes, tmp_path):
    install(SET)
    assert codes(PROGRAM, "--no-cache") == ["DET101"]
    assert not (tmp_path / "cache").exists()
    codes(PROGRAM)
    [record] = (tmp_path / "cache" / "detlint").glob("kit-kit-1.0-*")
    record.write_bytes(record.read_bytes()[:-3])
    shutil.rmtree(workspace.root / ".detlint_cache")
    assert codes(PROGRAM) == ["DET101"]


@pytest.mark.parametrize(
    ("pointer", "text"),
    [
        ("_kit.pth", "# a comment\nimport os; os._exit(3)\n/missing\n\0\nFOLDER"),
        (
            "__editable___kit_1_0_finder.py",
            "raise SystemExit\nMAPPING: dict = {'kit': 'FOLDER/kit'}",
        ),
    ],
)
def test_an_editable_install_is_read_and_so_is_each_edit(
    install, codes, tmp_path_factory, pointer, text
):
    folder = tmp_path_factory.mktemp("checkout")
    (folder / "kit").mkdir()
    install({pointer: text.replace("FOLDER", folder.as_posix())})
    for files, expected in [(SET, ["DET101"]), (LIST, [])]:
        (folder / "kit/__init__.py").write_text(files["kit.py"])
        assert codes(PROGRAM) == expected
