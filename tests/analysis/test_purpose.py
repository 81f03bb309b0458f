"""What a package is taken to mean by a clock or a draw depends on the rest of it."""

import pytest

import detlint

HEAD = "import datetime, json, random, secrets\nfrom pathlib import Path\n"
HABIT = "import time\n" + "".join(f"def show{n}():\n    print(time.time())\n" for n in range(2))
PINS = "import os\ndef epoch():\n    return os.environ['SOURCE_DATE_EPOCH']\n"
TODAY = "datetime.date.today()"
KEEP = "Path('api.py').write_text(f'# {made}')"
SLIPS = [f"print({TODAY})", f"made = random.random(); {KEEP}", f"made = {TODAY}; {KEEP}"]
DEFAULTS = [
    f"made = made or {TODAY}; {KEEP}",
    f"made = made if made else {TODAY}; {KEEP}",
    f"if made is None: made = {TODAY}\n    {KEEP}",
]
SECRET = f"made = secrets.token_hex(); {KEEP}"


def doubts(workspace, body, others, parameter="made", path="app/__init__.py"):
    workspace.write({path: f"{HEAD}def run({parameter}):\n    {body}\n", **others})
    [finding] = [f for f in detlint.check(["."], confidence="low") if f.path == path]
    return finding.doubts


@pytest.mark.parametrize("body", SLIPS)
def test_a_package_that_deals_in_such_values_means_them(workspace, body):
    assert doubts(workspace, body, {"app/clock.py": HABIT}) == ("varies-on-purpose",)


@pytest.mark.parametrize("body", SLIPS)
@pytest.mark.parametrize("others", [{}, {"other/__init__.py": HABIT}], ids=["alone", "beside"])
def test_a_rare_one_may_be_a_slip(workspace, body, others):
    assert doubts(workspace, body, others) == ("may-vary-on-purpose",)


@pytest.mark.parametrize("body", DEFAULTS)
def test_a_default_is_meant(workspace, body):
    assert doubts(workspace, body, {}) == ("only-a-default",)


@pytest.mark.parametrize(
    ("first", "doubt"), [("near", "may-vary-on-purpose"), ("far", "varies-on-purpose")]
)
def test_a_time_that_goes_a_long_way_to_a_file_is_meant(workspace, first, doubt):
    chain = f"def far(x):\n    near(x)\ndef near(x):\n    keep(x)\ndef keep(made):\n    {KEEP}"
    assert doubts(workspace, f"{first}({TODAY})\n{chain}", {}) == (doubt,)


def test_a_script_does_not_speak_for_a_package_that_is_a_program(workspace):
    others = {"app/clock.py": HABIT, "app/__main__.py": "", "build.py": "import app\napp.run(0)\n"}
    assert doubts(workspace, SLIPS[0], others) == ("varies-on-purpose",)


def test_a_secret_is_meant(workspace):
    assert doubts(workspace, SECRET, {}) == ("varies-on-purpose",)


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        (f"made = {TODAY}; {KEEP}", "may-vary-on-purpose"),
        (f"Path('state.json').write_text(json.dumps([str({TODAY})]))", "varies-on-purpose"),
    ],
)
def test_a_package_that_pins_the_time_elsewhere_wants_its_texts_to_repeat(workspace, body, doubt):
    assert doubts(workspace, body, {"app/clock.py": HABIT, "app/epoch.py": PINS}) == (doubt,)


@pytest.mark.parametrize("body", [*SLIPS, *DEFAULTS, SECRET])
def test_nothing_that_a_script_runs_is_doubted(workspace, body):
    others = {"app/clock.py": HABIT, "build.py": "import app\napp.run(None)\n"}
    assert doubts(workspace, body, others) == ()


@pytest.mark.parametrize(
    ("ending", "expected"),
    [("", ("varies-on-purpose",)), ("if __name__ == '__main__':\n    stamp.run(None)\n", ())],
)
def test_a_file_of_a_namespace_package_is_no_script_unless_it_says_so(workspace, ending, expected):
    others = {"plugins/clock.py": f"from plugins import stamp\n{HABIT}{ending}"}
    assert doubts(workspace, SLIPS[0], others, path="plugins/stamp.py") == expected


def test_a_namespace_package_may_be_nested(workspace):
    others = {"acme/plugins/clock.py": f"from acme.plugins import stamp\n{HABIT}"}
    found = doubts(workspace, SLIPS[0], others, path="acme/plugins/stamp.py")
    assert found == ("varies-on-purpose",)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("import app\nrelease = app.__version__\n", ("varies-on-purpose",)),
        ("from app import __version__\nprint(__version__)\n", ("varies-on-purpose",)),
        ("import app\nrelease = app.__version__\napp.run(None)\n", ()),
    ],
)
def test_asking_for_a_version_runs_no_package(workspace, script, expected):
    assert doubts(workspace, SLIPS[0], {"app/clock.py": HABIT, "docs/conf.py": script}) == expected


def test_an_ignored_seed_is_never_on_purpose(workspace):
    assert doubts(workspace, "print(random.random())", {"app/clock.py": HABIT}, "seed") == ()
