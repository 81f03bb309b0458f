"""Threads, processes and pools."""

from contextlib import AbstractContextManager, nullcontext

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.shapes import values_of
from detlint.domain.values import ANYTHING, Value
from detlint.heap import places
from detlint.ir import nodes as n
from detlint.ir.walk import callee_name, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.semantics import containers, passes
from detlint.semantics.registry import primitive


def _side_by_side(frame: Frame, call: Call, many: bool) -> AbstractContextManager[None]:
    if not many and passes.is_awaited(frame, call.node):
        return nullcontext()
    has_company = many or frame.loops or frame.spawned not in (None, call.node)
    frame.spawned = call.node
    pool = call.receiver.value if call.receiver else ANYTHING
    is_alone = (pool.field("<workers>") or ANYTHING).constant == 1
    if not has_company or is_alone or (not many and _is_waited_for(frame, call)):
        return nullcontext()
    return passes.interleaved(frame, call.node)


def _is_waited_for(frame: Frame, call: Call) -> bool:
    """As in `pool.submit(work).result()` and `wait([pool.submit(work)])`."""
    for node in walk(frame.function.body):
        name = callee_name(node) if node[0] == n.CALL else ""
        if name in ("result", "get") and node[2][0] == n.ATTRIBUTE and node[2][2] is call.node:
            return True
        if name == "wait" and node[3] and node[3][0][0] == n.LIST and node[3][0][2] == (call.node,):
            return True
    return False


@primitive("pool", typed=True)
def _pool(frame: Frame, call: Call, model: Model) -> Value:
    size = call.value("0|max_workers|processes")
    fields = (("<workers>", size),) if size.constant == 1 else ()
    return v.reference(v.TOOL, model.returns, fields)


def _spread(call: Call, packed: Argument | None) -> Call:
    """A call whose arguments come as one tuple."""
    inner = call.passing()
    if packed is None:
        return inner
    parts = [packed.value.field(f"#{position}") for position in range(len(packed.value.fields))]
    if packed.node[0] == n.TUPLE and len(parts) == len(packed.node[2]):
        inner.arguments = [
            Argument(part or ANYTHING, node)
            for part, node in zip(parts, packed.node[2], strict=True)
        ]
    elif parts:
        inner.arguments = [call.made(part or ANYTHING) for part in parts]
    else:
        inner.star = call.made(v.sequence(values_of(packed.value)))
    return inner


@primitive("start", typed=True)
def _start(frame: Frame, call: Call, model: Model) -> Value:
    """Runs one function elsewhere, and gives a handle that holds its result."""
    function = call.role(model, "function")
    if function is None:
        return ANYTHING
    if "arguments" in model.roles:
        inner = _spread(call, call.role(model, "arguments"))
        named = call.get("kwargs|kwds")
        for name, part in named.value.fields if named else ():
            if name[0] == "[":
                inner.keywords[name[1:]] = call.made(part)
        for key, node in named.node[2] if named and named.node[0] == n.DICT else ():
            if key is not None and key[0] == n.CONSTANT:
                inner.keywords[str(key[2])] = Argument(places.peek(frame, node), node)
    else:
        inner = call.with_arguments(
            call.arguments[call.arguments.index(function) + 1 :]
            if function in call.arguments
            else []
        )
    with _side_by_side(frame, call, many=False):
        result = frame.call_back(function, inner)
        if callback := call.role(model, "callback"):
            frame.call_back(callback, call.passing(result))
    if not model.returns:
        return result
    return v.make(v.OBJECT, refs=((v.LIBRARY, model.returns),), item=result)


@primitive("start-each")
def _start_each(frame: Frame, call: Call, model: Model) -> Value:
    function = call.get("0|fn|func") or call.made(ANYTHING)
    sources = call.arguments[1:] if model.option == "zip" else call.arguments[1:2]
    columns = [containers.listed(frame, each) for each in sources]
    inner = call.passing(*[values_of(column) for column in columns])
    if model.option == "star" and inner.arguments:
        inner = _spread(call, inner.arguments[0])
    with _side_by_side(frame, call, many=True):
        result = frame.call_back(function, inner)
    order = levels.normalise(label for column in columns for label in column.labels)
    return v.sequence(result, () if model.source else order)
