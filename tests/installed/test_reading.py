"""What is learnt from a package's source, each fact beside its harmless twin."""

import pytest

KIT = {
    "kit/__init__.py": """
        from ._things import Catalogue, Token, open_catalogue
        from .chance import *
        from .shapes import *
        from .spaces import Space, make
        from other import labels as borrowed
        raise SystemExit("the package was run")
        _2_WORDS = ["if", "else"]
        KEYWORDS = frozenset(_2_WORDS)

        def tags(text, ordered=False):
            found = set(text.split())
            return sorted(found) if ordered else found

        def sizes(items) -> set[int]:
            return measure(items)

        def distinct(items):
            return list(set(items))

        def canonical(items):
            return ",".join(sorted(items))

        def joined(items):
            return ",".join(items)

        def parse_date(text):
            import time
            return time.time() if text == "now" else float(text)

        def stamp(at=None):
            import time
            return time.time() if at is None else at
    """,
    "kit/_things.py": """
        import uuid

        class Base:
            def __init__(self, text):
                self.flavours = set(text.split())
                self.lines = text.split()

            @property
            def loose_ends(self):
                return {line for line in self.lines}

        class Catalogue(Base):
            def authors(self):
                return frozenset(self.lines)

        def open_catalogue(path) -> "Catalogue | None":
            return _registry[path]

        class Token(str):
            def __new__(cls, value=None):
                if value is None:
                    value = uuid.uuid4().hex
                return str.__new__(cls, value)
    """,
    "kit/chance.py": """
        import random

        _own = random.Random()

        def word():
            return _own.choice("ab")

        def jitter(base):
            return base + random.random()

        @with_generator
        def scatter(count, seed=None):
            return [seed.uniform(0, 1) for _ in range(count)]

        def split(rows, shuffle=False, seed=None):
            if shuffle:
                rows = _native.permute(rows, seed)
            return rows

        def describe(seed=None):
            return "no draw"

        class Sampler:
            def __init__(self, random_state=None):
                self.random_state = random_state

            def take(self, rows):
                return as_generator(self.random_state).choice(rows)
    """,
    "kit/spaces.py": """
        import random

        class Space:
            def seed(self, seed=None):
                self._generator = random.Random(seed)

            def restart(self, seed=None) -> list:
                self._generator = random.Random(seed) if seed else self._generator
                return self.first()

            def generator(self):
                if self._generator is None:
                    self._generator = random.Random()
                return self._generator

            def draw(self):
                raise NotImplementedError

        class Line(Space):
            def draw(self):
                return self.generator().random()

        class World:
            moves: Space

        def make(name) -> World:
            return _registry[name]()
    """,
    "kit/shapes.py": """
        import random
        import time
        from collections.abc import Iterator
        from other import Shelf

        UNSET = object()

        class Entry:
            pass

        class Route(Entry):
            def __init__(self, verbs):
                self.verbs = set(verbs)

        class Redirect:
            verbs: list[str]

        class Table:
            def __init__(self, title="", made=None):
                self.title = title
                self.made = made or time.time()
                self.rows = []

            def row(self, text):
                self.rows.append(text)

            def tagged(self):
                return self._tagged()

            def _tagged(self):
                route = Route([])
                return route

            def mark(self, text):
                self.marks.add(text)

            def entries(self) -> Iterator[Entry]: ...
            def redirects(self) -> dict[str, Redirect]: ...
            def shelf(self) -> Shelf: ...

        class Bag:
            def __iter__(self):
                return iter(set(self.things))

        class Canonical:
            def __init__(self, items):
                self.items = sorted(items)

        class Refusal(Exception):
            wanted: set[str]
            tried: list[str]

        class Source:
            def __init__(self, *, seed=UNSET, scramble=True):
                if scramble:
                    self.prepare()
                self.reset(seed)

        class Names(Source):
            def __init__(self, **options):
                super().__init__(**options)

        def halves(text):
            return text.split(), set(text.split())

        def allow(text, tags=frozenset("ab"), steps=()):
            return _native.clean(text, tags, steps)

        def stir(rows, seed=None):
            _native.stir(rows, seed)

        def estimate(rows, sample=None, seed=None):
            if sample is not None:
                rows = seed.sample(rows, sample)
            return rows

        def listed(path):
            import os
            return [name for name in os.listdir(path)], ["."]

        def search(space, state=None):
            if state is None:
                state = random.Random()
            return _native.search(space, state)

        def grown(count):
            tree = _native.Tree()
            for _ in range(count):
                _native.graft(tree, random.random())
            return tree

        def fetched(url):
            time.sleep(random.random())
            return _native.get(url)

        def _store(target):
            with open(target, "w") as stream:
                _native.fill(stream)

        def export(table, path):
            _store(path)

        def restore(table, path):
            _native.take(open(path))

        def grouped(items):
            adders = {"all": [].append}
            for item in items:
                adders["all"](item)
            return adders["all"].__self__

        def settle(seed):
            random.seed(seed)
    """,
    "kit/deep.py": """
        import os
        import random
        from ._compiled import *

        class Chain:
            def step(self):
                return _native.pick(random.random())

            def length(self):
                return _native.length()

            def names(self):
                return list(set(_native.names()))

        class Text:
            def __init__(self, chain=None):
                self.chain = chain or Chain()

            def sentence(self):
                return _native.join(self.chain.step())

            def size(self):
                self.chain.step()
                return _native.join(self.chain.length())

        class Box:
            def seed(self, seed=None):
                self._source, _ = _native.generator(seed)

            @property
            def source(self):
                return self._source

            def sample(self):
                return _native.clip(self.source.uniform())

            def middle(self):
                return _native.clip(self.bounds.mean())

        def salted(text, salt=None):
            return text + (os.urandom(8) if salt is None else salt)

        _default = Chain()
        all_names = _default.names
        whole_length = _default.length
    """,
    "kit/_compiled.pyi": """
        def layout(graph, seed: int | None = ...) -> dict: ...
        def sketch(graph, seed: int = ...) -> dict: ...
    """,
    "kit/arrays.py": "import numpy\ndef mix(rows, seed=None):\n    return as_state(seed).mix(rows)",
    "other.py": "def labels():\n    return {'a', 'b'}\nclass Shelf:\n    tags: set[str]",
}
SHOW = "\nprint(list(found))"
TWINS = {
    "function": ("DET101", "found = kit.tags('a b')" + SHOW, "print(kit.tags('a', ordered=True))"),
    "items": ("DET101", "found = kit.KEYWORDS" + SHOW, "found = kit.sizes([])" + SHOW),
    "re-export": ("DET101", "found = kit.borrowed()" + SHOW, "print(len(kit.borrowed()))"),
    "attribute": (
        "DET101",
        "found = kit.Catalogue('a').flavours" + SHOW,
        "found = kit.Catalogue('a').lines" + SHOW,
    ),
    "factory": (
        "DET101",
        "found = kit.open_catalogue('a').authors()" + SHOW,
        "print(sorted(kit.open_catalogue('a').authors()))",
    ),
    "kept in an attribute": (
        "DET101",
        "class A:\n def __init__(self): self.c = kit.Catalogue('')\n"
        " def show(self): print(list(self.c.authors()))",
        "class A:\n def __init__(self): self.c = kit.Sampler(1)\n"
        " def show(self): print(list(self.c.authors()))",
    ),
    "given to a constructor": (
        "DET101",
        "class A:\n def __init__(self, c): self.c = c\n"
        " def show(self): print(list(self.c.verbs))\nA(kit.Route([])).show()",
        "class A:\n def __init__(self, c): self.c = c\n"
        " def show(self): print(list(self.c.verbs))\nA(kit.Redirect()).show()",
    ),
    "annotation": (
        "DET101",
        "def show(c: kit.Catalogue): print(list(c.flavours))",
        "def show(c: kit.Space): print(list(c.flavours))",
    ),
    "name alone": (
        "DET101",
        "def show(c): print(list(c.loose_ends))",
        "def show(c): print(list(c.lines))",
    ),
    "order made inside": (
        "DET101",
        "print(kit.distinct('ab'))",
        "print(sorted(kit.distinct('ab')))",
    ),
    "order taken": ("DET101", "print(kit.joined({'a', 'b'}))", "print(kit.canonical({'a', 'b'}))"),
    "order ignored": (
        "DET101",
        "print(kit.joined(list({'a', 'b'})))",
        "print(kit.canonical(list({'a', 'b'})))",
    ),
    "clock": ("DET203", "print(kit.stamp())", "print(kit.stamp(0), kit.parse_date('1'))"),
    "uuid": ("DET202", "print(kit.Token())", "print(kit.Token('a'))"),
    "shared generator": (
        "DET201",
        "print(kit.jitter(1))",
        "import random\nrandom.seed(1)\nprint(kit.jitter(1), kit.word())",
    ),
    "seed argument": (
        "DET201",
        "print(kit.scatter(3))",
        "print(kit.scatter(3, 7), kit.describe())",
    ),
    "flag": ("DET201", "print(kit.split([], shuffle=True))", "print(kit.split([]))"),
    "seeded class": ("DET201", "print(kit.Sampler().take([]))", "print(kit.Sampler(1).take([]))"),
    "set in a tuple": (
        "DET101",
        "_, found = kit.halves('')" + SHOW,
        "found, _ = kit.halves('')" + SHOW,
    ),
    "objects in a container, of a subclass": (
        "DET101",
        "def show(e): print(list(e.verbs))\nfor e in kit.Table().entries(): show(e)",
        "def show(e): print(list(e.verbs))\nfor e in kit.Table().redirects().values(): show(e)",
    ),
    "class of another package": (
        "DET101",
        "found = kit.Table().shelf().tags" + SHOW,
        "found = kit.Table().shelf().books" + SHOW,
    ),
    "base of the project's class": (
        "DET101",
        "class Mine(kit.Catalogue): pass\nfound = Mine('').authors()" + SHOW,
        "class Mine(kit.Catalogue): pass\nfound = Mine('').lines" + SHOW,
    ),
    "caught error": (
        "DET101",
        "try: work()\nexcept kit.Refusal as e: open('a', 'w').write(' '.join(e.wanted))",
        "try: work()\nexcept kit.Refusal as e: open('a', 'w').write(' '.join(e.tried))",
    ),
    "iteration": ("DET101", "found = kit.Bag()" + SHOW, "print(sorted(kit.Bag()))"),
    "born with a time": (
        "DET203",
        "print(kit.Table().made)",
        "print(kit.Table().title, kit.Table('', 1).made, kit.Table().shelf())",
    ),
    "draw in a callee": (
        "DET201",
        "print(kit.deep.Text().sentence())",
        "print(kit.deep.Text().size())",
    ),
    "draw from what seeding made": (
        "DET201",
        "print(kit.deep.Box().sample())",
        "box = kit.deep.Box()\nprint(box.middle())\nbox.seed(1)\nprint(box.sample())",
    ),
    "compiled, with a seed": (
        "DET201",
        "print(kit.deep.layout([]))",
        "print(kit.deep.layout([], 1), kit.deep.sketch([]))",
    ),
    "secret": ("DET201", "print(kit.deep.salted(b''))", "print(kit.deep.salted(b'', b'1'))"),
    "method of a module's instance": (
        "DET101",
        "print(kit.deep.all_names())",
        "print(kit.deep.whole_length())",
    ),
    "method that appends": (
        "DET101",
        "table = kit.Table()\nfor each in {'a', 'b'}: table.row(each)",
        "table = kit.Table()\nfor each in {'a', 'b'}: table.mark(each)",
    ),
    "order given to a class": (
        "DET101",
        "print(kit.Table(list({'a', 'b'})))",
        "print(kit.Canonical(list({'a', 'b'})))",
    ),
    "parameter that takes a set": (
        "DET101",
        "print(kit.allow('', steps=list({'a', 'b'})))",
        "print(kit.allow('', tags=list({'a', 'b'})))",
    ),
    "seed of a base": (
        "DET201",
        "print(kit.Names())",
        "print(kit.Names(seed=1), kit.Names(rng=1), kit.Source(scramble=False))",
    ),
    "draw in place": (
        "DET201",
        "rows = [1]\nkit.stir(rows)\nprint(rows)",
        "rows = [1]\nkit.stir(rows, 1)\nkit.scatter(rows)\nprint(rows)",
    ),
    "option that draws": ("DET201", "print(kit.estimate([], 5))", "print(kit.estimate([]))"),
    "time that is set later": (
        "DET203",
        "table = kit.Table()\ntable.entries()\nprint(table.made)",
        "table = kit.Table()\ntable.date(1)\nprint(table.made)",
    ),
    "listing in a tuple": (
        "DET102",
        "names, _ = kit.listed('.')\nprint(names)",
        "names, rest = kit.listed('.')\nprint(sorted(names), rest)",
    ),
    "method that seeds and draws": (
        "DET201",
        "print(kit.make('a').moves.restart())",
        "moves = kit.make('a').moves\nprint(moves.restart(1), moves.restart())",
    ),
    "the other shared generator": (
        "DET201",
        "import kit.arrays, random\nrandom.seed(1)\nprint(kit.arrays.mix([]))",
        "import kit.arrays, numpy\nnumpy.random.seed(1)\nprint(kit.arrays.mix([]))",
    ),
    "generator under any name": (
        "DET201",
        "print(kit.search([]))",
        "print(kit.search([], state=1))",
    ),
    "draw that is lost on the way": ("DET201", "print(kit.grown(3))", "print(kit.fetched('a'))"),
    "saved to a file": (
        "DET201",
        "kit.export(kit.scatter(3), 'a')",
        "kit.restore(kit.scatter(3), 'a')",
    ),
    "order that is lost on the way": (
        "DET101",
        "print(kit.grouped(list({'a', 'b'})))",
        "print(kit.grouped(sorted({'a', 'b'})))",
    ),
    "class from a helper": (
        "DET101",
        "found = kit.Table().tagged().verbs" + SHOW,
        "found = kit.Table().tagged().rows" + SHOW,
    ),
    "function that seeds": (
        "DET201",
        "import random\nkit.settle(None)\nprint(random.random())",
        "import random\nkit.settle(1)\nprint(random.random())",
    ),
    "own generator": (
        "DET201",
        "world = kit.make('a')\nprint(world.moves.draw())",
        "world = kit.make('a')\nworld.moves.seed(1)\nprint(world.moves.draw())\n"
        "def show(given: kit.Space): print(given.draw())",
    ),
}


