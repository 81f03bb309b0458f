"""Levels of confidence choose what is shown, and nothing else."""

import pytest
from built_causes import cause, places, reported, step, way_out

import detlint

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
