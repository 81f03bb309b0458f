import pytest
from workspaces import UNSTABLE

pytestmark = pytest.mark.usefixtures("no_workers")

UNFILLED = "from {{ cookiecutter.slug }} import VERSION\n"


@pytest.mark.parametrize("folder", ["{{ cookiecutter.slug }}", "{% if cli %}cli{% endif %}"])
def test_a_file_that_is_yet_to_be_filled_in_is_no_syntax_error(workspace, folder):
    workspace.write(
        {
            "detlint.toml": "",
            f"{folder}/pyproject.toml": "name = {{ cookiecutter.slug }}\n",
            f"{folder}/about.py": UNFILLED,
            f"{folder}/names.py": UNSTABLE,
            "about.py": UNFILLED,
        }
    )
    assert workspace.places() == ["about.py:1 DET901", f"{folder}/names.py:2 DET101"]
    assert workspace.places("--hook", f"{folder}/about.py") == []


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("templates/model.py", UNFILLED, []),
        ("templates/model.py", "from import VERSION\n", ["templates/model.py:1 DET901"]),
        ("model.py", UNFILLED, ["model.py:1 DET901"]),
    ],
)
def test_a_generators_template_may_be_named_like_python(workspace, name, text, expected):
    workspace.write({name: text})
    assert workspace.places() == expected
