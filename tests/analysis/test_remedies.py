"""A remedy fits the cause, and is never what the code already does."""

import pytest

import detlint


def remedy(workspace, text):
    workspace.write({"main.py": text})
    [finding] = detlint.check(["."], confidence="low")
    return finding.message.partition("; ")[2]


@pytest.mark.parametrize("draw", ["secrets.token_hex()", "os.urandom(8)", "secrets.choice('ab')"])
def test_a_secret_is_never_told_to_use_a_seed(workspace, draw):
    assert "seed" not in remedy(workspace, f"import os, secrets\nprint({draw})\n")


def test_an_ordinary_draw_is_told_to_use_a_seed(workspace):
    assert "seed" in remedy(workspace, "import random\nprint(random.random())\n")


def test_a_sort_that_leaves_ties_is_not_told_to_sort(workspace):
    ties = remedy(workspace, "print(sorted({'oak', 'ash', 'elm'}, key=len))\n")
    assert "sorted()" not in ties
    assert "key" in ties
