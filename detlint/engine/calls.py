"""Evaluating a call's arguments and finding out what is called."""

from detlint.domain import contents
from detlint.domain import values as v
from detlint.domain.labels import of_comparison
from detlint.domain.shapes import portable, values_of
from detlint.domain.summary import WRAPPER_CELL
from detlint.domain.values import ANYTHING, NOTHING, Value, join, labelled
from detlint.engine import dispatch, instances, invocation
from detlint.heap import attributes, cells, classes, declared, identity, places
from detlint.ir import nodes as n
from detlint.ir.module import DECORATION
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.semantics import containers, displays, frameworks, library

_MAX_NESTING = 6
_PROJECT_CALLABLES = (v.FUNCTION, v.DECORATED, v.METHOD, v.DECORATED_METHOD)


def evaluate_call(frame: Frame, node: Node) -> Value:
    callee = node[2]
    if callee[0] == n.LOCAL and callee[2] in frame.aliases:
        alias = frame.aliases[callee[2]]  # `write = stream.write`
        refs = frame.env.get(callee[2], ANYTHING).refs
        if alias[0] == n.ATTRIBUTE and (not refs or refs[0][0] == v.BUILTIN_METHOD):
            callee = alias
    if callee[0] == n.SUBSCRIPT and classes.is_generic(frame, callee[2]):
        callee = callee[2]  # `set[str](names)`
    if callee[0] != n.ATTRIBUTE:
        function = Argument(frame.evaluate(callee), callee)
        return call_value(frame, function, _arguments(frame, node, name_of(callee) or "a call"))
    name, base = callee[3], callee[2]
    if name in classes.ADDING:
        frame.adding = True
        receiver = Argument(places.peek(frame, base), base)
        frame.adding = False
    else:
        receiver = Argument(frame.evaluate(base), base)
    return frame.call_method(receiver, name, _arguments(frame, node, name))


def _arguments(frame: Frame, node: Node, name: str) -> Call:
    call = Call(node, name, [])
    for each in node[3]:
        if each[0] == n.STARRED:
            _spread(frame, call, Argument(frame.evaluate(each[2]), each[2]))
        elif call.star is None:
            call.arguments.append(Argument(frame.evaluate(each), each))
        else:
            rest = contents.with_element(call.star.value, frame.evaluate(each))
            call.star = Argument(rest, call.star.node)
    for keyword, each in node[4]:
        argument = Argument(frame.evaluate(each), each)
        if keyword is None:
            _spread_keywords(call, argument)
        else:
            call.keywords[keyword] = argument
    if call.arguments and call.arguments[0].value.unstable:
        for other in (*call.arguments[1:], *call.keywords.values()):
            other.value = displays.with_keys(frame, other)
    return call


def _spread(frame: Frame, call: Call, starred: Argument) -> None:
    value = starred.value
    if call.star is None and value.kind == v.TUPLE and not value.labels:
        positions = [value.field(f"#{position}") for position in range(len(value.fields))]
        if all(positions):
            parts = [v.part_of(part, value.parameters) for part in positions if part]
            call.arguments += [
                Argument(part, _position_in(starred.node, index))
                for index, part in enumerate(parts)
            ]
            if value.item is None:
                return
            starred = Argument(v.changed(value, fields=()), starred.node)
    rest = containers.listed(frame, starred)
    call.star = Argument(join(rest, call.star.value) if call.star else rest, starred.node)


def _position_in(sequence: Node, index: int) -> Node:
    site = sequence[1]
    is_variable = sequence[0] == n.LOCAL
    return (
        (n.SUBSCRIPT, site, sequence, (n.CONSTANT, site, index))
        if is_variable
        else (n.OPAQUE, site)
    )


def _spread_keywords(call: Call, starred: Argument) -> None:
    value = starred.value
    for name, part in value.fields:
        if name[0] == "[":
            call.keywords[name[1:]] = call.made(v.part_of(part, value.parameters))
    if value.item is not None or value.kind != v.DICT:
        rest = v.changed(value, fields=())
        call.star_keywords = Argument(v.changed(rest, item=values_of(rest)), starred.node)


def call_back(frame: Frame, function: Argument, call: Call) -> Value:
    """Call what was passed as a callback; `table.get` is a method of `table`."""
    node = function.node
    if node[0] == n.ATTRIBUTE and all(
        tag in (v.METHOD, v.BUILTIN_METHOD) for tag, _ in function.value.refs
    ):
        receiver = Argument(frame.evaluate(node[2]), node[2])
        return frame.call_method(receiver, node[3], call)
    return call_value(frame, function, call)


def call_value(frame: Frame, function: Argument, call: Call) -> Value:
    value = function.value
    if value.parameters:
        frame.want(value, v.CALLEE)
    if not value.refs or frame.nesting > _MAX_NESTING:
        return library.call_unknown(frame, call, function)
    frame.nesting += 1
    result = NOTHING
    for tag, name in value.refs:
        returned = _call_reference(frame, function, tag, name, call)
        result = returned if result is NOTHING else join(result, returned)
    frame.nesting -= 1
    return labelled(result, of_comparison(value.labels)) if value.labels else result


