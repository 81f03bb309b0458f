import hypothesis
import pytest
from built_causes import cause, places, reported, step, way_out
from hypothesis import strategies as st

from detlint.causes import Cause
from detlint.project.allowing import allow_findings

FILES = {"a.py": "tags = load('x')\nlist(tags)\nlist(tags)\n", "b.py": "print(x)\n"}
MADE = step(FILES, "a.py", "load('x')", function="g")
FIRST, SECOND = step(FILES, "a.py", "tags", 1), step(FILES, "a.py", "tags", 2)
PRINTED = step(FILES, "b.py", "print(x)", function="show")
TO_SHOW = way_out("b.show", MADE, FIRST, PRINTED)
FLOW = cause(FIRST, TO_SHOW)
OPEN, UNUSED = "a.py:2 DET101", "detlint.toml:1 DET902"
GAP = Cause("DET901", step(FILES, "b.py", "print"), "does not parse", "mend it", ())


def entry(*lines, path="a.py", code="DET101"):
    return "\n".join(["[[allow]]", f'code="{code}"', f'path="{path}"', 'reason="r"', *lines, ""])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (entry(), []),
        (entry(path="*.py"), []),
        (entry('function="f"', 'expression=" (tags) "', 'reaches=["b.show"]', "count=1"), []),
        (entry('function="g"', """expression='load( "x", )'"""), []),  # an earlier step
        (entry("expires=2027-06-30"), []),
        (entry("expires=2027-06-29"), [OPEN, "detlint.toml:1 DET903"]),
        (entry(path="b.py"), [OPEN, UNUSED]),  # a later step
        (entry(code="DET102"), [OPEN, UNUSED]),
        (entry('function="g"', 'expression="tags"'), [OPEN, UNUSED]),
        (entry('reaches=["b.other"]'), [OPEN, UNUSED]),
        (entry() + entry(path="gone.py"), ["detlint.toml:5 DET902"]),
    ],
)
def test_what_an_entry_matches(workspace, settings, expected):
    assert places(workspace, FILES, [FLOW], settings) == expected


def test_matches_past_the_count_are_findings(workspace):
    assert places(workspace, FILES, [cause(SECOND), FLOW], entry("count=1")) == ["a.py:3 DET101"]


def test_a_hidden_finding_does_not_use_up_the_count(workspace):
    hidden = cause(FIRST, TO_SHOW._replace(confidence="low"))
    shown = cause(SECOND, way_out("b.show", MADE, SECOND, PRINTED))
    assert places(workspace, FILES, [hidden, shown], entry("count=1")) == []
    assert places(workspace, FILES, [FLOW, shown], entry("count=1")) == ["a.py:3 DET101"]


@pytest.mark.parametrize(
    ("source", "calls", "expected"),
    [(MADE, 2, []), (MADE, 0, ["a.py:3 DET101"]), (SECOND, 2, ["a.py:3 DET101"])],
    ids=["remote", "direct", "another-source"],
)
def test_a_remote_finding_of_the_same_source_is_not_counted(workspace, source, calls, expected):
    between = [PRINTED._replace(function=f"relay{number}") for number in range(calls)]
    twin = cause(SECOND, way_out("b.show", source, SECOND, *between, PRINTED))
    assert places(workspace, FILES, [FLOW, twin], entry("count=1")) == expected


@pytest.mark.parametrize(
    ("level", "doubt", "expected"),
    [
        ("low", "debug-output", []),
        ("medium", "one-of-several-overrides", []),
        ("medium", "caller-not-seen", [OPEN]),
    ],
)
def test_a_doubtful_way_out_reopens_nothing(workspace, level, doubt, expected):
    new = way_out("a.save", FIRST, SECOND, evidence="escape")
    new = new._replace(confidence=level, doubts=(doubt,))
    settings = 'confidence="low"\n' + entry('reaches=["b.show"]')
    assert places(workspace, FILES, [cause(FIRST, TO_SHOW, new)], settings) == expected


def test_a_new_way_out_is_reported_by_its_own_trace(workspace):
    both = cause(FIRST, TO_SHOW, way_out("a.save", FIRST, SECOND, evidence="escape"))
    settings = entry('reaches=["b.show"]')
    [item] = reported(workspace, FILES, [both], settings)
    assert (item.finding.evidence, item.finding.trace[-1].line) == ("escape", 3)
    assert places(workspace, FILES, [both], settings + entry('reaches=["a.save"]')) == []
    assert places(workspace, FILES, [both], 'evidence="output"\n' + settings) == []


