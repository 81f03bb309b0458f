"""The project's own .pyi files."""

import pytest

USE = "from app.store import names\nprint(list(names()))\n"
pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.mark.parametrize("source", [{}, {"app/store.py": "def names():\n    return load()\n"}])
def test_a_stub_types_its_source_or_a_compiled_module(workspace, source):
    workspace.write({"pyproject.toml": "", "app/__init__.py": "", "main.py": USE, **source})
    for returns, expected in [("Set[str]", ["main.py:2 DET101"]), ("list[str]", [])] * 2:
        stub = f"from typing import Set\ndef names() -> {returns}: ...\n"
        workspace.write({"app/store.pyi": stub})
        assert workspace.places() == expected


def test_a_broken_stub_is_passed_over(workspace):
    workspace.write({"pyproject.toml": "", "a.py": "print(list({'a', 'b'}))", "a.pyi": "def ("})
    assert workspace.places() == ["a.py:1 DET101"]
