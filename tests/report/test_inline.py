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
