"""Generated programs take one set's order in several ways, and must agree with themselves."""

from hypothesis import given, seed, settings
from hypothesis import strategies as st

WORDS = '"kiwi", "fig", "plum", "date", "lime", "pear", "yam"'
MAKERS = [
    f"{{{WORDS}}}",
    "set(words)",
    "frozenset(words)",
    "{word.upper() for word in words}",
    'set(words) - {"fig"}',
    f"{{{WORDS}, None}}",
    "set([*words, b'nut'])",
    "set(words) if not words else words",  # a list, whose order is meant
]
# Each leaves the set `s` in `{v}`, which is then read.
ROUTES = [
    ("", "s"),
    ("", "s"),
    ("{v} = s", "{v}"),
    ("{v} = s or None", "{v}"),
    ("{v} = Box(s)", "{v}.items"),
    ("{v} = _same(s)", "{v}"),
    ("{v} = lambda: s", "{v}()"),
    ("def {v}(): return s", "{v}()"),
    ("{v} = [s]", "{v}[0]"),
    ("{v} = {{}}; {v}['k'] = s", "{v}['k']"),
    ("{v}, _ = s, 0", "{v}"),
    ("", "{maker}"),
]
# Each gives the items as a list of strings, in the order that it took them.
READS = [
    "[str(x) for x in {}]",
    "list(map(str, {}))",
    "','.join(map(str, {})).split(',')",
    "[str(x) for _, x in enumerate({})]",
    "[str(x) for x in dict.fromkeys({})]",
    "list({{x: str(x) for x in {}}}.values())",
    "[str(x) for x, _ in zip({}, range(99))]",
    "[str(x) for x in sorted({}, key=lambda x: 0)]",
    "_texts({})",
    "list(_lazily({}))",
]
HELPERS = {
    "Box": "class Box:\n    def __init__(self, items):\n        self.items = items",
    "_same": "def _same(value):\n    return value",
    "_texts": "def _texts(values):\n    return [str(x) for x in values]",
    "_lazily": "def _lazily(values):\n    for x in values:\n        yield str(x)",
}


@st.composite
def programs(draw):
    maker = draw(st.sampled_from(MAKERS))
    uses = st.tuples(st.sampled_from(ROUTES), st.sampled_from(READS), st.booleans())
    lines = [f"words = [{WORDS}]", f"s = {maker}"]
    # CPython folds a display of literals that is iterated, which may give it another order.
    again = "s" if maker.startswith('{"') else f"({maker})"
    chosen = draw(st.lists(uses, min_size=2, max_size=4))
    for number, ((setup, value), read, is_printed) in enumerate(chosen):
        names = {"v": f"v{number}", "maker": again}
        lines += [setup.format(**names), f"order{number} = {read.format(value.format(**names))}"]
        lines += [f"print(order{number})"] * (is_printed or number == 0)
    lines.append(f"record({', '.join(f'order{number}' for number in range(len(chosen)))})")
    if draw(st.booleans()):
        lines = ["def main():", *(f"    {line}" for line in lines), "main()"]
    body = "\n".join(lines)
    return "\n".join([*(code for name, code in HELPERS.items() if f"{name}(" in body), body, ""])


def orders(program):
    found = []
    exec(program, {"record": lambda *each: found.extend(each), "print": lambda _: None})
    return found


def test_uses_of_one_set_stay_paired(fix_files):
    changed = []

    @seed(0)
    @settings(max_examples=150, deadline=None, database=None)
    @given(programs(), st.booleans())
    def check(program, unsafe):
        before = orders(program)
        assert all(order == before[0] for order in before)

        fixed = fix_files({"main.py": program}, unsafe).files["main.py"]

        changed.append(fixed != program)
        try:
            after = orders(fixed)
        except TypeError:  # an unsafe fix may sort what cannot be compared
            assert unsafe, fixed
            return
        assert all(order == after[0] for order in after), fixed
        assert sorted(after[0]) == sorted(before[0]), fixed
        assert "else words" not in program or after == before, fixed

    check()
    assert sum(changed) >= 15, "too few were fixed for the test to mean anything"
