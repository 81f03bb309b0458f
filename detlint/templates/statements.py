"""A template's tags to IR. What it writes is added to a variable, which each part returns."""

from collections.abc import Iterable, Iterator

from jinja2 import nodes

from detlint.ir import nodes as n
from detlint.ir.module import Module, Outline, pack_offsets
from detlint.ir.nodes import Body, Node
from detlint.ir.templates import BLOCK, BODY, MACRO, SCOPE, TAGS
from detlint.templates.expressions import Definitions, Expressions
from detlint.templates.tree import Tree


def lower_tree(tree: Tree) -> Module:
    definitions = Definitions.of(tree)
    parts = {BODY: _Statements(tree, definitions).whole(nodes.Template(tree.body))}
    for node in nodes.Template(tree.body).find_all((nodes.Macro, nodes.Block)):
        assert isinstance(node, (nodes.Macro, nodes.Block))
        key = (MACRO if isinstance(node, nodes.Macro) else BLOCK) + node.name
        parts[key] = _Statements(tree, definitions).whole(node)
    code = {key: packed for key, (packed, _) in parts.items()}
    spans = {key: packed for key, (_, packed) in parts.items()}
    return Module(
        Outline({}, {}, (), None, (), {}),
        code,
        spans,
        pack_offsets(tree.line_starts),
        tuple(tree.comments),
    )


def _names(target: nodes.Node) -> list[str]:
    found = [target, *target.find_all(nodes.Name)]
    return [each.name for each in found if isinstance(each, nodes.Name)]


def _set_in(body: Iterable[nodes.Node]) -> Iterator[str]:
    """The variables that are set in this scope, which only `if` does not leave."""
    for node in body:
        if isinstance(node, (nodes.Assign, nodes.AssignBlock)):
            yield from _names(node.target)
        elif isinstance(node, nodes.If):
            yield from _set_in([*node.body, *node.elif_, *node.else_])


