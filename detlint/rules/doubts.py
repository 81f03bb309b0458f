"""The catalogue of doubts: the reasons why a finding is less than `high`.

The analysis holds a set of doubts as an int, with one bit for each.
"""

from functools import cache
from typing import Final, NamedTuple

LOW_WEIGHT: Final = 3


class Doubt(NamedTuple):
    name: str
    bit: int
    weight: int  # any weight makes a finding `medium`, and a total of LOW_WEIGHT makes it `low`
    summary: str
    advice: str  # how to settle it

    def page(self) -> str:
        level = "`low`" if self.weight >= LOW_WEIGHT else "`medium`, or `low` beside other doubts"
        return f"# {self.name}\n\n{self.summary}. {self.advice}\n\nIt makes a finding {level}.\n"


DOUBTS: Final[dict[str, Doubt]] = {}

# Marks that count towards a doubt, and are not shown.
SHARED_ONCE: Final = 1  # it was kept in an attribute of an instance that is not followed
CALLER_GUESSED: Final = 2  # in a callee: the label that this one stands for rests on a guess
MIXED_ONCE: Final = 8  # it came back from much code, in a value that may be several things
AS_DATA: Final = 4  # it has been serialised or digested, so it is not only there for people
RENDERED: Final = 1 << 82  # it went through a template, which its route is to show
OFFERED: Final = 1 << 81  # it gets out in a package that no script runs
A_HABIT: Final = 1 << 80  # that package lets out clocks, draws or ids from several places
PINNED_ELSEWHERE: Final = 1 << 79  # it honours SOURCE_DATE_EPOCH somewhere


def _doubt(name: str, weight: int, summary: str, advice: str) -> int:
    DOUBTS[name] = Doubt(name, 16 << len(DOUBTS), weight, summary, advice)
    assert DOUBTS[name].bit < PINNED_ELSEWHERE, "the doubts have reached the bits of the marks"
    return DOUBTS[name].bit


_ANNOTATE: Final = "An annotation on that object settles it."
_READ_THE_ROUTE: Final = "`--format full` shows the route, and marks each guessed step."
_ALLOW: Final = "If that is so, record it with `detlint allow`."
_NOT_IN_DATA: Final = "The same value in a file, a JSON document or a digest is not doubted."

# Whether the route exists.
CALL_BY_NAME: Final = _doubt(
    "call-matched-by-name",
    2,
    "A method was called on an object of unknown class, and taken for the project's namesake",
    _ANNOTATE,
)
ATTRIBUTE_BY_NAME: Final = _doubt(
    "attribute-matched-by-name",
    2,
    "An attribute of an object of unknown class was taken for the project's namesake",
    _ANNOTATE,
)
PACKAGE_NAMESAKE: Final = _doubt(
    "package-member-matched-by-name",
    2,
    "An object's class is unknown, and in an imported package every member of this name is a set",
    _ANNOTATE,
)
ONE_OVERRIDE: Final = _doubt(
    "one-of-several-overrides",
    1,
    "The route needs one particular override of a method, which may not be the one that runs",
    _READ_THE_ROUTE,
)
THROUGH_UNKNOWN: Final = _doubt(
    "passes-through-unknown-code",
    1,
    "The value goes into code that detlint cannot read, whose result is taken to depend on it",
    "If it does not, list that function under `sanitizers`.",
)
COLLAPSED: Final = _doubt(
    "value-collapsed",
    1,
    "A value was too deep or too large to keep its parts apart, so each shares the others' faults",
    _READ_THE_ROUTE,
)
TWO_GUESSES: Final = _doubt(
    "several-guesses",
    1,
    "The route takes one kind of guess twice, or is twice mixed with unrelated values",
    _READ_THE_ROUTE,
)
MANY_GUESSES: Final = _doubt(
    "chain-of-guesses",
    2,
    "The route takes one guess after another",
    _READ_THE_ROUTE,
)
KEY_SEEMS_UNIQUE: Final = _doubt(
    "key-seems-unique",
    3,
    "The sort key is not known to tell all items apart, but its name or its form suggests so",
    "Ending the key with the item itself settles it.",
)
OVERRIDDEN: Final = _doubt(
    "always-overridden",
    3,
    "The route runs through a base class's method that all of its subclasses replace",
    _READ_THE_ROUTE,
)
OF_A_SIBLING: Final = _doubt(
    "set-of-a-sibling-class",
    3,
    "The attribute is only seen to be a set in another subclass of the same base",
    _ANNOTATE,
)
CROWDED: Final = _doubt(
    "one-of-many-things",
    3,
    "The value is mixed with many unrelated ones, and only some of them vary",
    _ANNOTATE,
)
GUESSES: Final = (CROWDED << 1) - 1 & ~AS_DATA

NOT_FOLLOWED: Final = _doubt(
    "not-followed-further",
    3,
    "detlint stopped following the value here, and does not know whether it gets out",
    "docs/architecture.md lists the places where it stops.",
)
SORTED_ELSEWHERE: Final = _doubt(
    "sorted-elsewhere",
    3,
    "Another function sorts this attribute or global in place, and probably runs first",
    "Sorting it where it is filled settles it.",
)

