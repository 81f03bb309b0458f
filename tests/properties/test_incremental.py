"""After any edits, an analysis that was kept or saved gives the causes that a new one gives.

So does one that began with a helper.
"""

import marshal
from functools import cache
from itertools import pairwise

import pytest
from example_counts import examples
from generated_projects import fixture_projects, histories, retyped, rewired, tangled_projects
from hypothesis import given
from hypothesis import strategies as st

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.lower import lower_source
from detlint.solve import solver, team
from detlint.source import UnreadableSource

CODES = ("DET101", "DET102", "DET103", "DET104", "DET201", "DET202", "DET203", "DET204", "DET302")
OPTIONS = Options((*CODES, "DET905"))


@cache
def lowered(text):
    try:
        return lower_source(text)
    except UnreadableSource:
        return None


class Line:
    """Between analyses that run one after the other, in place of processes."""

    size = 2

    def __init__(self, rank, parcels=()):
        self.rank, self.claims, self.sent = rank, [], []
        self._parcels, self._unread = parcels, iter(parcels)

    def send(self, message, details):
        self.sent.append(marshal.dumps((message, details)))

    def receive(self):
        return ((1, marshal.loads(each)[0]) for each in self._unread)

    def end(self):
        pass

    def details(self):
        parcels = enumerate((self.sent, self._parcels))
        return ((rank, marshal.loads(each)[1]) for rank, sent in parcels for each in sent)


def half_done_by_a_helper(modules, tests):
    Analysis(OPTIONS).assist(modules, tests, None, line := Line(rank=1))
    return Line(0, line.sent[: len(line.sent) // 2])


def outcomes_of(states, is_helped=False):
    """The causes in each state, on which the three analyses must agree, routes and all."""
    kept, saved = Analysis(OPTIONS), Analysis(OPTIONS)
    for files in states:
        modules = {path: lowered(text) for path, text in sorted(files.items()) if lowered(text)}
        tests = [path for path in modules if "test" in path]
        cold = Analysis(OPTIONS).update(modules, tests)
        for analysis in (kept, saved):
            lead = half_done_by_a_helper(modules, tests) if is_helped else None
            assert analysis.update(modules, tests, lead=lead) == cold
        is_helped = False
        saved = Analysis.load(OPTIONS, marshal.loads(marshal.dumps([*saved.dump()])), modules)
        yield cold


@pytest.mark.parametrize(
    ("projects", "edit"),
    [(fixture_projects, retyped), (tangled_projects, rewired)],
    ids=["labelled-programs", "recursion-and-chains-of-globals"],
)
def test_warm_causes_equal_cold_ones(projects, edit, monkeypatch):
    monkeypatch.setenv("DETLINT_STRICT", "1")
    monkeypatch.setattr(team, "_BETWEEN_PARCELS", -1)
    monkeypatch.setattr(solver, "_MANY_INPUTS", 20)
    changes = []

    @examples(25)
    @given(histories(projects(), edit, length=8), st.booleans())
    def compare(states, is_helped):
        outcomes = outcomes_of(states, is_helped)
        changes.extend(before != after for before, after in pairwise(outcomes))

    compare()
    assert sum(changes) >= 15, "too few edits changed anything for the test to mean much"


def test_a_file_whose_class_calls_super_can_be_removed():
    text = "class Table(dict):\n    def keys(self):\n        return super().keys()\n"
    assert list(outcomes_of([{"a.py": "", "b.py": text}, {"a.py": ""}])) == [[], []]


def test_a_new_package_renames_the_ways_out_in_files_that_did_not_change():
    files = {"app/core.py": "def show(names):\n    print(list(set(names)))\n"}
    states = [files, files | {"other.py": ""}, files | {"app/__init__.py": ""}]
    reached = [cause.exits[0].reaches for [cause] in outcomes_of(states)]
    assert reached == ["core.show", "core.show", "app.core.show"]


def test_readers_in_another_file_make_a_cell_crowded_and_free_it_again():
    registry = "class Registry:\n    def fill(self, names):\n        self.rows = list(set(names))\n"
    reader = "    def has{}(self, x):\n        return x in self.rows\n"
    start = "from app.core import Registry\nclass Users(Registry):\n"
    states = [
        {
            "app/__init__.py": "",
            "app/core.py": registry,
            "app/users.py": start + "".join(map(reader.format, range(readers))),
        }
        for readers in (10, 60, 10)
    ]
    assert [len(causes) for causes in outcomes_of(states)] == [0, 1, 0]
