"""DET301: JSON compared as text, where only what it says should matter."""

import json
import re
from collections.abc import Iterator
from typing import Any, Final
from urllib.parse import unquote

from detlint.domain import values as v
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import shape, walk
from detlint.testrules import equalities, inputs
from detlint.testrules.script import (
    Script,
    argument,
    arguments,
    last_name,
    text_of,
    words_in,
)

_GIVEN_CELL: Final = "given json"  # one for each document that a test file hands to other code
# A "^" field is what makes a cell without labels worth another round.
_PRESENT: Final = v.make(v.OBJECT, fields=(("^given", v.AN_INT),))
_MOCK_CHECKS: Final = frozenset(
    {
        "assert_any_await", "assert_any_call", "assert_awaited_once_with", "assert_awaited_with",
        "assert_called_once_with", "assert_called_with",
    }
)  # fmt: skip
_SERIALISERS: Final = ("json.dumps", "flask.json.dumps", "orjson.dumps", "rapidjson.dumps")
# Calls that leave a JSON text the same document.
_TEXT_METHODS: Final = ("encode", "decode", "strip", "rstrip", "lstrip")
_TEXT_FUNCTIONS: Final = ("bytes", "dedent")
_LAYOUT_OPTIONS: Final = frozenset({"indent", "separators", "sort_keys", "ensure_ascii", "pretty"})
# Words in the name of a test, its class or its file that make the text itself the subject.
_ABOUT_TEXT: Final = re.compile(
    r"indent.*|pretty.*|compact|separators?|sort(ed|ing)?|order(ed|ing)?|canonical.*|whitespace"
    r"|escap.*|ascii|unicode|utf|charset|encod(e|er|ers|ing)|dumps?|seriali[sz].*|render(er|ers)"
    r"|repr|signature|determinis.*|verbatim|raw|minif.*"
)
_WRITES_TEXT: Final = re.compile(
    r"\b(dumps?|encode|seriali[sz]e|repr|pformat|str|(to|as) (string|json))\b"
)


def publish(script: Script) -> None:
    """A document that a test hands in may come back untouched, and then its text does matter."""
    for given in _given(script):
        if _parsed(given) is not None:
            script.frame.write(_cell(script, given), _PRESENT)


def check(script: Script) -> None:
    for written, other in _comparisons(script):
        if _is_brittle(script, written, other) and not _is_about_text(script):
            site = script.frame.site(written)
            script.frame.notices["DET301", site, "`{}` is JSON compared as text"] = None


def _cell(script: Script, document: Node) -> tuple[str, str, str]:
    return _GIVEN_CELL, script.path, (text_of(document) or "").strip()


def _comparisons(script: Script) -> Iterator[tuple[Node, Node | None]]:
    """What may be JSON, and what it is compared with, if that is written."""
    for first, second in equalities.in_script(script):
        # One finding a comparison, on the expected side where there is a choice.
        yield (second, first) if _documents(script, second) else (first, second)
    for call in script.calls:
        if last_name(call[2]) in _MOCK_CHECKS:
            yield from ((each, None) for each in arguments(call))


def _is_brittle(script: Script, written: Node, other: Node | None) -> bool:
    documents = _documents(script, written)
    if not documents:
        return False
    if other is not None and any(_fixes_its_text(script, each) for each in _texts(script, other)):
        return False
    return not any(_is_handed_in(script, document) for document in documents)


def _documents(script: Script, node: Node) -> list[Node]:
    return [each for each in _texts(script, node) if _depends_on_key_order(script, each)]


def _texts(script: Script, node: Node) -> list[Node]:
    """What an expression may be, less any encoding and stripping."""
    found = []
    pending = script.meanings(node)
    for each in pending:
        inner = _unwrapped(each)
        if inner is None:
            found.append(each)
        elif len(pending) < 100:  # a module's constants may be defined by one another
            pending += script.meanings(inner)
    return found


def _unwrapped(node: Node) -> Node | None:
    if node[0] != n.CALL:
        return None
    callee: Node = node[2]
    if callee[0] == n.ATTRIBUTE and callee[3] in _TEXT_METHODS:
        is_charset = all(len(text_of(each) or "") in range(1, 12) for each in arguments(node))
        return callee[2] if is_charset else None
    return argument(node, 0) if last_name(callee) in _TEXT_FUNCTIONS else None


def _depends_on_key_order(script: Script, node: Node) -> bool:
    if not _is_serialised(script, node):
        is_laid_out = "\n" in (text_of(node) or "").strip()  # for people, on purpose
        return not is_laid_out and any(len(each) > 1 for each in _objects(_parsed(node)))
    data = argument(node, 0, "obj")
    if data is None or _sets_layout(node):
        return False
    parts = walk(tuple(script.meanings(data)))
    return any(part[0] == n.DICT and len(part[2]) > 1 for part in parts)


def _is_serialised(script: Script, node: Node) -> bool:
    return node[0] == n.CALL and script.external(node[2]) in _SERIALISERS


def _sets_layout(call: Node) -> bool:
    return any(keyword in _LAYOUT_OPTIONS for keyword, _ in call[4])


def _parsed(node: Node) -> Any:
    text = (text_of(node) or "").strip()
    try:
        return json.loads(text) if text.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _objects(document: Any) -> Iterator[dict[str, Any]]:
    pending = [document]
    for part in pending:
        if type(part) is dict:
            yield part
            pending += part.values()
        elif type(part) is list:
            pending += part


def _fixes_its_text(script: Script, node: Node) -> bool:
    """The result of a call whose whole job is to write just this text."""
    if node[0] != n.CALL:
        return False
    if _sets_layout(node):
        return True
    if _is_serialised(script, node):
        return any(keyword in ("cls", "default") for keyword, _ in node[4])
    return bool(_WRITES_TEXT.search(" ".join(words_in(last_name(node[2])))))


def _given(script: Script) -> Iterator[Node]:
    """Each text that is handed over, alone or in a container, other than to be parsed."""
    own = [call for call in script.calls if last_name(call[2]) in ("loads", *_TEXT_FUNCTIONS)]
    kept = {each[1] for call in own for each in call[3]}
    pending = [each for each in inputs.handed_over(script) if each[1] not in kept]
    seen = set()
    for node in pending:
        for each in _texts(script, node):
            if id(each) in seen:
                continue
            seen.add(id(each))
            if each[0] == n.DICT:
                pending += [value for _, value in each[2]]
            elif each[0] in (n.LIST, n.TUPLE):
                pending += each[2]
            else:
                yield each


def _is_handed_in(script: Script, document: Node) -> bool:
    given = list(_given(script))
    if any(shape(each) == shape(document) for each in given):
        return True
    keys = [key for each in _objects(_parsed(document)) for key in each]
    if not keys:
        return False
    # It may also be handed in as part of a longer text, or quoted.
    others = [each for each in script.nodes if _parsed(each) is None]
    is_embedded = any(
        all(f'"{key}"' in unquote(text).replace("\\", "") for key in keys)
        for text in filter(None, map(text_of, (*given, *others)))
    )
    return is_embedded or script.frame.world.cell(_cell(script, document)) is not None


def _is_about_text(script: Script) -> bool:
    words = words_in(f"{script.path.rpartition('/')[2]} {script.key}")
    return any(map(_ABOUT_TEXT.fullmatch, words))
