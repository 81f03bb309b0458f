"""Which call runs which of the file's own functions, and what it gives to each parameter."""

import re
from typing import Final

import libcst as cst

from detlint.fix.document import Document, Variable
from detlint.fix.proof import Gap
from detlint.lower.scopes import Kind
from detlint.lower.syntax import children, dotted_name

_TRANSPARENT_DECORATORS: Final = ("staticmethod", "classmethod")


def function_called(document: Document, call: cst.Call) -> cst.FunctionDef | None:
    """The file's only function of that name, if nothing else can be meant."""
    name = call.func.attr if type(call.func) is cst.Attribute else call.func
    if type(name) is not cst.Name or len(found := document.definitions(name.value)) != 1:
        return None
    function = found[0]
    if type(call.func) is cst.Attribute:
        is_meant = class_of(document, function) is not None and is_instance(
            document, call.func.value, class_of(document, function)
        )
        if not is_meant or document.attribute_values(name.value):
            return None
    else:
        variable = document.variable(name)
        if variable is None or variable.is_parameter or class_of(document, function):
            return None
        is_imported = document.is_imported(name)
        is_local = variable.scope.kind is Kind.FUNCTION
        if is_local == (function_around(document, function) is None):
            return None
        if is_imported or any(map(document.is_target, variable.mentions)):
            return None
    if type(function) is cst.ClassDef:
        own = [f for f in document.definitions("__init__") if class_of(document, f) is function]
        if len(own) != 1 or function.decorators:
            return None
        function = own[0]
    if type(function) is not cst.FunctionDef:
        return None
    return function if all(d in _TRANSPARENT_DECORATORS for d in _decorators(function)) else None


def callers(document: Document, function: cst.FunctionDef) -> tuple[list[cst.Call], set[Gap]]:
    owner, name = class_of(document, function), function.name.value
    gaps = set()
    if owner and name == "__init__":
        if any(type(base.value) is not cst.Name for base in owner.bases):
            gaps.add(Gap.OUTSIDE)
        if re.search(r"\bcls\(|type\(\w+\)\(|__class__\(", document.text):
            gaps.add(Gap.LOST)
        name, owner = owner.name.value, None
    named = document.attributes(name) if owner else document.names(name)
    calls = []
    for node in named:
        call = document.parent(node)
        if type(call) is cst.Call and function_called(document, call) is function:
            calls.append(call)
        elif owner or document.variable(node):
            gaps.add(Gap.LOST)
    is_nested = function_around(document, function) is not None and not owner
    if not is_nested:
        others = document.surroundings
        is_implicit = name.startswith("__") and name.endswith("__")
        if is_implicit or (others.mentions(name) if owner else others.may_import(name)):
            gaps.add(Gap.LOST)
        elif not name.startswith("_") or not calls or document.quotes(name):
            gaps.add(Gap.OUTSIDE)
    return calls, gaps


def arguments(
    document: Document, call: cst.Call, function: cst.FunctionDef
) -> dict[cst.Param, cst.BaseExpression] | None:
    """What the call gives to the named parameters. None if it unpacks."""
    if any(argument.star for argument in call.args):
        return None
    positional = [*function.params.posonly_params, *function.params.params]
    if class_of(document, function) and "staticmethod" not in _decorators(function):
        positional = positional[1:]
    unnamed = (each.value for each in call.args if not each.keyword)
    named = {each.keyword.value: each.value for each in call.args if each.keyword}
    keywords = (*function.params.params, *function.params.kwonly_params)
    given = {each: named[each.name.value] for each in keywords if each.name.value in named}
    return dict(zip(positional, unnamed, strict=False)) | given


def parameter_of(document: Document, variable: Variable) -> cst.Param | None:
    if not variable.is_parameter:
        return None
    node: cst.CSTNode = variable.mentions[0]
    for outer in document.ancestors(node):
        if isinstance(outer, (cst.FunctionDef, cst.Lambda)) and node is outer.body:
            for parameter in children(outer.params):
                if type(parameter) is cst.Param and parameter.name.value == variable.name:
                    return parameter
        node = outer
    return None


def variable_of(document: Document, parameter: cst.Param) -> Variable | None:
    """None if the parameter is never mentioned."""
    variables = filter(None, map(document.variable, document.names(parameter.name.value)))
    return next(
        (each for each in dict.fromkeys(variables) if parameter_of(document, each) is parameter),
        None,
    )


def function_around(document: Document, node: cst.CSTNode) -> cst.FunctionDef | cst.Lambda | None:
    kinds = (cst.FunctionDef, cst.Lambda)
    return next((each for each in document.ancestors(node) if isinstance(each, kinds)), None)


def class_of(document: Document, node: cst.CSTNode) -> cst.ClassDef | None:
    """The class in whose own body the node stands."""
    kinds = (cst.FunctionDef, cst.Lambda, cst.ClassDef)
    outer = next((each for each in document.ancestors(node) if isinstance(each, kinds)), None)
    return outer if type(outer) is cst.ClassDef else None


def is_instance(document: Document, node: cst.CSTNode, owner: cst.ClassDef | None) -> bool:
    """Whether it is a method's first parameter or a new object, of that class."""
    variable = document.variable(node)
    if owner is None:
        return False
    if variable and variable.scope.kind is Kind.FUNCTION and variable.is_parameter:
        parameter = parameter_of(document, variable)
        method = parameter and function_around(document, parameter)
        return (
            variable.scope.parameters[0][0] == variable.name
            and not variable.bindings
            and type(method) is cst.FunctionDef
            and class_of(document, method) is owner
            and "staticmethod" not in _decorators(method)
        )
    value = document.only_value(node) or node
    return type(value) is cst.Call and dotted_name(value.func) == owner.name.value


def _decorators(function: cst.FunctionDef) -> list[str | None]:
    return [dotted_name(each.decorator) for each in function.decorators]
