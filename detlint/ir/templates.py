"""Templates as the analysis sees them: modules that are lowered once something renders them.

A template has a function for its body and one for each macro and block. A function's parameters
are the variables that it reads, and last comes SCOPE. It returns the text that it makes. A part's
id is "path::<template DIALECT>part", where the path of a template in a string holds that string.
"""

from typing import Any, Final, Protocol

from detlint.ir.module import Module

BODY: Final = ""
MACRO: Final = "macro "  # before its name
BLOCK: Final = "block "
# The environment and the blocks. As a `**` parameter also every variable, for other templates.
SCOPE: Final = "<scope>"
# What tags and filters are lowered to calls of. Their models are in templates.toml.
TAGS: Final = "jinja2.lowered"
FILTERS: Final = "jinja2.lowered.filters"

JINJA: Final = "jinja"
DJANGO: Final = "django"
# A question for the solver: name, the file that asks, and the loader's folder or "". The answer
# is the paths that it may mean.
TEMPLATES_NAMED: Final = "templates named"
ANY_TEXT: Final = "\0"  # in a name, for a part that is computed

_MARK: Final = "::<template "
_LITERAL: Final = "<text>"


class Shelf(Protocol):
    def find(self, name: str, asker: str, folder: str) -> tuple[str, ...]: ...

    def text(self, path: str) -> str | None: ...

    def module(self, path: str, dialect: str) -> Module | None:
        """None if it does not parse."""


def part_id(path: str, dialect: str, part: str = BODY) -> str:
    return f"{path}{_MARK}{dialect}>{part}"


def split_id(identifier: str) -> tuple[str, str, str]:
    """The path, dialect and part."""
    path, _, key = identifier.rpartition(_MARK)
    dialect, _, part = key.partition(">")
    return path, dialect, part


def is_template(identifier: str) -> bool:
    return _MARK in identifier


def is_about_templates(question: Any) -> bool:
    """Its answer can change though no module has."""
    return question[0] == TEMPLATES_NAMED or (question[0] == "code" and _MARK in question[1])


def is_literal(identifier_or_path: str) -> bool:
    return identifier_or_path.startswith(_LITERAL)


def is_template_file(identifier: str) -> bool:
    return _MARK in identifier and not identifier.startswith(_LITERAL)


def literal_path(text: str) -> str:
    return _LITERAL + _packed(text)


def literal_text(path: str) -> str:
    return _unpacked(path.removeprefix(_LITERAL))


def jinja_with(delimiters: dict[str, str]) -> str:
    """The dialect of an environment with these keywords."""
    return " ".join([JINJA, *[f"{key}={_packed(delimiters[key])}" for key in sorted(delimiters)]])


def delimiters_of(dialect: str) -> dict[str, str]:
    pairs = [word.partition("=") for word in dialect.split()[1:]]
    return {key: _unpacked(text) for key, _, text in pairs}


def _packed(text: str) -> str:
    """Free of the characters that ids are split at."""
    return text.encode("utf-8", "surrogatepass").hex()


def _unpacked(text: str) -> str:
    return bytes.fromhex(text).decode("utf-8", "surrogatepass")
