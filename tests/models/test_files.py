"""A mistake in a model file would otherwise show only when some project makes that call."""

import re
from collections import Counter

import pytest
import tomli

from detlint.causes import OUTPUT_GROUPS, Options
from detlint.models import Models, tables
from detlint.models.entries import READERS, expand
from detlint.semantics import primitives  # noqa: F401  (registers them)
from detlint.semantics.registry import TABLE

LIBRARY_FILES = sorted(set(tables.INDEX.parent.glob("*.toml")) - {tables.INDEX})
FILES = sorted(tables.FOLDER.glob("*.toml")) + LIBRARY_FILES
BUILT_IN_TYPES = {
    "foreign",
    "any",
    "bool",
    "dict",
    "float",
    "int",
    "list",
    "none",
    "same",
    "set",
    "str",
    "tuple",
}
# Made by the interpreter or a primitive and never looked up.
OPAQUE_TYPES = {"builtins.object", "decimal.Decimal", "fractions.Fraction", "types.SimpleNamespace"}
MODELS = Models(Options(codes=()))

each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)


def entries(file, *titles):
    content = tomli.loads(file.read_text("utf-8"))
    return [
        (name, READERS[title](entry))
        for title in titles
        for pattern, entry in content.get(title, {}).items()
        for name in expand(pattern)
    ]


@each_file
def test_every_model_names_a_primitive(file):
    models = entries(file, "calls", "attributes")
    assert [(name, model.does) for name, model in models if model.does not in TABLE] == []


@each_file
def test_every_type_that_is_named_exists(file):
    named = {
        word
        for _, model in entries(file, "calls", "attributes")
        for word in re.findall(r"[\w.]+", model.returns)
    }
    named |= {model.base for _, model in entries(file, "types") if model.base}
    unknown = {name for name in named if name not in MODELS.types}
    assert unknown - BUILT_IN_TYPES - OPAQUE_TYPES == set()


@each_file
def test_sources_outputs_and_lookalikes_exist(file):
    for name, model in entries(file, "calls", "attributes"):
        assert re.fullmatch(r"(DET10[1-6]|DET20[1-7])?", model.source), name
        assert model.level in ("", "order", "value", "token", "scratch"), name
        assert model.output in ("", *OUTPUT_GROUPS), name
        assert model.does != "load-table" or model.option in TABLE, name
        assert model.does != "lookalike" or MODELS.function(model.option), name


@each_file
def test_every_entry_can_be_found(file):
    """It lies in the file that is read for its package, and no alias hides it."""
    topic = file.stem if file in LIBRARY_FILES else None
    for name, _ in entries(file, "calls", "attributes", "types", "annotations", "aliases"):
        assert tables.topics().get(name.partition(".")[0]) == topic, name
    for name, _ in entries(file, "calls", "attributes", "types", "annotations"):
        assert MODELS.canonical(name) == name


@pytest.mark.parametrize("title", sorted(READERS))
def test_no_name_is_modelled_twice(title):
    uses = Counter(name for file in FILES for name, _ in entries(file, title))
    assert [name for name, count in uses.items() if count > 1] == []


def test_the_index_lists_exactly_the_library_files():
    assert set(tables.topics().values()) == {file.stem for file in LIBRARY_FILES}


def test_braces_expand_and_may_hold_nothing():
    assert list(expand("a.{b,c}{,_ns}")) == ["a.b", "a.b_ns", "a.c", "a.c_ns"]
