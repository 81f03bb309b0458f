"""What the rest of a package says about a clock, a draw or an id that it lets out."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Final

from detlint.analysis.problem import Program
from detlint.analysis.scripts import Scripts
from detlint.domain.trail import Route
from detlint.explain.memo import Memo
from detlint.ir.module import path_of
from detlint.judge.purpose import is_asked_for
from detlint.rules.doubts import A_HABIT, ON_PURPOSE, PINNED_ELSEWHERE

_HABIT: Final = 3  # places in one package


class Habits:
    def __init__(
        self, program: Program, scripts: Scripts, memo: Memo, routes: Sequence[Route]
    ) -> None:
        self._memo = memo
        self._program = program
        self._scripts = scripts
        places = {route.label.place for route in routes if is_asked_for(route.label)}
        self._sources = Counter(scripts.package_of(path_of(each)) for each, _ in places)
        self._stamped = {route.sink.site for route in routes if route.label.code == "DET206"}
        self._pins_time = cache(self._reads_source_date_epoch)

    def marks(self, route: Route, identifier: str, is_a_site: bool) -> int:
        """`identifier` is the function in which the value was seen to get out."""
        if route.sink.site in self._stamped:  # a site's downloads and backups are not builds
            return ON_PURPOSE * is_a_site
        if not is_asked_for(route.label):
            return 0
        package = self._scripts.package_of(path_of(identifier))
        is_pinned = route.label.code == "DET203" and self._pins_time(package)
        is_a_habit = self._sources[package] >= _HABIT or is_a_site
        return A_HABIT * is_a_habit | PINNED_ELSEWHERE * is_pinned

    def _reads_source_date_epoch(self, package: str) -> bool:
        paths = filter(self._names_source_date_epoch, self._program.modules)
        return package in map(self._scripts.package_of, paths)

    def _names_source_date_epoch(self, path: str) -> bool:
        def search() -> bool:
            self._memo.rests_on(path)
            functions = self._program.modules[path].code.values()
            return any(b"SOURCE_DATE_EPOCH" in code for code in functions)

        return self._memo.result(("epoch", path), search, bool)
