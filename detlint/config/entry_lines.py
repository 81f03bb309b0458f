"""Where allowlist entries stand in their file, which tomli does not tell."""

import re
from typing import Final

from detlint.config.settings import Settings

# Strings and comments are consumed whole, so that their text is never taken for structure.
_TOKEN: Final = re.compile(
    r"""(?P<header>^[ \t]*\[\[[ \t]*(?:["']?tool["']?\s*\.\s*["']?detlint["']?\s*\.\s*)?"""
    r"""["']?allow["']?[ \t]*\]\])"""
    r"""|(?P<code>(?<![\w-])["']?code["']?[ \t]*=(?=[ \t]*["']DET))"""
    r'''|"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*"'''
    r"""|'''.*?'{3,5}|'[^'\n]*'|\#[^\n]*""",
    re.MULTILINE | re.DOTALL,
)


def entry_lines(settings: Settings) -> list[int]:
    """The line of each entry's header or, for inline tables, of its `code` key."""
    text = settings.text.removeprefix("\ufeff")
    lines: dict[str, list[int]] = {"header": [], "code": []}
    line, position = 1, 0
    for token in _TOKEN.finditer(text):
        if token.lastgroup:
            line += text.count("\n", position, token.start())
            position = token.start()
            lines[token.lastgroup].append(line)
    for found in lines.values():
        if len(found) == len(settings.allow):
            return found
    return [1] * len(settings.allow)
