"""DET303: a test of determinism that only repeats a call in one interpreter."""

import re
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, names_in, shape, walk
from detlint.testrules import equalities
from detlint.testrules.script import Script, last_name, texts_in, words_in
from detlint.testrules.surroundings import Surroundings

_CLAIM: Final = re.compile(
    r"\b(determinis\w+|reproduc[ia]b\w+|repeatab\w+"
    r"|stable|stability|(same|identical) (output|bytes))\b"
)
_OTHER_PROCESS: Final = frozenset(
    {"subprocess", "popen", "multiprocessing", "process", "spawn", "pytester", "testdir", "pexpect"}
)
# The claim is only about one object, request or process.
_ONE_LIFETIME: Final = frozenset({"within", "cache", "cached", "instance"})
_MAX_DEPTH: Final = 6


def check(script: Script) -> None:
    if not script.name.startswith("test") or not _CLAIM.search(" ".join(words_in(script.key))):
        return
    if _ONE_LIFETIME.intersection(words_in(script.name)):
        return
    pairs = list(equalities.in_script(script))
    repeated = [pair[0] for pair in pairs if _repeats(script, *pair)]
    if not repeated or any(_is_golden(script, side) for pair in pairs for side in pair):
        return
    surroundings = Surroundings(script)
    texts = [text for each in surroundings.scripts for text in texts_in(each.function.body)]
    if surroundings.tools & _OTHER_PROCESS or "PYTHONHASHSEED" in texts or _is_about_a_seed(script):
        return
    text = "`{}` is only compared with another run in the same process"
    script.frame.notices["DET303", script.frame.site(repeated[0]), text] = None


def _repeats(script: Script, first: Node, second: Node) -> bool:
    one, other = _written_out(script, first), _written_out(script, second)
    if shape(one) == shape(other):
        return _calls(one) != _calls(other)
    return any(
        _counts_runs(count) and shape(number) == (n.CONSTANT, 1)
        for count, number in ((one, other), (other, one))
    )


def _written_out(script: Script, tree: Node, depth: int = 0) -> Node:
    """With each variable replaced by what it was given."""
    if tree and type(tree[0]) is int and name_of(tree) is not None:
        source = script.resolve(tree)
        if source is tree or depth >= _MAX_DEPTH:
            return tree
        return _written_out(script, source, depth + 1)
    return tuple(
        _written_out(script, part, depth) if type(part) is tuple else part for part in tree
    )


def _calls(tree: Node) -> list[int]:
    return [node[1] for node in walk(tree) if node[0] == n.CALL]


def _counts_runs(node: Node) -> bool:
    """`len({run() for _ in range(10)})`."""
    if node[0] != n.CALL or name_of(node[2]) != "len":
        return False
    for each in walk(node):
        if each[0] == n.COMPREHENSION and len(each[5]) == 1 and _calls(each[4]):
            target, iterable, _ = each[5][0]
            is_counted = iterable[0] == n.CALL and name_of(iterable[2]) == "range"
            if is_counted and not names_in(target) & names_in(each[4]):
                return True
    return False


def _is_golden(script: Script, node: Node) -> bool:
    """A written result, which every process has to match."""
    node = script.resolve(node)
    if node[0] == n.CONSTANT:
        return type(node[2]) in (str, bytes) and bool(node[2])
    return node[0] in (n.LIST, n.TUPLE) and len(node[2]) > 1 and not _calls(node)


def _is_about_a_seed(script: Script) -> bool:
    """Two calls in one process do show whether a seed is honoured."""
    names = [script.name, *[last_name(call[2]) for call in script.calls]]
    names += [keyword or "" for call in script.calls for keyword, _ in call[4]]
    seeds = script.frame.models.words["seeds"] | {"seeded", "Random", "RandomState"}
    return any(name in seeds or not seeds.isdisjoint(words_in(name)) for name in names)
