"""Whether running some code can do more than compute, print, read files and fill containers."""

from typing import Final

import libcst as cst

from detlint.fix import functions
from detlint.fix.document import Document
from detlint.lower.literals import text_value
from detlint.lower.syntax import children

_PURE_BUILTINS: Final = frozenset(
    {
        *("str", "repr", "format", "ascii", "bytes", "int", "float", "bool", "len", "abs", "round"),
        *("hash", "ord", "chr", "hex", "isinstance", "range"),
    }
)
_KEEPING_THE_TREE: Final = _PURE_BUILTINS | {
    *("print", "list", "tuple", "set", "frozenset", "dict", "enumerate", "zip", "reversed"),
    "itertools.chain",
    *("sum", "any", "all", "os.fspath", "os.stat", "os.lstat", "os.listdir", "pathlib.Path"),
    *("sys.stdout.write", "sys.stderr.write"),
}
_CALLING_AN_ARGUMENT: Final = ("map", "filter", "sorted", "min", "max")
_MODULES_KEEPING_THE_TREE: Final = ("os.path.", "json.", "hashlib.", "re.", "fnmatch.", "math.")
# Without `replace`, `remove` and `copy`, which on a path or a connection change files.
_METHODS_KEEPING_THE_TREE: Final = {*dir(str), *dir(bytes), *dir(list), *dir(dict), *dir(set)} - {
    *("replace", "remove", "copy", "clear")
} | {
    *("read_text", "read_bytes", "stat", "lstat", "exists", "is_file", "is_dir", "is_symlink"),
    *("relative_to", "as_posix", "resolve", "absolute", "with_suffix", "with_name", "match"),
    *("read", "readline", "readlines", "writerow", "digest", "hexdigest"),
}


def is_pure(document: Document, node: cst.CSTNode) -> bool:
    """Whether an expression only computes, with builtins and the methods of strings."""
    for each in document.walk(node):
        if isinstance(each, (cst.Yield, cst.Await, cst.NamedExpr)):
            return False
        if type(each) is cst.Call and document.callee(each) not in _PURE_BUILTINS:
            method = each.func.attr.value if type(each.func) is cst.Attribute else ""
            if not hasattr(str, method) or document.defines(method) or document.callee(each):
                return False
    return True


def keeps_the_tree(document: Document, node: cst.CSTNode, besides: set[cst.CSTNode]) -> bool:
    """Whether it surely makes, moves and deletes no file, and hands control to nothing unknown."""
    pending, seen = [node], set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, (cst.Yield, cst.Await, cst.Asynchronous, cst.Decorator, cst.Del)):
            return False
        if type(node) is cst.Call and node not in besides:
            if function := functions.function_called(document, node):
                pending.append(function)
            elif not _is_harmless_call(document, node):
                return False
        elif type(node) is cst.Attribute:  # it may be a property
            pending += document.definitions(node.attr.value)
        elif type(node) is cst.WithItem and type(node.item) is not cst.Call:
            return False
        pending += children(node)
    return True


def _is_harmless_call(document: Document, call: cst.Call) -> bool:
    callee = document.callee(call)
    method = call.func.attr.value if type(call.func) is cst.Attribute else None
    if callee == "open" or (callee is None and method == "open"):
        return _opens_to_read(call, position=1 if callee else 0)
    if callee in _CALLING_AN_ARGUMENT:
        called = [a.value for a in call.args if a.keyword and a.keyword.value == "key"]
        called += [a.value for a in call.args[:1] if callee in ("map", "filter")]
        return all(type(f) is cst.Lambda or _is_harmless(document.full_name(f)) for f in called)
    if callee is not None:
        return _is_harmless(callee)
    if method == "replace":
        return len(call.args) > 1 and not document.defines(method)
    return method in _METHODS_KEEPING_THE_TREE and not document.defines(method or "")


def _is_harmless(callee: str | None) -> bool:
    return callee in _KEEPING_THE_TREE or (callee or "").startswith(_MODULES_KEEPING_THE_TREE)


def _opens_to_read(call: cst.Call, position: int) -> bool:
    modes = [
        each.value
        for index, each in enumerate(call.args)
        if (each.keyword.value == "mode" if each.keyword else index == position)
    ]
    is_plain = not any(each.star for each in call.args)
    return is_plain and all(text_value(mode) in ("r", "rb", "rt") for mode in modes)
