"""After any edits, an analysis that was kept or saved gives the causes that a new one gives."""

import random
import re

import pytest
from program_cases import load_cases

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.lower import lower_source
from detlint.source import UnreadableSource

CODES = ("DET101", "DET102", "DET103", "DET104", "DET201", "DET202", "DET203", "DET204", "DET302")
OPTIONS = Options((*CODES, "DET905"))
SWAPS = [
    ("sorted(", "list("),
    ("list(", "sorted("),
    ("set(", "list("),
    ("print(", "repr("),
    ("return ", "return 0 and "),
    ("[]", "set()"),
]
CASES = [
    {path: text for path, text in case.files.items() if path.endswith(".py")}
    for case in load_cases()
    if len(case.files) > 1 or any("class " in text for text in case.files.values())
    if case.expect in ("set-order", "fs-order", "time") and not case.known
]


def swap_a_word(rng, text):
    old, new = rng.choice([swap for swap in SWAPS if swap[0] in text] or SWAPS)
    return text.replace(old, new, 1)


def delete_a_line(rng, text):
    lines = text.split("\n")
    del lines[rng.randrange(len(lines))]
    return "\n".join(lines)


def rename_a_definition(rng, text):
    found = list(re.finditer(r"(?<=def )\w+|(?<=class )\w+|(?<=self\.)\w+(?= =)", text))
    name = rng.choice(found) if found else None
    return text[: name.end()] + "_old" + text[name.end() :] if name else text


def shadow_a_name(rng, text):
    name = rng.choice(re.findall(r"\b[a-zA-Z]\w*(?=[(.])", text) or ["extra"])
    return f"{text}\ndef {name}(*items):\n    return list(set(items))\n"


def move_everything_down(rng, text):
    return "\n" * rng.randint(1, 3) + text


def edited(rng, files, originals):
    path = rng.choice(sorted(originals))
    roll = rng.random()
    if path not in files or roll < 0.15:
        return files | {path: originals[path]}
    if roll < 0.25:
        return {name: text for name, text in files.items() if name != path}
    edit = rng.choice(
        [swap_a_word, delete_a_line, rename_a_definition, shadow_a_name, move_everything_down]
    )
    return files | {path: edit(rng, files[path])}


@pytest.mark.parametrize("seed", range(30))
def test_warm_causes_equal_cold_ones(seed, monkeypatch):
    monkeypatch.setenv("DETLINT_STRICT", "1")
    rng = random.Random(seed)
    files = originals = {
        f"part{number}/{path}": text
        for number, case in enumerate(rng.sample(CASES, 4))
        for path, text in case.items()
    }
    lowered, warm, outcomes = {}, Analysis(OPTIONS), set()
    for step in range(200):
        if step >= 20 and len(outcomes) > 1:
            break
        attempt = edited(rng, files, originals)
        try:
            lowered |= {t: lower_source(t) for t in attempt.values() if t not in lowered}
        except UnreadableSource:
            continue
        files = attempt
        modules = {path: lowered[text] for path, text in sorted(files.items())}
        tests = [path for path in modules if "test" in path]
        causes = warm.update(modules, tests)
        assert causes == Analysis(OPTIONS).update(modules, tests)
        outcomes.add(tuple(causes))
        if rng.random() < 0.3:
            warm = Analysis.load(OPTIONS, warm.dump(), modules)
    assert len(outcomes) > 1, "no edit changed anything, so nothing was tested"
