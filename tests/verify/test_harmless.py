"""verify damages nothing, and claims nothing that it did not try."""

import os
import shlex
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("no_suspects")

PYTHON = shlex.quote(sys.executable)
PRELUDE = "import datetime, os, shutil, subprocess, sys, time\n"


def settle(*names):
    """File times move in steps of a few milliseconds, and these must lie before verify starts."""
    latest = max(os.path.getctime(name) for name in names)
    while Path("tick").touch() or os.path.getctime("tick") <= latest:
        pass


@pytest.mark.parametrize(
    "output", ["hash('a')", "time.perf_counter() // 1 - start // 1 > 50 or time.time() // 0.0001"]
)
def test_no_run_or_trial_sees_a_time_later_than_the_true_one(verifier, output):
    source = f"""{PRELUDE}
start = time.perf_counter()
readings = [time.time() for _ in range(3000)] + [os.path.getmtime(".")]
with open("seen", "a") as log:
    print(max(readings), file=log)
print({output})
"""
    assert verifier.causes(source)
    seen = list(map(float, Path("seen").read_text().split()))
    assert min(seen) < time.time() - 365 * 86400 < max(seen) < time.time()


def test_scripted_clock_cannot_overtake_the_true_one(verifier):
    source = f"""{PRELUDE}
if os.path.exists("seen"):
    latest = max(time.time() for _ in range(20000))
    print(latest, file=open("seen", "a"))
else:
    print(open("seen", "w").name)
"""
    verifier.causes(source, "--vary", "hash-seed")
    assert max(map(float, Path("seen").read_text().split())) < time.time()


@pytest.mark.parametrize(
    ("too_old", "spared"),
    [
        ("time.time() - {now} > 30 * 86400", False),
        ("time.time() - os.path.getmtime('backup') > 30 * 86400", False),
        ("os.path.getmtime('backup') < {now} - 30 * 86400", True),
    ],
)
def test_retention_job_keeps_a_fresh_file(verifier, too_old, spared):
    Path("backup").write_text("data")
    settle("backup")
    source = f"{PRELUDE}if {too_old.format(now=time.time())}: os.remove('backup')"
    notes = verifier.json(source, "--times", "2")["data"]["notes"]
    assert Path("backup").read_text() == "data"
    assert ["The file was kept" in note for note in notes] == [True] * spared


@pytest.mark.parametrize("days_ago", [0, 400.3, 1200])
@pytest.mark.parametrize("fraction", [0, 123_456_789])
def test_constant_time_is_stored_and_read_back_as_given(verifier, days_ago, fraction):
    stamp = int(time.time() - days_ago * 86400) * 10**9 + fraction
    source = f"""{PRELUDE}
open("out", "w").close()
os.utime("out", ns=({stamp}, {stamp}))
shutil.copy2("out", "copy")
assert os.stat("out").st_mtime_ns == os.stat("copy").st_mtime_ns == {stamp}
"""
    verifier.assert_stable(source, "--times", "2")
    assert os.stat("out").st_mtime_ns == os.stat("copy").st_mtime_ns == stamp


def test_time_far_from_the_clock_but_taken_from_it_is_stored_true(verifier):
    source = "open('out', 'w').close(); os.utime('out', (time.time() - 1000 * 86400,) * 2)"
    verifier.assert_stable(PRELUDE + source, "--times", "2")
    assert abs(time.time() - 1000 * 86400 - os.path.getmtime("out")) < 600


def test_placeholder_time_stays_within_the_range_of_zip(verifier):
    Path("old").touch()
    os.utime("old", (315_700_000, 315_700_000))
    settle("old")
    verifier.assert_stable("import zipfile; print(zipfile.ZipInfo.from_file('old').date_time)")


NEEDS_SAFE_PATH = pytest.mark.skipif(sys.version_info < (3, 11), reason="-I is reached from 3.11")


