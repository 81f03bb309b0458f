"""The rest of the project, as text. A mention there is enough to end a proof."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from detlint.ir.module import Span
from detlint.source import split_lines

Line = tuple[str, int]  # a path and a line's number


class Surroundings:
    """Paths are POSIX, relative to the project. By default, the file is a script on its own."""

    def __init__(
        self,
        path: str = "main.py",
        texts: Mapping[str, str] | None = None,
        allowed: Collection[Span] = (),
        will_be_fixed: Callable[[Line], bool] = lambda line: False,
    ) -> None:
        self.allowed = allowed  # places in this file whose findings must stay
        self.relied_on: set[Line] = set()  # of other files, for the same run to fix too
        self._will_be_fixed = will_be_fixed
        self._path = PurePosixPath(path)
        self._others = {name: text for name, text in (texts or {}).items() if name != path}
        self._neighbours: dict[str, str] | None = None
        self._matches: dict[str, bool] = {}
        folders = (folder / "__init__.py" for folder in self._path.parents)
        self.is_in_package = any(name == path or name in self._others for name in map(str, folders))

    def has(self, pattern: str) -> bool:
        if pattern not in self._matches:
            self._matches[pattern] = any(map(re.compile(pattern).search, self._others.values()))
        return self._matches[pattern]

    def mentions(self, name: str) -> bool:
        word = re.compile(rf"\b{re.escape(name)}\b")
        return any(name in text and word.search(text) for text in self._others.values())

    def may_import(self, name: str) -> bool:
        """Whether another file may use this module's variable or function."""
        return self.is_imported and self.mentions(name)

    @property
    def is_imported(self) -> bool:
        return bool(self._importers)

    def in_neighbours(self, pattern: str, own_text: str, *, unless_sorted: bool) -> list[str]:
        """The matches in the files that import this one, or that it imports."""
        matches = []
        if self._neighbours is None:
            self._neighbours = {
                name: text
                for name, text in self._others.items()
                if name in self._importers or _imports(own_text, PurePosixPath(name))
            }
        for name, text in self._neighbours.items():
            for found in re.finditer(pattern, text):
                line = name, len(split_lines(text[: found.start() + 1]))
                if unless_sorted and self._will_be_fixed(line):
                    self.relied_on.add(line)
                else:
                    matches.append(found[0])
        return matches

    @cached_property
    def _importers(self) -> set[str]:
        return {
            name
            for name, text in self._others.items()
            if _imports(text, self._path)
            or re.search(r"\b(?:from|import) __main__\b", text)
            or (self._path.stem == "__init__" and self._path.parent in PurePosixPath(name).parents)
        }


def _imports(text: str, module: PurePosixPath) -> bool:
    stem = module.parent.name if module.stem == "__init__" else module.stem
    statement = r"\b(?:(?:from|import|import_module|__import__)\b(?:\\\n|.)*|import\s*\([^)]*)"
    name = re.escape(stem)
    return stem in text and bool(re.search(rf"{statement}\b{name}\b|\.{name}\.", text))
