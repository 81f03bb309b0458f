"""DET301: JSON compared as text, where only what it says should matter."""

import json
import re
from collections.abc import Iterator
from typing import Any, Final

from detlint.interpret.assertions import equalities
from detlint.interpret.assertions.script import Script, argument, last_name, text_of, words_in
from detlint.interpret.assertions.surroundings import outside_assertions
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of, shape, walk
from detlint.taint import values as v

_GIVEN_CELL: Final = "given json"  # one for each document that a test file hands to other code
_MAX_LENGTH: Final = 100_000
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
_WRITES_TEXT: Final = re.compile(r"dumps?|encode|seriali[sz]e|repr|pformat")


def publish(script: Script) -> None:
    """A document that a test hands in may come back untouched, and then its text does matter."""
    compared = {id(each) for pair in equalities.in_script(script) for each in pair}
    for node in outside_assertions(script.function.body):
        for given in _passed_on(script, node):
            if id(given) not in compared and (text := _document_text(script.resolve(given))):
                script.frame.write((_GIVEN_CELL, script.path, text), v.AN_INT)


def _passed_on(script: Script, node: Node) -> list[Node]:
    if node[0] == n.CALL:
        if _unwrapped_once(node) is not None or last_name(node[2]) == "loads":
            return []
        return [*node[3], *[value for _, value in node[4]]]
    if node[0] == n.DICT:
        return [value for _, value in node[2]]
    if node[0] in (n.LIST, n.TUPLE):
        return list(node[2])
    if node[0] == n.ASSIGN and node[3] and any(name_of(target) is None for target in node[2]):
        return [node[3]]
    return [node[2]] if node[0] in (n.RETURN, n.YIELD) and node[2] else []


def check(script: Script) -> None:
    found = [
        written for written, other in _comparisons(script) if _is_brittle(script, written, other)
    ]
    if found and not _is_about_text(script):
        for node in found:
            script.frame.notices[
                "DET301", script.frame.site(node), "`{}` is JSON compared as text"
            ] = None


def _comparisons(script: Script) -> Iterator[tuple[Node, Node | None]]:
    """What may be JSON, and what it is compared with, if that is written."""
    for first, second in equalities.in_script(script):
        # One finding a comparison, on the expected side where there is a choice.
        is_second = any(_is_json(script, each) for each in _meanings(script, second))
        yield (second, first) if is_second else (first, second)
    for call in script.calls:
        if last_name(call[2]) in _MOCK_CHECKS:
            yield from ((each, None) for each in (*call[3], *[value for _, value in call[4]]))


def _is_brittle(script: Script, written: Node, other: Node | None) -> bool:
    documents = [each for each in _meanings(script, written) if _is_json(script, each)]
    if not documents:
        return False
    if other is not None and any(
        _fixes_its_text(script, each) for each in _meanings(script, other)
    ):
        return False
    return not any(_is_handed_in(script, document) for document in documents)


def _meanings(script: Script, node: Node) -> list[Node]:
    inner = _unwrapped_once(node)
    if inner is not None:
        return _meanings(script, inner)
    return [
        found for meaning in script.meanings(node) for found in (_meanings_of_call(script, meaning))
    ]


def _meanings_of_call(script: Script, node: Node) -> list[Node]:
    while (inner := _unwrapped_once(node)) is not None:
        node = script.resolve(inner)
    return [node]


def _unwrapped_once(node: Node) -> Node | None:
    if node[0] != n.CALL:
        return None
    callee: Node = node[2]
    if callee[0] == n.ATTRIBUTE and callee[3] in _TEXT_METHODS:
        is_plain = all(each[0] == n.CONSTANT and type(each[2]) is str for each in node[3])
        return callee[2] if is_plain else None
    return argument(node, 0) if last_name(callee) in _TEXT_FUNCTIONS else None


def _is_json(script: Script, node: Node) -> bool:
    """A document whose text depends on the order of its keys."""
    if not _is_serialised(script, node):
        text = _document_text(node)
        return text is not None and _has_several_keys(json.loads(text))
    data = argument(node, 0, "obj")
    if data is None or _sets_layout(node):
        return False
    return any(
        part[0] == n.DICT and len(part[2]) > 1
        for each in script.meanings(data)
        for part in walk(each)
    )


def _is_serialised(script: Script, node: Node) -> bool:
    return node[0] == n.CALL and script.external(node[2]) in _SERIALISERS


def _sets_layout(call: Node) -> bool:
    return any(keyword in _LAYOUT_OPTIONS for keyword, _ in call[4])


def _document_text(node: Node) -> str | None:
    while (inner := _unwrapped_once(node)) is not None:
        node = inner
    text = (text_of(node) or "").strip()
    if not text.startswith(("{", "[")) or len(text) > _MAX_LENGTH:
        return None
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return None
    return text


def _has_several_keys(document: Any) -> bool:
    pending = [document]
    for part in pending:
        if type(part) is dict and len(part) > 1:
            return True
        pending += part.values() if type(part) is dict else part if type(part) is list else ()
    return False


def _fixes_its_text(script: Script, node: Node) -> bool:
    """A literal, or the result of a call whose whole job is to write just this text."""
    if node[0] != n.CALL:
        return False
    if _sets_layout(node):
        return True
    if _is_serialised(script, node):
        return any(keyword in ("cls", "default") for keyword, _ in node[4])
    return any(map(_WRITES_TEXT.fullmatch, words_in(last_name(node[2]))))


def _is_handed_in(script: Script, document: Node) -> bool:
    text = _document_text(document)
    if text is not None and script.frame.world.cell((_GIVEN_CELL, script.path, text)):
        return True
    form = shape(document)
    calls = [call for call in script.calls if not _checks(call)]
    return any(
        shape(meaning) == form
        for node in (*outside_assertions(script.function.body), *calls)
        for given in _passed_on(script, node)
        for meaning in _meanings(script, given)
    )


def _checks(call: Node) -> bool:
    return equalities.is_assertion(call)


def _is_about_text(script: Script) -> bool:
    words = words_in(f"{script.path.rpartition('/')[2]} {script.key}")
    return any(map(_ABOUT_TEXT.fullmatch, words))