@pytest.mark.parametrize(
    "start",
    [
        pytest.param("subprocess.run([python, '-uIB', 'work.py'])", marks=NEEDS_SAFE_PATH),
        "subprocess.run([python, '-W', 'ignore', '-E', 'work.py'], close_fds=False)",
        "subprocess.run([python, 'work.py'], env={'PYTHONPATH': 'src'})",
        "subprocess.run(['./work.py'], env={})",
        "os.environ.clear(); os.execv(python, [python, 'work.py'])",
    ],
)
def test_child_is_reached(verifier, start):
    Path("work.py").write_text(f"#!{sys.executable}\nimport time\nprint(time.gmtime()[0])\n")
    Path("work.py").chmod(0o755)
    source = f"{PRELUDE}python = sys.executable\n{start}"
    assert verifier.causes(source, "--times", "2", "--vary", "clock") == ["clock"]


@NEEDS_SAFE_PATH
def test_reached_child_is_as_isolated_as_its_parent_meant(verifier):
    Path("work.py").write_text("""
import os, sys
assert sys.flags.isolated and sys.flags.ignore_environment and sys.flags.no_user_site
assert not sys.flags.optimize and sys.argv[1:] == ["-I"]
assert os.getcwd() not in sys.path and os.path.abspath("src") not in sys.path
ours = {name: value for name, value in os.environ.items() if name != "LC_CTYPE"}
assert ours == {"PYTHONPATH": "src", "PYTHONOPTIMIZE": "1"}, ours
print("checked")
""")
    verifier.assert_stable(f"""{PRELUDE}
given = {{"PYTHONPATH": "src", "PYTHONOPTIMIZE": "1"}}
assert subprocess.check_output([sys.executable, "-I", "work.py", "-I"], env=given) == b"checked\\n"
assert subprocess.check_output([shutil.which("env")], env={{"A": "b"}}) == b"A=b\\n"
""")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows the processes of a shell")
@pytest.mark.parametrize(
    "command",
    [
        f"{PYTHON} -c pass; {PYTHON} -I work.py",
        f"{PYTHON} -c pass; PYTHONPATH=src {PYTHON} work.py",
        f'{PYTHON} -c \'import os, sys; os.execl(sys.executable, "python", "-S", "work.py")\'',
    ],
)
def test_child_that_is_not_reached_is_owned_up_to(verifier, command):
    Path("work.py").write_text("import time\ntime.sleep(0.1)\nprint(time.gmtime()[0])\n")
    _, out, _ = verifier.run("--times", "2", "--cmd", command)
    assert "clock varied" not in out
    assert "and clock: one of the command's Python processes did not load" in out


def test_child_with_a_fixed_hash_seed_is_owned_up_to(verifier):
    start = "subprocess.run([sys.executable, '-c', ''], env={'PYTHONHASHSEED': '0'})"
    data = verifier.json(PRELUDE + start, "--times", "2")["data"]
    assert data["varied"] == ["directory-order", "clock"]
    assert data["notes"] == ["No claim for hash seed: the command sets PYTHONHASHSEED itself."]


@pytest.mark.parametrize(
    ("command", "left_over"),
    [
        ("test -e out/new || echo $$ >out/new", "out/new"),
        ("true", "out/old"),
        ("echo 1 >out/new; touch -t 202001020304 out/new", None),
    ],
)
def test_file_that_is_left_over_is_not_claimed(verifier, command, left_over):
    Path("out").mkdir()
    Path("out/old").touch()
    _, out, _ = verifier.run("--vary", "timezone", "--files", "out", "--cmd", command)
    notes = [line.partition(":")[0] for line in out.splitlines()[2:]]
    assert notes == ([f"No claim for {left_over}"] if left_over else [])
    assert "not written by every run: " in out.splitlines()[1]


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("echo $PYTHONHASHSEED >elsewhere/a", "out/linked/a"),
        ("ln -sf missing$PYTHONHASHSEED out/dangling", "out/dangling"),
    ],
)
def test_links_in_a_listed_folder_are_followed(verifier, command, place):
    Path("out").mkdir()
    Path("elsewhere").mkdir()
    Path("out/linked").symlink_to("../elsewhere")
    Path("elsewhere/loop").symlink_to("../out")
    assert f"First difference: {place}," in verifier.run("--files", "out", "--cmd", command)[1]
