"""Which of a project's packages make up a Django site."""

from functools import cached_property
from typing import Final

from detlint.analysis.problem import Program
from detlint.ir.module import path_of
from detlint.names import index

_SERVED_BY: Final = ("asgi.py", "wsgi.py")


class Sites:
    def __init__(self, program: Program) -> None:
        self._program = program

    def hold(self, identifier: str) -> bool:
        """A script beside a site's packages is no part of it."""
        path = path_of(identifier)
        return path.startswith(self._folders) and self._program.names.finder.in_package(path)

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
