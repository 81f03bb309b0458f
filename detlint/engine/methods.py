"""Finding the method that a call means: by class, then builtin protocol, then by name."""

from contextlib import nullcontext
from functools import partial

from detlint.domain import values as v
from detlint.domain.labels import doubted, of_content
from detlint.domain.summary import RESULT_CELL
from detlint.domain.values import ANYTHING, NOTHING, Value, join, labelled
from detlint.engine import calls, fuel, instances
from detlint.heap import accessors, attributes, cells, classes, exits, places
from detlint.heap.learnt import class_of
from detlint.ir import nodes as n
from detlint.ir.module import Function, is_notebook, parameters_of, path_of
from detlint.machine.arguments import Argument, Call, fits
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.names.scopes import Symbol, Symbols
from detlint.rules.doubts import CALL_BY_NAME, DEBUG_OUTPUT, IN_AN_ERROR, ONE_OVERRIDE, OVERRIDDEN
from detlint.semantics import (
    containers,
    derivation,
    learnt,
    library,
    passes,
    protocols,
    rendering,
    temporaries,
)


def call_method(frame: Frame, receiver: Argument, name: str, call: Call) -> Value:
    value = receiver.value
    if name == "__class__":
        return calls.call_value(frame, call.made(attributes.class_of(value)), call)
    if not value.refs:
        if value.fields and class_of(value):
            untyped = partial(_call_untyped, frame, receiver, name)
            return learnt.call_method(frame, receiver, name, call, untyped)
        return _call_untyped(frame, receiver, name, call)
    result = NOTHING
    for tag, target in value.refs:
        found = _call_on(frame, receiver, tag, target, name, call)
        result = found if result is NOTHING else join(result, found)
    if result.unstable and len(value.refs) > 1:  # a caller may know which of them it is
        frame.want(value, v.IDENTITY)
    if value.kind & (v.CONTAINER | v.TEXT) and value.refs[0][0] not in (v.INSTANCE, v.EXACT):
        result = join(result, protocols.call(frame, receiver, name, call) or NOTHING)
    return result


def _call_on(
    frame: Frame, receiver: Argument, tag: str, target: str, name: str, call: Call
) -> Value:
    value = receiver.value
    if tag in (v.LIBRARY, v.TOOL):
        return library.call_method(frame, receiver, target, name, call)
    if tag == v.SUPER:
        instance = value.field(v.RECEIVER) or ANYTHING
        first = frame.function.parameters[0][0] if frame.function.parameters else ""
        receiver = Argument(instance, (n.LOCAL, call.node[1], first))
        found = classes.next_in_line(frame, instance, target, name)
        results = [_call_definition(frame, receiver, each, name, call) for each in found]
        return (
            v.join_all(results) if found else _call_inherited(frame, receiver, target, name, call)
        )
    if tag in (v.INSTANCE, v.EXACT, v.CLASS) and not (value.fields and value.field("." + name)):
        if len(value.refs) > 1:
            receiver = Argument(
                v.changed(value, refs=((tag, target),)), (n.OPAQUE, receiver.node[1])
            )
        return _call_member(frame, receiver, tag, target, name, call)
    single = Argument(
        v.changed(value, refs=((tag, target),)) if value.refs[1:] else value, receiver.node
    )
    function = attributes.load(
        frame, single, name, call.node[2] if call.node[0] == n.CALL else call.node
    )
    return calls.call_value(frame, call.made(function), call)


def _call_member(
    frame: Frame, receiver: Argument, tag: str, target: str, name: str, call: Call
) -> Value:
    definitions, overrides, holders, _ = frame.ask((index.MEMBER, target, name))
    if tag == v.EXACT:
        overrides = ()
    elif overrides is None and fuel.has_plain_flow(frame, call):
        every = frame.ask((index.OVERRIDES, target, name))
        overrides = every if all(each[0] == "method" for each in every) else None
    elif overrides:
        frame.might_want |= receiver.value.parameters * v.IDENTITY
        overrides = _without_local_overrides(frame, definitions, overrides)
    found = definitions + overrides if overrides else definitions
    if holders and not any(definition[0] == "method" for definition in found):
        stored = attributes.load(frame, receiver, name, call.node)
        return calls.call_value(frame, call.made(stored), call)
    if not found:
        forwarded = accessors.forwarded(frame, receiver, name, call.node)
        if forwarded is not None and forwarded.refs:
            return calls.call_value(frame, call.made(forwarded), call)
        return _call_inherited(frame, receiver, target, name, call)
    result = NOTHING
    outer = frame.has_overrides, frame.guess
    frame.has_overrides = bool(overrides)
    frame.guess |= ONE_OVERRIDE * (len(found) > 1 or overrides is None)
    guess = frame.guess
    is_replaced = overrides != () and frame.ask((index.ALWAYS_OVERRIDDEN, target, name))
    for definition in found:
        frame.guess = guess | OVERRIDDEN * (is_replaced and definition in definitions)
        returned = _call_definition(frame, receiver, definition, name, call)
        result = returned if result is NOTHING else join(result, returned)
    if result.unstable and frame.guess:
        frame.touched_unstable = True
    frame.has_overrides, frame.guess = outer
    if overrides is None:
        frame.want(receiver.value, v.IDENTITY)
        result = join(result, _call_overridden(frame, definitions, call))
        result = join(
            result, cells.read(frame, (RESULT_CELL, target, name), call.node, ONE_OVERRIDE)
        )
    return result


