"""`verify --blame` names the guilty line, and no innocent one."""

import os
import sys
from pathlib import Path

import pytest

from detlint.verify.blame.bisection import grouped, guilty_in, one_of
from detlint.verify.startup.pins import slots

pytestmark = pytest.mark.usefixtures("no_suspects")

# Other interpreters to try, separated like PATH.
PYTHONS = [sys.executable, *filter(None, os.environ.get("DETLINT_BLAME_PYTHONS", "").split(":"))]

# Each line that must be named ends in "# guilty".
PROGRAMS = {
    "two lines that only need to agree": """
row = {"name": 1, "age": 2, "city": 3}
columns = set(row)
names = list(columns)
values = [row[column] for column in columns]
assert dict(zip(names, values)) == row
raise SystemExit(next(iter(columns)) == "age")  # guilty
""",
    "a set that is filled in the order of another": """
first = [name for name in set("abcdefghijklmnop")]
second = set(first)
print(list(second))  # guilty
""",
    "several kinds, beside harmless twins": """
import os, random
os.makedirs("tree/a", exist_ok=True), os.makedirs("tree/b", exist_ok=True)
print(sorted(os.listdir("tree")), random.Random(1).random(), list({3, 1, 2}))
print(os.listdir("tree"))  # guilty
print(random.random())  # guilty
print(dict.fromkeys(set("abcdef")))  # guilty
""",
    "a set that only hands out random values": """
import random
values = {}
for name in set("abcdef"):
    values[name] = random.random()  # guilty
print(sorted(values.items()))
""",
    "objects whose fields are random too": """
import os
class Task:
    def __init__(self, name):
        self.key = os.urandom(8).hex()
        self.name = name
tasks = {Task(name) for name in "abcdefgh"}
print([task.name for task in tasks])  # guilty
""",
    "objects that are all alike": """
class Node:
    pass
names = {Node(): name for name in "abcdefgh"}
harmless = sorted(names[node] for node in set(names))
print([names[node] for node in set(names)])  # guilty
""",
    "a deadline beside a stamp": """
import time
deadline = time.time() + 3600
stamp = time.time()  # guilty
print(time.time() < deadline, stamp)
""",
    "hash() beside one that does not vary, and one that serves a dict": """
class Name:
    def __hash__(self):
        return hash("a")
    def __eq__(self, other):
        return other == "a"
print({"a": 1}[Name()], hash((1, 2)))
print(hash(("a", None)))  # guilty
""",
    "an order that reversal keeps": """
print(list({"a", "b", "c"})[1])  # guilty
""",
    "unpacking": """
letters = set("abcdef")
assert [*letters] == [letter for letter in letters] and [*(same := "a")]
print("letters:", *letters)  # guilty
""",
    "a stamp beside a wait that is timed": """
import select, time
started = time.monotonic()
select.select([], [], [], 0.01)
assert time.monotonic() - started >= 0.01
print(time.time())  # guilty
""",
    "a child process": """
import subprocess, sys
if sys.argv[1:]:
    print(repr(set("abcdef")))  # guilty
else:
    subprocess.run([sys.executable, __file__, "child"], env={})
""",
}

# True of sets and generators as Python has them, and so under every pin and flip.
SOUND = """
import copy, dataclasses, pickle, random
letters = set("abcdefgh")
order = list(letters)
extended, added = [], []
extended.extend(letters)
added += letters
assert order == extended == added == list(dict.fromkeys(letters)) == [x for x in letters]
assert order == sorted(letters, key=len) == list(tuple(letters)) == letters.__reduce__()[1][0]
assert repr(letters) == "{" + repr(order)[1:-1] + "}" and pickle.loads(pickle.dumps(letters))
letters.remove("c")
assert [letters.pop() for _ in range(7)] == [x for x in order if x != "c"]
try:
    for item in (growing := set("ab")):
        growing.add(item * 2)
except RuntimeError as error:
    print(error)
large = set(map(str, range(20000)))
while large:
    large.pop()
state, twin = random.getstate(), copy.deepcopy(random._inst)
drawn = random.random()
random.setstate(state)
assert drawn == random.random() == twin.random()
@dataclasses.dataclass(frozen=True)
class Point:
    x: int
print({Point(x) for x in range(5)}, {(1, 2), (0, 9), (4, 4)})
"""


def blame(verifier, source, *options, python=sys.executable):
    Path("main.py").write_text(source)
    return verifier.data("--blame", *options, "--", python, "main.py")


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_guilty_lines_and_no_others(verifier, name, python):
    data = blame(verifier, PROGRAMS[name], "--times", "3", python=python)
    lines = enumerate(PROGRAMS[name].split("\n"), 1)
    expected = [("main.py", number) for number, line in lines if line.endswith("# guilty")]
    assert [(culprit["path"], culprit["line"]) for culprit in data["culprits"]] == expected
    assert data["verdict"] == "VARYING"


@pytest.mark.parametrize("python", PYTHONS)
def test_sound_program_is_not_changed(verifier, python):
    data = blame(verifier, SOUND, "--times", "2", python=python)
    assert (data["verdict"], data["culprits"], data["notes"]) == ("INVARIANT", [], [])


