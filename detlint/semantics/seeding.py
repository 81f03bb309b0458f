"""Which shared random generators have been seeded, and seeds that are accepted but not used."""

from detlint.domain import labels as levels
from detlint.domain import values as v
from detlint.domain.labels import IGNORED_SEED, UNSEEDED, Labels, frozen, new_label
from detlint.domain.shapes import carried_labels, map_labels
from detlint.domain.summary import SEED_CELL, SEEDED_ANYWHERE, Signature, Summary
from detlint.domain.values import ANYTHING, Value
from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import names_in, shape, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import SEEDS, Frame
from detlint.names import index
from detlint.semantics import temporaries


def state(frame: Frame) -> Value:
    return frame.env.get(SEEDS, ANYTHING)


def is_seed(frame: Frame, seed: Argument | None) -> bool:
    if seed is None:
        return False
    frame.want(seed.value, v.CONSTANTS | v.IDENTITY)
    is_zero = seed.value.kind == v.INT and seed.value.constant == 0
    if is_zero and any(
        shape(temporaries.definition_of(frame, guard)) == shape(seed.node) for guard in frame.guards
    ):
        return False  # under `if seed:`
    return seed.value.kind != v.NONE


def seed_shared(frame: Frame, generator: str, seed: Argument | None) -> None:
    frame.touched_unstable = True
    value = None
    if seed is not None and is_seed(frame, seed):
        value = v.make(v.INT, labels=frozen(carried_labels(seed.value)))
        frame.write(SEEDED_ANYWHERE, v.make(v.OBJECT, fields=((f"^{generator}", v.AN_INT),)))
    set_state(frame, v.with_field(v.changed(state(frame), kind=v.OBJECT), f"^{generator}", value))


def set_state(frame: Frame, seeds: Value) -> None:
    frame.env[SEEDS] = frame.mutated[SEEDS] = seeds


def draw_shared(frame: Frame, generator: str, node: Node) -> Labels:
    frame.wants |= v.CONSTANTS << frame.entries[SEEDS] * v.WANT_BITS
    seed = state(frame).field(f"^{generator}")
    return unseeded(frame, node, generator) if seed is None else seed.labels


def unseeded(frame: Frame, node: Node, generator: str = "", offered: bool = False) -> Labels:
    """`offered` says that the call does take a seed from its function, which was given None."""
    frame.sources += 1
    ignored = not offered and frame.takes_seed and _is_passed_over(frame, node)
    detail = IGNORED_SEED if ignored else UNSEEDED + generator
    return (new_label(levels.VALUE, "DET201", frame.site(node), detail),)


def _is_passed_over(frame: Frame, call: Node) -> bool:
    """The call uses neither the function's seed nor anything that was made from it."""
    seeded = set(frame.models.words["seeds"])
    for node in walk(frame.function.body):
        if (
            node[0] == n.ASSIGN
            and node[3]
            and seeded & names_in(node[3])
            and _makes_generator(node)
        ):
            seeded |= names_in(node[2])
    return seeded.isdisjoint(names_in(call)) and has_seed_in_scope(frame)


def _makes_generator(assignment: Node) -> bool:
    """From the seed alone, as in `prng = as_generator(seed)`."""
    source = assignment[3]
    return source[0] != n.CALL or len(source[3]) + len(source[4]) <= 1


def has_seed_in_scope(frame: Frame) -> bool:
    """A seed is among the parameters, and no test on it shows that a fallback is meant."""
    seeds = frame.models.words["seeds"] & {parameter[0] for parameter in frame.function.parameters}
    if not seeds:
        return False
    for node in walk(frame.function.body):
        if node[0] == n.IF:
            tests = tuple(test for test, _ in node[2])
        else:
            tests = (
                (node[2],) if node[0] == n.CONDITIONAL else node[3] if node[0] == n.BOOLEAN else ()
            )
        if seeds & names_in(tests):
            return False
    return True


def check_passed_on(
    frame: Frame, call: Call, signature: Signature, bound: list[Argument | None], result: Value
) -> Value:
    """The result of a call that could have been given this function's seed."""
    seeds = frame.models.words["seeds"]
    omitted = any(
        name in seeds and argument is None and default is v.NONE_VALUE
        for name, argument, default in zip(signature.names, bound, signature.defaults, strict=False)
    )
    if not (omitted or result.unstable) or not _is_passed_over(frame, call.node):
        return result
    if omitted and not state(frame).fields:
        result = map_labels(result, lambda label: () if label.code == "DET201" else (label,))
        label = new_label(levels.VALUE, "DET201", frame.site(call.node), IGNORED_SEED)
        return v.labelled(result, (label,))
    given = {label.place for each in call.everything() for label in carried_labels(each.value)}
    return map_labels(
        result,
        lambda label: (
            label._replace(detail=IGNORED_SEED)
            if label.detail.startswith(UNSEEDED) and label.place not in given
            else label,
        ),
    )


def run_import(frame: Frame, node: Node) -> None:
    """Importing a module runs it, and it may seed."""
    if frame.world.cell(SEEDED_ANYWHERE) is None:
        return
    _, _, level, module, name = node
    for dotted in filter(None, (module, name and f"{module}.{name}".lstrip("."))):
        path = frame.ask((index.IMPORTED_MODULE, frame.path, level, dotted))
        seeds = path and frame.world.cell((SEED_CELL, path, ""))
        if seeds:
            set_state(frame, v.changed(v.join(state(frame), seeds), kind=v.OBJECT))


def draws_in_turn(generic: Summary, result: Value) -> bool:
    """Whether each call takes the next numbers from a shared generator that has been seeded."""

    def is_drawn(value: Value) -> bool:
        return any(label.detail.startswith(UNSEEDED) for label in carried_labels(value))

    return is_drawn(generic.result) and not is_drawn(result)
