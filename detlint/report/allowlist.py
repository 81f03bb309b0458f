"""Matching the `allow` entries of the settings against causes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Final

from detlint.causes import Cause, Exit, Step
from detlint.config.paths import rebase
from detlint.config.settings import AllowEntry, Settings
from detlint.ir.module import Span
from detlint.report.excerpts import Excerpts
from detlint.report.expressions import syntax_key
from detlint.report.renames import Definitions, old_names
from detlint.rules.doubts import OF_GUESSES

_DIRECT_FUNCTIONS: Final = 3
_WIDELY_ALLOWED: Final = 5  # ways out


@dataclass(eq=False)
class Case:
    """A cause on its way through the filters and exceptions."""

    cause: Cause
    exits: tuple[Exit, ...]  # those still to be reported
    is_open: bool
    is_allowed: bool = False

    def allow(self) -> None:
        self.is_allowed = self.is_allowed or self.is_open
        self.is_open = False


def earlier_steps(cause: Cause) -> list[Step]:
    """The steps that lead up to the cause's own place."""
    steps: list[Step] = []
    for way_out in cause.exits:
        places = [(step.path, step.span) for step in way_out.trace]
        own = cause.place.path, cause.place.span
        steps += way_out.trace[: places.index(own) if own in places else 1]
        steps += way_out.handed
    return list(dict.fromkeys(steps))


def has_expired(entry: AllowEntry, today: date) -> bool:
    return entry.expires is not None and entry.expires < today


def _uncovered(entry: AllowEntry, exits: tuple[Exit, ...]) -> tuple[Exit, ...]:
    if (names := entry.reaches) is None:
        return ()
    left = tuple(e for e in exits if e.reaches not in names and e.rendered_in not in names)
    if len(names) >= _WIDELY_ALLOWED and len(left) < len(exits):
        return ()
    # Which remote or doubtful ways out are seen differs between releases; an entry outlasts that.
    return tuple(each for each in left if _is_direct(each) and not _is_doubtful(each))


def _is_low(case: Case) -> bool:
    return {each.confidence for each in case.cause.exits} == {"low"}


def _is_doubtful(way_out: Exit) -> bool:
    return way_out.confidence == "low" or not set(way_out.doubts).isdisjoint(OF_GUESSES)


def _is_direct(way_out: Exit) -> bool:
    functions = {(step.path, step.function) for step in way_out.trace}
    return len(functions) <= (_DIRECT_FUNCTIONS if way_out.evidence == "output" else 1)


def _sources(cause: Cause) -> set[tuple[str, Span]]:
    return {(way_out.trace[0].path, way_out.trace[0].span) for way_out in cause.exits}


def _is_remote_twin(case: Case, other: Case) -> bool:
    """How many remote findings one source gives differs between releases, so they count once."""
    is_remote = bool(case.exits) and not any(map(_is_direct, case.exits))
    return is_remote and not _sources(case.cause).isdisjoint(_sources(other.cause))


def _covers_some(entry: AllowEntry, exits: tuple[Exit, ...]) -> bool:
    return not exits or _uncovered(entry, exits) != exits


