"""A toy problem for the solver: a task's summary is its input plus what it reads."""

from detlint.solve.rounds import TASK
from detlint.solve.solver import Solver


class Sums:
    """`program[name]` is (own number, callees, cells read, cell that the total is written to)."""

    def __init__(self, **program):
        self.program = program
        self.evaluated = []
        self.solver = Solver(self)

    def evaluate(self, task):
        self.evaluated.append(task)
        own, callees, cells, target = self.solver.ask(("code", task))
        total = own + sum(self.solver.summary(callee) or 0 for callee in callees)
        total += sum(self.solver.cell(("cell", cell)) or 0 for cell in cells)
        return total, ((("cell", target), total),) if target else ()

    def answer(self, question):
        return self.program[question[1]]

    def writes(self, facts):
        return facts

    def merge(self, cell, written):
        return max(written)

    def pass_on(self, cell, known, current, rounds):
        return current.written.get(cell)

    def next_echo(self, known, summary, rounds):
        return known if known == summary else summary

    def solve(self, team=None, **edits):
        solver = self.solver
        self.program.update(edits)
        self.evaluated.clear()
        changed = solver.revise((key, self.answer(solver.keys[key])) for key in solver.inputs)
        roots = {solver.number(name, TASK) for name in self.program}
        final = solver.solve(set(), roots, changed, team)
        return {solver.keys[task]: each.summary for task, each in final.roots.items()}


def task(own, callees="", cells="", target=""):
    return own, tuple(callees), tuple(cells), target
