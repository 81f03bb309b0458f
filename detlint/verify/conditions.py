"""The conditions of each run: one value for each factor."""

import locale
import os
import zoneinfo
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

from detlint.verify.pins import FIRST_HASHED, LISTING, Pins
from detlint.verify.request import (
    CLOCK,
    DIRECTORY_ORDER,
    HASH_SEED,
    INPUT_ORDER,
    LOCALE,
    TIMEZONE,
    Request,
)

# One step changes the year, month, day, weekday, hour, minute and second.
_CLOCK_STEP: Final = 400 * 86400 + 7 * 3600 + 11 * 60 + 13
_CLOCK_RANGE: Final = 3000 * 86400
# Seconds by which a scripted clock starts early, as it may never overtake the true one.
HEAD_START: Final = 300
_PINS: Final = "pins"
# The second and third are 25 hours apart, so they never share a date.
_ZONES: Final = {
    "UTC": "UTC0",
    "Pacific/Kiritimati": "LINT-14",
    "Pacific/Pago_Pago": "SST11",
    "Asia/Kathmandu": "NPT-5:45",
    "America/St_Johns": "NST3:30",
}
_LOCALES: Final = ("C.UTF-8", "C", "de_DE.UTF-8", "tr_TR.UTF-8", "en_US.UTF-8", "ja_JP.UTF-8")
_FIELDS: Final = {
    HASH_SEED: ("hash_seed",),
    DIRECTORY_ORDER: ("listing",),
    CLOCK: ("shift", "tick"),
    TIMEZONE: ("timezone",),
    LOCALE: ("locale",),
    INPUT_ORDER: ("shuffle",),
}


@dataclass(frozen=True)
class Conditions:
    """None leaves a thing as the machine has it."""

    hash_seed: int
    listing: int | None = None  # 0 ascending, 1 descending, else the seed of a shuffle
    shift: int | None = None  # seconds added to the clock, never above 0
    tick: int | None = None  # nanoseconds that a scripted clock moves at each reading
    timezone: str | None = None
    locale: str | None = None
    shuffle: int = 0  # the seed for standard input's lines; 0 keeps their order
    pins: Pins | None = None
    tests: tuple[str, ...] | None = None  # the only ones that pytest is to run
    traced: tuple[str, ...] = ()  # real paths of the files whose lines are reported

    def taking(self, factors: Iterable[str], other: "Conditions") -> "Conditions":
        names = [name for factor in factors for name in _FIELDS[factor]]
        return replace(self, **{name: getattr(other, name) for name in names})

    def variables(self) -> dict[str, str]:
        variables = {"PYTHONHASHSEED": str(self.hash_seed)}
        if self.timezone:
            variables["TZ"] = self.timezone
        if self.locale:
            variables["LC_ALL"] = self.locale
        return variables

    def orders(self) -> dict[str, object]:
        """For the start-up code."""
        return {**vars(self), "pins": self.pins and self.pins.orders()}

    def as_text(self) -> str:
        """What `--replay` takes."""
        values = {factor: getattr(self, fields[0]) for factor, fields in _FIELDS.items()}
        values |= {CLOCK: self.shift or None, INPUT_ORDER: self.shuffle or None}
        values[_PINS] = self.pins and self.pins.default
        return ",".join(f"{name}={value}" for name, value in values.items() if value is not None)

    def describe(self, factor: str) -> str:
        if factor == DIRECTORY_ORDER:
            order = {0: "ascending", 1: "descending"}.get(self.listing or 0, "shuffled")
            return f"{order} listings"
        if factor == CLOCK:
            days = -(self.shift or 0) // 86400
            return f"the clock {days} days back" if days else "today's clock"
        if factor == INPUT_ORDER:
            return "shuffled input" if self.shuffle else "the input as it is"
        name = {HASH_SEED: "PYTHONHASHSEED", TIMEZONE: "TZ", LOCALE: "LC_ALL"}[factor]
        return f"{name}={self.variables()[name]}"


def conditions_from_text(text: str) -> Conditions:
    """Raises ValueError."""
    values: dict[str, Any] = {"hash_seed": 1}
    for item in text.split(","):
        name, _, value = item.strip().partition("=")
        if name not in (*_FIELDS, _PINS) or not value:
            raise ValueError(f"expected NAME=VALUE with one of {', '.join([*_FIELDS, _PINS])}")
        if name in (TIMEZONE, LOCALE):
            values[name] = value
        elif not (value.removeprefix("-") if name == CLOCK else value).isdecimal():
            raise ValueError(f"{name} takes a whole number")
        elif name == CLOCK and not -_CLOCK_RANGE <= int(value) <= 0:
            raise ValueError(f"{name} takes seconds from {-_CLOCK_RANGE} to 0")
        elif name == _PINS:
            values[name] = replay_pins(int(value))
        else:
            values[_FIELDS[name][0]] = int(value)
    return Conditions(**values)


def replay_pins(variant: int) -> Pins:
    return Pins(pinned=frozenset([LISTING, FIRST_HASHED]), default=variant)


def clock_shift(steps: int) -> int:
    """Never ahead: under a later date, a clean-up job deletes what is still fresh."""
    return -(steps * _CLOCK_STEP % _CLOCK_RANGE)


def conditions_of_run(run: int) -> Conditions:
    """Of the factors that need no look at the machine. Runs count from 0."""
    return Conditions(hash_seed=run + 1, listing=run, shift=clock_shift(run), shuffle=run)


def plan_runs(request: Request) -> list[Conditions]:
    # A seed that is not varied must be held, or Python would draw a new one for each run.
    held = Conditions(hash_seed=_own_hash_seed(request.environment))
    zones = _time_zones()
    locales = _installed_locales() if LOCALE in request.factors else ["C"]
    return [
        held.taking(
            request.factors,
            replace(
                conditions_of_run(run),
                timezone=zones[run % len(zones)],
                locale=locales[run % len(locales)],
            ),
        )
        for run in range(request.times)
    ]


def _own_hash_seed(environment: Mapping[str, str]) -> int:
    seed = environment.get("PYTHONHASHSEED", "")
    return int(seed) if seed.isdecimal() else 1


def _time_zones() -> list[str]:
    """Names where the system knows them, as some runtimes take nothing else; else POSIX rules."""
    return [
        name if any(os.path.exists(f"{root}/{name}") for root in zoneinfo.TZPATH) else rule
        for name, rule in _ZONES.items()
    ]


def _installed_locales() -> list[str]:
    original = locale.setlocale(locale.LC_COLLATE)
    installed = []
    for name in _LOCALES:
        try:
            locale.setlocale(locale.LC_COLLATE, name)
        except locale.Error:
            continue
        installed.append(name)
    locale.setlocale(locale.LC_COLLATE, original)
    return installed
