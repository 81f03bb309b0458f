"""Sort the lists that `os.walk` and its like hand to their loop."""

import re
from itertools import chain, count
from typing import Final

import libcst as cst

from detlint.fix.document import Document
from detlint.fix.edits import Edit, Fix

# From a header's colon: the rest of its line, then the indentation of the first statement.
_BLOCK_OPENING: Final = re.compile(
    r"([^\n\\#]*(?:#[^\n]*)?\n)(?:[ \t\f]*(?:#[^\n]*)?\n)*([ \t\f]*)"
)


def fix_walk(document: Document, call: cst.Call, direction: int) -> Fix | None:
    """`direction` is the position of the argument that says whether the walk is top-down.

    A walk that is sorted already gets a fix with no edits.
    """
    for position, argument in enumerate(call.args):
        keyword = argument.keyword.value if argument.keyword else None
        sets_direction = keyword in ("topdown", "top_down") if keyword else position == direction
        is_true = type(argument.value) is cst.Name and argument.value.value == "True"
        # Bottom-up, the folders have been visited by the time that the loop sees their list.
        if argument.star or (sets_direction and not is_true):
            return None
    outer = document.call_taking(call)
    walked = (
        outer if outer and document.callee(outer) == "sorted" and len(outer.args) == 1 else call
    )
    loop = document.parent(walked)
    if type(loop) is not cst.For or loop.asynchronous:
        return None
    elements = loop.target.elements if isinstance(loop.target, (cst.Tuple, cst.List)) else ()
    targets = [e.value for e in elements if type(e) is cst.Element and type(e.value) is cst.Name]
    if len(targets) != len(elements) or len(targets) < 3:
        return None

    edits: list[Edit] = []
    sorts = []
    for position, stem in ((1, "dirnames"), (2, "filenames")):
        target, name = targets[position], targets[position].value
        is_overwritten = any(later.value == name for later in targets[position + 1 :])
        if is_overwritten or (name == "_" and not _is_ever_read(document, target)):
            name = _unused_name(document, stem)
            edits.append(document.replace(*document.extent(target), name))
        elif _starts_by_sorting(loop.body, name):
            continue
        sorts.append(f"{name}.sort()")
    title = "Sort the walk's folders and files"
    if not sorts:
        return Fix(title, ())
    opening = _open_block_with(document, loop.body, sorts)
    return Fix(title, (*edits, opening)) if opening else None


def _is_ever_read(document: Document, target: cst.Name) -> bool:
    variable = document.variable(target)
    return variable is None or len(variable.mentions) != len(variable.bindings)


def _unused_name(document: Document, stem: str) -> str:
    names = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in names if not re.search(rf"\b{name}\b", document.text))


def _starts_by_sorting(block: cst.BaseSuite, name: str) -> bool:
    """Whether the first statement to mention `name` is `name.sort()` or `name[:] = sorted(...)`."""
    for line in block.body:
        for statement in line.body if type(line) is cst.SimpleStatementLine else [line]:
            if any(type(n) is cst.Name and n.value == name for n in Document.walk(statement)):
                is_simple = isinstance(statement, (cst.Expr, cst.Assign))
                code = cst.Module([]).code_for_node(statement) if is_simple else ""
                return bool(re.match(rf"{name}(?:\.sort\(\)|\[:\] *= *sorted\((?!.*key=))", code))
    return False


def _open_block_with(document: Document, block: cst.BaseSuite, lines: list[str]) -> Edit | None:
    colon_end = document.block_start(block)
    if type(block) is cst.SimpleStatementSuite:
        return document.insert(colon_end, "".join(f" {line};" for line in lines))
    found = _BLOCK_OPENING.match(document.text, colon_end)
    if found is None or document.text.startswith("\\", found.end()):
        return None
    indentation, line_end = found[2].rpartition("\f")[2], document.line_end(colon_end)
    return document.insert(found.end(1), "".join(indentation + line + line_end for line in lines))
