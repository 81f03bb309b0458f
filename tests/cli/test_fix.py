import os

import pytest
from workspaces import UNSTABLE

from detlint import fix
from detlint.project import fixing

FIXED = UNSTABLE.replace("set(", "dict.fromkeys(")
CLOCK = "import time\nprint(time.time())\n"


def test_what_is_left_is_reported(workspace):
    workspace.write({"a.py": UNSTABLE + CLOCK})
    status, out, err = workspace.run("--fix")
    assert workspace.read("a.py") == FIXED + CLOCK
    assert (status, out.split()[:2]) == (1, ["a.py:4:7:", "DET203"])
    assert err == "Made 1 fix in 1 file. 1 finding left in 1 file.\n"


@pytest.mark.parametrize(
    ("cookie", "encoding"), [("", "utf-8-sig"), ("coding: latin-1", "latin-1")]
)
def test_encoding_line_ends_mode_and_links_are_kept(workspace, cookie, encoding):
    def saved(text):
        return f"# {cookie} é\n{text}".replace("\n", "\r\n").encode(encoding)

    workspace.write({"../real.py": saved(UNSTABLE)})
    os.chmod("../real.py", 0o751)
    os.symlink("../real.py", "a.py")
    assert workspace.run("--fix").status == 0
    assert (workspace.root / "../real.py").read_bytes() == saved(FIXED)
    assert (os.path.islink("a.py"), os.stat("a.py").st_mode & 0o777) == (True, 0o751)


def test_allowed_findings_and_files_that_were_not_named_are_left(workspace):
    files = {
        "detlint.toml": 'allow = [{ code = "DET101", path = "a.py", reason = "x" }]',
        "a.py": UNSTABLE,
        "lib.py": 'names = ["a", "b"]\nORDER = list(set(names))\n',
        "main.py": "from lib import ORDER\nprint(ORDER)\n",
    }
    workspace.write(files)
    assert workspace.places("--fix", "a.py", "main.py") == ["lib.py:2 DET101"]
    assert {name: workspace.read(name) for name in files} == files


def test_unsafe_fixes_are_counted_and_made_only_on_request(workspace):
    likely = "def show(tags: set[str]):\n    print(','.join(tags))\n"
    workspace.write({"a.py": UNSTABLE + likely})

    status, _, err = workspace.run("--fix")
    assert (status, workspace.read("a.py")) == (1, FIXED + likely)
    assert err.splitlines()[1].startswith("1 more fix can be made with --unsafe-fixes")

    status, _, err = workspace.run("--fix", "--unsafe-fixes")
    assert (status, err) == (0, "Made 1 fix in 1 file. No findings left in 1 file.\n")
    assert workspace.read("a.py") == FIXED + likely.replace("(tags))", "(sorted(tags)))")


def test_a_set_is_left_whole_if_one_of_its_uses_is_allowed(workspace):
    text = 'tags = {"a", "b"}\nprint(list(tags))\nprint(tuple(tags))  # noqa: DET101\n'
    workspace.write({"a.py": text})
    assert workspace.places("--fix", "--unsafe-fixes") == ["a.py:2 DET101"]
    assert workspace.read("a.py") == text


def test_a_diff_changes_nothing(workspace):
    workspace.write({"a.py": UNSTABLE.rstrip()})
    status, out, _ = workspace.run("--diff")
    assert (status, workspace.read("a.py")) == (1, UNSTABLE.rstrip())
    assert out.splitlines() == [
        *("--- a/a.py", "+++ b/a.py", "@@ -1,2 +1,2 @@", ' names = ["ash", "elm"]'),
        *("-print(list(set(names)))", "\\ No newline at end of file"),
        *("+print(list(dict.fromkeys(names)))", "\\ No newline at end of file"),
    ]
    assert workspace.places() == ["a.py:2 DET101"]


def test_standard_input_is_fixed_to_standard_output(workspace):
    done = workspace.spawn("--fix", "--stdin-filename", "a.py", "-", input=UNSTABLE.encode())
    assert (done.returncode, done.stdout.decode(), os.path.exists("a.py")) == (0, FIXED, False)


def test_a_fix_that_breaks_the_file_is_dropped(workspace, monkeypatch):
    workspace.write({"a.py": UNSTABLE})
    monkeypatch.setattr(fix, "apply_fixes", lambda text, fixes: text + "(")
    assert workspace.places("--fix") == ["a.py:2 DET101"]
    assert workspace.read("a.py") == UNSTABLE


def test_a_file_saved_meanwhile_is_not_overwritten(workspace, monkeypatch):
    workspace.write({"a.py": UNSTABLE})
    fixed = fixing._fixed
    monkeypatch.setattr(fixing, "_fixed", lambda *a: workspace.write({"a.py": CLOCK}) or fixed(*a))
    status, _, err = workspace.run("--fix")
    assert (status, workspace.read("a.py")) == (2, CLOCK)
    assert "a.py: cannot be fixed: it changed" in err
