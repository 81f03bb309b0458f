"""Who calls a function, and so whether what its generic evaluation found can really happen."""

from functools import cache

from detlint.analysis.grounds import LINKS, readers_of
from detlint.analysis.problem import Program
from detlint.domain.summary import DEMONSTRATION, PUBLIC_RESULT, PUBLIC_TEXT, RESULT, Sink
from detlint.explain.memo import Memo
from detlint.ir.module import CLASS_BODY, DECORATION, MODULE_BODY
from detlint.solve.rounds import Round


class Reach:
    def __init__(self, program: Program, final: Round, memo: Memo) -> None:
        self._program = program
        self._solver = program.solver
        self._final = final
        self._memo = memo
        self._is_entry = cache(self._can_be_entered)

    def is_api(self, identifier: str) -> bool:
        path, _, key = identifier.rpartition("::")
        if key[0] == "_" and key.endswith(".__repr__"):  # of a private class, for its debuggers
            return self._program.names.is_exported(path, key)
        return self._program.names.finder.in_package(path) and self._is_entry(identifier)

    def in_the_project(self, sink: Sink) -> Sink:
        """With the kind that the whole project shows it to be, which its function cannot know."""
        path, _, key = sink.site[0].rpartition("::")
        names = self._program.names
        if sink.kind == RESULT and key.endswith(".__str__") and names.is_exported(path, key):
            return sink._replace(kind=PUBLIC_TEXT)
        if sink.kind == RESULT and names.is_exported(path, key) and not key.endswith("__"):
            module, _ = self._program.holder(sink.site[0])
            # A generator's items are mostly handled one by one, and never seen together.
            if module and not module.function(key).is_generator:
                return sink._replace(kind=PUBLIC_RESULT)
        is_library = key == MODULE_BODY and names.finder.in_package(path)
        if sink.kind == "stdout" and is_library and names.imports.is_imported(path):
            return sink._replace(kind=DEMONSTRATION)
        return sink

    def can_run(self, identifier: str) -> bool:
        return self._is_entry(identifier) or bool(self.entries(identifier))

    def entries(self, identifier: str) -> list[str]:
        """Ways in that run the function with no more known of its arguments than generically."""
        found, seen, queue = [], {identifier}, [identifier]
        outside_callers = set()
        for each in queue:
            if self._is_entry(each):
                found.append(each)
                if each.endswith(MODULE_BODY) or len(found) > 2:
                    break
            outside_callers.update(self.callers(each, False))
            fresh = [caller for caller in self.callers(each, True) if caller not in seen]
            seen.update(fresh)
            queue += fresh
        # Functions that only call one another are as good as never called.
        return found or ([identifier] if outside_callers <= seen else [])

    def _can_be_entered(self, identifier: str) -> bool:
        path, _, key = identifier.rpartition("::")
        if key.endswith((MODULE_BODY, CLASS_BODY, DECORATION)):
            return True
        names = self._program.names
        if names.finder.in_package(path) and names.is_exported(path, key):
            return True
        return not self.callers(identifier, False)

    def has_too_many_readers(self, cell: int) -> bool:
        def work() -> bool:
            self._memo.rests_on(LINKS)
            return self._program.has_too_many_readers(cell, self._final)

        return self._memo.result(("readers", cell), work, bool)

    def callers(self, identifier: str, generically: bool) -> list[str]:
        """The functions, outside tests, that call it directly or in one of their contexts."""
        key = ("callers", identifier, generically)
        return self._memo.result(key, lambda: self._callers(identifier, generically), list)

    def _callers(self, identifier: str, generically: bool) -> list[str]:
        solver, evaluations = self._solver, self._final.evaluations
        start = solver.numbers[identifier, ()]
        found, seen, queue = set(), {start}, [start]
        for task in queue:
            self._memo.rests_on(readers_of(task))
            for reader in solver.readers.get(task, ()):
                evaluation = evaluations.get(reader)
                if reader in seen or evaluation is None or task not in evaluation.reads:
                    continue
                if task == start and generically and identifier in evaluation.facts.replaced:
                    continue
                seen.add(reader)
                caller, context = solver.keys[reader]
                if context:
                    queue.append(reader)
                elif caller.rpartition("::")[0] not in self._program.tests:
                    found.add(caller)
        return sorted(found)
