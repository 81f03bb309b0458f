"""Which member names seem to stand for sets throughout a package, from a glance at its text."""

import re
from typing import Final

from detlint.installed.probing import MAY_MAKE_A_SET
from detlint.installed.sources import Sources, read

_MAX_BYTES: Final = 24_000_000
_MAX_DEFINITIONS: Final = 120
_MEMBER: Final = re.compile(
    rb"\n +(?:(?:async )?def (\w+)\((?:\s*)(?:self|cls)\b|self\.(\w+) *(?::|=(?!=)))"
)
_FIELD: Final = re.compile(rb"\n    (\w+)(?:: [^\n,]*(?:\[[^\n]*)?| = [^\n]*)(?<!,)(?=\n)")
_END: Final = re.compile(rb"\n {0,4}(?:async def|def|class) |\Z")
_SET: Final = re.compile(MAY_MAKE_A_SET.encode())
_TOP_LEVEL: Final = re.compile(rb"\n(?=(?:async def|def|class) )")


def set_names(sources: Sources) -> dict[str, list[str]]:
    """Each such name, and the modules that define it."""
    modules: dict[bytes, list[str]] = {}
    votes: dict[bytes, int] = {}
    room = _MAX_BYTES
    for module in sources.modules():
        file = sources.file(module)
        data = read(file.path).replace(b"\r\n", b"\n") if file else b""
        if (room := room - len(data)) < 0:
            return {}  # the rest might disagree
        for text in _TOP_LEVEL.split(b"\n" + data):
            if not text.startswith(b"class "):
                continue
            for match in (*_MEMBER.finditer(text), *_FIELD.finditer(text)):
                name = match[match.lastindex or 0]
                if name.startswith(b"_"):
                    continue
                if match.re is _MEMBER and match[1]:
                    end = _END.search(text, match.end())
                    stop = end.start() if end else len(text)
                else:
                    stop = text.find(b"\n", match.end()) % (len(text) + 1)
                modules.setdefault(name, []).append(module)
                votes[name] = votes.get(name, 0) + bool(_SET.search(text, match.start(), stop))
    return {
        name.decode(): list(dict.fromkeys(modules[name]))
        for name in sorted(modules)
        if len(modules[name]) <= min(3 * votes[name], _MAX_DEFINITIONS)
    }
