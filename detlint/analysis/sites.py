"""Which of a project's files make up a Django site, and what that says of a route."""

import re
from functools import cached_property
from typing import Final

from detlint.analysis.problem import Program
from detlint.domain.summary import ASSERTION
from detlint.domain.trail import Route
from detlint.ir.module import is_notebook, path_of
from detlint.ir.templates import is_template_file
from detlint.judge import sites
from detlint.judge.syntax import Syntax
from detlint.names import index
from detlint.rules.doubts import OFF_THE_PAGE

_SERVED_BY: Final = ("asgi.py", "wsgi.py")
_APP_TESTS: Final = "/tests.py::"  # which `startapp` makes
_IN_CLASSES: Final = re.compile(r'\sclass="[^"]*$')


class Sites:
    def __init__(self, program: Program) -> None:
        self._program = program

    def hold(self, identifier: str) -> bool:
        """A script beside a site's packages is no part of it."""
        path = path_of(identifier)
        return path.startswith(self._folders) and self._program.names.finder.in_package(path)

    def doubts_on(self, route: Route, identifier: str, syntax: Syntax) -> int:
        """`identifier` is the function in which the value was seen to get out."""
        if self.hold(identifier):
            is_unseen = route.sink.kind == "network" and self._orders_classes(route)
            is_unseen |= route.sink.evidence != ASSERTION and _APP_TESTS in identifier
            return sites.doubts_on(route, syntax) | OFF_THE_PAGE * is_unseen
        path = path_of(identifier)
        is_a_chore = path.startswith(self._managed) and not is_notebook(path)
        return sites.doubts_on_a_chore(route) if is_a_chore else 0

    def _orders_classes(self, route: Route) -> bool:
        """A browser ignores the order of the names in an element's `class`."""
        (identifier, site), shelf = route.label.place, self._program.shelf
        if shelf is None or not is_template_file(identifier):
            return False
        module, key = self._program.holder(identifier)
        line, column, *_ = module.span(key, site) if module else (0, 0)
        lines = re.split(r"\r\n?|\n", shelf.text(path_of(identifier)) or "")[line - 1 : line]
        return any(_IN_CLASSES.search(each[: column - 1]) for each in lines)

    @cached_property
    def _managed(self) -> tuple[str, ...]:
        """Those with a `manage.py`, where the other scripts are an operator's too."""
        return tuple(each for each in self._folders if f"{each}manage.py" in self._program.modules)

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        """Django's own scripts name the settings with which to serve it, and those its URLs."""
        program = self._program
        servers = [
            path
            for path in program.modules
            if path.rpartition("/")[2] in _SERVED_BY and path not in program.tests
            if any(b"DJANGO_SETTINGS_MODULE" in e for e in program.modules[path].code.values())
        ]
        uses_django = "django" in program.names.answer((index.PACKAGES,))
        settings = program.names.answer((index.BINDERS, "ROOT_URLCONF")) if uses_django else ()
        return tuple(sorted(map(self._import_root, (*servers, *settings))))

    def _import_root(self, path: str) -> str:
        """An example site in a library's repository leaves the library out."""
        folders = path.split("/")[:-2]
        while folders and "/".join([*folders, "__init__.py"]) in self._program.modules:
            folders.pop()
        return "".join(f"{each}/" for each in folders)
