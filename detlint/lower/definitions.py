"""Handlers for functions, lambdas, classes and type aliases: all that opens a scope."""

from collections.abc import Iterator, Sequence

import libcst as cst

from detlint.ir import module as layout
from detlint.ir import nodes as ir
from detlint.ir.module import Parameter
from detlint.ir.nodes import Body, Node
from detlint.lower.bindings import declare_names
from detlint.lower.scopes import Kind, Scope
from detlint.lower.syntax import dotted_name, identifier
from detlint.lower.typerefs import (
    SIGNATURE_COMMENT,
    TRAILING_TYPE_COMMENT,
    quoted_type,
    signature_types,
    type_ref,
)
from detlint.lower.visitor import Visitor


class Definitions(Visitor):
    def lower_FunctionDef(self, node: cst.FunctionDef) -> Body:
        outer = self.scope
        decorator_names = _decorator_names(node.decorators)
        if any(name.rpartition(".")[2] == "overload" for name in decorator_names):
            self.scope = self.discarded_scope()
            self._decorators(node.decorators)
            self._function(node, self.new_scope(Kind.FUNCTION, ""))
            self.scope = outer
            return ()

        name = identifier(node.name)
        function = self.new_scope(Kind.FUNCTION, name)
        function.decorators = decorator_names
        if outer.kind is Kind.CLASS:
            function.owner = outer
        if outer.kind is not Kind.FUNCTION and node.decorators:
            self.scope = self._decoration_scope(function)
        decorators = self._decorators(node.decorators)
        self._function(node, function)
        if name in outer.bound:
            outer.definitions.setdefault(name, []).append(function)

        if outer.kind is Kind.FUNCTION:
            value = self._decorated(function, decorators)
            return self._assignment(name, self._site_at_name(function), value)
        if decorators:
            value = self._decorated(function, decorators)
            self.scope.offsets[:2] = function.offsets[:2]
            self.scope.body = ((ir.RETURN, self.site_like(value), value),)
            self.scope = outer
        holder = self.module if name in outer.globals else outer
        holder.bind(name, ("def", function.key, decorator_names))
        return ()

    def _decoration_scope(self, function: Scope) -> Scope:
        scope = Scope(Kind.FUNCTION, function.key + layout.DECORATION, function.parent)
        scope.in_header = True
        if not scope.is_discarded:
            self.scopes.append(scope)
        return scope

    def _decorators(self, nodes: Sequence[cst.Decorator]) -> list[Node]:
        decorators = []
        for node in nodes:
            start = self.take("@")
            decorators.append(self.expression(node.decorator))
            self.logical_lines.append((start, self.offset))
        return decorators

    def _decorated(self, function: Scope, decorators: list[Node]) -> Node:
        value: Node = (ir.FUNCTION, self._site_at_name(function), function.key)
        for decorator in reversed(decorators):
            value = (ir.DECORATE, self.site_like(decorator), decorator, value)
        return value

    def _site_at_name(self, named: Scope) -> int:
        self.scope.offsets += named.offsets[:2]
        return len(self.scope.offsets) // 2 - 1

    def _assignment(self, name: str, site: int, value: Node) -> Body:
        local = self.scope.resolve(name)
        target = (ir.LOCAL if local else ir.GLOBAL, site, name)
        self.record(target)
        return ((ir.ASSIGN, self.site_like(target), (target,), value, None),)

    def _function(self, node: cst.FunctionDef, function: Scope) -> None:
        outer, self.scope = self.scope, function
        start = self.take_keyword("def", node.asynchronous)
        function.offsets[:2] = self.take(node.name.value), self.offset
        self._skip_type_parameters(node.type_parameters)
        self.take("(")
        self._parameters(node.params)
        self.take(")")
        function.returns = self.annotation(node.returns)
        self.end_header(start)
        if self.has_type_comments and (found := SIGNATURE_COMMENT.match(self.text, self.offset)):
            _apply_signature_comment(function, found[1])
        if function.owner and function.parameters and "staticmethod" not in function.decorators:
            function.receiver = function.parameters[0][0]
        declare_names(function, node.body, self.offset <= self.last_walrus)
        function.body = self.block(node.body)
        self.scope = outer

    def lower_Lambda(self, node: cst.Lambda) -> Node:
        outer = self.scope
        function = self.scope = self.new_scope(Kind.FUNCTION, "<lambda>")
        start = self.take("lambda")
        function.offsets[:2] = start, self.offset
        self._parameters(node.params)
        self.take(":")
        declare_names(function, node.body, self.offset <= self.last_walrus)
        value = self.expression(node.body)
        function.body = ((ir.RETURN, self.site_like(value), value),)
        self.scope = outer
        return ir.FUNCTION, self.site(start), function.key

    def _parameters(self, node: cst.Parameters) -> None:
        function = self.scope
        function.in_header = True
        parameters: list[Parameter] = []
        for kind, parameter in _by_kind(node):
            name = self.take_name(parameter.name)
            site = self.site(self.start)
            declared = self.annotation(parameter.annotation)
            default = self.optional(parameter.default)
            if self.has_type_comments and not declared:
                found = TRAILING_TYPE_COMMENT.match(self.text, self.offset)
                declared = quoted_type(found[1].strip()) if found else None
            parameters.append((name, kind, default, declared, site))
            function.bound.add(name)
        function.in_header = False
        function.parameters = tuple(parameters)

    def lower_ClassDef(self, node: cst.ClassDef) -> Body:
        outer = self.scope
        name = identifier(node.name)
        body = self.new_scope(Kind.CLASS, name)
        body.decorators = _decorator_names(node.decorators)
        body.bases = tuple(type_ref(base.value) for base in node.bases)

        self.scope = self.discarded_scope()
        self._decorators(node.decorators)
        start = self.take("class")
        body.offsets[:2] = self.take(node.name.value), self.offset
        self._skip_type_parameters(node.type_parameters)
        if type(node.lpar) is cst.LeftParen:
            self.take("(")
        for argument in (*node.bases, *node.keywords):
            if argument.keyword:
                self.take(argument.keyword.value)
            self.expression(argument.value)
        self.end_header(start)

        self.scope = body
        declare_names(body, node.body, self.offset <= self.last_walrus)
        body.body = self.block(node.body)
        self.scope = outer
        if outer.kind is Kind.FUNCTION:
            value = (ir.CLASS, self._site_at_name(body), body.key)
            return self._assignment(name, self.site_like(value), value)
        (self.module if name in outer.globals else outer).bind(name, ("class", body.key))
        return ()

    def lower_TypeAlias(self, node: cst.TypeAlias) -> Body:
        start = self.take("type")
        name = self.take_name(node.name)
        site = self.site(self.start)
        self._skip_type_parameters(node.type_parameters)
        self.skip(node.value)
        self.logical_lines.append((start, self.offset))
        if self.scope.kind is Kind.FUNCTION:
            return self._assignment(name, site, (ir.OPAQUE, self.site(start)))
        self.scope.bind(name, ("alias", type_ref(node.value)))
        return ()

    def _skip_type_parameters(self, node: cst.TypeParameters | None) -> None:
        if node is None:
            return
        self.take("[")
        for parameter in node.params:
            self.take(parameter.param.name.value)
            if isinstance(parameter.param, cst.TypeVar) and parameter.param.bound:
                self.skip(parameter.param.bound)
            if parameter.default:
                self.skip(parameter.default)
        self.take("]")


