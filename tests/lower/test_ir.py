"""What each construct lowers to, written here without sites."""

import marshal
from textwrap import dedent

import libcst as cst
import pytest
from ir_oracle import walk

from detlint.ir import nodes as ir
from detlint.ir.module import Comment, decode_module, encode_module
from detlint.lower import lower_source
from detlint.lower.lowerer import Lowerer

OPCODES = {value: name for name, value in vars(ir).items() if name.isupper()}


def lower(text):
    return lower_source(dedent(text))


def show(code):
    if type(code) is not tuple:
        return str(code)
    if len(code) >= 2 and type(code[0]) is int:
        if code[0] == ir.CONSTANT:
            return repr(code[2])
        if code[0] in (ir.LOCAL, ir.GLOBAL):
            return code[2] if code[0] == ir.LOCAL else f"::{code[2]}"
        return f"{OPCODES[code[0]]}({', '.join(map(show, code[2:]))})"
    return f"[{', '.join(map(show, code))}]"


def body(module, key):
    return [show(statement) for statement in module.function(key).body]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("-1, 'a' 'b', b'\\x41', ...", "TUPLE([-1, 'ab', b'A', OPAQUE()])"),
        ("(a + b) * a - b", "BINARY(a, [[+, b], [*, a], [-, b]])"),
        ("a or (b or a) and b", "BOOLEAN(or, [a, BOOLEAN(and, [BOOLEAN(or, [b, a]), b])])"),
        ("a not in b is not a", "COMPARE(a, [[not in, b], [is not, a]])"),
        ("a if b else c", "CONDITIONAL(b, a, ::c)"),
        ("a(b, k=1, *b, **a)", "CALL(a, [b, STARRED(b)], [[k, 1], [None, a]])"),
        ("a[1:, b]", "SUBSCRIPT(a, TUPLE([SLICE(1, None, None), b]))"),
        ("{a: 1, **b}", "DICT([[a, 1], [None, b]])"),
        ("'x' f'{{{a!r:>{b}}'", "FORMAT(['x{', FIELD(a, r, FORMAT(['>', FIELD(b, , None)]))])"),
        ("f'{a = }'", "FORMAT(['a=', FIELD(a, r, None)])"),
        ("t'{a}' t'x'", "BINARY(FORMAT([FIELD(a, , None)]), [[+, 'x']])"),
        ("[a for a in a if a]", "COMPREHENSION(list, None, a.1, [[a.1, a, [a.1]]])"),
        (
            "[c := x for x in a], c",
            "TUPLE([COMPREHENSION(list, None, NAMED(c, x.1), [[x.1, a, []]]), c])",
        ),
        (
            "[*x for x in a]",
            "COMPREHENSION(list, None, <item>.2, [[x.1, a, []], [<item>.2, x.1, []]])",
        ),
    ],
)
def test_expression(written, expected):
    assert body(lower(f"def f(a, b): return {written}"), "f") == [f"RETURN({expected})"]


def test_only_long_tables_of_constants_are_cut():
    numbers = ", ".join(map(str, range(100)))
    [cut, whole] = lower(f"[{numbers}, 'a', 'b']\n[{numbers}, a]").function("<module>").body
    assert [item[2] for item in cut[2][2]] == [*range(16), "a"]
    assert len(whole[2][2]) == 101


def test_scopes():
    module = lower("""
        def outer(a):
            global g
            b = c = g = 1
            def first(): return b
            def second(): return first(), lambda: a
            def third():
                nonlocal c
                c = second
            class C:
                b = 2
                d = [b for _ in b]
                def m(self): return b, d
    """)
    assert body(module, "outer")[:2] == [
        "ASSIGN([b, c, ::g], 1, None)",
        "ASSIGN([first], FUNCTION(outer.first), None)",
    ]
    assert module.outline.names["g"] == (("variable",),)
    assert module.function("outer.second.<lambda>").free == ("a",)
    third = module.function("outer.third")
    assert third.free == ("a", "b", "c", "first", "second")
    assert (third.local_functions, third.nonlocals) == (("first", "second"), ("c",))
    assert body(module, "outer.C.m") == ["RETURN(TUPLE([b, ::d]))"]
    assert module.function("outer.C.m").free == ("b",)


def test_definitions_in_a_class():
    module = lower("""
        @dataclass(frozen=True)
        class C(Base[int], metaclass=M):
            LIMIT = 1
            @overload
            def f(self): ...
            @property
            def f(self, n=LIMIT): yield
            @f.setter
            def f(self): pass
            key = lambda self: 0
    """)
    assert list(module.code) == [
        *("<module>", "C.<body>", "C.f", "C.f.<decorated>"),
        *("C.f#2", "C.f#2.<decorated>", "C.<lambda>"),
    ]
    declared = module.outline.classes["C"]
    assert (declared.bases, declared.decorators) == ((("Base", (("int", ()),)),), ("dataclass",))
    assert declared.members["f"] == (("def", "C.f", ("property",)), ("def", "C.f#2", ("f.setter",)))
    getter = module.function("C.f")
    assert (getter.owner, getter.is_generator) == ("C", True)
    assert show(getter.parameters[1][2]) == "ATTRIBUTE(CLASS(C), LIMIT)"
    assert body(module, "C.f#2.<decorated>") == [
        "RETURN(DECORATE(ATTRIBUTE(ATTRIBUTE(CLASS(C), f), setter), FUNCTION(C.f#2)))"
    ]
    assert module.span("C.f", 0) == (8, 9, 8, 10)
    assert body(module, "<module>") == []


