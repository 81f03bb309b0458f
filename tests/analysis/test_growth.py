"""However far ordinary code grows around a flow, it is found, and its sorted twin is not."""

import pytest

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.lower import lower_source

SIZE = 40


def modules_deriving_a_constant(made):
    derived = {f"m{n + 1}.py": f"import m{n}\nROWS = m{n}.ROWS + []\n" for n in range(SIZE)}
    return {
        "m0.py": f"ROWS = {made}\n",
        **derived,
        "main.py": f"import m{SIZE}\nprint(m{SIZE}.ROWS)\n",
    }


def constructors_calling_super(made):
    base = "class C0:\n    def __init__(self, rows):\n        self.rows = rows\n"
    child = "class C{}(C{}):\n    def __init__(self, rows):\n        super().__init__(rows)\n"
    children = "".join(child.format(n + 1, n) for n in range(SIZE))
    return {"main.py": f"{base}{children}print(C{SIZE}({made}).rows)\n"}


def stages_of_a_pipeline(made):
    stages = "".join(f"def stage{n}(rows):\n    return [*rows]\n" for n in range(SIZE))
    calls = "".join(f"rows = stage{n}(rows)\n" for n in range(SIZE))
    return {"main.py": f"{stages}rows = {made}\n{calls}print(rows)\n"}


def methods_of_one_class(made):
    others = "".join(f"    def get{n}(self):\n        return len(self.rows)\n" for n in range(SIZE))
    fill = f"    def fill(self):\n        self.rows = {made}\n"
    show = "    def show(self):\n        print(self.rows)\n"
    return {"main.py": f"class Box:\n{fill}{others}{show}box = Box()\nbox.fill()\nbox.show()\n"}


def overrides_of_one_method(made):
    child = "class C{}(Base):\n    def rows(self):\n        return {}\n"
    children = "".join(child.format(n, made if n == SIZE - 1 else "[]") for n in range(SIZE))
    base = "class Base:\n    def rows(self):\n        return []\n"
    show = "    def show(self):\n        print(self.rows())\n"
    return {"main.py": f"{base}{show}{children}for c in Base.__subclasses__():\n    c().show()\n"}


@pytest.mark.parametrize(
    "grow",
    [
        modules_deriving_a_constant,
        constructors_calling_super,
        stages_of_a_pipeline,
        methods_of_one_class,
        overrides_of_one_method,
    ],
)
@pytest.mark.parametrize(("order", "expected"), [("list", ["DET101"]), ("sorted", [])])
def test_size_decides_nothing(grow, order, expected):
    files = grow(f'{order}({{"oak", "ash", "elm"}})')
    modules = {path: lower_source(text) for path, text in files.items()}

    causes = Analysis(Options(("DET101", "DET905"))).update(modules, [])

    assert [cause.code for cause in causes] == expected
    assert all(cause.exits[0].confidence != "low" for cause in causes)
