import json
from dataclasses import fields

import pytest

import detlint

pytestmark = pytest.mark.usefixtures("no_workers")

TAGS = 'tags = {"ash", "élm"}'


def notebook(*sources, language="python", **layout):
    """A Markdown cell comes first."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["list(tags)"]}]
    output = {"output_type": "stream", "text": ["list(tags)\n"], "source": "list(tags)"}
    cells += [
        {"cell_type": "code", "outputs": [output], "source": source.splitlines(keepends=True)}
        for source in sources
    ]
    document = {"cells": cells, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4}
    return json.dumps(document, **{"indent": 1, "ensure_ascii": False} | layout).encode()


def places(workspace, *arguments):
    return [f"{f['cell']}:{f['line']} {f['code']}" for f in workspace.findings(*arguments)]


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("list(tags)", 1),
        ("list(tags);", None),
        ("tags", None),
        ("print(tags)", 1),
        ("sorted(tags)", None),
        ("list(tags)\nlen(tags)", None),
        ("x = 1\r\n(\r\n  list(tags)\r\n)  # shown\r\n\r\n# the end", 3),
        ("if tags:\n    list(tags)", None),
        ("  list(tags)", 1),
        ("list(tags)\n%who", None),
        ("display(list(tags))\nx = 1", 1),
        ("class Tree: ...\nTree()", None),
        ("%matplotlib inline\n!echo 'it \\\n  is' (\nfiles = !ls\nlen?\nlist(tags)", 6),
        ("for n in (1, 2):\n    !echo {n}\npip install x\ncd ..\nlist(tags)", 5),
        ("print('%s'\n% list(tags))", 2),
        ("x = '''\n%s'''\ntime = 1\ntime - 1\nlist(tags)", 5),
        ("print('R = %s' % list(tags))", 1),
        ("from sklearn.cluster import KMeans\nKMeans().fit([])", None),
        ("import matplotlib.pyplot as plt\nplt.savefig('a.pdf')", None),
        ("%time print(tags)", 1),
        ("%timeit max(1,\n    2)\nlist(tags)", 3),
        ("%%time\nlist(tags)", 2),
        ("%%bash\nprint(tags) $(", None),
        ("await f()\nlist(tags)", 2),
        ("list(tags)  # detlint: ignore[DET101] only a preview", None),
    ],
)
def test_what_a_cell_shows(workspace, cell, line):
    workspace.write({"nb.ipynb": notebook(TAGS, cell, "", "y = 2")})
    assert places(workspace, "--no-cache") == ([f"3:{line} DET101"] if line else [])


@pytest.mark.parametrize(
    ("source", "expected"), [("x[(:, 1)]", []), ("list(tags)", ["3:1 DET101"])]
)
def test_a_cell_that_was_saved_with_its_syntax_error(workspace, source, expected):
    document = json.loads(notebook(TAGS, source))
    document["cells"][2]["outputs"] = [{"output_type": "error", "ename": "SyntaxError"}]
    workspace.write({"nb.ipynb": json.dumps(document)})
    assert places(workspace) == expected


def printed(text):
    return [{"output_type": "stream", "name": "stdout", "text": [text]}]


@pytest.mark.parametrize(
    ("source", "outputs", "confidence"),
    [
        ("print(set(load()))", printed("{0, 1, 2}\n"), "low"),
        ("print(set(load()))", printed("{'0', '1'}\n"), "high"),
        ("print('Classes:', set(load()))", printed("Classes: {0, 1}\n"), "low"),
        ("%time print(set(load()))", printed("Wall time: 2.3 s\n{0, 1}\n"), "low"),
        ("print(*set(load()))", printed("ash 1 elm\n"), "high"),
        ("print(*{'ash', 1})", printed("ash 1\n"), "high"),
        ("  list(set(load()))", [{"data": {"text/plain": "[3, 4]"}}], "low"),
        ("list(set(load()))", [{"data": {"text/plain": "3", "image/png": ""}}], "high"),
        ("def f(): return list(tags).index('ash')\nf()", printed("1"), "low"),
        ("at = list(tags).index('ash')\nat", printed("1"), "high"),
        ("hash(('a', []))", [{"output_type": "error", "ename": "TypeError"}], "low"),
        ("import random\nshow(random.random())", [], "low"),
        ("import random\nshow(random.random())", printed("1"), "high"),
        ("import random\nshow(random.random())", [7, {"data": 7}], "high"),
    ],
)
def test_what_a_cell_was_saved_with(workspace, source, outputs, confidence):
    document = json.loads(notebook(TAGS, source))
    document["cells"][2] |= {"execution_count": 2, "outputs": outputs}
    workspace.write({"nb.ipynb": json.dumps(document)})
    assert [f["confidence"] for f in workspace.findings("--confidence", "low")] == [confidence]


def test_cleared_outputs_say_nothing(workspace):
    document = json.loads(notebook(TAGS, "list(tags)"))
    for cell in document["cells"][1:]:
        cell |= {"execution_count": 1, "outputs": []}
    workspace.write({"nb.ipynb": json.dumps(document)})
    assert places(workspace) == ["3:1 DET101"]


@pytest.mark.parametrize(
    ("content", "start"),
    [
        (notebook(TAGS, "x = 1\ndef f(:"), "cell 3:2:"),
        (notebook(TAGS, "for x in y:", "z = 1"), "cell "),
        (b"", "1:1: DET901 the notebook is not valid JSON"),
        (b'{\n"cells": [\n<<<<<<< HEAD\n', "3:1: DET901 the notebook is not valid JSON"),
        (b"[]", "1:1: DET901 the file is not a notebook"),
        (b'{"worksheets": []}', "1:1: DET901 the notebook is in format 3"),
        (b'{"cells": [{"cell_type": "code"}]}', "1:1: DET901 cell 1 of the notebook lacks"),
        ("{}".encode("utf-16"), "1:1: DET901 the notebook is not UTF-8"),
    ],
)
def test_a_broken_notebook(workspace, content, start):
    workspace.write({"nb.ipynb": content})
    [line] = workspace.run().out.splitlines()
    assert line.startswith(f"nb.ipynb:{start}") and " DET901 " in line
    assert workspace.run("--format", "sarif").status == 1


@pytest.mark.parametrize("helper", ["lib/trees.py", "trees.ipynb"])
def test_what_is_run_is_imported(workspace, helper):
    workspace.write({helper: notebook(TAGS) if helper.endswith("nb") else TAGS})
    workspace.write({"nb.ipynb": notebook(f"%run {helper}", "list(tags)")})
    assert places(workspace) == ["3:1 DET101"]


def test_another_language_is_passed_over(workspace):
    workspace.write({"nb.ipynb": notebook("x <- c(1, 2) %>% sum", language="R")})
    assert places(workspace) == []


@pytest.fixture
def project(workspace):
    content = notebook("from trees import tags", "n = 1\nnames = ['é', *tags]", "names")
    workspace.write({"detlint.toml": "", "trees.py": TAGS, "nb.ipynb": content})
    return workspace


def test_formats_for_people_name_the_cell(project):
    assert project.run().out.startswith(
        "nb.ipynb:cell 3:2:16: DET101 order of `tags` is the cell's output at nb.ipynb:cell 4:1;"
    )
    assert "2 | names = ['é', *tags]" in project.run("--format", "full").out
    for name in ("full", "grouped", "github", "junit", "html"):
        assert "nb.ipynb:cell 3:2" in project.run("--format", name).out, name
    [finding] = detlint.check(".")
    assert (finding.cell, finding.trace[0].cell, finding.trace[-1].cell) == (3, None, 4)
    assert [each.name for each in fields(finding)][-4:] == ["trace", "cell", "confidence", "doubts"]


def test_formats_for_tools_point_into_the_json(project):
    def report(name):
        return json.loads(project.run("--format", name).out)

    region = report("sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]
    line, start, end = region["startLine"], region["startColumn"], region["endColumn"]
    assert project.read("nb.ipynb").split("\n")[line - 1][start - 2 : end] == "*tags]"
    assert report("gitlab")[0]["location"]["lines"]["begin"] == line
    assert report("lsp")[0]["diagnostics"][0]["range"]["start"]["line"] == line - 1
    assert f"line={line},endLine={line},col={start}," in project.run("--format", "github").out


def test_an_entry_outlives_a_moved_cell(project):
    assert "are cell 3:2" in project.run("allow", "nb.ipynb:2", "--reason", "A preview.").err
    assert project.run("allow", "nb.ipynb:cell 3:2:16:", "--reason", "A preview.").status == 0
    project.write({"nb.ipynb": notebook("", "from trees import tags", "['é', *tags]")})
    assert places(project) == []


def test_the_hook_and_since(project):
    project.commit()
    assert places(project, "--hook", "nb.ipynb") == ["3:2 DET101"]
    cells = "from trees import tags", "print(', '.join(tags))", "names = ['é', *tags]", "names"
    project.write({"nb.ipynb": notebook(*cells)})
    assert places(project, "--since", "HEAD") == ["3:1 DET101"]


@pytest.mark.parametrize(
    "saved",
    [
        notebook,
        lambda *cells: notebook(*cells, ensure_ascii=True, indent=None, separators=(",", ":")),
        lambda *cells: b"\xef\xbb\xbf" + notebook(*cells, indent="\t").replace(b"\n", b"\r\n"),
    ],
)
def test_fix_leaves_all_other_bytes(workspace, saved):
    shown = '%%pwd\nprint("🌳\\t", list(%s))'
    walk = "import os\nfor top, folders, names in os.walk('.'):\n%s    print(top, names)"
    workspace.write({"nb.ipynb": saved(TAGS, shown % "tags", walk % "")})
    assert places(workspace, "--fix", "--unsafe-fixes") == []
    fixed = (
        shown.replace("list", "sorted") % "tags",
        walk % "    folders.sort()\n    names.sort()\n",
    )
    assert (workspace.root / "nb.ipynb").read_bytes() == saved(TAGS, *fixed)


def test_a_notebook_does_not_make_a_build_step_of_the_package_that_it_uses(workspace):
    ids = "import uuid\n" + "".join(f"def f{n}(): print(uuid.uuid4())\n" for n in range(4))
    workspace.write({"kit/__init__.py": ids, "nb.ipynb": notebook("import kit")})
    assert workspace.places() == []
    workspace.write({"build.py": "import kit"})
    assert len(workspace.places()) == 4


@pytest.mark.parametrize(("user", "expected"), [("a.ipynb", ["2:4 DET201"]), ("b.ipynb", [])])
def test_a_method_is_only_guessed_at_in_its_own_notebook(workspace, user, expected):
    own = "import shared, random\nclass M:\n  def recall(self):\n    return random.random()"
    cells = {"a.ipynb": [own], "b.ipynb": ["import shared"]}
    cells[user].append("print(load().recall())")
    workspace.write({"shared.py": ""} | {name: notebook(*each) for name, each in cells.items()})
    assert places(workspace) == expected
