"""What the start-up code is to pin and to flip in one run. `startup/pins` carries it out."""

from dataclasses import dataclass
from typing import Final, NamedTuple

from detlint.verify.startup.pins.switchboard import CLOCK as CLOCK_READING
from detlint.verify.startup.pins.switchboard import FROZEN, HASH, LISTING, RANDOM, SET, UNSHARED

__all__ = ["CLOCK_READING", "FROZEN", "HASH", "LISTING", "RANDOM", "SET", "UNSHARED"]

# Sets and random values are always pinned. These can be, besides LISTING, HASH and CLOCK_READING.
FIRST_HASHED: Final = "first-hashed"
TIMERS: Final = "timers"
SHORT_CUTS: Final = "short-cuts"  # pickle and unpacking, which read a set without iterating

Place = tuple[str, int]
Site = tuple[str, str, int]  # kind, path, line


class Context(NamedTuple):
    """One way in which a site is reached."""

    callers: tuple[Place, ...]
    made: Place | None


@dataclass(frozen=True)
class Pins:
    pinned: frozenset[str] = frozenset()
    default: int = 0  # the variant of every site that `variants` leaves out
    variants: frozenset[tuple[Site, int]] = frozenset()
    steady_marks: frozenset[int] = frozenset()  # sets and hashes that proved not to vary
    steady_sites: frozenset[Site] = frozenset()
    survey: bool = False  # report every site
    watched: Site | None = None  # report this site's contexts
    only: tuple[Context, ...] | None = None  # and give it its variant in these alone,
    otherwise: int = 0  # but this one in the rest
    maker_frames: int = 0  # how far up to look for the line that made its set or generator
    seed_varies: bool = True
    same_seed: bool = False  # this run has the first run's hash seed
    clock_shifts: tuple[int, ...] = ()
    clock_rate: float = 1
    salt: int = 0
    turn: int = 0

    def orders(self) -> dict[str, object]:
        only = None if self.only is None else [tuple(context) for context in self.only]
        return {**vars(self), "only": only}
