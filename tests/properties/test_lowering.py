"""Seeded properties of the lowering alone."""

import ast
import warnings

import pytest
from example_counts import examples
from generated_programs import commented, damaged, programs, scattered, unparsed
from hypothesis import given
from hypothesis import strategies as st
from ir_oracle import scope_faults, span_faults

from detlint.lower import lower_source
from detlint.source import UnreadableSource, split_lines


@examples(20)
@given(programs(), st.data())
def test_layout_changes_positions_and_nothing_else(original, data):
    expected = lower_source(original)
    assert scope_faults(original, expected) == []
    for rewrite in (unparsed, scattered, commented):
        text = data.draw(rewrite(original))
        assert text != original
        assert ast.dump(ast.parse(text)) == ast.dump(ast.parse(original))
        module = lower_source(text)
        assert (module.code, module.outline) == (expected.code, expected.outline)
        assert span_faults(text, module) == []


@examples(150)
@given(programs().flatmap(damaged))
def test_damaged_text_is_lowered_or_refused_in_place(text):
    try:
        lower_source(text)
    except UnreadableSource as error:
        assert 1 <= error.column <= len(split_lines(text)[error.line - 1]) + 1
        with pytest.raises(SyntaxError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text, "damaged.py", "exec")