def _decorator_names(nodes: Sequence[cst.Decorator]) -> tuple[str, ...]:
    written = (node.decorator for node in nodes)
    return tuple(dotted_name(e.func if type(e) is cst.Call else e) or "?" for e in written)


def _by_kind(node: cst.Parameters) -> Iterator[tuple[int, cst.Param]]:
    for parameter in node.posonly_params:
        yield layout.POSITIONAL_ONLY, parameter
    for parameter in node.params:
        yield layout.POSITIONAL, parameter
    if type(node.star_arg) is cst.Param:
        yield layout.STAR_ARGS, node.star_arg
    for parameter in node.kwonly_params:
        yield layout.KEYWORD_ONLY, parameter
    if node.star_kwarg:
        yield layout.STAR_KWARGS, node.star_kwarg


def _apply_signature_comment(function: Scope, comment: str) -> None:
    types, returns = signature_types(comment)
    function.returns = function.returns or returns
    untyped = len(function.parameters) - len(types)  # a method's comment may leave `self` out
    if untyped == 0 or (untyped == 1 and function.owner):
        function.parameters = tuple(
            (name, kind, default, declared or commented, site)
            for (name, kind, default, declared, site), commented in zip(
                function.parameters, [*[None] * untyped, *types], strict=True
            )
        )
