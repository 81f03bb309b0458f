"""Values, summaries and facts as tables of plain tuples, which refer to one another by number."""

import marshal
from collections.abc import Iterator
from typing import Any

from detlint.domain.labels import Label, Labels
from detlint.domain.summary import NO_FACTS, Context, Facts, Hit, Sink, Summary, signature_from
from detlint.domain.values import Value, make


class _Table:
    """An entry is a row until it is needed. Number 0 stands for None."""

    def __init__(self, first: int, step: int) -> None:
        self.entries: list[Any] = [None]
        self.numbers: dict[Any, int] = {None: 0}
        self.unsent: list[int] = []
        self._next, self._step = first, step

    def add(self, entry: Any) -> int:
        number = self.numbers[entry] = self._next
        self._next += self._step
        self.unsent.append(number)
        self.entries += [None] * (number + 1 - len(self.entries))
        self.entries[number] = entry
        return number

    def take(self, numbers: list[int], rows: list[Any]) -> None:
        entries = self.entries
        entries += [None] * (max(numbers, default=0) + 1 - len(entries))
        for number, row in zip(numbers, rows, strict=True):
            entries[number] = row

    def go_on_alone(self) -> None:
        self._next, self._step = len(self.entries), 1


class Codec:
    """Several that tell one another of their new rows fill the same tables, taking turns."""

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self._values, self._summaries = _Table(rank + 1, size), _Table(rank + 1, size)
        self._by_identity: dict[int, int] = {id(None): 0}  # hashing a summary is slow

    @classmethod
    def of(cls, value_rows: list[Any], summary_rows: list[Any]) -> "Codec":
        """Only for unpacking."""
        codec = cls()
        codec._values.entries, codec._summaries.entries = value_rows, summary_rows
        return codec

    def number_of_value(self, value: Value | None) -> int:
        number = self._values.numbers.get(value)
        return self._values.add(value) if number is None else number

    def value(self, number: int) -> Any:
        entry = self._values.entries[number]
        if type(entry) is tuple:
            kind, constant, refs, labels, item, key, fields, parameters, addresses = entry
            entry = self._values.entries[number] = make(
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
            self._values.numbers[entry] = number
        return entry

    def number_of_summary(self, summary: Summary | None) -> int:
        number = self._by_identity.get(id(summary))
        if number is None:
            number = self._summaries.numbers.get(summary)
        if number is None:
            number = self._by_identity[id(summary)] = self._summaries.add(summary)
        return number

    def summary(self, number: int) -> Any:
        entry = self._summaries.entries[number]
        if type(entry) is bytes:
            entry = self._summaries.entries[number] = self._summary_from(entry)
            self._by_identity[id(entry)] = number
        return entry

    def plain_context(self, context: Context) -> tuple[int, ...]:
        return (*map(self.number_of_value, context[:-1]), context[-1])

    def context(self, plain: tuple[int, ...]) -> Context:
        return (*map(self.value, plain[:-1]), plain[-1])

    def packed_facts(self, facts: Facts) -> bytes:
        if not any(facts):
            return b""
        stores = facts.stores and [(site, tuple(label)) for site, label in facts.stores]
        hits = facts.hits and _plain_hits(facts.hits)
        writes = facts.writes and self._plain_pairs(facts.writes)
        row: Any = (hits, writes, facts.cells_read, stores, *facts[4:])
        return marshal.dumps(row)

    def facts(self, packed: bytes) -> Facts:
        if not packed:
            return NO_FACTS
        hits, writes, cells_read, stores, *rest = marshal.loads(packed)
        stores = stores and tuple([(site, Label._make(label)) for site, label in stores])
        hits, writes = hits and _hits(hits), writes and self._pairs(writes)
        return Facts(hits, writes, cells_read, stores, *rest)

    def new_rows(self) -> Any:
        """For another codec's `take_rows`: all that this one has numbered since the last call."""
        values, summaries = self._values, self._summaries
        summary_rows = [self._summary_row(summaries.entries[n]) for n in summaries.unsent]
        # The list grows by their parts.
        value_rows = [self._value_row(values.entries[n]) for n in values.unsent]
        rows = (values.unsent, value_rows), (summaries.unsent, summary_rows)
        values.unsent, summaries.unsent = [], []
        return rows

    def take_rows(self, rows: Any) -> None:
        self._values.take(*rows[0])
        self._summaries.take(*rows[1])

    def summary_rows(self) -> Iterator[bytes | None]:
        """All of them, for when all but the values has been packed."""
        for entry in self._summaries.entries:
            yield self._summary_row(entry) if type(entry) is Summary else entry

    def value_rows(self) -> Iterator[Any]:
        """All of them, for when all else has been packed."""
        self._values.go_on_alone()
        for entry in self._values.entries:  # which grow by their parts
            yield self._value_row(entry) if type(entry) is Value else entry

    def _value_row(self, value: Value) -> tuple[Any, ...]:
        return (
            value.kind,
            value.constant,
            value.refs,
            value.labels and _plain(value.labels),
            self.number_of_value(value.item) if value.item else 0,
            self.number_of_value(value.key) if value.key else 0,
            value.fields and self._plain_pairs(value.fields),
            value.parameters,
            value.addresses,
        )

    def _summary_row(self, summary: Summary) -> bytes:
        names, kinds, defaults, *rest = summary.signature
        row: Any = (
            (names, kinds, tuple(map(self.number_of_value, defaults)), *rest),
            self.number_of_value(summary.result),
            summary.result_parameters,
            summary.returns,
            summary.wants,
            summary.mutations and self._plain_pairs(summary.mutations),
            summary.emits and [(tuple(sink), *rest) for sink, *rest in summary.emits],
            summary.appends,
            summary.raises and [(error, _plain(labels)) for error, labels in summary.raises],
            summary.suspends,
            summary.weight,
            summary.is_recursive,
            summary.effects,
            summary.hits and _plain_hits(summary.hits),
            summary.writes and self._plain_pairs(summary.writes),
            summary.cells_read,
        )
        return marshal.dumps(row)

    def _summary_from(self, row: bytes) -> Summary:
        (
            (names, kinds, defaults, *signature), result, result_parameters, returns, wants,
            mutations, emits, appends, raises, *scalars, hits, writes, cells_read,
        ) = marshal.loads(row)  # fmt: skip
        return Summary._make(
            (
                signature_from((names, kinds, tuple(map(self.value, defaults)), *signature)),
                self.value(result),
                result_parameters,
                returns,
                wants,
                mutations and self._pairs(mutations),
                emits and tuple([(Sink._make(sink), *rest) for sink, *rest in emits]),
                appends,
                raises and tuple([(error, _labels(labels)) for error, labels in raises]),
                *scalars,
                hits and _hits(hits),
                writes and self._pairs(writes),
                cells_read,
            )
        )

    def _plain_pairs(self, pairs: tuple[tuple[Any, Value], ...]) -> list[tuple[Any, int]]:
        return [(name, self.number_of_value(value)) for name, value in pairs]

    def _pairs(self, pairs: list[tuple[Any, int]]) -> tuple[tuple[Any, Value], ...]:
        return tuple([(name, self.value(number)) for name, number in pairs])


def _plain(labels: Labels) -> tuple[Any, ...]:
    return tuple(map(tuple, labels))


def _labels(plain: Any) -> Labels:
    return tuple(map(Label._make, plain))


def _plain_hits(hits: tuple[Hit, ...]) -> list[Any]:
    return [(tuple(label), tuple(sink)) for label, sink in hits]


def _hits(plain: Any) -> tuple[Hit, ...]:
    return tuple([(Label._make(label), Sink._make(sink)) for label, sink in plain])
