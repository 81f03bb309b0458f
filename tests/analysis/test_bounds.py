"""Depth decides nothing. Where following does stop, the flow is reported with a doubt."""

import pytest

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.engine import expressions
from detlint.ir import nodes
from detlint.lower import lower_source

OPTIONS = Options(("DET101", "DET203", "DET905"))


def exits(text):
    modules = {"app/__init__.py": lower_source(""), "app/core.py": lower_source(text)}
    causes = Analysis(OPTIONS).update(modules, [])
    return [(cause.code, cause.exits[0].evidence, cause.exits[0].doubts) for cause in causes]


def chain_of_calls(length, made):
    padding = "    done = None\n" * 20
    links = [f"def step{n}(rows):\n{padding}    step{n + 1}(rows)\n" for n in range(length)]
    end = f"def step{length}(rows):\n{padding}    print(rows)\n"
    return "".join(links) + end + f"def main(names):\n    step0({made})\n"


def registry(readers, order):
    methods = [f"    def has{n}(self, x):\n        return x in self.rows\n" for n in range(readers)]
    fill = f"    def fill(self, names):\n        self.rows = {order}(set(names))\n"
    return "class Registry:\n" + fill + "".join(methods)


@pytest.mark.parametrize("length", [3, 12, 300])
def test_a_chain_of_calls_is_followed_to_its_output(length):
    assert exits(chain_of_calls(length, "list(set(names))")) == [("DET101", "output", ())]


def test_a_sorted_list_is_silent_however_deep_it_goes():
    assert exits(chain_of_calls(12, "sorted(set(names))")) == []


def test_an_attribute_with_too_many_readers_is_an_escape():
    assert exits(registry(60, "list")) == [("DET101", "escape", ("too-many-readers",))]


@pytest.mark.parametrize(("readers", "order"), [(10, "list"), (60, "sorted")])
def test_few_harmless_readers_or_a_sorted_attribute_are_silent(readers, order):
    assert exits(registry(readers, order)) == []


def test_an_error_in_one_function_is_reported_and_spares_the_rest(monkeypatch):
    def fail(frame, node):
        raise ValueError("no such thing")

    monkeypatch.delenv("DETLINT_STRICT", raising=False)
    monkeypatch.setitem(expressions.HANDLERS, nodes.SET, fail)
    text = "def keep(box):\n    box.rows = {box}\ndef show(names):\n    print(list(set(names)))\n"
    causes = Analysis(OPTIONS).update({"main.py": lower_source(text)}, [])
    assert [(cause.code, cause.place.function) for cause in causes] == [
        ("DET905", "keep"),
        ("DET101", "show"),
    ]


REWRITER = """
import uuid
def rewrite(node, renamed):
    if isinstance(node, list):
        for position, item in enumerate(node):
            node[position] = renamed.get(item, item)
            rewrite(item, renamed)
    elif isinstance(node, dict):
        for key, item in node.items():
            node[key] = renamed[item] = node["id"] + item
            node["run"] = {"id": item, "in": [item], "out": node}
            rewrite(item, renamed)
            rewrite(node["run"], renamed)
def main(document, names):
    document["id"] = str(uuid.uuid4())
    document["in"] = list(set(names))
    rewrite(document, {})
    print(document)
"""


def test_a_recursive_rewrite_of_a_document_takes_few_evaluations():
    analysis = Analysis(OPTIONS)
    causes = analysis.update({"main.py": lower_source(REWRITER)}, [])
    assert [cause.code for cause in causes] == ["DET101"]
    assert len(analysis._program.solver.rounds[-1].evaluations) < 70


def many_callers(count, shown):
    padding = "    done = None\n" * 120
    callers = [
        f"def report{n}(names):\n    show({{'part{n}': list(set(names)), 'title': 'a'}})\n"
        for n in range(count)
    ]
    return f"def show(record):\n{padding}    print({shown})\n" + "".join(callers)


def test_a_popular_function_is_evaluated_once_for_all_keys_and_says_so():
    analysis = Analysis(OPTIONS)
    causes = analysis.update({"main.py": lower_source(many_callers(40, "record"))}, [])
    assert [cause.exits[0].doubts for cause in causes] == [("value-collapsed",)] * 40
    solver = analysis._program.solver
    needed = [task for task in solver.rounds[-1].evaluations if solver.keys[task][1]]
    assert sum(solver.is_needed(task, solver.rounds[-1]) for task in needed) == 1


def test_a_function_with_few_callers_tells_the_keys_apart():
    assert exits(many_callers(10, "record")) == [("DET101", "output", ())] * 10
    assert exits(many_callers(10, "record['title']")) == []


def test_a_popular_function_that_only_counts_is_silent():
    assert exits(many_callers(40, "len(record)")) == []
