"""Making the last expression of each of a notebook's cells its output."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY, SHOWED_INTS, SHOWED_NOTHING, Module, pack_function
from detlint.ir.nodes import Body, Node
from detlint.notebook import CELL_MARK
from detlint.source import split_lines

_NO_MORE_CODE: Final = re.compile(r"[\s)]*(?:#.*)?\s*")  # a `;` hides the value


def with_cell_outputs(module: Module, text: str) -> Module:
    if not text[: text.find("\n") + 1].endswith(CELL_MARK):
        return module
    lines = split_lines(text)

    def ends_its_cell(site: int) -> bool:
        _, _, line, column = module.span(MODULE_BODY, site)
        for rest in (lines[line - 1][column - 1 :], *lines[line:]):
            if rest.endswith(CELL_MARK):
                break
            if not _NO_MORE_CODE.fullmatch(rest):
                return False
        return True

    def rewritten(body: Body) -> Body:
        result: list[Node] = []
        for node in body:
            if node[0] == n.EXPRESSION and ends_its_cell(site := node[2][1]):
                show = n.ATTRIBUTE, site, (n.IMPORT, site, 0, "IPython.core", None), "displayhook"
                node = n.EXPRESSION, node[1], (n.CALL, site, show, (node[2],), ())
            elif node[0] == n.IF:
                (test, inner), *_ = node[2]
                if lines[module.span(MODULE_BODY, test[1])[0] - 1].endswith(CELL_MARK):
                    result += rewritten(inner)
                    continue
            result.append(node)
        return tuple(result)

    function = module.function(MODULE_BODY)
    body = rewritten(function.body)
    function = function._replace(body=(*body, *_saved_outputs(module, body, lines)))
    return module._replace(code={**module.code, MODULE_BODY: pack_function(function)})


def _saved_outputs(module: Module, body: Body, lines: list[str]) -> Iterator[Node]:
    marks = [number for number, line in enumerate(lines, 1) if line.endswith(CELL_MARK)]
    starts = {each[1]: module.span(MODULE_BODY, each[1])[0] for each in body}
    for word in (SHOWED_NOTHING, SHOWED_INTS):
        sites = [
            s for s, at in starts.items() if word in lines[marks[bisect_right(marks, at) - 1] - 1]
        ]
        if sites:
            site = sites[0]
            yield (
                n.EXPRESSION,
                site,
                (n.TUPLE, site, tuple((n.CONSTANT, site, e) for e in (word, *sites))),
            )
