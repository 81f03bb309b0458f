"""A parsed file, with what a fix must know about it: positions, parents and variables."""

import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeVar

import libcst as cst

from detlint.fix.edits import Edit
from detlint.fix.surroundings import Surroundings
from detlint.ir import nodes as ir
from detlint.ir.module import Binding, Span
from detlint.ir.nodes import Body, Node, TypeRef
from detlint.lower.cursor import LineTable
from detlint.lower.lowerer import Lowerer
from detlint.lower.scopes import Kind, Scope
from detlint.lower.syntax import children, dotted_name, identifier
from detlint.source import split_lines

_Node = TypeVar("_Node", bound=cst.CSTNode)


@dataclass(eq=False)
class Variable:
    scope: Scope
    name: str
    mentions: list[cst.Name] = field(default_factory=list)  # reads and assignments
    bindings: list[Binding] = field(default_factory=list)

    @property
    def is_parameter(self) -> bool:
        return any(parameter[0] == self.name for parameter in self.scope.parameters)

    @property
    def all_bindings(self) -> set[Binding]:
        return {*self.bindings, *self.scope.bindings.get(self.name, ())}

    @property
    def declared(self) -> TypeRef | None:
        typed = (parameter[3] for parameter in self.scope.parameters if parameter[0] == self.name)
        return next(typed, None) or self.scope.annotations.get(self.name)


class _Located(NamedTuple):
    scope: Scope
    lowered: Node
    start: int
    end: int
    grouped_end: int  # past any parentheses round it


