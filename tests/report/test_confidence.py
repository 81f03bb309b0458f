"""Levels of confidence choose what is shown, and nothing else."""

from pathlib import Path

import pytest
from built_causes import cause, places, reported, step, way_out

import detlint
from detlint.rules.doubts import DOUBTS

RULES_PAGE = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
FILES = {"a.py": "def f():\n    print(list(one), list(two), list(three))\n"}
DOUBT = ("ends-in-unknown-code",)


def judged(text, confidence):
    place = step(FILES, "a.py", text)
    doubts = () if confidence == "high" else DOUBT
    return cause(place, way_out("a.f", place)._replace(confidence=confidence, doubts=doubts))


CAUSES = [judged("one", "high"), judged("two", "medium"), judged("three", "low")]


@pytest.mark.parametrize(
    ("settings", "levels"),
    [
        ("", ["high", "medium"]),
        ('confidence = "high"', ["high"]),
        ('confidence = "low"', ["high", "medium", "low"]),
    ],
)
def test_the_setting_chooses_the_lowest_level_shown(workspace, settings, levels):
    found = reported(workspace, FILES, CAUSES, settings)
    assert [item.finding.confidence for item in found] == levels


def test_a_line_below_high_ends_with_its_level_and_main_doubt(workspace):
    sure, unsure = [item.finding for item in reported(workspace, FILES, CAUSES)]
    assert (sure.doubts, unsure.doubts) == ((), DOUBT)
    assert sure.message.endswith("use sorted()")
    assert unsure.message.endswith("use sorted() [medium: ends-in-unknown-code]")


def test_an_exception_for_a_hidden_finding_is_still_needed(workspace):
    entry = '[[allow]]\ncode = "DET101"\npath = "a.py"\nexpression = "three"\nreason = "Known."\n'
    assert places(workspace, FILES, CAUSES[2:], entry) == []
    assert places(workspace, FILES, [], entry) == ["detlint.toml:1 DET902"]


def test_the_api_refuses_an_unknown_level(workspace):
    with pytest.raises(ValueError, match="high, medium, low"):
        detlint.check(".", confidence="sure")


def test_statistics_count_the_flows_that_met_a_bound_though_they_are_hidden(workspace):
    readers = "".join(
        f"    def has{n}(self, x):\n        return x in self.at\n" for n in range(120)
    )
    fill = "    def fill(self):\n        self.at = [time.time()]\n"
    workspace.write({"a.py": "import time\nclass Log:\n" + fill + readers})
    status, out, summary = workspace.run("--statistics")
    assert (status, out) == (0, "1     bound  not-followed-further\n")
    assert "1 of lower confidence hidden" in summary


@pytest.mark.parametrize("name", DOUBTS)
def test_every_doubt_is_explained_and_listed(workspace, name):
    assert workspace.run("explain", name).out.startswith(f"# {name}\n")
    assert f"`{name}`" in RULES_PAGE


@pytest.mark.parametrize(
    ("made", "level", "doubt"),
    [
        ("list(set(paths))", "medium", "list-not-followed-further"),
        ("list(set(paths) - {'a'})", "low", "not-followed-further"),
    ],
)
def test_a_list_without_repeats_is_shown_though_it_meets_a_bound(workspace, made, level, doubt):
    work = "    len(paths)\n" * 120  # of two costly calls, only the first is followed for free
    branching = "def _{}(paths):\n    _decoy(paths)\n    _{}(paths)\n"
    steps = "".join(branching.format(number, number + 1) for number in range(8))
    end = f"def _decoy(paths):\n{work}def _8(paths):\n{work}    print(paths)\n"
    end += f"def run(paths):\n    _0({made})\n"
    workspace.write({"app/__init__.py": steps + end})
    [finding] = detlint.check(["."], confidence="low")
    assert (finding.confidence, finding.doubts) == (level, (doubt,))
