"""A template's expressions to IR."""

from typing import Final, NamedTuple
from zlib import crc32

from jinja2 import nodes

from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.templates import FILTERS, SCOPE, TAGS
from detlint.templates.part import Keywords, Part
from detlint.templates.tree import Tree

_COMPARISONS: Final = {
    **{"eq": "==", "ne": "!=", "lt": "<", "lteq": "<=", "gt": ">", "gteq": ">="},
    **{"in": "in", "notin": "not in"},
}
_GLOBALS: Final = {
    "range": ("builtins", "range"),
    "dict": ("builtins", "dict"),
    "namespace": ("types", "SimpleNamespace"),
}


class Definitions(NamedTuple):
    """The names in a template that stand for macros."""

    # Each with the template that holds it, or None for this one, and its name there.
    macros: dict[str, tuple[nodes.Expr | None, str]]
    templates: dict[str, nodes.Expr]  # imported whole

    @classmethod
    def of(cls, tree: Tree) -> "Definitions":
        found = cls({}, {})
        kinds = (nodes.Macro, nodes.FromImport, nodes.Import)
        for node in nodes.Template(tree.body).find_all(kinds):
            found.note(node)
        return found

    def note(self, node: nodes.Node) -> None:
        if isinstance(node, nodes.Macro):
            self.macros[node.name] = None, node.name
        elif isinstance(node, nodes.Import):
            self.templates[node.target] = node.template
        elif isinstance(node, nodes.FromImport):
            for entry in node.names:
                name, alias = (entry, entry) if isinstance(entry, str) else entry
                self.macros[alias] = node.template, name


