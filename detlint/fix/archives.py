"""Fixes for the time in a gzip header."""

from typing import Final

import libcst as cst

from detlint.fix.document import Document
from detlint.fix.edits import Edit, Fix
from detlint.fix.proof import Gap
from detlint.fix.values import is_file_name
from detlint.lower.literals import text_value

_TITLE: Final = "Pin the gzip header's time with mtime=0"
_POSITION_OF_MTIME: Final = 4  # in GzipFile
_BINARY_WRITE_MODES: Final = ("w", "wb", "a", "ab", "x", "xb")


def fix_archive_timestamp(document: Document, place: cst.CSTNode) -> Fix | None:
    if type(place) is not cst.Call or not place.args or any(each.star for each in place.args):
        return None
    callee = document.callee(place)
    keywords = {each.keyword.value: each.value for each in place.args if each.keyword}
    positional = [each.value for each in place.args if not each.keyword]
    if callee == "gzip.open":
        return _use_gzip_file(document, place, positional, keywords)
    if callee not in ("gzip.GzipFile", "gzip.compress"):
        return None
    given = keywords.get("mtime") or next(iter(positional[_POSITION_OF_MTIME:]), None)
    if given is None:
        edit = _add_mtime(document, place)
        return Fix(_TITLE, (edit,)) if edit else None
    if type(given) is cst.Name and given.value == "None":
        return Fix(_TITLE, (document.replace(*document.extent(given), "0"),))
    return None


def _use_gzip_file(
    document: Document,
    call: cst.Call,
    positional: list[cst.BaseExpression],
    keywords: dict[str, cst.BaseExpression],
) -> Fix | None:
    """`gzip.open` takes no `mtime`. Given a file's name and a binary mode, it is `GzipFile`."""
    shared = ("filename", "mode", "compresslevel")
    if type(call.func) is not cst.Attribute or call.func.attr.value != "open":
        return None
    if len(positional) > len(shared) or any(keyword not in shared for keyword in keywords):
        return None
    arguments = dict(zip(shared, positional, strict=False)) | keywords
    if "mode" not in arguments or text_value(arguments["mode"]) not in _BINARY_WRITE_MODES:
        return None
    name = arguments.get("filename")
    if name is None or not is_file_name(document, name, trusting=True):
        return None
    risk = "" if is_file_name(document, name, trusting=False) else Gap.FILE_NAME.value
    end = document.extent(call.func)[1]
    edit = _add_mtime(document, call)
    renaming = document.replace(end - len("open"), end, "GzipFile")
    return Fix(_TITLE, (renaming, edit), risk) if edit else None


def _add_mtime(document: Document, call: cst.Call) -> Edit | None:
    last = call.args[-1].value
    if type(last) is cst.GeneratorExp and not last.lpar:
        return None
    return document.insert(document.grouped_end(last), ", mtime=0")
