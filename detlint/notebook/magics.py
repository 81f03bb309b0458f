"""Hiding IPython's own syntax from the parser, without moving any Python code."""

import ast
import re
import warnings
from keyword import iskeyword
from textwrap import dedent
from typing import Final

from detlint.source import split_lines

_CELL_MAGIC: Final = re.compile(r"(?:\s*#.*[\r\n])*\s*%%(\w*)")
_RUNS_ITS_CELL: Final = ("capture", "debug", "prun", "time", "timeit")
# These work without their `%`, where the line would not be Python.
_AUTOMAGIC: Final = (
    r"(?:cat|cd|conda|cp|env|history|ll|load|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|pwd|pylab"
    r"|reload_ext|rm|rmdir|run|time|timeit|uv|who|whos)[ \t]+(?!(?:and|if|in|is|not|or)\b)"
    r"(?:[\w~$\"']|-[-A-Za-z]|\.\.|\.?/[\w.]|\.\s*$)"
)
_ESCAPED: Final = re.compile(rf"([ \t]*)(?:[%!?,;/]|{_AUTOMAGIC}|[\w.*\[\]()]+[ \t]*\?\??\s*$)")
_CAPTURED: Final = re.compile(r"([ \t]*[\w.,()\[\]'\"* \t]+=[ \t]*)[%!](?!=)")
# What follows it is one statement, and `pass;` takes as much room.
_TIMED: Final = re.compile(r"([ \t]*)%time(?= +(?!(?:for|while|with|if|try)\b)[\w(\[{])")
_RUN: Final = re.compile(r"%run +(?:-i +)?(?:\./)?((?:[^\W\d]\w*/)*[^\W\d]\w*)\.(py|ipynb)\s*$")
_TOKEN: Final = re.compile(r"""\\.|\"\"\"|'''|["'#()\[\]{}]""", re.DOTALL)


def masked(cell: str) -> str:
    magic = _CELL_MAGIC.match(cell)
    lines = split_lines(cell)
    if magic and magic[1] not in _RUNS_ITS_CELL:
        return "\n" * len(lines)
    result, previous = [], ""
    code, hidden = _Scanner(), _Scanner()
    for line in lines:
        text = line.rstrip("\r\n")
        is_wrapped = previous.endswith((",", "(", "[", "{")) and text[:1].isspace()
        if hidden.is_open and (is_wrapped or previous.endswith("\\")):
            shown = ""  # a magic goes on
        else:
            shown, hidden = text if code.is_open else _as_python(text), _Scanner()
        if shown != text and "pass;" not in shown:
            hidden.read(text)
        code.read(shown)
        previous = text
        result.append(shown + "\n")
    return "".join(result)


def is_python(cell: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(dedent(masked(cell)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _as_python(line: str) -> str:
    if line.lstrip().startswith("%%"):
        return ""
    if timed := _TIMED.match(line):
        return f"{timed[1]}pass;{line[timed.end() :]}"
    if (run := _RUN.match(line)) and not any(map(iskeyword, run[1].split("/"))):
        return f"from {run[1].replace('/', '.')}{'_ipynb' * (run[2] == 'ipynb')} import *"
    if escaped := _ESCAPED.match(line):
        return f"{escaped[1]}pass"
    if (captured := _CAPTURED.match(line)) and _is_whole(captured[1]):
        return f"{captured[1]}..."
    return line


def _is_whole(start: str) -> bool:
    """It does not end inside a string or a bracket, as `title("R = ` does."""
    scanner = _Scanner()
    scanner.read(start + "\\")  # so that a string stays open
    return not scanner.is_inside


class _Scanner:
    """Tells whether the next line goes on with a statement, where `%` and `!=` are Python's."""

    def __init__(self) -> None:
        self.is_open = False
        self._quote = ""
        self._depth = 0

    @property
    def is_inside(self) -> bool:
        return bool(self._quote or self._depth)

    def read(self, line: str) -> None:
        is_joined = line.endswith("\\")
        for token in _TOKEN.findall(line):
            if self._quote:
                closes = token == self._quote or token == self._quote * 3
                self._quote = "" if closes else self._quote
            elif token == "#":
                is_joined = False
                break
            elif token[0] in "\"'":
                self._quote = token
            else:
                self._depth = max(self._depth + (token in "([{") - (token in ")]}"), 0)
        if len(self._quote) == 1 and not is_joined:
            self._quote = ""
        self.is_open = self.is_inside or is_joined
