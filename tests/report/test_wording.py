import pytest
from built_causes import cause, reported, step, way_out

from detlint.report.expressions import syntax_key


def findings(workspace, source, text, **options):
    files = {"a.py": source}
    causes = [cause(step(files, "a.py", text, nth)) for nth in range(source.count(text))]
    return [item.finding for item in reported(workspace, files, causes, **options)]


def test_the_message_names_the_cause_the_way_out_and_the_remedy(workspace):
    files = {"a.py": "x = set(\n    {},  # all\n)\n", "app/b.py": "\nprint(x)\n"}
    place = step(files, "a.py", "set(\n    {},  # all\n)")
    flow = cause(place, way_out("b", place, step(files, "app/b.py", "x")))
    [item] = reported(workspace, files, [flow])
    assert item.finding.message == "order of `set({})` reaches print() at app/b.py:2; use sorted()"
    assert [step.note for step in item.finding.trace] == ["`set({})` is here", "`x` is here"]


def test_a_long_expression_is_shortened(workspace):
    source = "{" + "'name', " * 50 + "}"
    [finding] = findings(workspace, source, source)
    assert "...` reaches" in finding.message
    assert len(finding.message) < 120


def test_an_id_survives_moves_and_reformatting_and_tells_twins_apart(workspace):
    first, second = findings(workspace, "set('ab')\nset('ab')\n", "set('ab')")
    [moved] = findings(workspace, '\n\ny = set(\n    "ab",\n)\n', 'set(\n    "ab",\n)')
    [other] = findings(workspace, "set('a b')\n", "set('a b')")
    assert moved.id == first.id
    assert len({first.id, second.id, other.id}) == 3


def test_an_id_does_not_depend_on_which_findings_are_allowed(workspace):
    _, second = findings(workspace, "tags\ntags\n", "tags")
    [left] = findings(workspace, "tags  # noqa: DET101\ntags\n", "tags")
    assert left.id == second.id


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("a, b", "(a,\n b,)", True),
        ("x for x in y", "(x for x in (y))", True),
        ("u'a' 'b'", '"ab"', True),
        ("*a", "* a", True),
        ("assert a==1", "assert (\n    a == 1\n)", True),
        ("new ?? 'syntax'", 'new??"syntax"', True),
        ("'\\d'", "r'\\d'", True),
        ("f(a)(b)", "f(a(b))", False),
        ("a - (b - c)", "a - b - c", False),
        ("x[a:]", "x[:a]", False),
        ("{**a, b: c}", "{b: a, **c}", False),
        ("1", "1.0", False),
    ],
)
def test_expressions_are_compared_as_syntax(one, other, is_same):
    assert (syntax_key(one) == syntax_key(other)) is is_same