class Allowlist:
    """Entries are known by their index in the settings."""

    def __init__(
        self, root: str, settings: Settings, excerpts: Excerpts, definitions: Definitions | None
    ) -> None:
        self._definitions = definitions
        self._root = root
        self._settings = settings
        self._excerpts = excerpts
        self._by_function: dict[tuple[str, str | None], list[int]] = {}
        for index, entry in enumerate(settings.allow):
            self._by_function.setdefault((entry.code, entry.function), []).append(index)

    def apply(self, cases: list[Case], today: date) -> dict[int, list[Case]]:
        """Close the cases that entries cover. Returns what each entry fits, expired or not."""
        entries = self._settings.allow
        if not entries:
            return {}
        own = [self._matching(case.cause, [case.cause.place]) for case in cases]
        earlier = [self._matching(case.cause, earlier_steps(case.cause)) for case in cases]
        taken: dict[int, set[object]] = {index: set() for index in range(len(entries))}
        # An entry with a count goes first to the findings that it describes best.
        # A later release may add `low` ones beside those, which must not use it up.
        surest_first = sorted(enumerate(cases), key=lambda each: _is_low(each[1]))
        for matching, wholly in product((own, earlier), (True, False)):
            for number, case in surest_first:
                for index in matching[number]:
                    entry = entries[index]
                    if not case.is_open or has_expired(entry, today):
                        continue
                    left = _uncovered(entry, case.exits)
                    if (wholly and left) or not _covers_some(entry, case.exits):
                        continue
                    twins = (each for each in taken[index] if type(each) is int)
                    twin = [each for each in twins if _is_remote_twin(case, cases[each])]
                    unit = self._rendered_argument(entry, case.cause) or min(twin, default=number)
                    if entry.limit is None or len(taken[index] | {unit}) <= entry.limit:
                        taken[index].add(unit)
                        if left:
                            case.exits = left
                        else:
                            case.allow()
        fitted: dict[int, list[Case]] = {}
        for number, case in enumerate(cases):
            for index in own[number] + earlier[number]:
                fitted.setdefault(index, []).append(case)
        if self._definitions and any(case.is_open for case in cases):
            self._follow_renames(self._definitions, cases, taken, fitted, today)
        return fitted

    def _rendered_argument(self, entry: AllowEntry, cause: Cause) -> object:
        """An entry for what is handed to a template counts once, however often that shows it."""
        if not any(way_out.rendered_in for way_out in cause.exits):
            return None
        elsewhere = [step for step in earlier_steps(cause) if step.path != cause.place.path]
        named = [step for step in elsewhere if self._describes(entry, step)]
        is_own = self._describes(entry, cause.place)
        return named[-1] if named and entry.expression and not is_own else None

    def _follow_renames(
        self,
        definitions: Definitions,
        cases: list[Case],
        taken: dict[int, set[object]],
        fitted: dict[int, list[Case]],
        today: date,
    ) -> None:
        """Give the cases that are left to entries that would cover them under their old names."""
        entries = self._settings.allow
        narrow = [
            index
            for index, entry in enumerate(entries)
            if (entry.function or entry.expression)
            and not has_expired(entry, today)
            and not (index in fitted and all(map(definitions.has, entry.reaches or ())))
        ]
        about: dict[str, list[int]] = {}  # by file
        renamed: dict[tuple[int, ...], dict[str, str]] = {}  # so that an old name has one new one
        for number, case in enumerate(cases):
            if not case.is_open:
                continue
            steps = [case.cause.place, *earlier_steps(case.cause)]
            for step in steps:
                if step.path not in about:
                    path = rebase(step.path, self._root, self._settings.base)
                    about[step.path] = [index for index in narrow if entries[index].is_about(path)]
            fitting = {
                index
                for step in steps
                for index in about[step.path]
                if entries[index].code == case.cause.code
                and len(taken[index] | {number}) <= (entries[index].limit or len(cases))
                and self._once_described(entries[index], step, definitions)
            }
            group = tuple(sorted(fitting))
            if not group:
                continue
            left = case.exits
            for index in group:
                left = _uncovered(entries[index], left)
            names = (name for index in group for name in entries[index].reaches or ())
            gone = [name for name in names if left and not definitions.has(name)]
            pairs = old_names([e.reaches for e in left], gone, renamed.get(group, {}))
            if pairs is None:
                continue
            renamed[group] = pairs
            # Twins of the case may need the entries that it can do without.
            left = tuple(e._replace(reaches=pairs.get(e.reaches, e.reaches)) for e in case.exits)
            for index in group:
                if case.is_open and _covers_some(entries[index], left):
                    taken[index].add(number)
                    fitted.setdefault(index, []).append(case)
                    if not (left := _uncovered(entries[index], left)):
                        case.allow()

    def _once_described(self, entry: AllowEntry, step: Step, definitions: Definitions) -> bool:
        if not self._describes(entry, step):
            return False
        if entry.function is None or entry.function == step.function:
            return True
        is_exact = bool(entry.expression and entry.limit)
        return is_exact and not definitions.has_in_file(step.path, entry.function)

    def _matching(self, cause: Cause, steps: Iterable[Step]) -> list[int]:
        """Narrowest first, so that a wide entry's count is kept for what only it can cover."""
        entries = self._settings.allow
        found = {
            index
            for step in steps
            for function in (step.function, None)
            for index in self._by_function.get((cause.code, function), ())
            if self._describes(entries[index], step) and _covers_some(entries[index], cause.exits)
        }
        return sorted(found, key=lambda index: (_width(entries[index]), index))

    def _describes(self, entry: AllowEntry, step: Step) -> bool:
        return entry.is_about(rebase(step.path, self._root, self._settings.base)) and (
            entry.expression is None
            or syntax_key(entry.expression.strip()) == syntax_key(self._excerpts.at(step))
        )


def _width(entry: AllowEntry) -> tuple[bool, bool, bool, int]:
    unset = entry.expression is None, entry.function is None, entry.reaches is None
    return (*unset, len(entry.reaches or ()))