def _call_overridden(frame: Frame, definitions: Symbols, call: Call) -> Value:
    """Too many overrides to follow. A base that does the work shows what they do with arguments."""
    bodies = [frame.world.function(each[1][1]) for each in definitions if each[0] == "method"]
    if not any(map(_does_work, bodies)):
        return library.call_unknown(frame, call)
    for each in call.everything():
        exits.stop_following(frame, each.value, each.node, f"is passed to {call.name}()")
    return ANYTHING


def _without_local_overrides(frame: Frame, definitions: Symbols, overrides: Symbols) -> Symbols:
    """A script or private class that overrides a working method says nothing about other files."""
    kept = tuple([each for each in overrides if not _is_local_to_another_file(frame, each)])
    if len(kept) == len(overrides):
        return overrides
    methods = [each for each in definitions if each[0] == "method"]
    shared = [each[1][1] for each in methods if not _is_local_to_another_file(frame, each)]
    bodies = [frame.world.function(each) for each in shared if _is_packaged(frame, each)]
    return kept if any(_does_work(each) or _reads_state(each) for each in bodies) else overrides


def _reads_state(method: Function | None) -> bool:
    """As `return self.rows[key]` does, and a hook's `return []` does not."""
    last = method.body[-1] if method and method.body else (n.OPAQUE,)
    return last[0] == n.RETURN and last[2] is not None and last[2][0] == n.SUBSCRIPT


def _does_work(method: Function | None) -> bool:
    """More than a hook that is there to be overridden."""
    body = method.body if method else ()
    return len(body) > 1 or (bool(body) and body[0][0] in (n.FOR, n.WHILE, n.IF, n.TRY, n.WITH))


def _is_local_to_another_file(frame: Frame, definition: Symbol) -> bool:
    if definition[0] != "method" or definition[1][1].startswith(frame.path + "::"):
        return False
    return "::_" in definition[1][1] or not _is_packaged(frame, definition[1][1])


def _is_packaged(frame: Frame, identifier: str) -> bool:
    return bool(frame.ask((index.IN_PACKAGE, identifier.rpartition("::")[0])))


def _call_definition(
    frame: Frame, receiver: Argument, definition: Symbol, name: str, call: Call
) -> Value:
    if definition[0] != "method" or definition[2] == "property":
        function = attributes.of_definition(frame, receiver, definition, name, call.node)
        return calls.call_value(frame, call.made(function), call)
    _, (sort, identifier), flavour = definition
    bound: Argument | None = receiver
    if flavour == "class":
        bound = calls.class_receiver(receiver)
    elif flavour == "static" or (receiver.value.refs and receiver.value.refs[0][0] == v.CLASS):
        bound = None
    guess = frame.guess
    lookalike = frame.models.calls.get(f"?.{name}") if frame.discarded is call.node else None
    if lookalike is not None and lookalike.output == "logging":  # the project's own logger
        frame.guess |= DEBUG_OUTPUT
    result = calls.call_function(frame, sort == "decorated", identifier, call, bound)
    frame.guess = guess
    return result


def _call_inherited(frame: Frame, receiver: Argument, target: str, name: str, call: Call) -> Value:
    """A method that the project's classes get from a library's."""
    _, bases, _, _ = frame.ask((index.CLASS_FACTS, target))
    models = frame.models
    if name == "start" and any(base.endswith((".Thread", ".Process")) for base in bases):
        with passes.interleaved(frame, call.node) if frame.loops else nullcontext():
            return call_special(frame, receiver, "run") or v.NONE_VALUE
    for base in map(models.canonical, bases):
        if base in models.types and models.member(models.calls, base, name):
            return library.call_method(frame, _with_converter(frame, receiver), base, name, call)
    if name in ("keys", "values", "items") and (table := _as_table(frame, receiver, call)):
        return protocols.call(frame, call.made(table), name, call) or ANYTHING
    if name == "__new__" and "builtins.type" not in bases:
        return derivation.derive(frame, call)
    is_plain = all(base in models.words["plain-bases"] for base in bases)
    if name == "__repr__" and is_plain and "Mixin" not in target:
        return labelled(v.SOME_TEXT, rendering.address(frame, call.made(receiver.value)))
    if name == "__init__" and receiver.node[0] == n.LOCAL and call.everything():
        filled = instances.initialised(frame, receiver.value, target, call)
        if filled is not None:
            places.mutate(frame, receiver.node, filled)
            return v.NONE_VALUE
    if name == "__init__" and classes.is_exception(bases):
        first, *details = call.positional() or [call.made(NOTHING)]
        # A set beside the message is data for whoever catches it.
        shown = [first, *[each for each in details if not each.value.kind & v.SET]]
        text = doubted(rendering.render_all(frame, shown), IN_AN_ERROR)
        places.update(frame, receiver.node, lambda error: labelled(error, text))
        return v.NONE_VALUE
    if name == "__init__" and is_plain:
        return v.NONE_VALUE
    found = protocols.call(frame, receiver, name, call) if bases else None
    if found is None and bases and receiver.value.offers & v.IDENTITY:
        places.release(frame, receiver)  # the library calls its hooks where we do not see
    found = found or library.call_untyped_method(frame, receiver, name, call)
    return learnt.of_classes(frame, bases, name, call, found)


