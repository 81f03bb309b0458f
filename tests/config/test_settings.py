from datetime import date

import jsonschema
import pytest
import tomli

from detlint.config.errors import UsageError
from detlint.config.files import settings_for
from detlint.config.layout import entry_lines
from detlint.config.schema import config_schema
from detlint.config.settings import AllowEntry, Overrides, Selection
from detlint.config.validate import ENTRY_KEYS, KEYS
from detlint.rules import DEFAULT_CODES

EVERY_KEY = """\
src = ["./src/"]
exclude = ["src/vendor"]
tests = ["checks/"]
select = ["DET1", "DET203"]
extend-select = ["DET105"]
ignore = ["DET103"]
per-file-ignores = { "scripts/" = ["DET2"] }
evidence = "output"
outputs = ["stdout"]
extend-outputs = ["logging", "app.bus.publish"]
sanitizers = ["app.util.canonical"]
sources = { "app.ids.new" = "DET202" }
unordered-types = ["app.util.Bag"]
volatile-keys = ["run"]
inline-exceptions = false

[[allow]]
code = "DET203"
path = "src/report.py"
function = "Report.footer"
expression = "datetime.now()"
reaches = ["report.write"]
count = 1
reason = "Café hours."
expires = 2027-06-30
"""
ENTRY = '[[allow]]\ncode = "DET101"\npath = "a.py"\n'


def load(workspace, files, folder="", **overrides):
    workspace.write({"src/a.py": "", **files})
    return settings_for(str(workspace.root / folder), Overrides(**overrides))


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_key_is_read(workspace, mark, line_end):
    text = mark + EVERY_KEY.replace("\n", line_end)
    settings = load(workspace, {"detlint.toml": text.encode()})
    assert settings.src == ("src",)
    assert (settings.exclude, settings.tests) == (("src/vendor",), ("checks/",))
    assert settings.codes == ("DET101", "DET102", "DET104", "DET105", "DET203")
    assert settings.reports("DET203", "src/a.py")
    assert not settings.reports("DET203", "scripts/deep/a.py")
    assert settings.evidence == "output"
    assert settings.outputs == ("app.bus.publish", "logging", "stdout")
    assert settings.sanitizers == ("app.util.canonical",)
    assert settings.sources == (("app.ids.new", "DET202"),)
    assert settings.unordered_types == ("app.util.Bag",)
    assert (settings.volatile_keys, settings.inline_exceptions) == (("run",), False)
    narrowing = "Report.footer", "datetime.now()", ("report.write",), 1, date(2027, 6, 30)
    assert settings.allow == (AllowEntry("DET203", "src/report.py", "Café hours.", *narrowing),)
    assert entry_lines(settings) == [17]


