"""The quick constructors are used only with a libcst that they fit."""

import subprocess
import sys

import pytest

PROBE = """
import dataclasses
import libcst as cst
from detlint.ir.module import encode_module
from detlint.lower import lower_source, quick_nodes

{change}
text = "def f(a):\\n    for b in set(a):\\n        print(b, f'{{a}}')\\n"
expected = encode_module(lower_source(text))
installed = quick_nodes.install()
assert encode_module(lower_source(text)) == expected
try:
    cst.Name("a").value = "b"
    frozen = False
except dataclasses.FrozenInstanceError:
    frozen = True
{check}
print(installed, frozen)
"""
DOES_MORE = "cst.CSTNode.__post_init__ = lambda self: (self._validate(), id(self))"
LOSES_A_FIELD = """
slot = cst.Return.value
stock = cst.Return.__init__
cst.Return.value = property(slot.__get__, lambda self, value: slot.__set__(
    self, value if cst.Return.__init__ is stock else None
))
"""
ONE_NODE_DOES_MORE = "seen = []; cst.Name.__post_init__ = lambda self: seen.append(self.value)"


@pytest.mark.parametrize(
    ("change", "check", "printed"),
    [
        ("", "", "True False"),
        (DOES_MORE, "", "False True"),
        (LOSES_A_FIELD, "", "False True"),
        (ONE_NODE_DOES_MORE, "cst.Name('last'); assert seen[-1] == 'last'", "True False"),
    ],
    ids=["as it is", "every node does more", "a tree comes out wrong", "one node does more"],
)
def test_another_libcst_keeps_its_own_constructors(change, check, printed):
    script = PROBE.format(change=change, check=check)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == printed, done.stderr