class _Recorder(Lowerer):
    """Lowers as usual, and keeps what that finds out about each node."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.located: dict[cst.CSTNode, _Located] = {}
        self.block_starts: dict[cst.CSTNode, int] = {}
        self.variables: dict[tuple[Scope, str], Variable] = {}
        self.variable_of: dict[cst.CSTNode, Variable] = {}

    def expression(self, node: cst.BaseExpression) -> Node:
        lowered = super().expression(node)
        start, end = self.scope.offsets[lowered[1] * 2 : lowered[1] * 2 + 2]
        self.located[node] = _Located(self.scope, lowered, start, end, self.offset)
        if type(node) is cst.Name and (variable := self._variable(lowered)):
            variable.mentions.append(node)
            self.variable_of[node] = variable
        return lowered

    def block(self, node: cst.BaseSuite | cst.Module | cst.SimpleStatementLine) -> Body:
        self.block_starts[node] = self.offset
        return super().block(node)

    def record(
        self, target: Node, binding: Binding = ("variable",), declared: TypeRef | None = None
    ) -> None:
        if variable := self._variable(target):
            variable.bindings.append(binding)
            if declared:
                variable.scope.annotations.setdefault(variable.name, declared)
        super().record(target, binding, declared)

    def _variable(self, lowered: Node) -> Variable | None:
        if self.scope.is_discarded or lowered[0] not in (ir.LOCAL, ir.GLOBAL):
            return None
        name, scope = lowered[2], self.scope
        if lowered[0] == ir.GLOBAL:
            scope = self.module
        elif scope.in_header or name not in scope.bound:
            scope = scope.free.get(name, scope)
        return self.variables.setdefault((scope, name), Variable(scope, name))


class Document:
    def __init__(self, original: str, text: str, tree: cst.Module, around: Surroundings) -> None:
        self.surroundings = around
        self.has = cache(lambda pattern: bool(re.search(pattern, text)))
        self.text = text  # with LF line ends; all offsets are in this
        self._original_lines = split_lines(original)
        self._lines = LineTable(text)
        self._found = _Recorder(text)
        self._found.run(tree)
        self._parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self._names: dict[str, list[cst.Name]] = {}
        self._attributes: dict[str, list[cst.Attribute]] = {}
        self._definitions: dict[str, list[cst.FunctionDef | cst.ClassDef]] = {}
        for node in self.walk(tree):
            self._parents.update((child, node) for child in children(node))
            if type(node) is cst.Name:
                self._names.setdefault(identifier(node), []).append(node)
            elif type(node) is cst.Attribute:
                self._attributes.setdefault(identifier(node.attr), []).append(node)
            elif type(node) is cst.FunctionDef or type(node) is cst.ClassDef:
                self._definitions.setdefault(identifier(node.name), []).append(node)
        self._by_span = {self._span(*self.extent(node)): node for node in self._found.located}

    def expression_at(self, span: Span) -> cst.CSTNode | None:
        return self._by_span.get(span)

    def expressions(self) -> list[cst.CSTNode]:
        """All that can run, which leaves out annotations."""
        return list(self._found.located)

    def is_expression(self, node: cst.CSTNode) -> bool:
        return node in self._found.located

    def is_allowed(self, node: cst.CSTNode) -> bool:
        return self._span(*self.extent(node)) in self.surroundings.allowed

    def code(self, node: cst.CSTNode) -> str:
        return self.text[slice(*self.extent(node))]

    @staticmethod
    def walk(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        pending = [node]
        while pending:
            yield (node := pending.pop())
            pending += children(node)

    def own_nodes(self, function: cst.FunctionDef, kind: type[_Node]) -> list[_Node]:
        """Those in a function's body, less those in the functions inside it."""
        found, pending = [], list(children(function.body))
        while pending:
            if isinstance(node := pending.pop(), kind):
                found.append(node)
            if not isinstance(node, (cst.FunctionDef, cst.Lambda)):
                pending += children(node)
        return found

    def names(self, name: str) -> list[cst.Name]:
        """Wherever it is written: also as an attribute, a keyword or a definition's name."""
        return self._names.get(name, [])

    def attributes(self, name: str) -> list[cst.Attribute]:
        return self._attributes.get(name, [])

    def definitions(self, name: str) -> list[cst.FunctionDef | cst.ClassDef]:
        return self._definitions.get(name, [])

    def defines(self, name: str) -> bool:
        """Whether the project has a function of that name, which a method call could mean."""
        return bool(self.definitions(name)) or self.defines_elsewhere(name)

    def defines_elsewhere(self, name: str) -> bool:
        return self.surroundings.has(rf"def {name}\(")

    def quotes(self, name: str) -> bool:
        return self.has(rf"""['"]{name}['"]""")

    def is_target(self, node: cst.CSTNode) -> bool:
        """Whether it is assigned to or deleted."""
        for outer in self.ancestors(node):
            if not isinstance(outer, (cst.BaseElement, cst.Tuple, cst.List)):
                return type(outer) is cst.AsName or getattr(outer, "target", None) is node
            node = outer
        return False

    def is_bound_otherwise(self, variable: Variable) -> bool:
        """By an import, a definition, `except` or `case`."""
        if any(binding[0] in ("import", "def", "class") for binding in variable.all_bindings):
            return True
        captures = (cst.MatchAs, cst.MatchStar, cst.MatchMapping, cst.AsName, cst.ImportAlias)
        unrecorded = (each for each in self.names(variable.name) if not self.variable(each))
        is_starred = variable.scope.kind is Kind.MODULE and self._may_be_star_imported()
        return is_starred or any(isinstance(self.parent(each), captures) for each in unrecorded)

    def extent(self, node: cst.CSTNode) -> tuple[int, int]:
        """Where an expression starts and ends, less parentheses that only group it."""
        located = self._found.located[node]
        if type(node) is cst.GeneratorExp and not node.lpar:
            # The call's parentheses, which it got after it was recorded.
            site = located.lowered[1]
            return located.scope.offsets[site * 2], located.scope.offsets[site * 2 + 1]
        return located.start, located.end

    def grouped_end(self, node: cst.CSTNode) -> int:
        return self._found.located[node].grouped_end

    def lowered(self, node: cst.CSTNode) -> Node:
        return self._found.located[node].lowered

    def block_start(self, block: cst.BaseSuite) -> int:
        """Just past the colon before it."""
        return self._found.block_starts[block]

    def line_end(self, offset: int) -> str:
        line = self._original_lines[self._lines.position(offset)[0] - 1]
        return line[len(line.rstrip("\r\n")) :]

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return self._parents.get(node)

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while (parent := self._parents.get(node)) is not None:
            yield parent
            node = parent

    def call_taking(self, node: cst.CSTNode) -> cst.Call | None:
        """The call of which `node` is a plain positional argument."""
        argument = self.parent(node)
        if type(argument) is not cst.Arg or argument.star or argument.keyword:
            return None
        call = self.parent(argument)
        return call if type(call) is cst.Call else None

    def variable(self, node: cst.CSTNode) -> Variable | None:
        return self._found.variable_of.get(node)

    def assigned_values(self, variable: Variable) -> list[cst.BaseExpression]:
        """What plain assignments give it. If they are all that bind it, one for each binding."""
        return [value for each in variable.mentions if (value := self.assigned_value(each))]

    def attribute_values(self, name: str) -> list[cst.BaseExpression]:
        """What the file assigns to an attribute of that name, on any object."""
        return [value for target in self.attributes(name) if (value := self.assigned_value(target))]

    def attribute_types(self, name: str) -> list[TypeRef | None]:
        """What the file's classes declare for an attribute of that name."""
        classes = (scope for scope in self._found.scopes if scope.kind is Kind.CLASS)
        return [each.annotations.get(name) or each.attributes.get(name) for each in classes]

    def assigned_value(self, target: cst.CSTNode) -> cst.BaseExpression | None:
        holder = self.parent(target)
        if type(holder) is cst.AssignTarget:
            statement = self.parent(holder)
            assert type(statement) is cst.Assign
            return statement.value
        if isinstance(holder, (cst.AnnAssign, cst.NamedExpr)) and holder.target is target:
            return holder.value
        return None

    def only_value(self, node: cst.CSTNode) -> cst.BaseExpression | None:
        """The value of a name that is assigned exactly once."""
        variable = self.variable(node)
        if variable is None or variable.is_parameter or len(variable.bindings) != 1:
            return None
        return next(iter(self.assigned_values(variable)), None)

    def full_name(self, node: cst.CSTNode) -> str | None:
        """Such as `os.path.join` or `list`, for what can only be an import or a builtin."""
        written = dotted_name(node)
        while type(node) is cst.Attribute:
            node = node.value
        variable = self.variable(node)
        if written is None or variable is None or variable.is_parameter:
            return None
        bindings = set(variable.bindings)
        if variable.scope.kind is Kind.MODULE:
            bindings.update(variable.scope.bindings.get(variable.name, ()))
            if not bindings:
                return None if self._may_be_star_imported() else written
        if len(bindings) != 1 or (binding := bindings.pop())[:2] != ("import", 0):
            return None
        return ".".join(filter(None, (*binding[2:], *written.split(".")[1:])))

    def is_imported(self, node: cst.CSTNode) -> bool:
        while type(node) is cst.Attribute:
            node = node.value
        variable = self.variable(node)
        return variable is not None and any(each[0] == "import" for each in variable.all_bindings)

    def is_standard(self, node: cst.CSTNode) -> bool:
        """Whether it names a builtin or something in the standard library."""
        first = (self.full_name(node) or "").partition(".")[0]
        return first in sys.stdlib_module_names or hasattr(builtins, first)

    def callee(self, node: cst.CSTNode | None) -> str | None:
        return self.full_name(node.func) if type(node) is cst.Call else None

    def has_builtin(self, name: str, place: cst.CSTNode) -> bool:
        """Whether `name`, written at `place`, would surely mean the builtin."""
        scope: Scope | None = self._found.located[place].scope
        while scope is not None:
            if name in scope.bound or name in scope.bindings:
                return False
            scope = scope.parent
        # A comprehension's variable, wherever it is.
        is_loop_variable = any(known.startswith(f"{name}.") for _, known in self._found.variables)
        patched = rf"builtins(?:__)?\.{name} *=[^=]"
        if self.has(patched) or self.surroundings.has(patched):
            return False
        return not is_loop_variable and not self._may_be_star_imported()

    def _may_be_star_imported(self) -> bool:
        return any(
            level or module.partition(".")[0] not in sys.stdlib_module_names
            for level, module in self._found.star_imports
        )

    def replace(self, start: int, end: int, new_text: str) -> Edit:
        before = self.text[start - 1 : start]
        if new_text[:1].isalpha() and before.isalnum():  # as in `for x in{1, 2}`
            new_text = " " + new_text
        return Edit(self._span(start, end), new_text)

    def insert(self, offset: int, new_text: str) -> Edit:
        return self.replace(offset, offset, new_text)

    def _span(self, start: int, end: int) -> Span:
        return *self._lines.position(start), *self._lines.position(end)
