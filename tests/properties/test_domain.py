"""The laws that let loops and recursion settle, in any order, without losing a cause."""

from functools import cache, reduce
from itertools import product

from example_counts import examples
from hypothesis import given
from hypothesis import strategies as st

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label, normalise, union, union_of
from detlint.domain.shapes import MAX_DEPTH, all_labels, bounded
from detlint.domain.values import NOTHING, join
from detlint.rules import doubts as d

# Few of each, so that labels often share a cause and values a field.
SITES = [("a.py::f", 1), ("b.py::g", 1)]
ANY_LABEL = [
    Label(level, code, slot, place, detail, doubts, origin, step)
    for level in (levels.ORDER, levels.SET, levels.VALUE, levels.TOKEN)
    for code, slot in (("DET101", -1), ("DET101", 0), ("DET203", -1))
    for place, origin in product(SITES, SITES)
    for detail in ("", levels.DECLARED)
    for doubts in (0, d.COLLAPSED, d.THROUGH_UNKNOWN, d.PROGRESS | d.AS_DATA)
    for step in (levels.NO_STEP, 3)
]
LABELS = st.lists(st.sampled_from(ANY_LABEL), max_size=4).map(normalise)
# The arguments of `make` up to `refs`, and the fields that such a value can have.
FORMS = st.sampled_from(
    [
        ((v.LIST,), ["#0", "#1"]),
        ((v.TUPLE,), ["#0", "#1"]),
        ((v.DICT,), ["[a", "[b"]),
        ((v.DICT, v.PREFILLED), ["[a"]),
        ((v.SET,), []),
        ((v.SET, v.SINGLETON), []),
        ((v.UNKNOWN,), [".a", "[a", "~a"]),
        ((v.OBJECT, v.VARIES, ((v.EXACT, "a.py::A"),)), [".a", "._b", "~a"]),
        ((v.OBJECT, v.PART, ((v.INSTANCE, "a.py::B"),)), [".a", "._b"]),
        ((v.OBJECT, v.VARIES, ((v.FUNCTION, "a.py::f"),)), ["^a"]),
    ]
)
ATOMS = st.sampled_from(
    [NOTHING, v.ANYTHING, v.FOREIGN, v.SOME_TEXT, *map(v.constant_value, [None, True, 1, 1.0, "a"])]
)


@cache
@st.composite
def values(draw, depth=2):
    if depth == 0 or not draw(st.integers(0, 3)):
        return v.labelled(draw(ATOMS), draw(LABELS))
    form, names = draw(FORMS)
    part = values(depth - 1)
    fields = {name: draw(part) for name in names if draw(st.booleans())}
    return v.changed(
        v.make(*form),
        labels=draw(LABELS),
        item=draw(st.none() | part) if form[0] & v.CONTAINER else None,
        key=draw(st.none() | part) if form[0] == v.DICT else None,
        fields=v.sorted_fields(fields),
        parameters=draw(st.sampled_from([0, 1, 1 << v.WANT_BITS])),
    )


@st.composite
def large_values(draw):
    """Past the limits on depth, on the number of fields, or on size."""
    value = draw(values())
    for _ in range(draw(st.integers(0, MAX_DEPTH))):
        form, names = draw(FORMS.filter(lambda each: each[1]))
        count = draw(st.sampled_from([0, 3, v.MAX_FIELDS + 1]))
        filler = draw(st.just(value) | values(1)) if value.size < 50 else v.SOME_TEXT
        fields = {f"{names[0][0]}{number + 2}": filler for number in range(count)}
        fields[draw(st.sampled_from(names))] = value
        value = v.changed(v.make(*form), fields=v.sorted_fields(fields))
    return value


def causes(labels):
    """A set has no place to report until it is put in an order, so any one stands for all."""
    return {(each.code, each.slot, each.level != levels.SET and each.place) for each in labels}


@examples(100)
@given(LABELS, LABELS, LABELS)
def test_union_is_a_join(a, b, c):
    assert union(a, b) == union(b, a)
    assert union(union(a, b), c) == union(a, union(b, c))
    assert union(a, a) == union(a, ()) == union((), a) == a


@examples(100)
@given(LABELS, LABELS)
def test_union_keeps_each_cause_at_its_surest(a, b):
    joined = union(a, b)
    assert set(joined) <= {*a, *b}
    for label in (*a, *b):
        kept = [each for each in joined if causes([each]) == causes([label])]
        assert min(d.weight_of(each.doubts) for each in kept) <= d.weight_of(label.doubts)


@examples(100)
@given(values(), values())
def test_join_is_commutative_and_idempotent_with_nothing_as_identity(a, b):
    joined = join(a, b)
    assert joined is join(b, a)
    assert join(a, a) is join(a, NOTHING) is join(NOTHING, a) is a
    assert join(joined, a) is join(joined, b) is joined


@examples(150)
@given(values(), values(), values())
def test_join_is_associative(a, b, c):
    assert join(join(a, b), c) is join(a, join(b, c))


@examples(100)
@given(values(), values())
def test_join_neither_drops_nor_invents_a_cause(a, b):
    assert causes(all_labels(join(a, b))) == causes(all_labels(a) + all_labels(b))


@examples(100)
@given(large_values(), st.integers(1, MAX_DEPTH))
def test_bounding_keeps_every_cause(value, depth):
    cut = bounded(value, depth)
    assert cut.depth <= depth + 1  # an object keeps what lay below it in one more field
    assert causes(all_labels(cut)) == causes(all_labels(value))


@examples(100)
@given(st.lists(LABELS, max_size=5))
def test_labels_joined_at_once_are_as_if_joined_one_by_one(many):
    assert union_of(many) == reduce(union, many, ())