class _Statements(Expressions):
    _written = "<text>"

    def whole(self, node: nodes.Template | nodes.Macro | nodes.Block) -> tuple[bytes, bytes]:
        with self.at(node) as site:
            body = [*self._defaults(node, site)] if isinstance(node, nodes.Macro) else []
            body += [self._start(site), *self._scoped(node.body, site)]
            result: Node = n.LOCAL, site, self._written
            parents = list(node.find_all(nodes.Extends)) if isinstance(node, nodes.Template) else []
            if parents:
                result = self._extended(node, parents)
            return self.packed((*body, (n.RETURN, site, result)))

    def _defaults(self, macro: nodes.Macro, site: int) -> Iterator[Node]:
        self.arguments = {argument.name: None for argument in macro.args}
        for argument, default in zip(macro.args[::-1], macro.defaults[::-1], strict=False):
            if (value := self.expression(default))[0] == n.CONSTANT:
                self.arguments[argument.name] = value
            else:
                variable = self.load(argument.name, site)
                either = n.CONDITIONAL, site, (n.OPAQUE, site), variable, value
                yield n.ASSIGN, site, (variable,), either, None

    def _extended(self, whole: nodes.Node, parents: list[nodes.Extends]) -> Node:
        """A child shows nothing but the blocks that it gives to its parent."""
        blocks = " ".join(block.name for block in whole.find_all(nodes.Block))
        used = " ".join(sorted(set(_names(whole))))
        with self.at(parents[0]) as site:
            names = n.LIST, site, tuple(self.expression(each.template) for each in parents)
            own = (n.CONSTANT, site, blocks), (n.CONSTANT, site, used)
            return self.handing_on("extends", site, names, *own)

    def _start(self, site: int) -> Node:
        return n.ASSIGN, site, ((n.LOCAL, site, self._written),), (n.CONSTANT, site, ""), None

    def _write(self, text: Node) -> Node:
        return n.AUGMENT, text[1], (n.LOCAL, text[1], self._written), "+", text

    def _scoped(self, body: list[nodes.Node], site: int) -> Body:
        """Variables that it sets start as they are outside, and leave those as they were."""
        copies = []
        for name in dict.fromkeys(_set_in(body)):
            outer = self.load(name, site)
            copies.append((n.ASSIGN, site, (self.bind(name, site),), outer, None))
        return (*copies, *self._body(body))

    def _body(self, body: list[nodes.Node]) -> Body:
        lowered: list[Node] = []
        is_child = False
        for node in body:
            is_child |= isinstance(node, nodes.Extends)
            if not (is_child and isinstance(node, (nodes.Output, nodes.Block))):
                with self.at(node) as site:
                    lowered += self._statement(node, site)
        return tuple(lowered)

    def _statement(self, node: nodes.Node, site: int) -> Iterator[Node]:
        match node:
            case nodes.Output():
                if (text := self.text(node.nodes, site))[2]:
                    yield self._write(text)
            case nodes.If():
                branches = [node, *node.elif_]
                tested = tuple((self.expression(b.test), self._body(b.body)) for b in branches)
                yield n.IF, site, tested, self._body(node.else_)
            case nodes.For():
                yield self._loop(node, site)
                with self.inner_scope():
                    if otherwise := self._scoped(node.else_, site):
                        yield n.IF, site, (((n.OPAQUE, site), otherwise),), ()
            case nodes.Assign(
                target=nodes.Name(name=name),
                node=nodes.Call(node=nodes.Name(name="namespace"), args=[]) as call,
            ):
                self.namespaces.add(name)
                for each in call.find_all(nodes.Keyword):
                    target = self.in_namespace(name, each.key, site)
                    yield n.ASSIGN, site, (target,), self.expression(each.value), None
            case nodes.Assign():
                value = self.expression(node.node)
                yield n.ASSIGN, site, (self._target(node.target, site),), value, None
            case nodes.AssignBlock():
                *steps, value = self._captured(node.body, node.filter, site)
                yield from steps
                yield n.ASSIGN, site, (self._target(node.target, site),), value, None
            case nodes.FilterBlock():
                *steps, value = self._captured(node.body, node.filter, site)
                yield from (*steps, self._write(value))
            case nodes.With():
                yield from self._with(node, site)
            case nodes.Include():
                yield self._write(self._include(node, site))
            case nodes.Block():
                yield self._write(self.handing_on("block", site, (n.CONSTANT, site, node.name)))
            case nodes.CallBlock():
                yield self._write(self.text([node.call], site))
                with self.inner_scope():
                    for argument in node.args:
                        self.bind(argument.name, site)
                    yield from self._scoped(node.body, site)
            case nodes.ExprStmt():
                yield n.EXPRESSION, site, self.expression(node.node)
            case nodes.Break() | nodes.Continue():
                yield n.BREAK if isinstance(node, nodes.Break) else n.CONTINUE, site
            case nodes.Macro() | nodes.Import() | nodes.FromImport():
                self.definitions.note(node)  # a name may be given to one after another
            case nodes.Scope() | nodes.ScopedEvalContextModifier():
                with self.inner_scope():
                    yield from self._scoped(node.body, site)

    def _target(self, node: nodes.Node, site: int, is_new: bool = False) -> Node:
        if isinstance(node, nodes.NSRef) and node.name in self.namespaces:
            return self.in_namespace(node.name, node.attr, site)
        if isinstance(node, nodes.NSRef):
            return n.ATTRIBUTE, site, self.load(node.name, site), node.attr
        if isinstance(node, nodes.Name):
            return self.bind(node.name, site) if is_new else self.load(node.name, site)
        parts = node.iter_child_nodes()
        return n.TUPLE, site, tuple(self._target(each, site, is_new) for each in parts)

    def _loop(self, node: nodes.For, site: int) -> Node:
        source = self.expression(node.iter)
        with self.inner_scope():
            target = self._target(node.target, site, is_new=True)
            test = node.test and self.expression(node.test)
            if any(self.loop_name in _names(each) for each in node.body):
                source = self.call("builtins", "enumerate", source[1], source)
                target = n.TUPLE, site, (self.bind(self.loop_name, site), target)
            body = self._scoped(node.body, site)
        return (
            n.FOR,
            site,
            target,
            source,
            ((n.IF, site, ((test, body),), ()),) if test else body,
            (),
        )

    def _with(self, node: nodes.With, site: int) -> Iterator[Node]:
        values = [self.expression(each) for each in node.values]
        with self.inner_scope():
            for target, value in zip(node.targets, values, strict=True):
                yield n.ASSIGN, site, (self._target(target, site, is_new=True),), value, None
            first = node.body[0] if self.tree.is_django and len(node.body) == 1 else None
            if isinstance(first, nodes.Include):
                own = [name for target in node.targets for name in _names(target)]
                yield self._write(self._include(first, site, own))
            else:
                yield from self._scoped(node.body, site)

    def _include(self, node: nodes.Include, site: int, given: Iterable[str] = ()) -> Node:
        name, is_optional = self.expression(node.template), (n.CONSTANT, site, node.ignore_missing)
        if node.with_context:
            return self.handing_on("include", site, name, is_optional)
        own = tuple((each, self.load(each, site)) for each in given)
        scope = self.call(TAGS, "isolated", site, (n.LOCAL, site, SCOPE))
        return self.call(TAGS, "include", site, scope, name, is_optional, named=own)

    def _captured(self, body: list[nodes.Node], applied: nodes.Filter | None, site: int) -> Body:
        """Statements that write to a variable of their own, and last the text that they made."""
        outer, self._written = self._written, self.fresh("<text>")
        with self.inner_scope():
            steps = self._start(site), *self._scoped(body, site)
        self.filtered, self._written = (n.LOCAL, site, self._written), outer
        return (*steps, self.expression(applied) if applied else self.filtered)
