"""Strategies for projects of several files, and for the edits that someone makes to them."""

import re
from functools import cache

from hypothesis import strategies as st
from program_cases import load_cases

_MODULES = 4
# `$m` is any module, this one included, so that calls recur and globals depend on each other.
_VALUES = (
    *("['a']", "list({'a', 'b'})", "{'c', 'd'}", "time.time()", "os.listdir()"),
    *("$m.VALUE", "$m.VALUE", "[$m.VALUE]", "sorted($m.VALUE)", "list($m.VALUE)"),
    *("$m.STORE", "$m.step($m.VALUE)", "$m.Box($m.VALUE).item"),
)
_RESULTS = (
    *("given", "list(given)", "sorted(given)", "$m.VALUE", "$m.STORE", "$m.BOX.item"),
    *("$m.step(given)", "$m.step(given)", "$m.step([given])", "[given, *$m.step(given[1:])]"),
    *("$m.step($m.step(given))", "$m.step(set(given))", "$m.step(time.time())"),
)
_EFFECTS = ("pass", "STORE.append($r)", "VALUE = $r", "print($r)", "$m.BOX.item = $r")
_USES = ("pass", "print($v)", "print($v)", "print(step($v))", "print(BOX.item)")
_HOLES = {"v": _VALUES, "r": _RESULTS, "e": _EFFECTS, "u": _USES}
_HOLES["m"] = tuple(f"m{number}" for number in range(_MODULES))
_LINES = (
    f"import os, time, {', '.join(_HOLES['m'])}",
    "class Box:",
    "    def __init__(self, item): self.item = item",
    "STORE, BOX = [], Box(0)",
    "VALUE = $v",
    "def step(given):",
    "    global VALUE",
    "    $e",
    "    if given: return $r",
    "    return $r",
    "$u",
)
_SWAPS = (
    ("sorted(", "list("),
    ("list(", "sorted("),
    ("set(", "list("),
    ("print(", "repr("),
    ("return ", "return 0 and "),
    ("[]", "set()"),
)


def _filled(draw, template):
    return re.sub(
        r"\$(\w)", lambda hole: _filled(draw, draw(st.sampled_from(_HOLES[hole[1]]))), template
    )


@st.composite
def tangled_projects(draw):
    """Modules whose functions call each other in cycles, and whose globals form chains."""
    return {f"{name}.py": _filled(draw, "\n".join(_LINES)) for name in _HOLES["m"]}


@st.composite
def rewired(draw, text):
    """A module of a tangled project, with another value, call or effect on one line."""
    lines = text.split("\n")
    number = draw(st.sampled_from([n for n, line in enumerate(_LINES) if "$" in line]))
    lines[number] = _filled(draw, _LINES[number])
    return "\n".join(lines)


@cache
def _fixtures():
    return [
        {path: text for path, text in case.files.items() if path.endswith(".py")}
        for case in load_cases()
        if len(case.files) > 1 or any("class " in text for text in case.files.values())
        if case.expect in ("set-order", "fs-order", "time") and not case.known
    ]


@st.composite
def fixture_projects(draw):
    """A few of the labelled programs, side by side."""
    return {
        f"part{number}/{path}": text
        for number in range(3)
        for path, text in _fixtures()[draw(st.sampled_from(range(len(_fixtures()))))].items()
    }


@st.composite
def _with_a_word_swapped(draw, text):
    old, new = draw(st.sampled_from([swap for swap in _SWAPS if swap[0] in text] or _SWAPS))
    return text.replace(old, new, 1)


@st.composite
def _without_a_line(draw, text):
    lines = text.split("\n")
    del lines[draw(st.sampled_from(range(len(lines))))]
    return "\n".join(lines)


@st.composite
def _with_a_definition_renamed(draw, text):
    names = re.finditer(r"(?<=def )\w+|(?<=class )\w+|(?<=self\.)\w+(?= =)", text)
    ends = [name.end() for name in names]
    if not ends:
        return text
    end = draw(st.sampled_from(ends))
    return text[:end] + "_old" + text[end:]


@st.composite
def _with_a_name_shadowed(draw, text):
    name = draw(st.sampled_from(re.findall(r"\b[a-zA-Z]\w*(?=[(.])", text) or ["extra"]))
    return f"{text}\ndef {name}(*items):\n    return list(set(items))\n"


def retyped(text):
    """Any module, after a small edit that may leave it broken."""
    return st.one_of(
        _with_a_word_swapped(text),
        _without_a_line(text),
        _with_a_definition_renamed(text),
        _with_a_name_shadowed(text),
        st.just("\n\n" + text),
    )


@st.composite
def histories(draw, projects, edit, length):
    """A project and its later states. Each has one file edited, deleted or restored."""
    states = [originals := draw(projects)]
    for _ in range(length):
        files, path = dict(states[-1]), draw(st.sampled_from(sorted(originals)))
        action = draw(st.sampled_from(["edit"] * 6 + ["restore", "delete"]))
        if path not in files or action == "restore":
            files[path] = originals[path]
        elif action == "delete":
            del files[path]
        else:
            files[path] = draw(edit(files[path]))
        states.append(files)
    return states
