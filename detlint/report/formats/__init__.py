"""The output formats. Each module has a `render(report)`, and is imported only when chosen."""

from collections.abc import Sequence
from importlib import import_module
from typing import Final, NamedTuple

from detlint.report.wording import Reported

_MODULES: Final = {
    "text": "text",
    "full": "full",
    "grouped": "grouped",
    "json": "document",
    "lsp": "diagnostics",
    "sarif": "sarif",
    "github": "github",
    "gitlab": "gitlab",
    "junit": "junit",
    "html": "html",
}
FORMATS: Final = tuple(_MODULES)


class Report(NamedTuple):
    reported: Sequence[Reported]
    meta: dict[str, object] | None = None
    colour: bool = False
    summary: str = ""


def render(format_name: str, report: Report) -> str:
    text: str = import_module(f"{__name__}.{_MODULES[format_name]}").render(report)
    return text