def test_shared_helper_is_traced_to_the_caller_and_the_maker(verifier):
    source = """\
def line(tags):
    return ",".join(tags)
def report():
    shown = set("abcdef")
    unused = set("uvwxyz")
    print([line(tags) for tags in (shown, unused)][0])
report()
line(set("klm"))
"""
    assert blame(verifier, source, "--times", "2")["culprits"] == [
        {
            "cause": "hash-seed",
            "path": "main.py",
            "line": 2,
            "function": "line",
            "made": {"path": "main.py", "line": 4},
            "stack": [{"path": "main.py", "line": 6}, {"path": "main.py", "line": 7}],
        }
    ]


def test_maker_of_a_dataclass_field_is_the_line_that_made_the_instance(verifier):
    source = """\
import dataclasses
@dataclasses.dataclass
class Ticket:
    labels: set = dataclasses.field(default_factory=set)
ticket = Ticket()
ticket.labels.update("abcdef")
print(ticket)
"""
    [culprit] = blame(verifier, source, "--times", "2")["culprits"]
    assert (culprit["line"], culprit["made"]["line"]) == (7, 5)


def test_text_has_the_source_the_outputs_and_the_remedy(verifier):
    Path("main.py").write_text(
        'def show(tags):\n    print(*tags)\ntags = set("abcdef")\nshow(tags)\n'
    )
    status, out, _ = verifier.run("--blame", "--times", "2", "--", sys.executable, "main.py")
    assert status == 1
    assert out[out.index("Culprit") : out.index("Reproduce")].splitlines() == [
        "Culprit: main.py:2 in show takes the order of a set",
        "      print(*tags)",
        "  made at main.py:3",
        '      tags = set("abcdef")',
        "  called from main.py:4",
        "      show(tags)",
        "  flipping this line alone changes stdout, line 1, byte offset 0",
        "    from: a b c d e f",
        "    to:   f e d c b a",
        "  remedy: use sorted(), or collect the items in a dict, which keeps their order",
    ]
    assert "Add --blame" not in out


def test_line_of_a_template(verifier):
    Path("page.j2").write_text("{{ tags | sort }}\n{{ tags | join }}\n")
    source = """import jinja2
page = jinja2.Environment(loader=jinja2.FileSystemLoader(".")).get_template("page.j2")
print(page.render(tags=set("abcdef")))
"""
    [culprit] = blame(verifier, source, "--times", "2")["culprits"]
    assert (culprit["path"], culprit["line"]) == ("page.j2", 2)
    assert culprit["stack"] == [culprit["made"]] == [{"path": "main.py", "line": 3}]


def test_flips_expose_an_order_that_the_seeds_miss(verifier):
    sources = (f"print(list({{'a', 'b{number}'}}))" for number in range(40))
    source = next(s for s in sources if verifier.text(s, "--times", "2")[0] == 0)
    data = blame(verifier, source, "--times", "2")
    assert (data["verdict"], data["causes"]) == ("VARYING", ["hash-seed"])
    assert [culprit["line"] for culprit in data["culprits"]] == [1]
    assert data["notes"][0].startswith("The 2 plain runs agreed by chance")


def test_nobody_is_named_where_pinning_fails(verifier):
    source = "import os\nprint(list(set('abcdef')), 'process', os.getpid())\n"
    data = blame(verifier, source, "--times", "2")
    assert data["culprits"] == []
    assert data["notes"][0].startswith("No line is named: runs differ even with")
    masked = blame(verifier, source, "--times", "2", "--ignore-pattern", r"process \d+")
    assert [culprit["line"] for culprit in masked["culprits"]] == [2]


def test_nobody_is_named_in_an_interpreter_with_another_layout(verifier, tmp_path, monkeypatch):
    (tmp_path / "_ctypes.py").write_text("raise ImportError\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    data = blame(verifier, "print(list(set('abcdef')))", "--times", "2")
    assert (data["causes"], data["culprits"]) == (["hash-seed"], [])
    assert "does not lay out its types as expected" in data["notes"][0]
    assert slots.Slots().are_as_expected()
    monkeypatch.setattr(slots, "_HEADER", slots._HEADER + slots._WORD)
    assert not slots.Slots().are_as_expected()


@pytest.mark.parametrize("size", range(1, 10))
def test_bisection_finds_the_one_group_wherever_it_is(size):
    groups = [[unit] for unit in range(size)]
    assert [one_of(groups, lambda units, n=n: n in units) for n in range(size)] == [*range(size)]
    assert one_of(groups, lambda units: len(units) > size) is None


def test_units_with_something_in_common_are_grouped():
    given = {"a": [1], "b": [2], "c": [1, 3], "d": [], "e": [3]}
    assert grouped(given, given.get) == [["b"], ["d"], ["a", "c", "e"]]


def test_pair_that_cancels_out_is_innocent():
    def changes(units):
        return "stamp" in units or "mark" in units or ("head" in units) != ("row" in units)

    assert guilty_in(["head", "stamp", "idle", "row", "mark"], changes) == ["stamp", "mark"]
