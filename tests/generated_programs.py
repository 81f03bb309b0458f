"""Strategies for programs that compile, and for rewrites of them that keep their meaning."""

import ast
import io
import re
import tokenize

from hypothesis import strategies as st

HEADER = "import glob, json, os, random, time, uuid\n"
# Only the locals are named `v<number>`, so they can be renamed without a scope analysis.
LOCAL = re.compile(r"\bv(\d+)\b")

_ATOMS = (
    *("'red'", "'green'", "3", "None", "['x', 'y']", "{'a', 'b', 'c'}", "{1, 2}", "set()", "{}"),
    *("os.listdir('.')", "glob.glob('*')", "time.time()", "uuid.uuid4()", "random.random()"),
    *("SHARED", "$v", "$v", "$v", "$v", "$v", "$v"),
)
_EXPRESSIONS = (
    *("set($e)", "list($e)", "sorted($e)", "sorted($e, key=lambda v9: len(v9))", "len($e)"),
    *("', '.join($e)", "str($e)", "json.dumps($e)", "hash($e)", "enumerate($e)", "$v.pop()"),
    *("[$e, *$v]", "($e, $e)", "{'meta': $e, 'data': $e}", "$v[0]", "$v[1:]", "$v['data']"),
    *("($e | $e)", "($e + $e + $e)", "($e or $e)", "($e in $e)", "($e if $e else $e)"),
    *("[v8 for v8 in $e if $e]", "{v8: $e for v8 in $e}", "{v7 for v8 in $e for v7 in v8}"),
    *("f'<{$v}>'", "(lambda: $e)()", "$f($e, $e)", "Box($e).item", "Box($e).listed()"),
)
_STATEMENTS = (
    *("$v = $e", "$v = $e", "$v, $v = $e", "$v += $e", "$v.append($e)", "$v.add($e)"),
    *("$v[$e] = $e", "SHARED.append($e)", "print($e)", "print($e)", "return $e", "yield $e"),
    *("print(v3 := $v)", "assert $e, $e", "raise ValueError($e)"),
)
_BLOCKS = (
    "if $e:\n$b\nelif $e:\n$b\nelse:\n$b",
    "for $v in $e:\n$b",
    "for $v in $e:\n$b\n    if $e:\n        break",
    "while $e:\n$b",
    "try:\n$b\nexcept KeyError as v6:\n$b\nfinally:\n$b",
    "with open('out', 'w') as v5:\n    v5.write($e)\n$b",
    "match $e:\n    case [v0, *v1]:\n        print($e)\n    case {'data': v2} if $e:\n        pass",
    "def v4():\n    return $e\n$v = v4()",
)
_BOX = """
SHARED = []
class Box:
    def __init__(self, v0):
        self.item = v0
    def listed(self):
        return list(self.item)
"""
_FUNCTIONS = 3


@st.composite
def programs(draw):
    def pick(choices):
        return draw(st.sampled_from(choices))

    def expand(template, depth):
        def fill(hole):
            if hole[1] == "v":
                return f"v{pick(range(4))}"
            if hole[1] == "f":
                return f"step{pick(range(count))}"
            if hole[1] == "b":
                return block(depth - 1, pick((1, 2)))
            is_leaf = depth <= 0 or pick((True, False, False))
            return expand(pick(_ATOMS if is_leaf else _EXPRESSIONS), depth - 1)

        return re.sub(r"\$(\w)", fill, template)

    def block(depth, length):
        templates = (
            pick(_BLOCKS if depth > 0 and pick((False, False, True)) else _STATEMENTS)
            for _ in range(length)
        )
        text = "\n".join(expand(template, max(depth, 1)) for template in templates)
        return "\n".join("    " + line for line in text.split("\n"))

    count = pick(range(1, _FUNCTIONS + 1))
    functions = (
        f"def step{number}(v0, v1):\n    v2, v3 = [], {{'p', 'q'}}\n{block(2, pick(range(1, 6)))}\n"
        f"print(step{number}({{'m', 'n'}}, ['o']))\n"
        for number in range(count)
    )
    return HEADER + _BOX + "".join(functions)


def unparsed(text):
    """CPython's own layout, with no more parentheses than are needed."""
    return st.just(ast.unparse(ast.parse(text)) + "\n")


@st.composite
def scattered(draw, text):
    """Tabs, split strings, more parentheses, and line breaks in brackets."""
    nodes = list(ast.walk(ast.parse(text)))
    fixed = {
        inner
        for node in nodes
        if isinstance(node, (ast.JoinedStr, ast.pattern))
        for inner in ast.walk(node)
    }
    lines = text.split("\n")
    insertions = []  # every expression of a generated program is on one line
    for node in nodes:
        can_wrap = isinstance(node, (ast.Call, ast.BinOp, ast.Constant, ast.Set, ast.Subscript))
        if can_wrap and node not in fixed and (end := draw(st.sampled_from(["", ")", "\n )"]))):
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
            insertions.append((node.lineno, node.col_offset, '(\n"" ' if is_text else "(\n   "))
            insertions.append((node.lineno, node.end_col_offset, end))
    # At one place, the opening of a string goes in first and so ends up innermost.
    for line, column, piece in sorted(insertions, reverse=True):
        lines[line - 1] = lines[line - 1][:column] + piece + lines[line - 1][column:]
    return re.sub(r"(?m)^(?:    )+", lambda run: "\t" * (len(run[0]) // 4), "\n".join(lines))


@st.composite
def renamed(draw, text):
    """Other names for the locals, in another alphabetical order."""
    names = draw(st.permutations([f"{stem}_é" for stem in "abcdefghij"]))
    return LOCAL.sub(lambda name: names[int(name[1])], text)


@st.composite
def commented(draw, text):
    """Comments that look like code, after lines and between them."""
    remarks = ("  # print(list(set(v0)))", "", "  # it's (", '\n  # """ else:\n', "\n\f")
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    ends = {token.start[0] for token in tokens if token.type == tokenize.NEWLINE}
    return "\n".join(
        line + draw(st.sampled_from(remarks)) if number in ends else line
        for number, line in enumerate(text.split("\n"), 1)
    )


@st.composite
def damaged(draw, text):
    """A few characters dropped, doubled or replaced, as while someone types."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.sampled_from(range(len(text))))
        end = start + draw(st.integers(0, 5))
        noises = ["", *"()[]{}'\"\\#:,.*\n\t\f\r é", "f'", text[start:end] * 2]
        text = text[:start] + draw(st.sampled_from(noises)) + text[end:]
    return text