# Whether it varies.
SEEDED_ELSEWHERE: Final = _doubt(
    "seeded-elsewhere",
    3,
    "Other code seeds this shared generator, and may run first",
    "A generator that is passed in settles it.",
)
READ_FROM_PACKAGE: Final = _doubt(
    "read-from-a-package",
    1,
    "That this call varies was worked out from part of the package's source, not from a model",
    "If it does not, list it under `sanitizers`.",
)
MAYBE_INTS: Final = _doubt(
    "items-may-be-ints",
    3,
    "The set's items seem to be ints, whose order is the same in every run",
    "Annotate it as `set[int]` or `set[str]`.",
)
OTHER_ROUTE: Final = _doubt(
    "test-may-take-another-route",
    3,
    "The code under test gives an unstable result for some inputs, but maybe not for this test's",
    "Running the test under `detlint verify` settles it.",
)
NEVER_PASSES: Final = _doubt(
    "test-could-hardly-pass",
    2,
    "The test would fail in nearly every run, so something unseen may be holding the value still",
    "Running the test settles it.",
)
KEY_MAY_BE_UNIQUE: Final = _doubt(
    "key-may-be-unique",
    1,
    "The sort key is only a part of each item, and nothing shows whether two items can share it",
    "Ending the key with the item itself settles it.",
)
CASE_TIES: Final = _doubt(
    "ties-only-by-case",
    3,
    "Jinja's `sort` ignores case, so items that differ in nothing else stay in the set's order",
    "`sort(case_sensitive=true)` settles it.",
)

# Where it ends.
ENDS_IN_UNKNOWN: Final = _doubt(
    "ends-in-unknown-code",
    2,
    "The value is handed to code that detlint cannot read, which may ignore its order",
    "If that code is harmless, list it under `sanitizers`; if it writes, under `outputs`.",
)
TEMPLATE_UNREAD: Final = _doubt(
    "template-not-read",
    2,
    "The value is handed to a template that detlint could not read, which may sort or ignore it",
    _ALLOW,
)
CALLER_UNSEEN: Final = _doubt(
    "caller-not-seen",
    1,
    "The value goes to a caller outside the project, who may or may not show it",
    _ALLOW,
)
NO_READER: Final = _doubt(
    "no-known-reader",
    2,
    "The value is left in an attribute or global that only outside code can be reading",
    _ALLOW,
)
WIDELY_READ: Final = _doubt(
    "too-many-readers",
    2,
    "The value is left in an attribute or global that too many functions read to follow them all",
    _ALLOW,
)
ONE_PICKED: Final = _doubt(
    "one-item-picked",
    1,
    "What unknown code gets is one item that an order chose, and any item may do",
    _ALLOW,
)
JOBS: Final = _doubt(
    "order-of-jobs",
    1,
    "Unknown code gets work to do, or work as it is finished, in an order that seldom shows",
    _ALLOW,
)
IN_A_MEMO: Final = _doubt(
    "filled-as-a-memo",
    2,
    "The order is that in which calls fill a table that is named like a cache",
    _ALLOW,
)

