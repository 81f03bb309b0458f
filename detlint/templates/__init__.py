"""Jinja and Django templates to IR. Importing this package imports Jinja, which is slow."""

import re
from functools import lru_cache

from jinja2 import TemplateSyntaxError

from detlint.ir.module import Module
from detlint.ir.templates import DJANGO, delimiters_of
from detlint.templates.django import parse_django
from detlint.templates.jinja import parse_jinja
from detlint.templates.statements import lower_tree


@lru_cache(maxsize=1024)
def lower_template(text: str, dialect: str) -> Module | None:
    """None if it does not parse. Django can be set up to render Jinja, so both are tried."""
    text = re.sub(r"\r\n?", "\n", text)
    for is_django in (True, False) if dialect == DJANGO else (False,):
        try:
            tree = parse_django(text) if is_django else parse_jinja(text, delimiters_of(dialect))
            return lower_tree(tree)
        except (TemplateSyntaxError, RecursionError, ValueError):
            continue
    return None
