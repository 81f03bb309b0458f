"""Random programs that compile, and rewrites of them that keep their meaning."""

import ast
import io
import random
import re
import tokenize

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


def generate(seed):
    chance = random.Random(seed)

    def expand(template, depth):
        def fill(hole):
            if hole[1] == "v":
                return f"v{chance.randrange(4)}"
            if hole[1] == "f":
                return f"step{chance.randrange(_FUNCTIONS)}"
            if hole[1] == "b":
                return block(depth - 1, chance.randint(1, 2))
            is_leaf = depth <= 0 or chance.random() < 0.3
            return expand(chance.choice(_ATOMS if is_leaf else _EXPRESSIONS), depth - 1)

        return re.sub(r"\$(\w)", fill, template)

    def block(depth, length):
        templates = (
            chance.choice(_BLOCKS if depth > 0 and chance.random() < 0.35 else _STATEMENTS)
            for _ in range(length)
        )
        text = "\n".join(expand(template, max(depth, 1)) for template in templates)
        return "\n".join("    " + line for line in text.split("\n"))

    functions = (
        f"def step{number}(v0, v1):\n    v2, v3 = [], {{'p', 'q'}}\n{block(2, 5)}\n"
        f"print(step{number}({{'m', 'n'}}, ['o']))\n"
        for number in range(_FUNCTIONS)
    )
    return HEADER + _BOX + "".join(functions)


def unparsed(text, _seed):
    """CPython's own layout, with no more parentheses than are needed."""
    return ast.unparse(ast.parse(text)) + "\n"


def scattered(text, seed):
    """Tabs, other quotes, split strings, more parentheses, and line breaks in brackets."""
    chance = random.Random(seed)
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
        if node in fixed or chance.random() < 0.6:
            continue
        if isinstance(node, (ast.Call, ast.BinOp, ast.Constant, ast.Set, ast.Subscript)):
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
            insertions.append((node.lineno, node.col_offset, '(\n"" ' if is_text else "(\n   "))
            insertions.append((node.lineno, node.end_col_offset, chance.choice([")", "\n )"])))
    # At one place, the opening of a string goes in first and so ends up innermost.
    for line, column, piece in sorted(insertions, reverse=True):
        lines[line - 1] = lines[line - 1][:column] + piece + lines[line - 1][column:]
    return re.sub(r"(?m)^(?:    )+", lambda run: "\t" * (len(run[0]) // 4), "\n".join(lines))


def renamed(text, seed):
    """Other names for the locals, in another alphabetical order."""
    names = [f"{stem}_é" for stem in "abcdefghij"]
    random.Random(seed).shuffle(names)
    return LOCAL.sub(lambda name: names[int(name[1])], text)


def commented(text, seed):
    """Comments that look like code, after lines and between them."""
    chance = random.Random(seed)
    remarks = ("", "  # print(list(set(v0)))", "  # it's (", '\n  # """ else:\n', "\n\f")
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    ends = {token.start[0] for token in tokens if token.type == tokenize.NEWLINE}
    return "\n".join(
        line + chance.choice(remarks) * (number in ends)
        for number, line in enumerate(text.split("\n"), 1)
    )


def damaged(text, seed):
    """A few characters dropped, doubled or replaced, as while someone types."""
    chance = random.Random(seed)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(text))
        end = start + chance.randrange(6)
        noise = chance.choice([*"()[]{}'\"\\#:,.*\n\t\f\r é", "", "f'", text[start:end] * 2])
        text = text[:start] + noise + text[end:]
    return text
