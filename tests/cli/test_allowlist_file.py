import pytest
import tomli
from workspaces import UNSTABLE

pytestmark = pytest.mark.usefixtures("no_workers")

ENTRY = '[[{}]]\ncode = "DET101"\npath = "{}"\nreason = "Fine."\n'
SETTINGS = '[tool.detlint]\nallowlist = "ci/allowed.toml"\n\n'


def test_entries_go_to_the_file_and_those_in_the_settings_still_count(workspace):
    settings = SETTINGS + ENTRY.format("tool.detlint.allow", "a.py")
    workspace.write({"pyproject.toml": settings, "a.py": UNSTABLE, "pkg/b.py": UNSTABLE})
    assert (
        workspace.run("allow", "--all", "--reason", "x").err
        == "Added 1 entry to ci/allowed.toml.\n"
    )
    [entry] = tomli.loads(workspace.read("ci/allowed.toml"))["allow"]
    assert (entry["path"], workspace.read("pyproject.toml")) == ("pkg/b.py", settings)
    assert workspace.places() == []

    workspace.write({"a.py": "", "pkg/b.py": ""})
    assert workspace.places() == ["ci/allowed.toml:1 DET902", "pyproject.toml:4 DET902"]
    workspace.run("allow", "--prune")
    assert workspace.read("ci/allowed.toml") == ""
    assert workspace.read("pyproject.toml").strip() == SETTINGS.strip()


def test_one_file_serves_every_package_of_a_repository(workspace):
    packages = {f"{name}/pyproject.toml": "" for name in "ab"} | {
        "a/x.py": UNSTABLE,
        "b/x.py": UNSTABLE,
    }
    workspace.write({"detlint.toml": 'allowlist = "allowed.toml"', **packages})
    workspace.run("allow", "--all", "--reason", "x")
    entries = tomli.loads(workspace.read("allowed.toml"))["allow"]
    assert [entry["path"] for entry in entries] == ["a/x.py", "b/x.py"]
    assert workspace.places() == workspace.places("a") == []


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("ok.toml", "[[allow]\n", "ok.toml: not valid TOML"),
        ("ok.toml", '[[allow]]\ncode = "DET101"', "ok.toml: allow: entry 1: the key 'path'"),
        ("ok.toml", ENTRY.format("tool.detlint.allow", "a"), "holds only [[allow]] tables"),
        ("ok.toml", "".encode("utf-16"), "ok.toml: the file is UTF-16"),
        ("pyproject.toml", "", "needs a file of its own"),
        ("../ok.toml", "", "in or under the folder of the settings"),
    ],
)
def test_a_bad_allowlist_is_named(workspace, name, content, expected):
    workspace.write({"detlint.toml": f'allowlist = "{name}"', name: content})
    status, _, err = workspace.run()
    assert (status, expected in err) == (2, True), err
