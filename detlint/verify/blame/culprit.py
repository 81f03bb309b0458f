"""A line whose variation changes the output."""

from dataclasses import dataclass
from typing import Final, NamedTuple

from detlint.verify.difference import Difference
from detlint.verify.pins import CLOCK_READING, HASH, LISTING, RANDOM, SET, Place
from detlint.verify.request import CLOCK, DIRECTORY_ORDER, ENTROPY, HASH_SEED


class Kind(NamedTuple):
    cause: str
    deed: str
    remedy: str


# By a site's kind, and the flavour that the start-up code saw.
KINDS: Final = {
    (SET, ""): Kind(
        HASH_SEED,
        "takes the order of a set",
        "use sorted(), or collect the items in a dict, which keeps their order",
    ),
    (SET, "address"): Kind(
        ENTROPY,
        "takes the order of a set of objects that are hashed by address",
        "sort them by a key such as a name, or collect them in a dict, which keeps their order",
    ),
    (LISTING, ""): Kind(
        DIRECTORY_ORDER,
        "takes the order of a folder's listing",
        "use sorted(); in os.walk, also sort the list of folders in place",
    ),
    (HASH, ""): Kind(
        HASH_SEED,
        "uses a hash() that differs in each process",
        "use hashlib or zlib.crc32 on the encoded text",
    ),
    (RANDOM, ""): Kind(
        ENTROPY,
        "draws a random value",
        "draw from a generator with a fixed seed, such as random.Random(0), and pass that along",
    ),
    (RANDOM, "uuid"): Kind(
        ENTROPY, "makes a random uuid", "use uuid5() of the content or a counter, or pass the id in"
    ),
    (CLOCK_READING, "uuid"): Kind(
        CLOCK,
        "makes a uuid of the time",
        "use uuid5() of the content or a counter, or pass the id in",
    ),
    (RANDOM, "tempfile"): Kind(
        ENTROPY, "makes up a temporary name", "keep the name out of the output"
    ),
    (CLOCK_READING, ""): Kind(
        CLOCK,
        "reads the clock or a file's time",
        "pass the time in, honour SOURCE_DATE_EPOCH, or keep it out of the output",
    ),
}


@dataclass(frozen=True)
class Culprit:
    """Paths are absolute, or a name in angle brackets for code that has no file."""

    kind: Kind
    place: Place
    function: str
    made: Place | None
    stack: tuple[Place, ...]
    difference: Difference  # between the pinned output and that with this line alone flipped