def test_imports():
    module = lower("""
        import a.b, a.c as d
        from .. import e
        from .f import *
        def g():
            import a.b
    """)
    assert module.outline.names == {
        "a": (("import", 0, "a", None),),
        "d": (("import", 0, "a.c", None),),
        "e": (("import", 2, "", "e"),),
        "g": (("def", "g", ()),),
    }
    assert module.outline.star_imports == ((1, "f"),)
    assert body(module, "<module>")[0] == "EXPRESSION(IMPORT(0, a.b, None))"
    assert body(module, "g") == ["ASSIGN([a], IMPORT(0, a, None), None)"]


def test_match():
    module = lower("""
        def f(a):
            match a.b:
                case P(x, y=1 | 2) if x: return 1
                case [*_, last]: return 2
                case other: return 3
    """)
    assignment, chain = module.function("f").body
    assert show(assignment) == "ASSIGN([<subject>.1], ATTRIBUTE(a, b), None)"
    tests = [show(test).replace("<subject>.1", "S") for test, _ in chain[2]]
    assert tests[0] == (
        "BOOLEAN(and, [CALL(::isinstance, [S, ::P], []), TUPLE([NAMED(x, ATTRIBUTE(S, <0>))]), "
        "BOOLEAN(or, [COMPARE(ATTRIBUTE(S, y), [[==, 1]]), COMPARE(ATTRIBUTE(S, y), [[==, 2]])]), "
        "x])"
    )
    assert "NAMED(last, SUBSCRIPT(S, -1))" in tests[1]
    assert show(chain[3]) == "[ASSIGN([other], <subject>.1, None), RETURN(3)]"


def test_match_tests_a_variable_itself():
    module = lower("""
        def f(a):
            match a:
                case set(): return 1
    """)
    [chain] = module.function("f").body
    assert show(chain[2][0][0]) == "CALL(::isinstance, [a, ::set], [])"


def test_types_from_annotations_and_comments():
    module = lower("""
        A = Set[str] | None
        B: TypeAlias = "Set[str]"
        type C[T] = Annotated[Set[str], "Other"]
        d: Literal["Other"] = 1
        class K:
            __slots__ = ("slot",)
            def __init__(self, a, *b):
                # type: (Set[str], *int) -> None
                self.x = a  # type: Set[str]
                self.y = a  # type: ignore
                self.z, other.w = a
                def later():
                    for self.v in a: pass
            @staticmethod
            def make(item): item.u = 1
    """)
    texts, nothing = ("Set", (("str", ()),)), ("None", ())
    assert [module.outline.names[name] for name in "ABCd"] == [
        (("alias", ("|", (texts, nothing))),),
        (("alias", texts),),
        (("alias", ("Annotated", (texts,))),),
        (("constant", 1),),
    ]
    assert module.outline.annotations == {"d": ("Literal", ())}
    attributes = module.outline.classes["K"].attributes
    assert attributes == {"slot": None, "x": texts, "y": None, "z": None, "v": None}
    initializer = module.function("K.__init__")
    assert [parameter[3] for parameter in initializer.parameters] == [None, texts, ("int", ())]
    assert initializer.returns == nothing


def test_exports():
    names = [f"n{number}" for number in range(100)]
    module = lower(f"__all__ = {names} + other\n__all__ += ('a',)\n__all__.append('b')")
    assert module.outline.exports == (*names, "a", "b")
    assert lower("x = 1").outline.exports is None


def test_directives_know_their_logical_line():
    module = lower("""\
        x = f(  # detlint: ignore
            "# noqa",  # other
        )
        # NOQA
        for a in (
            b
        ):  # noqa
            pass  # noqa
    """)
    assert module.comments == (
        Comment(1, 9, "# detlint: ignore", 1, 3),
        Comment(4, 1, "# NOQA", 4, 4),
        Comment(7, 5, "# noqa", 5, 7),
        Comment(8, 11, "# noqa", 8, 8),
    )


def test_reformatting_leaves_the_packed_code_equal():
    plain = lower("""
        def f(a: Set[str], b=1):
            with a as c, b:
                del a, b
            return a + b + -1, "xy", f"x{a}", g(x for x in a), a or b or c
    """)
    reformatted = lower("""
        def f(a: 'Set[str]',
              b=(1),):  # comment
            '''Words.'''
            with (a as c, (b)): del (a, b,)
            return (((a + b) + (-(1))), 'x' "\\x79", 'x' f'{(a)}',
                    g((x for (x) in (a))), (a or b) or (c),)
    """)
    assert plain.code == reformatted.code
    assert plain.outline == reformatted.outline


def test_module_survives_its_codec():
    module = lower("class C:\n  x = '\\ud800'  # noqa\n")
    assert decode_module(encode_module(module)) == module
    assert [node[0] for node in walk(marshal.loads(module.code["C.<body>"]))] == [
        *(ir.ASSIGN, ir.LOCAL, ir.CONSTANT)
    ]


def test_every_expression_and_statement_of_libcst_has_a_handler():
    """Unknown syntax is skipped in use, so only this shows when libcst gains some."""
    bases = (cst.BaseExpression, cst.BaseStatement, cst.BaseSmallStatement)
    concrete = [
        node_type
        for name, node_type in vars(cst).items()
        if isinstance(node_type, type) and issubclass(node_type, bases) and name[:4] != "Base"
    ]
    assert len(concrete) > 50
    assert [node_type for node_type in concrete if node_type not in Lowerer.handlers] == []
