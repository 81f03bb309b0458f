"""Following an allowlist entry through the renaming of a function that it names.

Entries hold names only. A name that the project no longer defines is taken for the old name of one
new function, if the two share their own name or the place where they are defined.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from detlint.causes import Options


class Definitions:
    """The functions and classes of a project, given the keys of each file's code."""

    def __init__(self, keys: Mapping[str, tuple[str, ...]], options: Options) -> None:
        self._keys = keys
        self._options = options

    def has(self, dotted_name: str) -> bool:
        parts = dotted_name.split(".")
        return any(
            end == len(parts) or self.has_in_file(path, ".".join(parts[end:]))
            for end in range(1, len(parts) + 1)
            for path in self._modules.get(".".join(parts[:end]), ())
        )

    def has_in_file(self, path: str, function: str) -> bool:
        keys = self._keys.get(path, ())
        return function in keys or any(re.sub(r"#\d+|\.<\w+>", "", key) == function for key in keys)

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        from detlint.names.modules import ModuleFinder

        finder = ModuleFinder(self._keys, self._options.import_roots, self._options.root_name)
        modules: dict[str, list[str]] = {}
        for path in self._keys:
            modules.setdefault(finder.dotted_name(path), []).append(path)
        return modules


def old_names(
    new: Iterable[str], gone: Iterable[str], known: Mapping[str, str]
) -> dict[str, str] | None:
    """`known` with a different old name for each new one; None if there are too few."""
    pairs = dict(known)
    free = sorted(set(gone) - set(known.values()))
    for part in (2, 0):  # its own name, then its module or class
        for name in sorted(set(new) - set(pairs)):
            alike = (old for old in free if old.rpartition(".")[part] == name.rpartition(".")[part])
            if old := next(alike, None):
                pairs[name] = old
                free.remove(old)
    return pairs if set(new) <= set(pairs) else None
