"""What a function does, as its callers see it and as the project's report does."""

from typing import Any, Final, NamedTuple

from detlint.domain.labels import Label, Labels, Site
from detlint.domain.retention import remembered
from detlint.domain.values import ANYTHING, Ref, Value

OUTPUT: Final = "output"
ESCAPE: Final = "escape"
API: Final = "api"  # an escape only if its function turns out to be API
ASSERTION: Final = "assertion"
LIGHT: Final = 96  # statements
MAX_WEIGHT: Final = 512
FAR: Final = 4  # conditional calls; that far down, almost any call may write something

# The kinds of sink, beside the output groups and the names of the user's own outputs.
FILE_NAME: Final = "file name"
DOCUMENT: Final = "document"  # standard output, when it is given what a serialiser made
HELP: Final = "help"
RESULT: Final = "result"
PUBLIC_RESULT: Final = "public result"  # of a function that its package exports
PUBLIC_TEXT: Final = "public text"  # what `str()` makes of an exported class's object
DEMONSTRATION: Final = "demonstration"  # what a package's module prints if it is run by itself
REPR: Final = "repr"
ARGUMENT: Final = "argument"
UNKNOWN_CODE: Final = "unknown code"
UNKNOWN_STREAM: Final = "unknown stream"
TEMPLATE: Final = "template"
EXPORT: Final = "export"
UNREAD: Final = "unread"
MANY_READERS: Final = "many readers"
CUT_OFF: Final = "cut off"  # where a bound stops the analysis

# A cell holds what any function stored in one attribute or global: (sort, owner, name).
Cell = tuple[str, str, str]
ATTRIBUTE_CELL: Final = "attribute"
CLASS_CELL: Final = "class"  # what a class's body assigned
MODULE_CELL: Final = "module"  # what a module's body left in a global
GLOBAL_CELL: Final = "global"  # what functions did to it
# A function has handled the global (owner "": in any module), or set the attribute on its class.
TOUCHED_CELL: Final = "touched"
MENDED_CELL: Final = "mended"  # a function leaves stable a global that another does not
RESULT_CELL: Final = "result"  # what is unstable in the results of a method's overrides
WRAPPER_CELL: Final = "wrapper"  # a function under some of its decorators
YIELDED_CELL: Final = "yielded"  # what the bodies of `with` did to what a manager gave them
SWITCH_CELL: Final = "switch"  # an attribute that decides whether a method in this file sorts
CALLED_CELL: Final = "called"  # many functions call this heavy one
SEED_CELL: Final = "seed"  # the shared generators that a module's body seeds; owner "": any code
SEEDED_ANYWHERE: Final[Cell] = (SEED_CELL, "", "")


class Sink(NamedTuple):
    evidence: str
    site: Site
    phrase: str  # only for the message
    kind: str


Hit = tuple[Label, Sink]
# An output that a call may add to, how many conditional calls down, and the doubts on those calls.
Emit = tuple[Sink, int, int]
Store = tuple[Site, Label]  # the site of a stand-in in a cell, and a label behind it
# A parameter's index or a global's cell, and the steps from there to a list, dict or stream.
Target = tuple[int | Cell, tuple[str, ...]]
# One entry a parameter, then one a free variable, then the shared generators' seeds: a Value, or
# None if nothing is known. Last comes the fuel that is left (see engine/fuel.py). The generic
# context is the empty tuple.
Context = tuple[Any, ...]


ACTS: Final = 1  # it changes files or starts programs, so that what it prints is a side line
ADDS_FAR_BELOW: Final = 2  # stands for all outputs and additions that are too remote to list

RETURNS_NUMBERS: Final = 1
STORES_NUMBERS: Final = 2


class Signature(NamedTuple):
    names: tuple[str, ...]
    kinds: tuple[int, ...]
    defaults: tuple[Value | None, ...]
    free: tuple[str, ...]
    is_stub: bool  # its body leaves the work to an override
    numbers: int  # RETURNS_NUMBERS and STORES_NUMBERS: what counts its calls


@remembered
def signature_from(fields: tuple[Any, ...]) -> Signature:
    """Many functions have the same, and can then share it."""
    return Signature._make(fields)


class Summary(NamedTuple):
    signature: Signature
    result: Value = ANYTHING
    result_parameters: int = 0  # the parameters that the result may be part of
    returns: Target | None = None  # the object that the result is, on every path
    wants: int = 0  # WANT_BITS bits a context entry: what it would pay to know
    mutations: tuple[tuple[int, Value], ...] = ()  # context entries as the call leaves them
    emits: tuple[Emit, ...] = ()
    appends: tuple[tuple[Target, int], ...] = ()
    raises: tuple[tuple[Ref, Labels], ...] = ()
    suspends: bool = False  # it awaits, so that calls of it can interleave
    weight: int = 0  # roughly how many statements a call runs, up to MAX_WEIGHT
    is_recursive: bool = False  # it calls a function in a cycle with it
    effects: int = 0  # ACTS and ADDS_FAR_BELOW
    # Outside the generic context, what happened is the caller's to own.
    hits: tuple[Hit, ...] = ()
    writes: tuple[tuple[Cell, Value], ...] = ()
    cells_read: tuple[Cell, ...] = ()


class Facts(NamedTuple):
    """What one evaluation adds to the project's report. No caller depends on it."""

    hits: tuple[Hit, ...] = ()
    writes: tuple[tuple[Cell, Value], ...] = ()
    cells_read: tuple[Cell, ...] = ()  # those that held something unstable
    stores: tuple[Store, ...] = ()
    replaced: tuple[str, ...] = ()  # callees whose generic summary was consulted but never applied
    notices: tuple[tuple[str, Site, str], ...] = ()  # (code, site, text) of rules without a flow
    trail: bytes = b""


NO_FACTS: Final = Facts()
