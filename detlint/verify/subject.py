"""The thing whose variation is to be explained: the command's output, or one part of it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from detlint.verify.conditions import Conditions
from detlint.verify.runner import Observation, Runner, Stream

View = Callable[[Observation], Observation]
SharedRuns = dict[tuple[Conditions, int], Observation]


class Subject:
    def __init__(
        self,
        runner: Runner,
        runs: Sequence[Observation],
        view: View = lambda run: run,
        tests: Sequence[str] | None = None,
        shared: SharedRuns | None = None,
    ) -> None:
        """Only `tests` are run, if given. Subjects with the same `shared` use each other's runs."""
        self.runner = runner
        self.request = runner.request
        self.runs = [view(run) for run in runs]
        self._view = view
        self._tests = None if tests is None else tuple(tests)
        self._shared = shared
        self._asked: Counter[Conditions] = Counter()

    @property
    def odd(self) -> int | None:
        """The index of the first run that differs from the first."""
        first = self.runs[0].digests
        return next((index for index, run in enumerate(self.runs) if run.digests != first), None)

    def observe(
        self, conditions: Conditions, *, keep: bool = False, timeout: float | None = None
    ) -> Observation:
        conditions = replace(conditions, tests=self._tests)
        if self._shared is None:
            return self._view(self.runner.observe(conditions, keep=keep, timeout=timeout))
        self._asked[conditions] += 1
        key = (conditions, self._asked[conditions])
        if key not in self._shared:
            self._shared[key] = self.runner.observe(conditions, timeout=timeout)
        return self._view(self._shared[key])


def one_test(test: str) -> View:
    stream = Stream(f"the outcome of {test}")

    def view(run: Observation) -> Observation:
        outcome = run.suite and run.suite.outcome(test)
        run.discard_copies()
        return replace(run, status=0, digests={stream: outcome or "not run"}, copies={})

    return view


def some_streams(wanted: Callable[[Stream], bool]) -> View:
    def view(run: Observation) -> Observation:
        digests = {stream: digest for stream, digest in run.digests.items() if wanted(stream)}
        copies = {stream: copy for stream, copy in run.copies.items() if wanted(stream)}
        return replace(run, status=0, digests=digests, copies=copies)

    return view