def test_the_schema_describes_the_keys_that_are_read():
    schema = config_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    assert list(schema["properties"]) == list(KEYS)
    assert list(schema["properties"]["allow"]["items"]["properties"]) == list(ENTRY_KEYS)
    jsonschema.validate(tomli.loads(EVERY_KEY.replace("2027-06-30", '"2027-06-30"')), schema)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('exlude = ["a"]', "unknown key 'exlude'; the nearest valid one is 'exclude'"),
        ("extend_select = []", "nearest valid one is 'extend-select'"),
        ('select = ["DET1O1"]', "select: unknown code 'DET1O1'; the nearest valid one is 'DET101'"),
        ('ignore = ["clock"]', "nearest valid one is 'DET203'"),
        ('select = "DET101"', "select: expected a list"),
        ('evidence = "outptu"', "evidence: unknown evidence 'outptu'; .* 'output'"),
        ('outputs = ["loging"]', "outputs: unknown group 'loging'; .* 'logging'"),
        ('sanitizers = ["a b"]', "sanitizers: 'a b' is not a dotted name"),
        ('sources = { a.b = "DET202" }', "sources: 'a': .* needs quotes"),
        ('sources = { "a.b" = "DET901" }', "DET901 is not a DET1xx or DET2xx rule"),
        ('per-file-ignores = { "a.py" = ["X"] }', "per-file-ignores: 'a.py': unknown code 'X'"),
        ('inline-exceptions = "no"', "inline-exceptions: expected true or false"),
        ('exclude = ["a\\\\"]', "exclude: .* is not a valid path pattern"),
        ('src = ["scr"]', "src: 'scr' does not exist"),
        ('src = [".."]', "src: '..' lies outside the project"),
        (ENTRY, "allow: entry 1: the key 'reason' is required"),
        (ENTRY + 'reason = " "', "reason: must not be empty"),
        (ENTRY + 'reason = "x"\nline = 3', "unknown key 'line'"),
        (ENTRY + 'reason = "x"\ncount = true', "count: expected a whole number"),
        (ENTRY + 'reason = "x"\nexpires = "soon"', "expires: expected a date"),
        (ENTRY.replace("101", "902") + 'reason = "x"', "DET902 cannot be allowed"),
        ('[allow]\ncode = "DET101"', "double square brackets"),
        ("[tool.detlint]", "the keys go at the top"),
        ("src = [", "not valid TOML"),
        ("\nsrc =\u00a0[]", r"not valid TOML: .*line 2.*src =\\xa0"),
        ("src = []".encode("utf-16"), "UTF-16"),
        (b"\n# caf\xe9", "line 2 is not UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_file(workspace, text, expected):
    with pytest.raises(UsageError, match=f"^detlint.toml: .*{expected}"):
        load(workspace, {"detlint.toml": text})


def test_own_file_wins_over_pyproject(workspace):
    files = {"pyproject.toml": '[tool.detlint]\nselect = ["DET101"]'}
    assert load(workspace, files).codes == ("DET101",)
    assert load(workspace, {"detlint.toml": ""}).codes == DEFAULT_CODES


def test_a_project_without_settings_takes_the_nearest_above(workspace):
    files = {"detlint.toml": 'select = ["DET101"]', "inner/pyproject.toml": "{{ a template }}"}
    settings = load(workspace, files, "inner")
    assert (settings.codes, settings.base) == (("DET101",), str(workspace.root))


def test_settings_in_the_home_folder_do_not_apply_below_it(workspace):
    assert load(workspace, {"../detlint.toml": 'select = ["DET101"]'}).file is None


@pytest.mark.parametrize("header", ["", "[tool.detlint]\n"])
def test_a_named_file_replaces_the_projects_own(workspace, header):
    files = {"detlint.toml": "bad = 1", "ci/strict.toml": header + 'src = ["src"]'}
    settings = load(workspace, files, config="ci/strict.toml")
    assert (settings.src, settings.base) == (("src",), str(workspace.root))
    assert load(workspace, {}, isolated=True).file is None


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (Selection(), ("DET101",)),
        (Selection(select=("DET102",)), ("DET102",)),
        (Selection(select=("DET3",)), ("DET301", "DET302")),
        (
            Selection(extend_select=("DET3",), ignore=("DET302",)),
            ("DET101", "DET301", "DET303", "DET304"),
        ),
    ],
)
def test_flags_are_applied_after_the_file(workspace, selection, expected):
    files = {"detlint.toml": 'select = ["DET101", "DET102"]\nignore = ["DET102"]'}
    assert load(workspace, files, selection=selection).codes == expected


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("a.py", "a.py", True),
        ("a.py", "sub/a.py", False),
        ("app", "app/deep/a.py", True),
        ("app", "apple.py", False),
        ("\u00e9.py", "e\u0301.py", True),
        ("app/*.py", "app/a.py", True),
        ("*.py", "app/a.py", False),
        ("**/a.py", "app/deep/a.py", True),
        (r"\[id].py", "[id].py", True),
        (r"\[id].py", "i.py", False),
    ],
)
def test_an_entrys_path_starts_at_the_settings_file(pattern, path, expected):
    assert AllowEntry("DET101", pattern, "why").is_about(path) is expected