def test_counts_go_to_the_findings_that_they_were_written_for(workspace):
    wider = cause(SECOND, TO_SHOW, way_out("a.save", SECOND))
    settings = entry('reaches=["a.save", "b.show"]', "count=1") + entry(
        'reaches=["b.show"]', "count=1"
    )
    assert places(workspace, FILES, [FLOW, wider], settings) == []


@pytest.mark.parametrize(
    ("causes", "settings", "scope"),
    [
        ([], 'ignore=["DET101"]\n', {}),
        ([], "", {"shown": ["b.py"]}),
        ([], "", {"is_whole": False}),
        ([GAP], 'ignore=["DET901"]\n', {}),
        ([FLOW], 'per-file-ignores={"a.py"=["DET101"]}\n', {}),
        ([cause(FIRST, TO_SHOW._replace(evidence="escape"))], 'evidence="output"\n', {}),
    ],
)
def test_a_run_that_sees_less_never_calls_an_entry_unused(workspace, causes, settings, scope):
    assert places(workspace, FILES, causes, settings + entry(), **scope) == []


def test_an_accepted_gap_protects_only_the_entries_about_its_file(workspace):
    settings = entry() + entry(path="b.py") + entry(path="b.py", code="DET901")
    assert places(workspace, FILES, [GAP], settings) == [UNUSED]


def test_an_entry_about_a_file_that_was_not_analysed_is_not_judged(workspace):
    workspace.write({"tools/c.py": ""})
    assert places(workspace, FILES, [], entry(path="tools/c.py")) == []


def test_a_finding_is_shown_for_any_step_of_its_trace(workspace):
    assert places(workspace, FILES, [FLOW, cause(SECOND)], shown=["b.py"]) == [OPEN]


def test_findings_about_entries_keep_their_ids_when_other_entries_go(workspace):
    both = reported(workspace, FILES, [], entry() + entry(path="b.py"))
    [second] = reported(workspace, FILES, [], entry(path="b.py"))
    assert both[0].finding.id != both[1].finding.id == second.finding.id


STEPS = st.sampled_from([MADE, FIRST, SECOND, step(FILES, "a.py", "tags"), PRINTED])
WAYS = st.lists(st.sampled_from(["a.f", "a.g", "b.show"]), min_size=1, unique=True)


@hypothesis.settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
@hypothesis.given(st.lists(st.dictionaries(STEPS, st.tuples(STEPS, WAYS)), min_size=1, max_size=3))
def test_allowing_everything_leaves_no_finding_however_the_code_has_changed(workspace, versions):
    settings = ""
    for version in versions:
        causes = [
            cause(place, *(way_out(name, origin, place) for name in ways))
            for place, (origin, ways) in version.items()
        ]
        for _ in range(3 if settings else 1):  # as `allow --all` repeats, for older entries' sake
            found = reported(workspace, FILES, causes, settings)
            for edit in allow_findings([item for item in found if item.cause in causes], "r"):
                settings = edit.after
        assert not [p for p in places(workspace, FILES, causes, settings) if "DET101" in p]


@pytest.mark.parametrize(
    ("evidence", "callees", "expected"),
    [("output", 2, [OPEN]), ("output", 3, []), ("escape", 0, [OPEN]), ("escape", 1, [])],
)
def test_only_a_direct_new_way_out_reopens_an_entry(workspace, evidence, callees, expected):
    route = [step(FILES, "b.py", "print(x)", function=f"relay{n}") for n in range(callees)]
    both = cause(FIRST, TO_SHOW, way_out("b.save", FIRST, *route, evidence=evidence))
    assert places(workspace, FILES, [both], entry('reaches=["b.show"]')) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [("show a b c", [OPEN]), ("show a b c d", []), ("a b c d e", [OPEN, UNUSED])],
)
def test_an_entry_with_many_ways_out_covers_one_more(workspace, names, expected):
    both = cause(FIRST, TO_SHOW, way_out("a.save", FIRST, SECOND))
    reaches = [f"b.{name}" for name in names.split()]
    assert places(workspace, FILES, [both], entry(f"reaches={reaches}")) == expected
