"""Calls into a package that has been read. Its facts refine what the call would otherwise give."""

from collections.abc import Callable, Iterable

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Labels, frozen, of_content
from detlint.domain.shapes import carried_labels, keep_labels
from detlint.domain.values import Value, labelled
from detlint.heap import exits, learnt, places
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import facts
from detlint.models.facts import Fact
from detlint.rules.doubts import READ_FROM_PACKAGE
from detlint.semantics import containers, derivation, effects, outputs, seeding

Otherwise = Callable[[Call], Value]


def call_function(frame: Frame, name: str, call: Call, otherwise: Otherwise) -> Value:
    result = _minding_orders(frame, name, call, otherwise)
    _note_saving(frame, name, call, None)
    fact = frame.models.fact(facts.CALL, name)
    if fact is None:
        return result
    for generator in fact.seeds:
        seeding.seed_shared(frame, generator, call.get(fact.seed) or call.made(v.AN_INT))
    result = _refined(frame, fact, call, result, None)
    if fact.in_place and call.arguments:
        drawn = tuple([each for each in result.labels if each.place == frame.site(call.node)])
        places.update(frame, call.arguments[0].node, lambda old: labelled(old, drawn))  # in place
    for attribute, code, level, *unless in map(str.split, fact.born):
        if not (call.star_keywords or any(_is_given(frame, call, spec) for spec in unless)):
            made = learnt.source_labels(frame, Fact(source=code, level=int(level)), call.node)
            result = v.with_field(result, learnt.BORN + attribute, v.make(v.UNKNOWN, labels=made))
    if fact.seed and not fact.seeds and (call.star_keywords or _is_given(frame, call, fact.seed)):
        return learnt.marked(result, learnt.SEEDED)
    return result


def call_method(
    frame: Frame, receiver: Argument, name: str, call: Call, otherwise: Otherwise
) -> Value:
    """Of an object whose class is known."""
    member = f"{learnt.class_of(receiver.value)}.{name}"
    if model := frame.models.calls.get(member):
        bound = call.with_arguments(call.arguments)
        bound.receiver = receiver
        return frame.apply_model(model, bound)
    result = _minding_orders(frame, member, call, otherwise)
    _note_saving(frame, member, call, receiver)
    fact = frame.models.fact(facts.METHOD, member) or Fact()
    # It may be what sets the time or the id that the object was born with.
    if call.everything() and any(
        field.startswith(learnt.BORN) for field, _ in receiver.value.fields
    ):
        kept = [each for each in receiver.value.fields if not each[0].startswith(learnt.BORN)]
        places.mutate(frame, receiver.node, v.changed(receiver.value, fields=tuple(kept)))
    is_named_so = name.partition("_")[0] in frame.models.words["adding"]
    if is_named_so or fact.appends:
        added = of_content(derivation.derive(frame, call).labels)
        if added := levels.doubted(added, READ_FROM_PACKAGE):
            places.update(frame, receiver.node, lambda old: labelled(old, added))
    if fact.appends and (not is_named_so or name == "add"):  # any code is taken to, by the others
        order = effects.growth(frame, receiver.node, call.node)
        exits.escape(frame, order, call.node, f"is passed to {name}()")
    if fact.seed and (call.star_keywords or _is_given(frame, call, fact.seed)):
        seeded = keep_labels(receiver.value, lambda label: label.code != "DET201")
        places.mutate(frame, receiver.node, learnt.marked(seeded, learnt.SEEDED))
        result = keep_labels(result, lambda label: label not in receiver.value.labels)
    return _refined(frame, fact, call, result, receiver.value)


def of_classes(frame: Frame, classes: Iterable[str], name: str, call: Call, result: Value) -> Value:
    """A method that has no model, of a modelled type or of a base of one of the project's."""
    for each in classes:
        fact = frame.models.fact(facts.METHOD, f"{each}.{name}")
        if fact and (fact.returns or fact.source in levels.ORDER_CODES):
            return _refined(frame, fact, call, result, None)
    return result


def of_namesake(frame: Frame, receiver: Argument, name: str, call: Call, result: Value) -> Value:
    is_open = not (learnt.class_of(receiver.value) or receiver.value.refs)
    fact = learnt.by_name(frame, facts.ANY_METHOD, receiver.value, name) if is_open else None
    if fact is None or any(_is_given(frame, call, spec) for spec in fact.unless):
        return result
    return learnt.shaped(frame, fact.returns, call.node, result.labels, learnt.doubt_on(fact))


