"""The code that verify puts into the command's Python processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("no_suspects")

# Other interpreters to try, separated like PATH. Every program here also runs on Python 2.7.
PYTHONS = [sys.executable, *filter(None, os.environ.get("DETLINT_TEST_PYTHONS", "").split(":"))]
PRELUDE = """\
import datetime, os, shutil, subprocess, sys, time
def touch(name):
    open(name, "w").close()
"""

CLOCKS_AGREE = """
touch("new")
readings = [
    time.mktime(time.localtime()),
    time.mktime(time.localtime(None)),
    time.mktime(time.strptime(time.ctime())),
    time.mktime(time.strptime(time.asctime())),
    time.mktime(time.strptime(time.strftime("%c"))),
    time.mktime(datetime.datetime.now().timetuple()),
    time.mktime(datetime.datetime.today().timetuple()),
    (datetime.datetime.utcnow() - datetime.datetime(1970, 1, 1)).total_seconds(),
    os.path.getmtime("new"), os.lstat("new").st_ctime, os.stat("new")[8],
]
if sys.version_info >= (3, 7):
    readings += [time.time_ns() / 1e9, time.clock_gettime(time.CLOCK_REALTIME)]
    readings += [entry.stat().st_mtime for entry in os.scandir() if entry.name == "new"]
    readings += [datetime.datetime.now(datetime.timezone.utc).timestamp()]
    readings += [__import__("pathlib").Path("new").stat().st_mtime_ns / 1e9]
assert all(abs(reading - time.time()) < 7200 for reading in readings), readings
"""
TYPES_ARE_UNCHANGED = """
import copy, logging, pickle
now = datetime.datetime.now()
assert type(now) is datetime.datetime is type(now + datetime.timedelta(1))
assert type(datetime.date.today()) is datetime.date and isinstance(now, datetime.date)
assert pickle.loads(pickle.dumps(now)) == now
class Moment(datetime.datetime):
    pass
assert type(Moment.now()) is Moment
class Holder:
    clock = time.time
assert Holder().clock() > 0
assert pickle.loads(pickle.dumps(os.listdir, 2)) is os.listdir
assert copy.deepcopy(time.time) is time.time
assert repr(time.time) == "<built-in function time>"
assert logging.Formatter("%(asctime)s").format(logging.makeLogRecord({}))
assert type(os.stat(".")) is os.stat_result and os.stat(".").st_blksize
"""
PINNED_TIMES_READ_BACK = """
touch("file")
for stamp in (0, 1000, 1700000000, 1700000000.5, 1234.25, int(os.environ["REAL_NOW"])):
    os.utime("file", (stamp, stamp))
    assert os.stat("file").st_mtime == os.stat("file").st_atime == stamp, stamp
"""
TIMES_FROM_THE_CLOCK_READ_BACK = """
touch("file")
for stamp in (time.time() - 3600, int(time.time()) - 3600, int(time.time()) + 3600):
    os.utime("file", (stamp, stamp))
    assert abs(os.path.getmtime("file") - stamp) < 1e-4
os.utime("file", None)
assert abs(os.path.getmtime("file") - time.time()) < 600
"""
OTHER_PROGRAMS_SET_TIMES = """
subprocess.check_call("touch fresh; touch -t 202001020304 pinned", shell=True)
assert abs(os.path.getmtime("fresh") - time.time()) < 600
print(os.path.getmtime("pinned"))
os.utime("fresh", (1600000000, 1600000000))
subprocess.check_call("ls -l fresh", shell=True)
"""
COPIES_KEEP_THEIR_TIMES = """
for source in ("input", "unpacked"):
    shutil.copy2(source, "copy")
    assert abs(os.path.getmtime(source) - os.path.getmtime("copy")) < 1e-4
    assert 0 <= time.time() - os.path.getmtime(source)
"""
WAITING_WORKS = """
import threading
started = time.time()
time.sleep(0.02)
assert not threading.Event().wait(0.02)
assert 0.03 < time.time() - started < 600
if sys.version_info >= (3, 7):
    import asyncio
    asyncio.run(asyncio.sleep(0.02))
