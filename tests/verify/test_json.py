"""JSON paths, --compare data and --score."""

import pytest

from detlint.verify.documents import NOT_JSON, array_order_differs, first_mismatch, read_document

pytestmark = pytest.mark.usefixtures("no_suspects")

PRELUDE = """\
import argparse, json, os, sys
letters = list(set("abcdefghijklmnop"))
noise = lambda: os.urandom(9).hex()
def emit(**document):
    print(json.dumps(document))
def parse(*flags):
    parser = argparse.ArgumentParser()
    for flag in flags:
        parser.add_argument(flag, action="store_true")
    return parser.parse_args()
"""


@pytest.mark.parametrize(
    ("first", "second", "path", "only_order"),
    [
        ({"a": [1, 2]}, {"a": [2, 1]}, "$.a", True),
        ({"a": [[1, 2], 3]}, {"a": [[2, 1], 3]}, "$.a[0]", True),
        ({"a": {"x": 1, "y": 2}}, {"a": {"y": 2, "x": 1}}, "$.a", True),
        ({"x": 1, "y": 2}, {"y": 3, "x": 1}, "$", False),
        ({"a b": 1}, {"a b": True}, '$["a b"]', False),
        ({"a": 1}, {"a": 1, "b": None}, "$.b", False),
        ([1], [1, 1], "$[1]", False),
    ],
)
def test_first_mismatch(first, second, path, only_order):
    assert first_mismatch(first, second)[:2] == (path, only_order)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["a", "b", 1], ["b", "a", 2], True),
        (["a", "b", 1], ["a", "b", 2], False),
        ([{"k": "a", "v": 1}, {"k": "b", "v": 2}], [{"k": "b", "v": 3}, {"k": "a", "v": 4}], True),
        ([{"k": "a", "v": 1}, {"k": "b", "v": 2}], [{"k": "a", "v": 2}, {"k": "b", "v": 1}], False),
        ({"x": 1, "y": 2}, {"y": 2, "x": 1}, False),
    ],
)
def test_array_order_is_told_from_values(first, second, expected):
    assert array_order_differs(first, second) is expected


@pytest.mark.parametrize("data", [b"", b"{", b"[\xff]", b"[" * 400 + b"]" * 400, b"[" * 100_000])
def test_anything_else_is_compared_as_bytes(tmp_path, data):
    (tmp_path / "out").write_bytes(data)
    assert read_document(tmp_path / "out") is NOT_JSON


def test_compare_data_ignores_meta_on_stdout_and_in_files(verifier):
    source = "emit(data=1, meta=noise()); json.dump({'data': 1, 'meta': noise()}, open('out', 'w'))"
    status, out, _ = verifier.text(PRELUDE + source, "--compare", "data", "--files", "out")
    assert status == 0
    assert 'the "data" of stdout, stderr, the "data" of out and' in out


def test_compare_data_shows_the_difference_in_data(verifier):
    source = PRELUDE + "emit(meta=noise(), data={'tags': letters})"
    document = verifier.json(source, "--compare", "data", "--times", "2")
    difference = document["meta"]["difference"]
    assert (difference["json_path"], difference["only_order"]) == ("$.data.tags", True)
    assert document["data"]["causes"] == ["hash-seed"]


@pytest.mark.parametrize(
    ("source", "grade", "reason"),
    [
        ("emit(data=[{'name': n, 'id': noise()} for n in letters])", 0, "both vary"),
        ("emit(data=[{'name': n, 'id': noise()} for n in 'abc'])", 1, "values vary"),
        ("print(json.dumps(letters))", 1, "array order varies"),
        ("emit(data=dict.fromkeys(letters))", 1, "key order varies"),
        ("emit(data=1, stamp=noise())", 1, "values vary"),
        ("parse(); emit(data=1, meta=noise())", 2, "does not accept"),
        ("parse('--stable-output'); emit(data=1, meta=noise())", 2, "not byte-identical"),
        ("emit(data=1)", 2, "ignores --stable-output"),
        ("parse('--stable-output'); emit(data=1)", 3, "no byte"),
        ("emit(meta=None if sys.argv[1:] else noise()); sys.exit(noise())", 3, "no byte"),
    ],
)
def test_score(verifier, source, grade, reason):
    status, out, _ = verifier.text(PRELUDE + source, "--score", "--times", "2")
    assert status == 0
    _, score, not_checked, *_ = out.splitlines()
    assert score.startswith(f"SCORE {grade}/3")
    assert reason in score
    assert "ids are derived from content" in not_checked


def test_score_of_a_shell_string(verifier):
    command = 'emit() { if [ $# = 0 ]; then echo "{\\"meta\\": $$}"; else echo {}; fi; }; emit\n'
    assert '"score": 3' in verifier.run("--score", "--format", "json", "--cmd", command)[1]
