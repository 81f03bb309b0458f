import pytest
import tomli
from hypothesis import given, settings
from hypothesis import strategies as st

from detlint.config.editing import add_entries, remove_entries
from detlint.config.layout import entry_lines
from detlint.config.settings import AllowEntry, Settings

NEW = AllowEntry("DET101", "a.py", "why")
BLOCK = '[[tool.detlint.allow]]\ncode = "DET101"\npath = "a.py"\nreason = "why"\n'
BEFORE = """\
[project]  # ours
description = '''
[[tool.detlint.allow]]
'''

[tool.detlint]
exclude = [
  "a",   # first
]
"""
AFTER = "\n# About ruff.\n[tool.ruff]\nline-length   =   88\n"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_entries_come_and_go_without_touching_the_rest(mark, line_end):
    def saved(text):
        return mark + text.replace("\n", line_end)

    added = add_entries("pyproject.toml", saved(BEFORE + AFTER), [NEW])
    assert added == saved(BEFORE + "\n" + BLOCK + AFTER)
    assert remove_entries("pyproject.toml", added, [0]) == saved(BEFORE + AFTER)


def test_removing_an_entry_keeps_the_comment_of_the_next():
    text = f"{BLOCK}\n# The second.\n{BLOCK}"
    assert remove_entries("pyproject.toml", text, [0]) == f"# The second.\n{BLOCK}"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# no final newline",
        '[project]\nname = "x"',
        '[tool]\ndetlint.exclude = ["a"]\nother = 1\n',
        'tool.detlint.exclude = ["a"]\n',
        "[tool.detlint]\nallow = []\n",
        '[tool.detlint]\nallow = [\n  { code = "DET203", path = "b", reason = "x" },  # old\n]\n',
        '[tool]\ndetlint = { exclude = ["a"] }\n',
        '[tool.detlint]\n[tool.ruff]\n[tool.detlint.sources]\n"a.b" = "DET202"\n',
        '[[ tool . "detlint" . allow ]]\n  code = "DET203"\n  path = "b.py"\n  reason = "x"',
    ],
)
def test_any_way_of_writing_the_table_can_be_edited(text):
    def entries(text):
        return tomli.loads(text).get("tool", {}).get("detlint", {}).get("allow", [])

    added = add_entries("pyproject.toml", text, [NEW, NEW._replace(path="c.py")])
    assert [entry["path"] for entry in entries(added)[-2:]] == ["a.py", "c.py"]
    assert ("# old" in added) == ("# old" in text)
    count = len(entries(added))
    assert entries(remove_entries("pyproject.toml", added, [count - 2, count - 1])) == entries(text)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.text(st.sampled_from("a'\"\\\n\r\t\x00\x1b\x7f\u202e\u2028é😀[]#"), min_size=1))
def test_any_text_survives_as_inert_toml(text):
    written = add_entries("detlint.toml", "", [NEW._replace(expression=text, reaches=(text,))])
    [entry] = tomli.loads(written)["allow"]
    assert (entry["expression"], entry["reaches"]) == (text, [text])
    assert written.replace("\n", "").isprintable()


def test_inline_entries_know_their_lines():
    text = 'allow = [\n  { code = "DET101" },\n  # {\n  { reaches = ["{"] },\n]\n'
    assert entry_lines(Settings("", text=text, allow=(NEW, NEW))) == [2, 4]
