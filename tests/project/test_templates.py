"""Template files as part of a project. What is found in them is in the fixtures."""

import pytest

from detlint import templates

pytestmark = pytest.mark.usefixtures("no_workers")

APP = """
from jinja2 import Environment, FileSystemLoader

env = Environment(loader=FileSystemLoader("templates"))
print(env.get_template("page.html").render(tags=set(input().split())))
"""
PAGE = "templates/page.html"
LOOP = "<ul>\n  {%- for tag in tags %}{{ tag }}{% endfor %}\n"
SORTED = LOOP.replace("tags", "tags | sort")
FOUND = [f"{PAGE}:2 DET101"]


@pytest.fixture
def site(workspace):
    workspace.write({"detlint.toml": "", "app.py": APP, PAGE: LOOP})
    return workspace


@pytest.mark.parametrize(
    "content",
    [
        LOOP.encode(),
        b"\xef\xbb\xbf" + LOOP.replace("\n", "\r\n").encode(),
        b"caf\xe9" + LOOP.encode(),
    ],
)
def test_a_finding_is_placed_at_the_expression(site, content):
    site.write({PAGE: content})
    [finding] = site.findings()
    assert [finding[key] for key in ("path", "line", "column", "end_column")] == [PAGE, 2, 18, 22]
    assert finding["message"] == "order of `tags` reaches print() at app.py:5; add `| sort`"


def test_the_cache_notices_edits_and_new_files(site):
    assert site.places() == site.places() == FOUND
    site.write({PAGE: SORTED})
    assert site.places() == []
    site.write({PAGE: "\n" + LOOP})
    assert site.places() == [f"{PAGE}:3 DET101"]
    site.write({PAGE: '{% include "list.html" %}'})
    assert [f["doubts"] for f in site.findings()] == [["template-not-read"]]
    site.write({"templates/list.html": LOOP})
    assert site.places() == ["templates/list.html:2 DET101"]


def test_only_what_is_rendered_is_parsed(site, monkeypatch):
    parsed, lower = set(), templates.lower_template
    monkeypatch.setattr(
        templates, "lower_template", lambda text, dialect: parsed.add(text) or lower(text, dialect)
    )
    site.write({"templates/unused.html": "{% for %}", "out/page.html": "<ul>"})
    assert site.places() == FOUND
    assert parsed == {LOOP}


def test_one_outside_src_is_found_and_an_excluded_one_is_not(site):
    site.write({"detlint.toml": 'src = ["app.py"]'})
    assert site.places() == FOUND
    site.write({"detlint.toml": 'exclude = ["templates"]'})
    assert site.places() == ["app.py:5 DET101"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("{{ tags }} {# detlint: ignore[DET101] any order will do #}", []),
        ("{#- detlint: ignore[DET101] any order will do -#}\n{{ tags }}", []),
        ("{{ tags | sort }} {# detlint: ignore[DET101] any order will do #}", ["1 DET902"]),
        ("{{ tags }} {# detlint: ignore[DET101] #}", ["1 DET904"]),
        ("a {# detlint: ignore[DET101] any order will do #}\n{{ tags }}", ["1 DET902", "2 DET101"]),
    ],
)
def test_inline_exceptions(site, page, expected):
    site.write({PAGE: page})
    assert site.places() == site.places() == [f"{PAGE}:{each}" for each in expected]


def test_an_exception_in_a_template_that_is_no_longer_rendered_is_not_judged(site):
    site.write({PAGE: "{{ tags }} {# detlint: ignore[DET101] any order will do #}"})
    assert site.places() == []
    site.write({"app.py": "print(1)\n"})
    assert site.places() == []


def test_allow_and_prune(site):
    assert site.run("allow", f"{PAGE}:2", "--reason", "Any order will do.").status == 0
    assert site.places() == []
    site.write({PAGE: SORTED})
    assert site.places() == ["detlint.toml:1 DET902"]


def test_a_changed_template_is_checked_by_the_hook_and_by_since(site):
    site.commit({"notes.html": "<p>"})
    assert site.places("--hook", PAGE) == site.places(PAGE) == FOUND
    assert site.places("--hook", "notes.html") == []
    site.write({PAGE: "<p>\n" + LOOP})
    assert site.places("--since", "HEAD") == []
    site.commit({PAGE: SORTED})
    site.write({PAGE: LOOP})
    assert site.places("--since", "HEAD") == FOUND


def test_fix_leaves_a_template_alone(site):
    assert site.places("--fix") == FOUND
    assert site.read(PAGE) == LOOP


PAGES = """
from jinja2 import Environment, FileSystemLoader

env = Environment(loader=FileSystemLoader("templates"))


class Model:
    def __init__(self, text):
        self.imports = set(text.split())


def tags_page(text):
    tags = set(text.split())
    return env.get_template("tags.j2").render(tags=tags)


def model_page(text):
    model = Model(text)
    return env.get_template("model.j2").render(model=model)


def list_page(names):
    return env.get_template("list.j2").render(names=names)


def main(text):
    print(tags_page(text), model_page(text))
    print(list_page(list(set(text.split()))))
"""
# As the first release wrote it, when these findings were placed at the calls.
RELEASED = """
[[allow]]
code = "DET101"
path = "app.py"
function = "tags_page"
expression = "tags"
reaches = ["app.tags_page"]
count = 1
reason = "ok"

[[allow]]
code = "DET101"
path = "app.py"
function = "model_page"
expression = "model"
reaches = ["app.model_page"]
count = 1
reason = "ok"

[[allow]]
code = "DET101"
path = "app.py"
function = "main"
expression = "set(text.split())"
reaches = ["app.list_page"]
count = 1
reason = "ok"
"""


def test_entries_for_what_is_handed_to_a_template_still_cover_it(workspace):
    workspace.write(
        {
            "app.py": PAGES,
            "detlint.toml": RELEASED,
            "templates/tags.j2": "{% for tag in tags %}{{ tag }}{% endfor %}\n{{ tags | join }}",
            "templates/model.j2": "{{ model.imports | join }}",
            "templates/list.j2": "{{ names | join }}",
        }
    )
    assert workspace.places("--isolated") == [
        "app.py:28 DET101",
        "templates/model.j2:1 DET101",
        "templates/tags.j2:1 DET101",
        "templates/tags.j2:2 DET101",
    ]
    assert workspace.places() == []
    workspace.write({"templates/tags.j2": "{{ tags | join }}\n{{ [1, 2] | random }}"})
    assert workspace.places() == ["templates/tags.j2:2 DET201"]