"""
TREES_WORK = """
os.makedirs("tree/inner")
touch("tree/inner/leaf")
shutil.copytree("tree", "twin")
assert sorted(os.walk("twin")) == [("twin", ["inner"], []), ("twin/inner", [], ["leaf"])]
assert os.listdir(b"twin") == [b"inner"]
if sys.version_info >= (3, 7):
    with os.scandir("twin") as entries:
        assert isinstance(next(entries), os.DirEntry)
    assert shutil.rmtree.avoids_symlink_attacks and os.stat in os.supports_dir_fd
shutil.rmtree("tree")
shutil.rmtree("twin")
"""
STABLE = {
    "clocks agree": CLOCKS_AGREE,
    "types are unchanged": TYPES_ARE_UNCHANGED,
    "pinned times read back": PINNED_TIMES_READ_BACK,
    "times from the clock read back": TIMES_FROM_THE_CLOCK_READ_BACK,
    "other programs set times": OTHER_PROGRAMS_SET_TIMES,
    "copies keep their times": COPIES_KEEP_THEIR_TIMES,
    "waiting works": WAITING_WORKS,
    "trees work": TREES_WORK,
    "search path": "print(sys.path); assert not any('detlint-verify' in p for p in sys.path)",
    "environment": "print(sorted(i for i in os.environ.items() if i[0] != 'PYTHONHASHSEED'))",
}
VARYING = {
    "print(list(set('abcdefghijklmnop')), hash('a'))": "hash-seed",
    "import glob; print(glob.glob('*'))": "directory-order",
    "print(next(os.walk('.')))": "directory-order",
    "print(datetime.date.today())": "clock",
    "print(datetime.datetime.now())": "clock",
    "print(time.strftime('%Y'))": "clock",
    "print(os.path.getmtime('input'))": "clock",
    "print(os.path.getmtime('unpacked'))": "clock",
    "touch('new'); print(os.path.getmtime('new'))": "clock",
}


@pytest.fixture
def inputs(verifier, monkeypatch):
    Path("input").touch()
    Path("unpacked").touch()
    os.utime("unpacked", (1_500_000_000, 1_500_000_000))
    monkeypatch.setenv("REAL_NOW", str(int(os.path.getmtime("input"))))
    # File times move in steps of a few milliseconds, and these must lie before verify starts.
    while Path("tick").touch() or os.path.getctime("tick") <= os.path.getctime("unpacked"):
        pass


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("name", STABLE)
def test_stable_program_is_not_disturbed(verifier, inputs, name, python):
    verifier.assert_stable(PRELUDE + STABLE[name], python=python)


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("source", VARYING)
def test_factor_reaches_the_program(verifier, inputs, source, python):
    assert verifier.causes(PRELUDE + source, "--times", "2", python=python) == [VARYING[source]]


@pytest.mark.parametrize("python", PYTHONS)
def test_users_sitecustomize_still_runs(verifier, tmp_path, monkeypatch, python):
    (tmp_path / "sitecustomize.py").write_text("MINE = True\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    source = "import sys; assert sys.modules['sitecustomize'].MINE"
    verifier.assert_stable(source, python=python)


def python_in_new_venv(folder, early):
    """`early` is a module that a .pth file imports before any sitecustomize."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [site] = folder.glob("lib/*/site-packages")
    (site / "sitecustomize.py").write_text("MINE = True\n")
    (site / "early.py").write_text(early)
    (site / "early.pth").write_text("import early\n")
    return str(folder / "bin" / "python")


def test_shift_never_reaches_the_machines_clock(verifier, tmp_path):
    # Stand-ins: nothing here may reach the real clock_settime.
    early = """
import time
errors = []
def stand_in(name, read, unit):
    def settime(which, value):
        errors.append(abs(value - read()) / unit)
    setattr(time, name, settime)
stand_in("clock_settime", time.time, 1)
stand_in("clock_settime_ns", time.time_ns, 1e9)
READY = True
"""
    source = """
import sys, time
early = sys.modules["early"]
assert early.READY
time.clock_settime(time.CLOCK_REALTIME, time.time())
time.clock_settime_ns(time.CLOCK_REALTIME, time.time_ns())
assert len(early.errors) == 2 and max(early.errors) < 600
"""
    verifier.assert_stable(source, python=python_in_new_venv(tmp_path / "venv", early))


def test_venv_without_detlint_keeps_its_sitecustomize_and_early_imports(verifier, tmp_path):
    python = python_in_new_venv(tmp_path / "venv", "from time import time\nimport pathlib\n")
    Path("other").touch()
    # Debian's Python has one of its own, which comes before the venv's.
    asked = [python, "-c", "import sitecustomize; print(sitecustomize.__file__, end='')"]
    usual = subprocess.run(asked, check=True, capture_output=True, text=True).stdout
    source = f"""
import early, sitecustomize, time
assert sitecustomize.__file__ == {usual!r} and early.time is time.time
"""
    verifier.assert_stable(source, python=python)
    listing = "import pathlib; print(list(pathlib.Path().glob('*')))"
    assert verifier.causes(listing, python=python) == ["directory-order"]


def test_users_modules_may_shadow_the_standard_library(verifier):
    for name in ("random", "datetime"):
        Path(f"{name}.py").write_text("MINE = True\n")
    verifier.assert_stable("import random, datetime; assert random.MINE and datetime.MINE")


def test_exact_times_read_back(verifier):
    verifier.assert_stable("""
import os
open("file", "w").close()
os.utime("file", ns=(5, 1_600_000_000_123_456_789))
assert os.stat("file").st_mtime_ns == 1_600_000_000_123_456_789
with open("file") as file:
    os.utime(file.fileno(), times=(1234.1, 1234.1))
print(os.stat("file").st_mtime, os.stat("file").st_mtime_ns)
""")


def test_no_file_is_left_with_a_shifted_time(verifier, inputs):
    verifier.assert_stable(f"""{PRELUDE}
touch("stamp")
os.utime("stamp", (int(time.time()),) * 2)
shutil.copy2("input", "copy")
shutil.copy2("unpacked", "repacked")
""")
    assert abs(os.path.getmtime("stamp") - os.path.getmtime("input")) < 600
    assert os.stat("copy").st_mtime_ns == os.stat("input").st_mtime_ns
    assert os.path.getmtime("repacked") == 1_500_000_000


def test_c_extensions_take_the_datetimes(verifier):
    source = """
import datetime, numpy, pandas, yaml
now = datetime.datetime.now()
assert numpy.datetime64(now).astype(object) == now
assert abs(pandas.Timestamp.now() - now) < pandas.Timedelta(hours=2)
assert isinstance(pandas.Timestamp(now), datetime.datetime)
assert yaml.safe_load(yaml.safe_dump(now)) == now
"""
    verifier.assert_stable(source, "--times", "2")


def test_factors_reach_grandchildren(verifier):
    child = "import datetime; print(datetime.date.today())"
    source = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert verifier.causes(source, "--times", "2") == ["clock"]


def test_time_machine_gets_the_real_functions_and_the_clock_is_not_claimed(verifier):
    source = (
        "import time, time_machine\nwith time_machine.travel(5, tick=False): print(time.time())"
    )
    data = verifier.json(source, "--times", "2")["data"]
    assert data["verdict"] == "INVARIANT"
    assert data["varied"] == ["hash-seed", "directory-order"]
    [note] = data["notes"]
    assert "time-machine" in note


def test_time_machine_that_is_only_imported_leaves_the_clock_to_us(verifier):
    source = "import time_machine, time; print(time.gmtime()[0])"
    assert verifier.text(source, "--times", "2", "--vary", "clock")[0] == 1


def test_verify_can_verify_itself(verifier):
    inner = [sys.executable, "-c", "import datetime; print(datetime.date.today().year > 2000)"]
    verifier.assert_stable(f"""
from detlint.cli.verify import main
raise SystemExit(main(["--times", "2", "--", *{inner!r}]))
""")
