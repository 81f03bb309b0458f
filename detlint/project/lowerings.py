"""The lowered form of each content: from memory, from the cache, or else from a worker."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Final

from detlint.batching import batches
from detlint.ir.module import Module, decode_module, module_from, plain_module
from detlint.project.cache import Cache, lowering_key
from detlint.project.worker import Lowered, Refusal

if TYPE_CHECKING:
    from detlint.project.pool import Pool

_MOST_RECENT: Final = 0.1  # of all files
_FEW_FILES: Final = 20
_FILES_IN_A_PART: Final = 500


class Lowerings:
    """Keyed by digest. One content is always the same object, which tells that it is unchanged."""

    def __init__(self, cache: Cache | None, jobs: int | None, resident: bool) -> None:
        self.known: dict[bytes, Module | Refusal] = {}
        self._cache = cache
        self._jobs = jobs
        self._resident = resident
        self._pool: Pool | None = None
        self._in_main_record: set[bytes] = set()

    def lower(self, contents: Mapping[bytes, bytes | str]) -> tuple[int, Iterator[int]]:
        """Start on those that are not known. Returns their number, and a count of those done."""
        if self._pool is None:
            from detlint.project.pool import Pool

            self._pool = Pool(self._jobs)
            if contents:
                self._pool.warm_up()  # importing libcst is the longest step after a small edit
            if self._cache:
                self._read_cache(self._cache)
        missing = {key: data for key, data in contents.items() if key not in self.known}
        return len(missing), self._received(self._pool, self._pool.lower(missing))

    def keep_only(self, keys: Iterable[bytes]) -> None:
        self.known = {key: self.known[key] for key in keys}

    def save(self, keys: Iterable[bytes]) -> None:
        """A few edited files go in a record of their own, which spares rewriting the large one."""
        assert self._cache
        known = self.known
        wanted = {k: each for k in keys if isinstance(each := known[k], Module) or each[3]}
        recent = {key: each for key, each in wanted.items() if key not in self._in_main_record}
        if len(recent) > len(wanted) * _MOST_RECENT:
            self._cache.write_parts("modules", lowering_key(), _plain(wanted))
            self._in_main_record, recent = set(wanted), {}
        self._cache.write_parts("recent-modules", lowering_key(), _plain(recent))

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _received(self, pool: "Pool", results: Iterator[tuple[bytes, Lowered]]) -> Iterator[int]:
        done = 0
        for done, (key, lowered) in enumerate(results, 1):
            self.known[key] = decode_module(lowered) if isinstance(lowered, bytes) else lowered
            yield done
        # One stays for the next edit, or for the past, unless a long analysis needs the memory.
        pool.shrink(keep=int(self._resident or 0 < done <= _FEW_FILES))

    def _read_cache(self, cache: Cache) -> None:
        for name in ("modules", "recent-modules"):
            with suppress(TypeError, ValueError, AttributeError):
                for modules, refusals in cache.read_parts(name, lowering_key()):
                    self.known |= {key: module_from(each) for key, each in modules.items()}
                    self.known |= refusals
                if name == "modules":
                    self._in_main_record = set(self.known)


def _plain(lowerings: Mapping[bytes, Module | Refusal]) -> Iterator[Any]:
    for batch in batches(lowerings.items(), _FILES_IN_A_PART):
        modules = {key: plain_module(each) for key, each in batch if isinstance(each, Module)}
        yield modules, {key: each for key, each in batch if key not in modules}
