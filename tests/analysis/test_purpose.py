"""A clock or a draw is doubted only in a package that deals in them, and that no script runs."""

import pytest

import detlint

HEAD = "import datetime, random\nfrom pathlib import Path\n"
HABIT = "import time\n" + "".join(f"def show{n}():\n    print(time.time())\n" for n in range(5))
TODAY = "datetime.date.today()"
KEEP = "Path('api.py').write_text(f'# {made}')"
CASES = [
    (f"print({TODAY})", "varies-on-purpose"),
    (f"made = random.random(); {KEEP}", "varies-on-purpose"),
    (f"made = {TODAY}; {KEEP}", "may-vary-on-purpose"),
    (f"made = made or {TODAY}; {KEEP}", "only-a-default"),
    (f"made = made if made else {TODAY}; {KEEP}", "only-a-default"),
    (f"if made is None: made = {TODAY}\n    {KEEP}", "only-a-default"),
]


def doubts(workspace, body, others, parameter="made"):
    workspace.write({"app/__init__.py": f"{HEAD}def run({parameter}):\n    {body}\n", **others})
    [finding] = [f for f in detlint.check(["."], confidence="low") if f.path == "app/__init__.py"]
    return finding.doubts


@pytest.mark.parametrize(("body", "doubt"), CASES)
def test_a_package_that_deals_in_such_values_is_doubted(workspace, body, doubt):
    assert doubts(workspace, body, {"app/clock.py": HABIT}) == (doubt,)


@pytest.mark.parametrize("body", [body for body, _ in CASES])
@pytest.mark.parametrize(
    "others",
    [
        {},
        {"other/__init__.py": HABIT},
        {"app/clock.py": HABIT, "build.py": "import app\napp.run(None)\n"},
    ],
    ids=["alone", "beside-another-package", "run-by-a-script"],
)
def test_any_other_is_not(workspace, body, others):
    assert doubts(workspace, body, others) == ()


def test_an_ignored_seed_is_never_on_purpose(workspace):
    assert doubts(workspace, "print(random.random())", {"app/clock.py": HABIT}, "seed") == ()
