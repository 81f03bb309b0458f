"""A module, class body or function while it is lowered: its names, its sites and its outline."""

from enum import Enum, auto

from detlint.ir.module import Binding, Function, Parameter
from detlint.ir.nodes import Body, TypeRef


class Kind(Enum):
    MODULE = auto()
    CLASS = auto()
    FUNCTION = auto()


class Scope:
    def __init__(self, kind: Kind, key: str, parent: "Scope | None") -> None:
        self.kind = kind
        self.key = key  # of a class body, the class's own
        self.parent = parent
        self.is_discarded: bool = parent is not None and parent.is_discarded
        self.offsets = [0, 0]  # a start and an end for each site

        self.bound: set[str] = set()
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.free: dict[str, Scope] = {}  # with the scope that owns each
        self.definitions: dict[str, list[Scope]] = {}  # the `def`s that bind each name
        self.renamed: dict[str, str] = {}  # variables of the comprehensions now open
        self.open_comprehensions = 0
        # Defaults and decorators belong to a function's code, but see the names around it.
        self.in_header = False
        self._fresh_names = 0

        self.parameters: tuple[Parameter, ...] = ()
        self.returns: TypeRef | None = None
        self.is_generator = False
        self.owner: Scope | None = None  # the class, for a method
        self.receiver = ""  # a method's first parameter
        self.decorators: tuple[str, ...] = ()
        self.body: Body = ()

        self.bindings: dict[str, dict[Binding, None]] = {}  # each an ordered set
        self.annotations: dict[str, TypeRef] = {}
        self.attributes: dict[str, TypeRef | None] = {}
        self.bases: tuple[TypeRef, ...] = ()

    def fresh_name(self, stem: str) -> str:
        self._fresh_names += 1
        return f"{stem}.{self._fresh_names}"

    def bind(self, name: str, binding: Binding) -> None:
        self.bindings.setdefault(name, {})[binding] = None

    def sees_in_class(self, name: str) -> bool:
        """Whether, in a default or decorator, `name` is a member of the class around it."""
        parent = self.parent
        return (
            parent is not None
            and parent.kind is Kind.CLASS
            and name in parent.bound
            and not (self.open_comprehensions or parent.open_comprehensions)
        )

    def resolve(self, name: str) -> str | None:
        """The local or free variable that `name` means here, or None for a global."""
        if name in self.renamed:
            return self.renamed[name]
        if not self.in_header:
            if name in self.bound and not (self.open_comprehensions and self.kind is Kind.CLASS):
                return name
            if name in self.globals:
                return None
        outer = self.parent
        while outer is not None:
            if name in outer.renamed:
                return self._capture(outer.renamed[name], outer)
            if outer.kind is Kind.FUNCTION and not outer.in_header:
                if name in outer.bound:
                    return self._capture(name, outer)
                if name in outer.globals:
                    return None
            outer = outer.parent
        return None

    def _capture(self, name: str, owner: "Scope") -> str:
        scope: Scope | None = self
        while scope is not None and scope is not owner:
            scope.free[name] = owner
            scope = scope.parent
        return name

    def capture_through_siblings(self) -> None:
        """Calling a sibling `def` needs what that one closes over."""
        pending = list(self.free.items())
        while pending:
            name, owner = pending.pop()
            for sibling in owner.definitions.get(name, ()):
                for needed, holder in sibling.free.items():
                    if needed not in self.free and needed not in self.bound:
                        self.free[needed] = holder
                        pending.append((needed, holder))

    def declared_names(self) -> dict[str, tuple[Binding, ...]]:
        return {name: tuple(bindings) for name, bindings in self.bindings.items()}

    def function(self) -> Function:
        inherited = (name for name, owner in self.free.items() if name in owner.definitions)
        return Function(
            parameters=self.parameters,
            free=tuple(sorted(self.free)),
            local_functions=tuple(sorted({*self.definitions, *inherited})),
            nonlocals=tuple(sorted(self.nonlocals)),
            returns=self.returns,
            is_generator=self.is_generator,
            owner=self.owner.key if self.owner else "",
            decorators=self.decorators if self.kind is Kind.FUNCTION else (),
            body=self.body,
        )
