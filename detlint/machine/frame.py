"""The state of one evaluation of one function."""

from collections.abc import Callable, Hashable
from sys import intern
from typing import Any, Final, NamedTuple, Protocol

from detlint.causes import Options
from detlint.domain.labels import Label, Labels, Site
from detlint.domain.summary import Cell, Context, Emit, Sink, Summary, Target
from detlint.domain.trail import Trail
from detlint.domain.values import NOTHING, Ref, Value, join
from detlint.ir.module import MODULE_BODY, Function
from detlint.ir.nodes import Body, Node
from detlint.machine.arguments import Argument, Call
from detlint.machine.environments import Environment
from detlint.models import Model, Models
from detlint.names.index import IS_TEST, ISLAND

SEEDS: Final = "<seeds>"  # the variable that says which shared generators have been seeded
GLOBAL_VIEW: Final = "::"  # before a global's name: the function's own view of it


class World(Protocol):
    """All that an evaluation may read. The solver records each read."""

    models: Models
    options: Options
    ask: Callable[[Hashable], Any]
    cell: Callable[[Hashable], Value | None]
    summary: Callable[[Hashable], Summary | None]  # None for a task in a cycle with this one
    echo: Callable[[Hashable], Summary | None]  # what such a task gave in the round before

    def position(self, task: Hashable) -> int:
        """Of a task whose summary has been read, among this evaluation's reads."""

    def function(self, identifier: str) -> Function | None: ...


class Table(NamedTuple):
    """What a loop runs over, if that holds anything unstable."""

    place: Node
    key: str | None  # the variable that holds the key or position
    # Variables that are written nowhere: this pass's entry, and those that it may still be.
    entry: str
    candidates: str


class Loop:
    """A loop being run. The rest only matters if `labels` says that its order is unstable."""

    def __init__(self, target: Node | None, body: Body) -> None:
        self.target = target
        self.body = body
        self.source: Node | None = None  # what a `for` runs over
        self.table: Table | None = None
        self.sieve: Node | None = None  # a test past which all passes do the same
        self.labels: Labels = ()
        self.breaks: Environment | None = None
        self.continues: Environment | None = None
        self.breaks_at_any_item = False  # not only at the one that a test singles out
        self.items: set[str] = set()  # names that tell one item from every other
        self.parts: set[str] = set()  # parts of an item, which several items may share
        self.values: set[str] = set()  # those of them that do not come first
        self.sought: set[str] = set()  # the one that comes first, in a loop that looks a row up
        self.numbers: set[str] = set()  # what enumerate() counts the passes in
        self.inner: set[str] = set()  # items of inner loops, which other passes may meet again
        self.derived: set[str] = set()  # names that depend on the item
        self.assigned: set[str] = set()
        self.renewed: dict[Any, Node] = {}  # by shape: what every pass empties or replaces
        self.running: set[int] = set()  # sites that read a total in an attribute or an entry
        self.grown: dict[str, Node] = {}  # containers that it adds to
        self.carried: dict[str, int] = {}  # variables that end up depending on the order, and how
        self.counters: set[str] = set()  # those that only do while it runs
        self.operators: dict[str, dict[str, bool]] = {}  # on a number, and if with the item
        self.sorts_entries_of: list[Node] = []
        self.afterwards: dict[Any, tuple[Node, int]] = {}  # see semantics/aftermath.py
        self.is_a_call = False  # its body is that of a function which a loop calls
        self.constants: dict[str, Any] = {}
        self.drained: Node | None = None  # the call that takes each item from a worklist