def _note_saving(frame: Frame, name: str, call: Call, receiver: Argument | None) -> None:
    given = [*call.everything(), *[receiver] * bool(receiver)]
    is_unstable = any(each and each.value.unstable for each in given)
    fact = frame.models.fact(facts.WRITES, name) if is_unstable else None
    if fact and (path := call.get(fact.path)):
        saved = [carried_labels(each.value) for each in given if each and each is not path]
        labels = frozen(levels.normalise(label for each in saved for label in each))
        labels = levels.as_data(levels.doubted(labels, READ_FROM_PACKAGE))
        outputs.emit(frame, "files", labels, call.node, f"is saved by {call.name}()", ordered=False)


def _minding_orders(frame: Frame, name: str, call: Call, otherwise: Otherwise) -> Value:
    has_order = any(levels.of_order(each.value.labels) for each in call.everything())
    fact = frame.models.fact(facts.ORDERS, name) if has_order else None
    if fact is None:
        return otherwise(call)
    ignored = [call.get(spec) for spec in fact.ignores]

    def as_seen(argument: Argument) -> Argument:
        if argument not in ignored:
            return argument
        content = of_content(argument.value.labels)
        return Argument(v.changed(argument.value, labels=content), argument.node)

    rest = call.with_arguments([as_seen(each) for each in call.arguments])
    rest.keywords = {keyword: as_seen(each) for keyword, each in call.keywords.items()}
    result = otherwise(rest)
    for shown in filter(None, map(call.get, fact.shows)):
        if shown.value.kind & v.SET:
            order = containers.order_of(frame, shown.value, shown.node)
            result = labelled(result, levels.doubted(order, READ_FROM_PACKAGE))
    return result


def _refined(frame: Frame, fact: Fact, call: Call, result: Value, owner: Value | None) -> Value:
    if fact.instance and result.kind == v.UNKNOWN:
        is_new = owner is None or owner.field(learnt.NEW) is not None
        result = learnt.shaped(frame, fact.instance, call.node, result.labels, is_new=is_new)
    if any(call.star_keywords or _is_given(frame, call, spec) for spec in fact.unless):
        return result
    if fact.returns:
        result = learnt.shaped(frame, fact.returns, call.node, result.labels)
    if fact.source and all(_is_on(frame, call, spec) for spec in fact.only_if):
        result = labelled(result, _source(frame, fact, call, owner))
    return result


def _source(frame: Frame, fact: Fact, call: Call, owner: Value | None) -> Labels:
    if fact.generator in ("", facts.SECRET):
        return learnt.source_labels(frame, fact, call.node)
    if any(_is_given(frame, call, word) for word in sorted(frame.models.words["seeds"])):
        return ()  # a decorator may take it under an earlier name
    if any(tag == v.TOOL for each in call.everything() for tag, _ in each.value.refs):
        return ()  # a generator, which is reported where it is made
    if fact.generator == facts.OWN_GENERATOR:
        if owner is None or owner.field(learnt.SEEDED) or not owner.field(learnt.NEW):
            return ()
        if any(label.code == "DET201" for label in carried_labels(owner)):
            return ()  # reported where it was made
        drawn = seeding.unseeded(frame, call.node)
    elif fact.generator == facts.SOME_GENERATOR:
        draws = [seeding.draw_shared(frame, each, call.node) for each in ("numpy", "random")]
        drawn = draws[0] if all(draws) else ()
    else:
        drawn = seeding.draw_shared(frame, fact.generator, call.node)
    drawn = levels.at_level(drawn, fact.level) if fact.level == levels.ORDER else frozen(drawn)
    return levels.doubted(drawn, READ_FROM_PACKAGE)


def _is_given(frame: Frame, call: Call, spec: str) -> bool:
    return seeding.is_seed(frame, call.get(spec))


def _is_on(frame: Frame, call: Call, spec: str) -> bool:
    flag = call.get(spec)
    if flag is not None:
        frame.want(flag.value, v.CONSTANTS)
    return flag is not None and flag.value.constant not in (None, False) and _is_known(flag.value)


def _is_known(option: Value) -> bool:
    """A flag that varies may well be off, but a count is meant to be used."""
    return option.constant is not v.VARIES or option.kind == v.INT