def _with_converter(frame: Frame, encoder: Argument) -> Argument:
    """An encoder's own `default` method counts as if it had been given as an argument."""
    if not classes.defines(frame, encoder.value, "default"):
        return encoder
    own = attributes.class_of(encoder.value)
    return Argument(v.with_field(encoder.value, ".default", own), encoder.node)


def _as_table(frame: Frame, mapping: Argument, call: Call) -> Value | None:
    """What a `Mapping` makes of the two methods that its subclass defines."""
    if not all(classes.defines(frame, mapping.value, each) for each in ("__iter__", "__getitem__")):
        return None
    key, order = containers.iterate(frame, mapping)
    item = call_special(frame, mapping, "__getitem__", call.made(key))
    return v.make(v.DICT, labels=order, item=item, key=key)


def _call_untyped(frame: Frame, receiver: Argument, name: str, call: Call) -> Value:
    value = receiver.value
    found = protocols.call(frame, receiver, name, call)
    if found is not None:
        if value.kind == v.UNKNOWN and value.parameters and name in ("keys", "values", "items"):
            frame.want(value, v.IDENTITY)
        return found
    if value.fields and (stored := value.field("." + name)):
        return calls.call_value(frame, call.made(stored), call)
    frame.want(value, v.LIBRARY_TYPE)
    if value.kind & ~v.NONE and not value.kind & v.UNKNOWN:
        return derivation.derive(frame, call, receiver)
    if frame.takes_seed and temporaries.is_made_from(
        frame, receiver.node, frame.models.words["seeds"]
    ):
        return derivation.derive(frame, call, receiver)  # the caller's generator
    is_foreign = value.constant == v.FOREIGN.constant or class_of(value)
    namesakes = () if is_foreign else frame.ask((index.METHODS_NAMED, frame.island, name))
    if namesakes != () and library.is_logger(frame, receiver):
        namesakes = ()
    if namesakes is None:
        frame.want(value, v.IDENTITY)
    namesakes = namesakes and [each for each in namesakes if _may_mean(frame, each, name, call)]
    if namesakes and len(namesakes) > 1:
        namesakes = list(_without_local_overrides(frame, tuple(namesakes), tuple(namesakes)))
    if not namesakes:
        return library.call_untyped_method(frame, receiver, name, call)
    frame.might_want |= value.parameters * v.IDENTITY
    result = NOTHING
    outer = frame.has_overrides, frame.guess
    frame.has_overrides, frame.guess = len(namesakes) > 1, CALL_BY_NAME
    for definition in namesakes:
        result = join(result, _call_definition(frame, receiver, definition, name, call))
    frame.touched_unstable |= bool(frame.guess) and result.unstable
    frame.has_overrides, frame.guess = outer
    return labelled(join(result, ANYTHING), of_content(value.labels))


def _may_mean(frame: Frame, definition: Symbol, name: str, call: Call) -> bool:
    """Whether a method that is only known to have the right name fits the call."""
    identifier = definition[1][1]
    if name[0] == "_" and not identifier.startswith(frame.path.rpartition("/")[0]):
        return False
    if is_notebook(path := path_of(identifier)) and path != frame.path and is_notebook(frame.path):
        return False  # two notebooks share a helper far more often than one runs the other
    if definition[2] == "property" or definition[1][0] != "function":
        return True
    packed = frame.ask((index.CODE, identifier))
    return packed is None or fits(parameters_of(packed), call, bound=definition[2] != "static")


def call_special(
    frame: Frame, receiver: Argument, name: str, *arguments: Argument, call: Call | None = None
) -> Value | None:
    """A special method's result, or None if the value's class does not define it."""
    result = None
    for tag, target in receiver.value.refs:
        is_modelled = tag in (v.LIBRARY, v.TOOL) and f"{target}.{name}" in frame.models.calls
        if is_modelled or (
            tag in (v.INSTANCE, v.EXACT) and frame.ask((index.MEMBER, target, name))[0]
        ):
            given = call or Call(receiver.node, name, list(arguments))
            result = join(result or NOTHING, _call_on(frame, receiver, tag, target, name, given))
    return result