# Whether it matters.
DESCRIBES: Final = _doubt(
    "describes-an-object",
    3,
    "An address is spelt out as a repr does it, only to tell objects apart",
    _ALLOW,
)
ELAPSED_TIME: Final = _doubt(
    "elapsed-time", 3, "A duration is shown to a person, and is meant to vary", _NOT_IN_DATA
)
IN_AN_ERROR: Final = _doubt(
    "only-in-an-error", 3, "It only changes the text of an error or a warning", _NOT_IN_DATA
)
PROGRESS: Final = _doubt(
    "progress-line",
    3,
    "It only reorders the lines that a loop prints while it does its real work",
    _NOT_IN_DATA,
)
DEBUG_OUTPUT: Final = _doubt(
    "debug-output", 3, "It only shows in a `__repr__`, or in output for debugging", _NOT_IN_DATA
)
PASSING_NAME: Final = _doubt(
    "log-or-temporary-name", 3, "It only names a log or a temporary file", _ALLOW
)
ON_PURPOSE: Final = _doubt(
    "varies-on-purpose",
    3,
    "A package asks for a time, a draw or an id, and nothing shows that this output should repeat",
    _ALLOW,
)
MAY_BE_MEANT: Final = _doubt(
    "may-vary-on-purpose",
    2,
    "A package lets out a time, a draw or an id where that is often a slip, but may be its job",
    _ALLOW,
)
A_DEFAULT: Final = _doubt(
    "only-a-default",
    3,
    "A package takes a time or a fresh id only where it is given none",
    "Give one wherever the output has to repeat.",
)
ONLY_MATCH: Final = _doubt(
    "may-be-the-only-match",
    3,
    "A package takes the first entry of a listing, as if it were the only one",
    "`[entry] = listing` says so, and fails if there are more.",
)
AS_THEY_FINISH: Final = _doubt(
    "reported-as-it-happens",
    3,
    "A package's workers write, or are reported, as they go, which is what they are there for",
    "Collecting their results in order settles it.",
)
SIDE_EFFECT: Final = _doubt(
    "written-in-passing",
    3,
    "The loop only reorders what its callees write or leave behind on the way to a result",
    _READ_THE_ROUTE,
)
ONLY_STEERS: Final = _doubt(
    "only-steers-from-afar",
    3,
    "The value is not written itself; in another function, a test on it decides what is",
    _READ_THE_ROUTE,
)
STRAY_REPR: Final = _doubt(
    "repr-from-afar",
    3,
    "A package prints a default repr, or takes it far from a file, mostly to word a failure",
    "Defining `__repr__` settles it.",
)
FAR_GUESS: Final = _doubt(
    "guessed-from-afar",
    3,
    "In a package, an order goes through three functions or more, on a route with a guess",
    _READ_THE_ROUTE,
)
OWN_STATE: Final = _doubt(
    "kept-for-itself",
    3,
    "A package pickles it, or writes it to a file that the same module loads again",
    "If others compare that file, list the function that writes it under `outputs`.",
)
TIED_FILES: Final = _doubt(
    "ties-among-files",
    3,
    "A package has sorted what it found in a listing, and such entries seldom share a key",
    "Sorting the listing itself settles it.",
)
_NAME_THE_OUTPUT: Final = "If the order matters there, list that function under `outputs`."
LIST_NOT_FOLLOWED: Final = _doubt(
    "list-not-followed-further",
    2,
    "A package drops repeats through a set, and detlint stopped following the list into a call",
    "docs/architecture.md lists the places where it stops.",
)
LOOK_UP_TABLE: Final = _doubt(
    "order-of-a-table",
    3,
    "No output is seen, and the order is that of a dict or of constants, which are for look-ups",
    _NAME_THE_OUTPUT,
)
ONLY_CONVERTED: Final = _doubt(
    "only-made-a-list",
    3,
    "No output is seen, and a set is only turned into a list for code that cannot be read",
    _NAME_THE_OUTPUT,
)
SHOWN_AS_A_SET: Final = _doubt(
    "shown-as-a-set",
    3,
    "No output is seen, and a text shows the set in its braces, as an error or a trace would",
    _NAME_THE_OUTPUT,
)
USED_UP: Final = _doubt(
    "feeds-a-computation",
    3,
    "No output is seen, and the order, or what it picked or joined, is only used to work out more",
    _NAME_THE_OUTPUT,
)
ONE_BY_ONE: Final = _doubt(
    "handed-out-one-by-one",
    3,
    "No output is seen, and a generator hands out the items, which are mostly handled singly",
    _NAME_THE_OUTPUT,
)
HANDED_ON: Final = _doubt(
    "only-handed-on",
    3,
    "No output is seen, and a function passes on a listing, or a set that it keeps or was given",
    _NAME_THE_OUTPUT,
)
UNSEEN_TIES: Final = _doubt(
    "ties-not-seen-to-show",
    3,
    "No output is seen, and the items have been sorted, so that only ties can swap",
    _NAME_THE_OUTPUT,
)
OFF_THE_PAGE: Final = _doubt(
    "not-seen-on-a-page",
    3,
    "In a Django site, it is not seen to show on a page, or in a form, a mail or a file",
    _NAME_THE_OUTPUT,
)
NOT_IN_SAVED_OUTPUT: Final = _doubt(
    "not-in-the-saved-output",
    3,
    "The notebook's cell was saved with no output, or with only ints where an order should show",
    "If the cell has changed since, run it and save the notebook again.",
)
NEWER_SORTS: Final = _doubt(
    "newer-versions-sort",
    1,
    "It only changes the order in which things are declared, which Airflow 3 sorts away",
    "Sorting the loop settles it for every version.",
)
FOR_PEOPLE: Final = ELAPSED_TIME | IN_AN_ERROR | PROGRESS | DEBUG_OUTPUT


def _standing(doubts: int) -> list[Doubt]:
    doubts &= ~FOR_PEOPLE if doubts & AS_DATA else doubts
    return [doubt for doubt in DOUBTS.values() if doubts & doubt.bit]


@cache
def names_of(doubts: int) -> tuple[str, ...]:
    return tuple(sorted(doubt.name for doubt in _standing(doubts)))


@cache
def weight_of(doubts: int) -> int:
    inherited = 2 if doubts & CALLER_GUESSED else 0
    return inherited + sum(doubt.weight for doubt in _standing(doubts))


def with_doubt(doubts: int, new: int) -> int:
    """A guess that is made again counts again."""
    if doubts & new & GUESSES & ~COLLAPSED:
        new |= MANY_GUESSES if doubts & TWO_GUESSES else TWO_GUESSES
    return doubts | new


def main_doubt(names: tuple[str, ...]) -> str:
    return max(names, key=lambda name: DOUBTS[name].weight)


OF_BOUNDS: Final = names_of(COLLAPSED | CROWDED | NOT_FOLLOWED | LIST_NOT_FOLLOWED | WIDELY_READ)
OF_GUESSES: Final = names_of(GUESSES)
