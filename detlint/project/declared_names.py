"""Warnings about dotted names in the settings that match nothing, and so change nothing."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property
from typing import Final

from detlint.causes import Options
from detlint.ir.module import Module
from detlint.models import Models
from detlint.names import index

_IMPORT: Final = rb"(?:^|[:;\r\xbf])[ \t]*(?:lazy )?(?:from +|import +(?:[^\n#;]*, *)?)"


def unmatched_names(
    options: Options, modules: Mapping[str, Module], texts: Iterable[bytes | str]
) -> Iterator[tuple[str, str]]:
    """Each such name, and the warning."""
    declared = [
        *(("outputs", name) for name in options.outputs if "." in name),
        *(("sources", name) for name, _ in options.sources),
        *(("sanitizers", name) for name in options.sanitizers),
        *(("unordered-types", name) for name in options.unordered_types),
    ]
    names = _Names(options, modules, texts) if declared else None
    for setting, name in declared:
        if names and not names.matches(name):
            nearest = names.nearest(name)
            hint = f"; the nearest name is {nearest!r}" if nearest else ""
            yield (
                name,
                f"{setting}: {name!r} matches nothing that the project defines or uses{hint}",
            )


class _Names:
    """The project's definitions are known. A library is known only by how the project spells it."""

    def __init__(
        self, options: Options, modules: Mapping[str, Module], texts: Iterable[bytes | str]
    ) -> None:
        self._texts = [t.encode(errors="replace") if isinstance(t, str) else t for t in texts]
        self._models = Models(Options(options.codes))
        outlines = {path: module.outline for path, module in modules.items()}
        self._index = index.NameIndex(outlines, (), options)
        self._defined: set[str] = set()
        for path, module in modules.items():
            prefix = self._index.finder.dotted_name(path)
            for key in (*module.code, *module.outline.classes):
                if "<" not in key and "#" not in key:
                    exported = self._index.answer((index.DECLARED_AS, f"{path}::{key}"))
                    self._defined.update((f"{prefix}.{key}", exported or f"{prefix}.{key}"))

    def matches(self, name: str) -> bool:
        return name in self._defined or (self._is_external(name) and not self._unspelt(name))

    def nearest(self, name: str) -> str | None:
        last = "." + name.rpartition(".")[2]
        if self._is_external(name) and (respelt := self._respelt(name)):
            return _closest(name, [respelt, *self._defined], cutoff=0)
        # The right function under the wrong module is likelier than a slip of the finger.
        namesakes = [other for other in self._defined if other.endswith(last)]
        return _closest(name, namesakes or self._defined, cutoff=0 if namesakes else 0.5)

    def _is_external(self, name: str) -> bool:
        top, *steps = name.split(".")
        module = self._index.finder.find("<settings>", 0, top)
        # A folder with no __init__.py may be one part of a library's namespace.
        while module and module.endswith("/") and steps:
            module = self._index.finder.submodule(module, steps.pop(0))
        return module is None and "." in name

    def _unspelt(self, name: str) -> list[str]:
        """The parts of the name that the project would have to spell to use it, and does not."""
        top, *rest = name.split(".")
        if self._models.function(self._models.canonical(name)):
            return [part for part in rest[-1:] if not self._is_spelt(part)]
        is_imported = top == "builtins" or self._is_spelt(top, after=_IMPORT)
        return [top] * (not is_imported) + [part for part in rest if not self._is_spelt(part)]

    def _is_spelt(self, word: str, after: bytes = rb"(?<!\w)") -> bool:
        spelt = word.encode()
        whole = re.compile(after + spelt + rb"(?!\w)", re.MULTILINE)
        return any(spelt in text and whole.search(text) for text in self._texts)

    def _respelt(self, name: str) -> str | None:
        unspelt = self._unspelt(name)
        parts = [_closest(p, self._words, 0.7) if p in unspelt else p for p in name.split(".")]
        respelt = ".".join(filter(None, parts))
        return respelt if all(parts) and not self._unspelt(respelt) else None

    @cached_property
    def _words(self) -> set[str]:
        words = {word for text in self._texts for word in re.findall(rb"[A-Za-z_]\w*", text)}
        return {word.decode() for word in words}


def _closest(word: str, candidates: Iterable[str], cutoff: float) -> str | None:
    return next(iter(get_close_matches(word, sorted(candidates), 1, cutoff)), None)
