"""The pattern that a test expects an error's text to match, and the items that it lists."""

import re
from typing import Final, NamedTuple

from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.testrules.script import Script, argument, last_name, text_of

# Two neighbours, as in `a, b` or `'a', 'b'`.
_PAIR: Final = re.compile(r"""(?<![\w-])(?=(([\w-]+)['"]?(?:[,;/|] ?|\.\*)['"]?([\w-]+)))""")
_ALTERNATIVES: Final = re.compile(r"(?<!\\)\|")


class Pair(NamedTuple):
    text: str
    items: frozenset[str]
    lead: str  # the last word before it


def expected_by(call: Node) -> Node | None:
    name = last_name(call[2]) if call[0] == n.CALL else ""
    if name == "assertRaisesRegex":
        return argument(call, 1, "expected_regex")
    return dict(call[4]).get("match") if name == "raises" else None


def pairs_in(script: Script, pattern: Node) -> list[Pair]:
    pairs = []
    for written in script.meanings(pattern):
        is_escaped = written[0] == n.CALL and script.external(written[2]) == "re.escape"
        text = text_of(script.meanings(written[3][0])[0] if is_escaped and written[3] else written)
        if text is None or (not is_escaped and _ALTERNATIVES.search(text)):
            continue
        text = text if is_escaped else re.sub(r"\\(\W)|\\\w|\[.*?\]", r"\1", text)
        for found in _PAIR.finditer(text):
            lead = "".join(re.findall(r"\w+", text[: found.start()])[-1:])
            pairs.append(Pair(found[1], frozenset(found.group(2, 3)), lead))
    return pairs
