"""Say why a file does not parse, and where."""

import re
import warnings
from typing import Final

import libcst as cst

from detlint.source import UnreadableSource

_PYTHON_2: Final = (
    (r"""(?:^|[:;])\s*print(?:\s+[\w\[{]|\s*["'])""", "the print statement"),
    (r"""(?:^|[:;])\s*exec(?:\s+\w|\s*["'])""", "the exec statement"),
    (r"(?:^|[:;])\s*raise\s+[\w.]+\s*,", "`raise` with a comma"),
    (r"\bdef\s+\w+\s*\((?:[\w\s]+,)*\s*\(", "a tuple parameter"),
)
# These could also be in a string on that line, so they must touch the error.
_PYTHON_2_TOKENS: Final = (
    (r"(?<!`)`[^`]+`", "backticks"),
    (r"<>", "the <> operator"),
    (r"\b0[0-7]+\b", "an octal number without 0o"),
    (r"\b(?:\d+|0[xX][\da-fA-F]+)[lL]\b", "a number that ends in L"),
    (r"""(?i)\bur["']""", "a ur string"),
)
_PARSER_DETAILS: Final = re.compile(
    r"^(?:parser error|tokenizer error|unsupported syntax on line \d+): | at byte range \d+\.\.\d+$"
)


def explain(text: str, error: BaseException) -> UnreadableSource:
    if isinstance(error, cst.ParserSyntaxError):
        message = _PARSER_DETAILS.sub("", error.message)
        line, column = error.raw_line, error.raw_column + 1
        is_placed = "at byte range" in error.message
    else:
        message, line, column, is_placed = str(error) or type(error).__name__, 1, 1, False
    if not is_placed and (native := _native_error(text)):
        message, line, column = native.msg, native.lineno or 1, native.offset or 1
    elif not is_placed and (named := re.search(r"syntax on line (\d+)", str(error))):
        line, column = int(named[1]), 1

    lines = text.removesuffix("\n").split("\n")
    if line > len(lines):  # at the end of the file
        line, column = len(lines), len(lines[-1]) + 1
    if construct := _python_2_construct(lines[line - 1], column - 1):
        reason = f"this is Python 2 ({construct}); only Python 3 is read"
    else:
        message = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
        reason = f"syntax error: {message[:1].lower()}{message[1:]}"
    return UnreadableSource(reason, line, max(column, 1))


def _native_error(text: str) -> SyntaxError | None:
    """The running Python's complaint. It may not know newer syntax, so it is a last resort."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text, "<source>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _python_2_construct(line: str, index: int) -> str | None:
    for pattern, name in _PYTHON_2:
        if any(found.start() <= index for found in re.finditer(pattern, line)):
            return name
    for pattern, name in _PYTHON_2_TOKENS:
        if any(found.start() <= index <= found.end() for found in re.finditer(pattern, line)):
            return name
    return None
