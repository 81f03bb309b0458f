"""Random generators: making, seeding and drawing from them. `option` names a shared one."""

from typing import Final

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import Label, Labels, at_level, frozen, of_content, union
from detlint.domain.shapes import carried_labels, values_of
from detlint.domain.values import ANYTHING, Value, labelled
from detlint.heap import declared, places
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.rules.doubts import ELAPSED_TIME
from detlint.semantics import containers, derivation, effects, seeding, sources
from detlint.semantics.primitives.general import subject
from detlint.semantics.registry import primitive

_UNSEEDED: Final = "^<unseeded>"  # the field of a state saved from an unseeded shared generator


def _seed_labels(frame: Frame, seed: Argument | None, call: Call) -> Labels:
    if seed is not None and seeding.is_seed(frame, seed):
        return frozen(carried_labels(seed.value))
    return seeding.unseeded(frame, call.node, offered=seed is not None)


@primitive("generator", typed=True)
def _generator(frame: Frame, call: Call, model: Model) -> Value:
    made = declared.named_type(frame.models, model.returns)
    return labelled(made, _seed_labels(frame, call.role(model, "seed"), call))


@primitive("seed")
def _seed(frame: Frame, call: Call, model: Model) -> Value:
    seed = call.get("0|a|seed|state")
    if seed is not None and seed.value.field(_UNSEEDED) is not None:
        if frame.function.is_generator:  # a context manager, whose block has run by now
            return ANYTHING
        seed = None
    for generator in model.option.split():
        seeding.seed_shared(frame, generator, seed)
    if call.receiver is not None and not model.option:
        # From here on it has a state of its own, whatever it shared before.
        seeded = v.with_field(call.receiver.value, "<seeded>", v.AN_INT)
        seeded = v.changed(seeded, labels=_seed_labels(frame, seed, call))
        places.mutate(frame, call.receiver.node, seeded)
        return seeded
    return ANYTHING


@primitive("state")
def _state(frame: Frame, call: Call, model: Model) -> Value:
    """A shared generator's state. Restoring it seeds the generator if that was seeded then."""
    is_unseeded = seeding.draw_shared(frame, model.option, call.node)
    return v.with_field(ANYTHING, _UNSEEDED, ANYTHING) if is_unseeded else ANYTHING


def _draw(frame: Frame, call: Call, model: Model) -> Labels:
    seed = call.role(model, "seed")
    if seed is not None and seeding.is_seed(frame, seed):
        return frozen(carried_labels(seed.value))
    if not _is_switched_on(frame, call, model) or ("seed" in model.roles and call.star_keywords):
        return ()
    generator = call.receiver
    if model.option and (generator is None or not generator.value.field("<seeded>")):
        labels = seeding.draw_shared(frame, model.option, call.node)
        if seed is not None:  # the function's own seed was passed on, and is None
            labels = tuple(_not_ignored(label, model.option) for label in labels)
        order = effects.sequence_labels(frame, call.node) if frame.unordered else ()
    else:
        labels = of_content(generator.value.labels) if generator else ()
        order = effects.growth(frame, generator.node, call.node) if generator else ()
    # Even seeded, which item of an unordered loop gets which number is not fixed.
    return labels or frozen(order)


def _is_switched_on(frame: Frame, call: Call, model: Model) -> bool:
    """The role `on` is a flag that is off by default, and `off` one that is on by default."""
    flag = call.role(model, "on") or call.role(model, "off")
    if flag is None:
        return "on" not in model.roles
    frame.want(flag.value, v.CONSTANTS)
    return flag.value.constant is True or (flag.value.constant is v.VARIES and "off" in model.roles)


def _not_ignored(label: Label, generator: str) -> Label:
    is_ignored = label.detail == levels.IGNORED_SEED
    return label._replace(detail=levels.UNSEEDED + generator) if is_ignored else label


@primitive("draw")
def _draw_value(frame: Frame, call: Call, model: Model) -> Value:
    return labelled(derivation.derive(frame, call, call.receiver), _draw(frame, call, model))


@primitive("draw-item")
def _draw_item(frame: Frame, call: Call, model: Model) -> Value:
    population = call.get("0|seq|a") or call.made(ANYTHING)
    return labelled(containers.picked(frame, population), _draw(frame, call, model))


@primitive("draw-items")
def _draw_items(frame: Frame, call: Call, model: Model) -> Value:
    return v.sequence(_draw_item(frame, call, model))


@primitive("draw-parts")
def _draw_parts(frame: Frame, call: Call, model: Model) -> Value:
    """Splits its arguments at random, into parts whose sizes are fixed."""
    member = v.make(v.UNKNOWN, labels=frozen(_draw_value(frame, call, model).labels))
    part = v.make(v.UNKNOWN, item=member)
    return v.sequence(part)


@primitive("permute")
def _permute(frame: Frame, call: Call, model: Model) -> Value:
    items = containers.listed(frame, call.get("0|x") or call.made(ANYTHING))
    order = at_level(_draw(frame, call, model), levels.ORDER)
    return v.sequence(values_of(items), union(items.labels, order))


@primitive("shuffle")
def _shuffle(frame: Frame, call: Call, model: Model) -> Value:
    order = at_level(_draw(frame, call, model), levels.ORDER)
    for items in call.arguments[:1]:
        places.update(frame, items.node, lambda value: labelled(value, order))
    return v.NONE_VALUE


@primitive("fill")
def _fill(frame: Frame, call: Call, model: Model) -> Value:
    """Draws into its receiver, or else its first argument."""
    drawn, target = _draw(frame, call, model), subject(call, model)
    places.update(frame, target.node, lambda value: labelled(value, drawn))
    return labelled(target.value, drawn)


@primitive("duration")
def _duration(frame: Frame, call: Call, model: Model) -> Value:
    reading = sources.source_labels(frame, "DET203", call.node)
    return labelled(ANYTHING, levels.doubted(reading, ELAPSED_TIME))
