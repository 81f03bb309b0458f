"""The .gitignore files that bear on a folder."""

import os
from contextlib import suppress
from typing import NamedTuple

from detlint.config.files import find_repository, folders_upwards
from detlint.config.paths import relative
from detlint.config.patterns import Patterns


class Ignores(NamedTuple):
    files: tuple[tuple[str, Patterns], ...] = ()  # with their folders, innermost first

    def entering(self, folder: str) -> "Ignores":
        try:
            with open(os.path.join(folder, ".gitignore"), "rb") as stream:
                lines = stream.read().decode("utf-8-sig", "surrogateescape").splitlines()
        except OSError:
            return self
        return Ignores(((folder, _valid_patterns(lines)), *self.files))

    def hide(self, path: str, is_folder: bool) -> bool:
        for folder, patterns in self.files:
            verdict = patterns.verdict(relative(path, folder) + "/" * is_folder)
            if verdict is not None:
                return verdict
        return False


def _valid_patterns(lines: list[str]) -> Patterns:
    with suppress(ValueError):
        return Patterns(lines)
    valid = []  # git passes over a line that it cannot use
    for line in lines:
        with suppress(ValueError):
            Patterns([line])
            valid.append(line)
    return Patterns(valid)


def ignores_above(start: str, root: str) -> Ignores:
    """Those from the top of the repository, or else of the project, down to above `start`.

    A folder that is asked for by name is checked even if git ignores it.
    """
    chain = list(folders_upwards(start))
    repository = find_repository(start) or root
    above = chain[1 : chain.index(repository) + 1] if repository in chain else chain[1:]
    ignores = Ignores()
    for folder in reversed(above):
        ignores = ignores.entering(folder)
    return Ignores() if ignores.hide(start, is_folder=True) else ignores
