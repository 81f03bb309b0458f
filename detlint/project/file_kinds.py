"""Telling the files that hold Python code from the rest."""

import os
import re
from contextlib import suppress
from typing import Final

_SUFFIXES: Final = (".py", ".pyw", ".pyt", ".tac", ".wsgi", ".ipynb")
# A script's backup or template has its first line and often its mode.
_COPIES: Final = ("~", ".bak", ".orig", ".rej", ".in", ".j2", ".jinja", ".jinja2", ".tmpl", "tpl")
_TEMPLATES: Final = (".j2", ".jinja", ".jinja2")  # whatever their delimiters
_SHEBANG: Final = re.compile(
    rb"(?:\xef\xbb\xbf)?#![^\r\n#]*?\b(?:(?:python|pypy)[\d.]*[a-z]?|uv[ \t]+run)(?![^\s\"'])"
)
_PLACEHOLDER: Final = re.compile(r"\{\{.*\}\}|\{%.*%\}")
MAX_TEMPLATE_BYTES: Final = 1_000_000
FIRST_BYTES: Final = 256  # as much of a first line as Linux reads


def has_python_suffix(name: str) -> bool:
    # The prefixes mark Emacs's locks and macOS's resource forks.
    return name.lower().endswith(_SUFFIXES) and not name.startswith((".#", "._"))


def may_be_script(name: str, is_executable: bool) -> bool:
    is_copy = name.endswith(_COPIES) or name.startswith(("#", ".#", "._"))
    return (is_executable or "." not in name.lstrip(".")) and not is_copy


def starts_like_script(content: bytes) -> bool:
    return _SHEBANG.match(content[:FIRST_BYTES]) is not None


def is_scaffolding(path: str) -> bool:
    """Under a name such as `{{ project }}`, a file need not be Python until it is filled in."""
    return _PLACEHOLDER.search(path) is not None


def is_unfilled(name: str, content: bytes | str) -> bool:
    """A generator's template for Python code, which is named like the file that it makes."""
    text = content if isinstance(content, str) else content.decode("latin-1")
    return "templates" in name.split("/")[:-1] and _PLACEHOLDER.search(text) is not None


def holds_tags(text: str) -> bool:
    return "{{" in text or "{%" in text


def is_template(path: str, text: str | None = None) -> bool:
    """Whether a file that is named is there to be rendered, not to be parsed as Python."""
    name = os.path.basename(path)
    if "." not in name.lstrip(".") or name.endswith(".pyi") or is_python(path):
        return False
    if text is None and not name.endswith(_TEMPLATES) and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as stream:
            text = stream.read(MAX_TEMPLATE_BYTES).decode("latin-1")
    return name.endswith(_TEMPLATES) or holds_tags(text or "")


def is_python(path: str) -> bool:
    name = os.path.basename(path)
    if has_python_suffix(name):
        return True
    if not (may_be_script(name, os.access(path, os.X_OK)) and os.path.isfile(path)):
        return False
    try:
        with open(path, "rb") as stream:
            return starts_like_script(stream.read(FIRST_BYTES))
    except OSError:
        return False
