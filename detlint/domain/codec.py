"""Values, summaries and facts as tables of plain tuples, which refer to one another by number."""

import marshal
from collections.abc import Iterator
from typing import Any

from detlint.domain.labels import Label, Labels
from detlint.domain.summary import NO_FACTS, Context, Facts, Hit, Signature, Sink, Summary
from detlint.domain.values import Value, make


class Encoder:
    """Number 0 stands for None."""

    def __init__(self) -> None:
        self._values: list[Value] = []
        self._value_numbers: dict[Value | None, int] = {None: 0}
        self._summary_numbers: dict[Summary | None, int] = {None: 0}
        self._by_identity: dict[int, int] = {}  # hashing a summary is slow

    def value(self, value: Value | None) -> int:
        number = self._value_numbers.get(value)
        if number is None:
            assert value is not None
            self._values.append(value)
            number = self._value_numbers[value] = len(self._values)
        return number

    def context(self, context: Context) -> tuple[int, ...]:
        return (*map(self.value, context[:-1]), context[-1])

    def summary(self, summary: Summary | None) -> int:
        number = self._by_identity.get(id(summary))
        if number is None:
            number = self._summary_numbers.setdefault(summary, len(self._summary_numbers))
            self._by_identity[id(summary)] = number
        return number

    def value_rows(self) -> Iterator[Any]:
        """For when all else has been encoded."""
        yield None
        for value in self._values:  # which grows by their parts
            yield (
                value.kind,
                value.constant,
                value.refs,
                _plain(value.labels),
                self.value(value.item),
                self.value(value.key),
                value.fields and self._pairs(value.fields),
                value.parameters,
                value.addresses,
            )

    def summary_rows(self) -> Iterator[bytes | None]:
        return (each and self._summary_row(each) for each in self._summary_numbers)

    def _summary_row(self, summary: Summary) -> bytes:
        names, kinds, defaults, *rest = summary.signature
        row: Any = (
            (names, kinds, tuple(map(self.value, defaults)), *rest),
            self.value(summary.result),
            summary.result_parameters,
            summary.returns,
            summary.wants,
            summary.mutations and self._pairs(summary.mutations),
            summary.emits and [(tuple(sink), *rest) for sink, *rest in summary.emits],
            summary.appends,
            summary.raises and [(error, _plain(labels)) for error, labels in summary.raises],
            summary.suspends,
            summary.weight,
            summary.is_recursive,
            summary.effects,
            summary.hits and _plain_hits(summary.hits),
            summary.writes and self._pairs(summary.writes),
            summary.cells_read,
        )
        return marshal.dumps(row)

    def facts(self, facts: Facts) -> bytes:
        if not any(facts):
            return b""
        stores = [(site, tuple(label)) for site, label in facts.stores]
        hits, writes = _plain_hits(facts.hits), self._pairs(facts.writes)
        return marshal.dumps((hits, writes, facts.cells_read, stores, *facts[4:]))

    def _pairs(self, pairs: tuple[tuple[Any, Value], ...]) -> list[tuple[Any, int]]:
        return [(name, self.value(value)) for name, value in pairs]


class Decoder:
    def __init__(self, value_rows: list[Any], summary_rows: list[Any]) -> None:
        self._values, self._summaries = value_rows, summary_rows

    def value(self, number: int) -> Any:
        row = self._values[number]
        if type(row) is tuple:
            kind, constant, refs, labels, item, key, fields, parameters, addresses = row
            row = self._values[number] = make(
                kind,
                constant,
                refs,
                labels and _labels(labels),
                self.value(item) if item else None,
                self.value(key) if key else None,
                fields and self._pairs(fields),
                parameters,
                addresses,
            )
        return row

    def context(self, context: tuple[int, ...]) -> Context:
        return (*map(self.value, context[:-1]), context[-1])

    def summary(self, number: int) -> Any:
        if type(self._summaries[number]) is bytes:
            saved = Summary._make(marshal.loads(self._summaries[number]))
            self._summaries[number] = self._revived(saved)
        return self._summaries[number]

    def _revived(self, saved: Any) -> Any:
        names, kinds, defaults, *rest = saved.signature
        return saved._replace(
            signature=Signature(names, kinds, tuple(map(self.value, defaults)), *rest),
            result=self.value(saved.result),
            mutations=self._pairs(saved.mutations),
            emits=tuple([(Sink._make(sink), *rest) for sink, *rest in saved.emits]),
            raises=tuple([(error, _labels(labels)) for error, labels in saved.raises]),
            hits=_hits(saved.hits),
            writes=self._pairs(saved.writes),
        )

    def facts(self, packed: bytes) -> Facts:
        if not packed:
            return NO_FACTS
        hits, writes, cells_read, stores, *rest = marshal.loads(packed)
        stores = tuple([(site, Label._make(label)) for site, label in stores])
        return Facts(_hits(hits), self._pairs(writes), cells_read, stores, *rest)

    def _pairs(self, pairs: list[tuple[Any, int]]) -> tuple[tuple[Any, Value], ...]:
        return tuple([(name, self.value(number)) for name, number in pairs])


def _plain(labels: Labels) -> tuple[Any, ...]:
    return labels and tuple(map(tuple, labels))


def _labels(plain: Any) -> Labels:
    return tuple(map(Label._make, plain))


def _plain_hits(hits: tuple[Hit, ...]) -> list[Any]:
    return [(tuple(label), tuple(sink)) for label, sink in hits]


def _hits(plain: Any) -> tuple[Hit, ...]:
    return tuple([(Label._make(label), Sink._make(sink)) for label, sink in plain])