@pytest.mark.parametrize(("code", "varying", "stable"), TWINS.values(), ids=TWINS)
def test_a_fact_and_its_twin(install, codes, code, varying, stable):
    install(KIT)
    assert codes(varying) == [code]
    assert codes(stable) == []


def test_a_guess_is_a_doubt_and_a_known_class_is_not(install, workspace):
    install(KIT)
    guessed = "import kit\ndef show(c):\n    print(list(c.loose_ends))\n"
    workspace.write({"a.py": guessed, "b.py": guessed.replace("(c)", "(c: kit.Catalogue)")})
    doubts = [finding["doubts"] for finding in workspace.findings()]
    assert doubts == [["package-member-matched-by-name"], []]


def test_a_name_alone_counts_only_where_its_package_is_imported(install, workspace):
    install(KIT)
    workspace.write({"a.py": "def show(c):\n    print(list(c.loose_ends))\n"})
    assert workspace.places() == []


@pytest.mark.parametrize("folder", ["kit", "kit-stubs"])
def test_stubs_speak_for_compiled_code(install, codes, folder):
    stub = "def names() -> set[str]: ...\ndef rows() -> list[str]: ..."
    install({"kit/__init__.py": "from ._native import *", f"{folder}/__init__.pyi": stub})
    assert codes("print(list(kit.names()))") == ["DET101"]
    assert codes("print(list(kit.rows()))") == []


@pytest.mark.parametrize(
    "broken", [b"def f(:", b"\xff\xfe\0\0", b"x = " + b"(" * 5000, b"from kit.broken import f"]
)
def test_what_cannot_be_read_costs_only_itself(install, codes, broken):
    install({**KIT, "kit/broken.py": broken})
    assert codes("import kit.broken\nprint(kit.broken.f(), list(kit.KEYWORDS))") == ["DET101"]


def test_reading_stops_at_a_distance(install, codes):
    chain = "".join(f"def f{n}(): return f{n - 1}()\n" for n in range(1, 9))
    install({"kit.py": "def f0(): return {'a', 'b'}\n" + chain})
    assert codes("print(list(kit.f3()))") == ["DET101"]
    assert codes("print(list(kit.f8()))") == []


def test_a_model_or_a_setting_wins(install, codes, workspace):
    install({**KIT, "toposort.py": "def toposort_flatten(data): return list(set(data))"})
    workspace.write({"detlint.toml": 'sanitizers = ["kit.stamp"]'})
    assert codes("import toposort\nprint(toposort.toposort_flatten({}), kit.stamp())") == []