class Frame:
    """Its last methods are the engine's, so that lower layers run code without importing it."""

    # With this many attributes, Python would otherwise keep them in a slow dict.
    __slots__ = (
        "_island",
        "acts",
        "adding",
        "adds_far_below",
        "aliases",
        "allocated",
        "appends",
        "ask",
        "awaited",
        "branches",
        "cells_read",
        "closures",
        "condition",
        "consulted",
        "contexts",
        "copied",
        "dead",
        "depth_told",
        "discarded",
        "distance",
        "emits",
        "entries",
        "env",
        "exit_env",
        "folds",
        "free_calls",
        "fuel",
        "function",
        "generic",
        "growth_doubt",
        "guards",
        "guess",
        "has_overrides",
        "hits",
        "holders",
        "identifier",
        "is_module",
        "is_on_chain",
        "is_recursive",
        "is_test",
        "key",
        "lent",
        "located",
        "loops",
        "might_want",
        "mirrors",
        "models",
        "mutated",
        "nesting",
        "notices",
        "parents",
        "path",
        "raised",
        "raising",
        "rebound",
        "result",
        "returned",
        "serialised",
        "settling",
        "sources",
        "spawned",
        "steps",
        "suspends",
        "takes_seed",
        "tested",
        "touched_unstable",
        "trail",
        "tries",
        "unordered",
        "wants",
        "weight",
        "world",
        "wrapped",
        "writes",
        "written",
        "yielded",
    )  # fmt: skip

    def __init__(self, world: World, identifier: str, function: Function, generic: bool) -> None:
        self.world = world
        self.models = world.models
        self.ask = world.ask
        self.identifier = intern(identifier)  # so that unpacked labels share it
        path, _, self.key = identifier.rpartition("::")
        self.path = intern(path)  # it is in most questions, which are then quicker to look up
        self._island = ""
        self.function = function
        self.generic = generic
        self.is_test = self.generic and world.ask((IS_TEST, self.path))
        self.is_module = self.key == MODULE_BODY
        self.entries: dict[str, int] = {}  # position in the context, by name

        self.env: Environment = {}
        self.dead = False
        self.condition: Labels = ()
        self.guards: list[Node] = []  # the tests that hold round the statement
        self.branches = 0  # how many `if`s the statement is in
        self.tries = 0
        self.loops: list[Loop] = []
        self.unordered: list[Loop] = []
        self.steps = 0
        self.folds = 0
        self.contexts: set[tuple[str, Context]] = set()  # those that it has asked for
        self.fuel = 0
        self.depth_told = 0  # of the deepest unstable argument
        self.is_on_chain = False
        self.free_calls: dict[bool, list[str]] = {}  # light and costly links of a chain
        self.nesting = 0
        seeds = self.models.words["seeds"]
        self.takes_seed = not seeds.isdisjoint([each[0] for each in function.parameters])
        self.has_overrides = False  # the method being called is one of several candidates
        self.guess = 0  # the doubt that it is the one that runs
        self.awaited: Node | None = None
        self.discarded: Node | None = None  # the expression statement being run
        self.tested: Node | None = None  # the condition being evaluated
        self.serialised: Node | None = None  # the last call of a serialiser
        self.raising: Node | None = None
        self.adding = False  # evaluating a container that is about to be added to
        self.spawned: Node | None = None  # the last call that started a worker

        self.allocated: dict[int, int] = {}  # the address of each site's object
        self.copied = 0  # the addresses that more than one variable may reach
        self.rebound: set[str] = set()  # entries whose variable now names another object
        # Objects that outlive the call have no address, but a path from a parameter or global.
        self.aliases: dict[str, Node] = {}  # where a variable's object was taken from
        self.holders: dict[str, list[Node]] = {}  # where it has been put
        self.settling: tuple[str, ...] = ()  # variables whose holders are being told of a change
        self.wrapped: dict[int | str, Node] = {}  # under a wrapper or a method, by site or name
        self.parents: dict[int, Node] = {}  # where a call put the object that it also returned
        self.located: dict[int, tuple[Node, Node]] = {}  # a getter's call, and what it gave
        self.lent: dict[str, Cell] = {}  # variables whose object an instance keeps, and where
        self.mirrors: dict[Any, str] = {}  # by name or shape: the `Table.entry` that it is
        self.closures: dict[str, Node | None] = {}  # made here; None once called

        self.result = NOTHING
        self.returned: set[Target | None] = set()  # what each `return` gives back
        self.yielded = NOTHING
        self.exit_env: Environment | None = None
        self.mutated: dict[str, Value] = {}
        self.written: dict[int, Labels] = {}  # to the entries that may be streams
        self.wants = 0
        self.might_want = 0  # becomes a want if anything unstable happens here
        self.touched_unstable = False
        self.suspends = False
        self.is_recursive = False
        self.adds_far_below = False
        self.sources = 0  # how often it has read a clock, a generator or the like
        self.acts = 0  # how often it has changed a file or started a program
        self.weight = 0  # of its callees
        self.emits: dict[str, Emit] = {}  # the nearest of each kind
        self.appends: dict[Target, int] = {}  # and how many conditional calls down
        # Of the callee whose additions are being applied: how far down, and how doubtful.
        self.distance = self.growth_doubt = 0
        self.raised: dict[Ref, Labels] = {}
        self.hits: dict[tuple[Label, Sink], None] = {}
        self.trail = Trail()
        self.writes: dict[Cell, Value] = {}
        self.cells_read: list[Cell] = []
        self.consulted: dict[str, bool] = {}  # callees, and whether the generic summary applied
        self.notices: dict[tuple[str, Site, str], None] = {}

    @property
    def island(self) -> str:
        if not self._island:
            self._island = self.ask((ISLAND, self.path))
        return self._island

    def site(self, node: Node) -> Site:
        return self.identifier, node[1]

    def want(self, value: Value, what: int) -> None:
        """Ask callers that know this about the value to say so."""
        self.wants |= value.parameters * what

    def hit(self, labels: Labels, sink: Sink) -> None:
        for label in labels:
            self.hits[label, sink] = None

    def write(self, cell: Cell, value: Value) -> None:
        self.writes[cell] = join(self.writes.get(cell, NOTHING), value)

    def evaluate(self, node: Node) -> Value:
        raise NotImplementedError

    def execute(self, body: Body) -> None:
        raise NotImplementedError

    def call_value(self, function: Argument, call: Call) -> Value:
        raise NotImplementedError

    def call_back(self, function: Argument, call: Call) -> Value:
        """Call what was passed as a callback."""
        raise NotImplementedError

    def call_method(self, receiver: Argument, name: str, call: Call) -> Value:
        raise NotImplementedError

    def call_special(
        self, receiver: Argument, name: str, *arguments: Argument, call: Call | None = None
    ) -> Value | None:
        """A special method's result, or None if the value's class does not define it."""
        raise NotImplementedError

    def invoke(self, identifier: str, call: Call, receiver: Argument | None) -> Value:
        """Call one of the project's functions."""
        raise NotImplementedError

    def apply_model(self, model: Model, call: Call) -> Value:
        raise NotImplementedError

    def check_assertion(self, test: Node) -> None:
        """What `assert` is given. This and the next two are for the rules for tests."""
        self.evaluate(test)

    def check_call(self, node: Node) -> bool:
        """True if the statement is an assertion in the form of a call, and has been evaluated."""
        return False

    def check_function(self) -> None:
        """The whole body has been evaluated."""
