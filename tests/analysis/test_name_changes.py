"""A question about names that an edit is said to leave alone has the same answer as before."""

from itertools import permutations, product

from detlint.causes import Options
from detlint.lower import lower_source
from detlint.names import index
from detlint.names.changes import doubts

OPTIONS = Options((), sanitizers=("edited.tidy",))
FILES = {
    "apart.py": "class Apart:\n    def run(self): ...\n    size: int\ndef tidy(): ...\n",
    "near.py": "from edited import *\nclass Near:\n    def run(self): ...\n    size: str\n",
}
CLASS = "class Own:\n    @hook\n    def {}(self): ...\n"
VERSIONS = [
    CLASS.format("first"),
    CLASS.format("second"),
    *[
        f"{line}\n{CLASS.format('first')}"
        for line in (
            "import apart",
            "import numpy",
            "from apart import tidy",
            "from apart import Apart",
            "from apart import Apart as tidy",
            "def tidy(): ...",
            "tidy = 1",
        )
    ],
]
PATHS = [*FILES, "edited.py"]
NAMES = ["apart", "Apart", "numpy", "tidy", "run", "size", "first", "second"]
BY_NAME = (index.GLOBAL_NAME, index.MODULE_ATTRIBUTE)
BY_ISLAND = (index.METHODS_NAMED, index.OWNERS_OF, index.DECLARERS, index.DECLARED_INT)
QUESTIONS = [
    *product((*BY_NAME, *BY_ISLAND), PATHS, NAMES),
    *product([index.MEMBER, index.METHODS_UNDER], ["edited.py::Own"], [*NAMES, "hook"]),
    *product([index.ISLAND, index.PACKAGES_OF], PATHS),
    *product([index.TYPE], PATHS, [("apart.Apart", ()), ("tidy", ())]),
    (index.DECLARED_AS, "apart.py::tidy"),
    (index.PACKAGES,),
]


def test_every_answer_that_changes_is_doubted():
    states = [
        {path: lower_source(text).outline for path, text in {**FILES, "edited.py": each}.items()}
        for each in VERSIONS
    ]
    changed_kinds = set()
    for before, after in permutations(states, 2):
        if is_doubtful := doubts([(before["edited.py"], after["edited.py"])], after.values()):
            old, new = (index.NameIndex(each, (), OPTIONS) for each in (before, after))
            changed = [each for each in QUESTIONS if old.answer(each) != new.answer(each)]
            assert [each for each in changed if not is_doubtful(each)] == []
            changed_kinds.update(each[0] for each in changed)
    assert changed_kinds == {each[0] for each in QUESTIONS}
