import pytest
from built_causes import cause, places, step


def codes(workspace, source, settings=""):
    files = {"a.py": source}
    found = places(workspace, files, [cause(step(files, "a.py", "tags"))], settings)
    return [place.split()[1] for place in found]


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("# detlint: ignore[DET101] only counted, see #12", []),
        ("# type: ignore  # detlint:ignore[ DET101 ] -- why", []),
        ("# noqa: DET101", []),
        ("# NOQA:E501,DET101 why", []),
        ("# noqa: DET1", []),
        ("# noqa: E501, DET", []),
        ("# noqa:DET10,E501", []),
        ("# noqa: DET2", ["DET101", "DET902"]),
        ("# noqa: DET7", ["DET101", "DET902"]),
        ("# noqa: DETAILS", ["DET101"]),
        ("# noqa", ["DET101"]),
        ("# noqa: E501", ["DET101"]),
        ("# detlint: ignore[DET101]", ["DET904"]),
        ("# detlint: ignore[DET101] -  # noqa: E501", ["DET904"]),
        ("# detlint: ignore[DET101, DET203] why", ["DET902"]),
        ("# detlint: ignore[DET101, DET105] off, so not judged", []),
        ("# detlint: ignore[DET110] why", ["DET101", "DET902"]),
        ("# detlint: ignore", ["DET101", "DET902"]),
    ],
)
def test_what_a_comment_allows(workspace, comment, expected):
    assert codes(workspace, f"list(tags)  {comment}\n") == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("list(\n    tags\n)  # noqa: DET101\n", []),
        ("list(  # noqa: DET101\n    tags\n)\n", []),
        ("if x:  # noqa: DET101\n    list(tags)\n", ["DET902", "DET101"]),
        ("list(tags, '# noqa: DET101')\n", ["DET101"]),
    ],
)
def test_a_comment_covers_its_logical_line(workspace, source, expected):
    assert codes(workspace, source) == expected


def test_comments_can_be_turned_off(workspace):
    source = "list(tags)  # detlint: ignore[DET101]\n"
    assert codes(workspace, source, "inline-exceptions = false") == ["DET101"]


@pytest.mark.parametrize("comment", ["# noqa: DET1", "# detlint: ignore[DET101] for people"])
def test_a_comment_where_the_value_gets_out_is_told_where_to_move(workspace, comment):
    workspace.write(
        {
            "lib.py": "def tags():\n    return list({'a', 'b'})\n",
            "main.py": f"from lib import tags\nprint(tags())  {comment}\n",
        }
    )
    finding, advice = workspace.findings()
    assert (finding["code"], advice["code"], advice["path"]) == ("DET101", "DET902", "main.py")
    assert advice["message"].endswith("move it to lib.py:2, where the finding is")


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("# detlint: ignore-file[DET101] generated", []),
        ("# detlint: ignore-file generated", []),
        ("# detlint: ignore-file", ["DET904"]),
        ("# detlint: ignore-file[DET101]", ["DET904"]),
        ("# detlint: ignore-file[DET203] dated on purpose", ["DET902", "DET101"]),
        ("# detlint: ignore-file[] why", ["DET902", "DET101"]),
        ("'# detlint: ignore-file in a string'", ["DET101"]),
    ],
)
def test_a_comment_can_exempt_its_whole_file(workspace, comment, expected):
    assert codes(workspace, f"{comment}\n\nlist(tags)\n") == expected


def test_a_file_wide_comment_covers_no_other_file(workspace):
    files = {"a.py": "list(tags)\n", "b.py": "# detlint: ignore-file generated\n"}
    found = places(workspace, files, [cause(step(files, "a.py", "tags"))])
    assert found == ["a.py:1 DET101", "b.py:1 DET902"]