class Expressions(Part):
    def __init__(self, tree: Tree, definitions: Definitions) -> None:
        super().__init__(tree)
        self.definitions = definitions
        self.namespaces: set[str] = set()  # those that this part has made
        self.loop_name = "forloop" if tree.is_django else "loop"
        self.filtered: Node = (n.OPAQUE, 0)  # what a filter with no operand is applied to

    def expression(self, node: nodes.Node) -> Node:
        with self.at(node) as site:
            return self._lowered(node, site)

    def text(self, parts: list[nodes.Expr], site: int) -> Node:
        """Literal text is only told apart: the engine would take its words for a file's name."""
        pieces: list[Node] = []
        for part in parts:
            if not isinstance(part, nodes.TemplateData):
                pieces.append((n.FIELD, site, self.expression(part), "", None))
            elif words := part.data.strip():
                pieces.append((n.CONSTANT, site, str(crc32(words.encode(errors="replace")))))
        return n.FORMAT, site, tuple(pieces)

    def _lowered(self, node: nodes.Node, site: int) -> Node:
        lower = self.expression
        match node:
            case nodes.Const(value=value):
                return n.CONSTANT, site, str(value) if isinstance(value, str) else value
            case nodes.Name(name=name):
                variable = self.load(name, site)
                return (
                    self.call(TAGS, "resolve", site, variable) if self.tree.is_django else variable
                )
            case nodes.Getattr():
                return self._attribute(node, site)
            case nodes.Getitem():
                return n.SUBSCRIPT, site, lower(node.node), lower(node.arg)
            case nodes.Slice():
                bounds = node.start, node.stop, node.step
                return n.SLICE, site, *[each and lower(each) for each in bounds]
            case nodes.Tuple() | nodes.List():
                opcode = n.TUPLE if isinstance(node, nodes.Tuple) else n.LIST
                return opcode, site, tuple(map(lower, node.items))
            case nodes.Dict():
                return n.DICT, site, tuple((lower(p.key), lower(p.value)) for p in node.items)
            case nodes.And() | nodes.Or():
                return n.BOOLEAN, site, node.operator, (lower(node.left), lower(node.right))
            case nodes.BinExpr():
                return n.BINARY, site, lower(node.left), ((node.operator, lower(node.right)),)
            case nodes.UnaryExpr():
                return n.UNARY, site, node.operator, lower(node.node)
            case nodes.Compare():
                rest = tuple((_COMPARISONS[each.op], lower(each.expr)) for each in node.ops)
                return n.COMPARE, site, lower(node.expr), rest
            case nodes.CondExpr():
                otherwise = lower(node.expr2) if node.expr2 else (n.CONSTANT, site, "")
                return n.CONDITIONAL, site, lower(node.test), lower(node.expr1), otherwise
            case nodes.Concat():
                return self.text(node.nodes, site)
            case nodes.Call():
                return self._call(node, site)
            case nodes.Filter():
                operand = lower(node.node) if node.node else self.filtered
                given, named = self._arguments(node, site)
                scope = n.LOCAL, site, SCOPE
                return self.call(FILTERS, node.name, site, scope, operand, *given, named=named)
            case nodes.Test():
                return self.call(TAGS, "test", site, lower(node.node), *map(lower, node.args))
        # What an extension made, such as a translation, is taken to show what it holds.
        return self.text([e for e in node.iter_child_nodes() if isinstance(e, nodes.Expr)], site)

    def in_namespace(self, name: str, attribute: str, site: int) -> Node:
        """A namespace is there to have variables that outlive a loop's pass."""
        return n.LOCAL, site, f"{name}.{attribute}"

    def _is_loop(self, node: nodes.Node) -> bool:
        """Its variable holds the number of the pass, which stands for all that it can tell."""
        return isinstance(node, nodes.Name) and node.name == self.loop_name

    def _attribute(self, node: nodes.Getattr, site: int) -> Node:
        if self._is_loop(node.node):
            is_count = node.attr in ("length", "depth", "depth0")
            return (n.OPAQUE, site) if is_count else self.load(self.loop_name, site)
        if isinstance(node.node, nodes.Name) and node.node.name in self.namespaces:
            return self.in_namespace(node.node.name, node.attr, site)
        owner = self.expression(node.node)
        tag = "resolve" if self.tree.is_django else "attribute"
        return self.call(TAGS, tag, site, owner, (n.CONSTANT, site, node.attr))

    def _arguments(
        self, node: nodes.Call | nodes.Filter, site: int
    ) -> tuple[tuple[Node, ...], Keywords]:
        given = [self.expression(each) for each in node.args]
        named: list[tuple[str | None, Node]] = [
            (each.key, self.expression(each.value))
            for each in node.kwargs
            if isinstance(each, nodes.Keyword)
        ]
        if node.dyn_args:
            given.append((n.STARRED, site, self.expression(node.dyn_args)))
        if node.dyn_kwargs:
            named.append((None, self.expression(node.dyn_kwargs)))
        return tuple(given), tuple(named)

    def _call(self, node: nodes.Call, site: int) -> Node:
        callee, (given, named) = node.node, self._arguments(node, site)
        name = callee.name if isinstance(callee, nodes.Name) else ""
        base = callee.node if isinstance(callee, nodes.Getattr) else None
        member = callee.attr if isinstance(callee, nodes.Getattr) else ""
        owner = base.name if isinstance(base, nodes.Name) else ""
        macros, templates = self.definitions
        if name in macros or owner in templates:
            holder, macro = macros[name] if name else (templates[owner], member)
            template = self.expression(holder) if holder else (n.CONSTANT, site, None)
            scope = self.handing_on("scope", site)
            found = scope, template, (n.CONSTANT, site, macro)
            return self.call(TAGS, "macro", site, *found, *given, named=named)
        if name == "super":
            return self.handing_on("super", site)
        if owner == "self":
            return self.handing_on("block", site, (n.CONSTANT, site, member))
        if name == self.loop_name:  # a recursive loop goes through these next
            return self.call(TAGS, "order", site, *given)
        if owner == self.loop_name:
            return self.load(owner, site)
        if name in _GLOBALS and name not in self.variables:
            return self.call(*_GLOBALS[name], site, *given, named=named)
        if name in ("caller", "_", "gettext", "ngettext"):
            return self.call(TAGS, "derive", site, *given, named=named)
        if base is None:
            return n.CALL, site, self.expression(callee), given, named
        with self.at(callee) as own:
            return n.CALL, site, (n.ATTRIBUTE, own, self.expression(base), member), given, named
