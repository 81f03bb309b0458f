"""What pytest did in one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Invocation(NamedTuple):
    arguments: list[str]
    paths: list[str]  # those of the arguments that choose tests
    root: str  # what test ids are relative to, from the working folder


@dataclass(frozen=True)
class Suite:
    outcomes: dict[str, str]  # by test id; "passed+rerun" where there were several
    uncollected: frozenset[str]  # files that failed to load
    orders: list[list[str]]  # of collection: one, unless workers or sessions differ
    invocations: list[Invocation]

    def outcome(self, test: str) -> str | None:
        return "error" if test in self.uncollected else self.outcomes.get(test)

    def outcomes_as_text(self) -> str:
        tests = sorted({*self.outcomes, *self.uncollected})
        return "".join(f"{test} {self.outcome(test)}\n" for test in tests)

    def order_as_text(self) -> str:
        return "".join(f"{test}\n" for order in self.orders for test in order)


def read_suite(rows: Sequence[Any]) -> Suite | None:
    """None unless pytest found a test, or failed to load one."""
    seen: dict[str, set[str]] = {}
    for kind, *row in rows:
        if kind == "outcome":
            seen.setdefault(row[0], set()).add(row[1])
    suite = Suite(
        outcomes={test: "+".join(sorted(outcomes)) for test, outcomes in seen.items()},
        uncollected=frozenset(row[1] for row in rows if row[0] == "uncollected"),
        orders=[list(o) for o in sorted({tuple(row[1]) for row in rows if row[0] == "order"})],
        invocations=[Invocation(*row[1]) for row in rows if row[0] == "session" and row[1]],
    )
    return suite if suite.outcomes or suite.uncollected or any(suite.orders) else None


def is_failure(outcome: str | None) -> bool:
    return not {"failed", "error"}.isdisjoint((outcome or "").split("+"))


def varying_tests(suites: Sequence[Suite]) -> list[str]:
    """A test that some runs never came to, as under -x, does not vary for that."""
    varying = set()
    for test in {test for suite in suites for test in (*suite.outcomes, *suite.uncollected)}:
        outcomes = {suite.outcome(test) for suite in suites}
        if not any(test in suite.uncollected for suite in suites):
            outcomes.discard(None)
        if len(outcomes) > 1:
            varying.add(test)
    return sorted(varying)
