"""Methods whose receiver is unknown, recognised by their keywords."""

from detlint.domain import values as v
from detlint.domain.labels import TOKEN
from detlint.domain.shapes import keep_labels, map_labels
from detlint.domain.values import Value
from detlint.heap import learnt, namespaces
from detlint.ir import nodes as n
from detlint.ir.walk import walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.rules.doubts import SEEDED_ELSEWHERE
from detlint.semantics import derivation, library, queries
from detlint.semantics.primitives.orders import without_any_order
from detlint.semantics.registry import TABLE, primitive


@primitive("lookalike")
def _lookalike(frame: Frame, call: Call, model: Model) -> Value:
    """Acts as the call that `option` names if every role is given, and else as unmodelled code.

    Beside `**options`, one role will do.
    """
    given = [call.role(model, role) for role in model.roles]
    if not (any if call.star_keywords else all)(given):
        return queries.as_created(frame, call, library.call_unknown(frame, call, call.receiver))
    real = frame.models.function(model.option) or Model()
    return TABLE[real.does](frame, call, real)


@primitive("query")
def _query(frame: Frame, call: Call, model: Model) -> Value:
    """The primitive that `option` names. In a project that uses Django, it also gives rows."""
    result = TABLE[model.option](frame, call, model._replace(option=""))
    return queries.with_rows(frame, call, result)


@primitive("relate")
def _relate(frame: Frame, call: Call, model: Model) -> Value:
    """Django stores rows, whose order nobody reads. A cache's `set` has two arguments."""
    is_relation = (len(call.everything()) == 1 or model.option == "bulk") and queries.uses_django(
        frame
    )
    rest = call.with_arguments([without_any_order(a) if is_relation else a for a in call.arguments])
    return library.call_unknown(frame, rest, call.receiver)


@primitive("draw-later")
def _draw_later(frame: Frame, call: Call, model: Model) -> Value:
    """An object that draws only when it is used, by when the function may have seeded."""
    result = TABLE["draw"](frame, call, model)
    calls = [each for each in walk(frame.function.body) if each[0] == n.CALL] * result.unstable
    symbols = [symbol for each in calls for symbol in namespaces.static_symbols(frame, each[2])]
    models = [frame.models.function(each[1]) for each in symbols if each[0] == "external"]
    if not any(each and each.does == "seed" and model.option in each.option for each in models):
        return result
    site = frame.site(call.node)
    return map_labels(result, lambda each: (each.doubted(SEEDED_ELSEWHERE * (each.place == site)),))


@primitive("shuffled")
def _shuffled(frame: Frame, call: Call, model: Model) -> Value:
    """`rows.shuffle()` gives them in a new order, unless it is told more than how to seed that."""
    seed = call.role(model, "seed")
    if frame.discarded is call.node or any(each is not seed for each in call.everything()):
        return library.call_unknown(frame, call, call.receiver)
    return TABLE["draw"](frame, call, model)


@primitive("compare")
def _compare(frame: Frame, call: Call, model: Model) -> Value:
    """Unmodelled code, but for hashes and ids, which compare in the same way in every run."""
    rest = [
        Argument(keep_labels(each.value, lambda label: label.level != TOKEN), each.node)
        for each in call.arguments
    ]
    return library.call_unknown(frame, call.with_arguments(rest), call.receiver)


@primitive("overlook")
def _overlook(frame: Frame, call: Call, model: Model) -> Value:
    """The primitive that `option` names, or `derive`, but for the order of its roles."""
    ignored = [call.role(model, role) for role in model.roles]
    rest = call.with_arguments(
        [without_any_order(a) if a in ignored else a for a in call.arguments]
    )
    rest.keywords = {
        k: without_any_order(a) if a in ignored else a for k, a in call.keywords.items()
    }
    rest.receiver = call.receiver
    return TABLE[model.option or "derive"](frame, rest, model._replace(option="", roles={}))


@primitive("lookup")
def _lookup(frame: Frame, call: Call, model: Model) -> Value:
    """Unmodelled code, but for its roles and `field__in=`, whose order does not matter."""
    ignored = [call.role(model, role) for role in model.roles]
    rest = call.with_arguments(call.arguments)
    rest.keywords = {
        name: without_any_order(each) if name.endswith("__in") or each in ignored else each
        for name, each in call.keywords.items()
    }
    return library.call_unknown(frame, rest, call.receiver)


@primitive("numbers")
def _numbers(frame: Frame, call: Call, model: Model) -> Value:
    """By its name it gives a number or an array of them, so a set of those seems to hold ints."""
    labels = derivation.derive(frame, call, call.receiver).labels
    return v.make(v.UNKNOWN | v.INT, labels=labels, item=v.make(v.UNKNOWN | v.INT))


@primitive("instance")
def _instance(frame: Frame, call: Call, model: Model) -> Value:
    """Unmodelled code, which gives an object of the class that `option` names."""
    return learnt.instance(model.option, library.call_unknown(frame, call).labels, is_new=True)
