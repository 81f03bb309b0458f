"""The variables of a long body are kept in another way, which must make no difference."""

from random import Random

import pytest

from detlint.domain import values as v
from detlint.machine.environments import LongEnvironment, merge

NAMES = [*[f"v{number}" for number in range(60)], "::view"]
VALUES = [v.AN_INT, v.SOME_TEXT, v.NONE_VALUE, v.ANYTHING]


@pytest.mark.parametrize("seed", range(5))
def test_it_holds_what_a_dict_would_and_in_the_same_order(seed):
    random = Random(seed)
    pairs = [({}, LongEnvironment({}, {}))]
    for _ in range(1500):
        plain, long = random.choice(pairs)
        name, roll = random.choice(NAMES), random.random()
        if roll < 0.7:
            plain[name] = long[name] = random.choice(VALUES)
        elif roll < 0.73:
            assert plain.pop(name, None) is long.pop(name, None)
        elif roll < 0.8:
            long.settle()
        elif roll < 0.9:
            pairs = [*pairs[-2:], (plain.copy(), long.copy())]
        else:
            other = random.choice(pairs)
            merge(plain, other[0])
            merge(long, random.choice(other))
        for plain, long in pairs:
            assert list(long.items()) == list(plain.items())
            assert (len(long), name in long) == (len(plain), name in plain)
            assert long.get(name) is plain.get(name)
