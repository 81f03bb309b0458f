"""Making the last expression of each of a notebook's cells its output."""

import marshal
import re
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY, Module
from detlint.ir.nodes import Body, Node
from detlint.notebook import CELL_MARK
from detlint.source import split_lines

_CANONICAL_MARSHAL: Final = 2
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
    function = function._replace(body=rewritten(function.body))
    packed = marshal.dumps(tuple(function), _CANONICAL_MARSHAL)
    return module._replace(code={**module.code, MODULE_BODY: packed})