def _call_reference(frame: Frame, function: Argument, tag: str, name: str, call: Call) -> Value:
    if tag in (v.EXTERNAL, v.MODELLED):
        bound = _bound_to(frame, function) if function.value.field(v.RECEIVER) else None
        return library.call_external(frame, name, call, bound)
    if tag in (v.FUNCTION, v.DECORATED):
        return call_function(frame, tag == v.DECORATED, name, call, None, function)
    if tag in (v.METHOD, v.DECORATED_METHOD):
        return call_function(
            frame, tag == v.DECORATED_METHOD, name, call, _bound_to(frame, function)
        )
    if tag == v.BUILTIN_METHOD:
        return frame.call_method(_bound_to(frame, function), name, call)
    if tag == v.CLASS:
        return _declared_call(frame, name, call) or instances.construct(frame, name, call)
    if tag == v.PARTIAL:
        return _call_partial(frame, function.value, call)
    if tag in (v.LIBRARY, v.TOOL):
        return library.call_method(frame, function, name, "__call__", call)
    called = frame.call_special(function, "__call__", call=call)
    return called or library.call_unknown(frame, call, function)


def _bound_to(frame: Frame, method: Argument) -> Argument:
    owner = frame.wrapped.get(name_of(method.node) or method.node[1]) if frame.wrapped else None
    if owner is not None and method.node[0] in (n.LOCAL, n.CALL):  # it came from getattr()
        return Argument(places.peek(frame, owner), owner)
    receiver = v.part_of(method.value.field(v.RECEIVER) or ANYTHING, method.value.parameters)
    node = method.node
    if node[0] == n.ATTRIBUTE:
        return Argument(receiver, node[2])
    is_variable = node[0] == n.LOCAL
    return Argument(
        receiver, (n.ATTRIBUTE, node[1], node, v.RECEIVER) if is_variable else (n.OPAQUE, node[1])
    )


def _declared_call(frame: Frame, identifier: str, call: Call) -> Value | None:
    """The settings may say what one of the project's own functions is."""
    if not frame.models.declared:
        return None
    model = frame.models.declared.get(declared.declared_model_name(frame, identifier))
    if model is None:
        return None
    frame.world.summary((identifier, ()))  # it counts as called
    frame.consulted.setdefault(identifier, False)
    return library.apply(frame, model, call)


def call_function(
    frame: Frame,
    decorated: bool,
    identifier: str,
    call: Call,
    receiver: Argument | None,
    closure: Argument | None = None,
) -> Value:
    if decorated and DECORATION + "@" in identifier:
        owner, _, site = identifier.rpartition("@")
        stage = cells.read(frame, (WRAPPER_CELL, owner, site), call.node)
        return ANYTHING if stage is NOTHING else call_value(frame, call.made(stage), call)
    if frame.models.declared and (found := _declared_call(frame, identifier, call)):
        return found
    if decorated:
        decoration = frame.world.summary((identifier + DECORATION, ()))
        wrapper = decoration.result if decoration else ANYTHING
        if wrapper.refs and wrapper.refs != ((v.FUNCTION, identifier),):
            arguments = [receiver, *call.arguments] if receiver else call.arguments
            return call_value(frame, call.made(wrapper), call.with_arguments(arguments))
        if registered := frame.ask((index.REGISTERED, identifier)):
            return dispatch.call(frame, identifier, registered, call, receiver)
    return invocation.invoke(frame, identifier, call, receiver, closure)


def _call_partial(frame: Frame, partial: Value, call: Call) -> Value:
    bound = {name: identity.as_argument(frame, part, call.node) for name, part in partial.fields}
    given = [each for name, each in bound.items() if name[0] == "#"]
    complete = call.with_arguments([*given, *call.arguments])
    keywords = {name[1:]: each for name, each in bound.items() if name[0] == "["}
    complete.keywords = keywords | call.keywords
    return call_value(frame, call.made(partial.field(v.WRAPPED) or ANYTHING), complete)


def decorate(frame: Frame, node: Node) -> Value:
    """A decorator that cannot be followed to a function is taken to leave its own unchanged."""
    _, _, written, inner = node
    frame.steps += 1
    function = Argument(frame.evaluate(inner), inner)
    decorator = Argument(frame.evaluate(written), written)
    if not any(tag in _PROJECT_CALLABLES for tag, _ in decorator.value.refs):
        if wrapper := _wrapped_by_an_object(frame, decorator, function, node):
            return wrapper
        return frameworks.decorated(frame, decorator.value, function, node)
    if function.value.depth > 1 and frame.key.endswith(DECORATION):
        # A name in its place, or a stack of wrappers would be deeper than a value can be.
        cell = (WRAPPER_CELL, frame.identifier, str(node[1]))
        frame.write(cell, portable(function.value))
        function = Argument(v.reference(v.DECORATED, f"{frame.identifier}@{node[1]}"), inner)
    result = call_value(frame, decorator, Call(node, "a decorator", [function]))
    wrappers = tuple(ref for ref in result.refs if ref[0] == v.FUNCTION)
    is_followed = len(wrappers) == 1 and len(result.refs) == 1 and result.kind == v.OBJECT
    return result if is_followed else function.value


def _wrapped_by_an_object(
    frame: Frame, decorator: Argument, function: Argument, node: Node
) -> Value | None:
    """A class whose instances are called in the function's place, or such an instance."""
    refs = decorator.value.refs
    if len(refs) != 1 or refs[0][0] not in (v.CLASS, v.EXACT) or function.value.depth > 1:
        return None
    made = v.reference(v.EXACT, refs[0][1])
    if not classes.defines(frame, made, "__call__") or classes.defines(frame, made, "__get__"):
        return None
    result = call_value(frame, decorator, Call(node, "a decorator", [function]))
    kept = [part for _, part in result.fields if part.refs == function.value.refs]
    return result if kept and len(result.refs) == 1 and result.kind == v.OBJECT else None


def class_receiver(receiver: Argument) -> Argument:
    if any(tag == v.CLASS for tag, _ in receiver.value.refs):
        return receiver
    return Argument(attributes.class_of(receiver.value), (n.OPAQUE, receiver.node[1]))
