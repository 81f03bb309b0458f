"""A project's template files. One is only opened when the analysis asks for it by name."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Final

from detlint.ir.module import Module
from detlint.ir.templates import ANY_TEXT, is_literal, literal_text
from detlint.project.file_kinds import MAX_TEMPLATE_BYTES, holds_tags

_MOST_MEANT: Final = 24  # by one name

# What was asked of a shelf, with the answers: a file's digest, or the paths that a name means.
Loans = Mapping[Any, Any]


class Shelf:
    """As the files were at one moment. Paths are relative to the project's root."""

    def __init__(self, listed: Iterable[str], read: Callable[[str], bytes | str | None]) -> None:
        self.loans: dict[Any, Any] = {}
        self._listed = listed
        self._read = read
        self._texts: dict[str, str | None] = {}

    def find(self, name: str, asker: str, folder: str) -> tuple[str, ...]:
        if (name, asker, folder) not in self.loans:
            self.loans[name, asker, folder] = self._search(name, asker, folder)
        found: tuple[str, ...] = self.loans[name, asker, folder]
        return found

    def module(self, path: str, dialect: str) -> Module | None:
        from detlint.templates import lower_template

        if not is_literal(path):
            self.loans[path] = self._digest(path)
        text = literal_text(path) if is_literal(path) else self.text(path)
        return None if text is None else lower_template(text, dialect)

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            content = self._read(path)
            if content is not None and len(content) > MAX_TEMPLATE_BYTES:
                content = None
            if isinstance(content, bytes):
                content = content.decode("utf-8-sig", "replace")
            self._texts[path] = content
        return self._texts[path]

    def agrees_with(self, loans: Loans) -> bool:
        return all(
            answer == (self._digest(asked) if isinstance(asked, str) else self.find(*asked))
            for asked, answer in loans.items()
        )

    def _digest(self, path: str) -> bytes | None:
        text = self.text(path)
        return None if text is None else hashlib.sha256(ascii(text).encode()).digest()

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in sorted(self._listed):
            paths.setdefault(path.rpartition("/")[2], []).append(path)
        return paths

    def _search(self, name: str, asker: str, folder: str) -> tuple[str, ...]:
        """Where loaders look is only known at run time, so the name is taken as a path's end."""
        name = re.sub(r"^(\.*/)+", "", posixpath.normpath(name))
        pattern = "[^/]+".join(map(re.escape, re.split(f"{ANY_TEXT}+", name)))
        ending = re.compile(rf"(.*/)?({pattern})", re.DOTALL)
        last = name.rpartition("/")[2]
        groups = self._by_name.values() if ANY_TEXT in last else [self._by_name.get(last, [])]
        matches = [found for paths in groups for p in paths if (found := ending.fullmatch(p))]
        if not matches and ANY_TEXT not in name:
            beside = self._beside(name, asker, folder)
            return next(((path,) for path in beside if self.text(path) is not None), ())
        ranks = {each[0]: _fitness(each[1] or "", asker, folder) for each in matches}
        if ANY_TEXT not in name and len(ranks) > 1:  # one of them may be what it was rendered to
            tagged = {p: rank for p, rank in ranks.items() if holds_tags(self.text(p) or "")}
            ranks = {path: (rank[0], path in tagged, *rank[1:]) for path, rank in ranks.items()}
        top = max(ranks.values(), default=())
        best = sorted(path for path, rank in ranks.items() if rank == top)
        return tuple(best) if len(best) <= _MOST_MEANT else ()

    def _beside(self, name: str, asker: str, folder: str) -> Iterable[str]:
        """Where one may lie that is not listed, since it is outside the `src` setting."""
        while asker:
            asker = asker.rpartition("/")[0]
            if not asker.startswith(".."):
                inner = (folder.strip("."), "templates", "")
                yield from (posixpath.join(asker, each, name) for each in inner)


def _fitness(start: str, asker: str, folder: str) -> tuple[int, ...]:
    """Of the folder from which a name would have to be looked up."""
    own = start.split("/")[:-1]
    shared = len(posixpath.commonprefix([own, asker.split("/")[:-1]]))
    return own[-1:] == [folder or "templates"], shared, -len(own)
