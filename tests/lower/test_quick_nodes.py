"""Workers build libcst's nodes their own way, and must lower and refuse what plain libcst does."""

from contextlib import closing
from pathlib import Path

import pytest

import detlint
from detlint.ir.module import decode_module
from detlint.lower import lower_source
from detlint.project.pool import Pool
from detlint.source import UnreadableSource


@pytest.fixture(scope="module")
def lower_in_worker():
    with closing(Pool(1)) as pool:
        yield lambda text: next(pool.lower({b"": text}))[1]


def unpacked(module):
    return module._replace(code={key: module.function(key) for key in module.code})


def test_a_worker_lowers_real_code_as_plain_libcst_does(lower_in_worker):
    paths = sorted(Path(detlint.__file__).parent.glob("[fl]*/*.py"))
    assert len(paths) > 20
    for path in paths:
        text = path.read_text("utf-8")
        assert unpacked(decode_module(lower_in_worker(text))) == unpacked(lower_source(text)), path


@pytest.mark.parametrize(
    "text",
    [
        "try: pass\nexcept: pass\nexcept OSError: pass\n",
        "x = 'a' b'b'\n",
        "f(a=1, 2)\n",
        "def f(a=1, b): pass\n",
        "def f(*): pass\n",
        "x = 0777\n",
        "x = 'open\n",
        "a\u20ac = 1\n",
    ],
)
def test_a_worker_refuses_what_plain_libcst_does(lower_in_worker, text):
    with pytest.raises(UnreadableSource) as refusal:
        lower_source(text)
    error = refusal.value
    assert lower_in_worker(text) == (error.reason, error.line, error.column, True)
