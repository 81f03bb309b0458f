"""The fixtures are only as good as the code that reads, judges and runs them."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from program_cases import Case, agrees_with_label, load_cases
from program_runs import first_difference


def load(folder, text):
    (folder / "cases.toml").write_text(text)
    return load_cases(folder)


def program(text, expect="stable"):
    return Case("example", Path("cases.toml"), {"main.py": text}, expect)


def test_comments_give_the_path_line_and_codes(tmp_path):
    [case] = load(
        tmp_path,
        """
        [[case]]
        name = "library"
        run = false
        files."pkg/a.py" = "x = 1\\ny = 2  # expect: DET101, DET203\\n"
        files."detlint.toml" = "[[allow]]  # expect: DET902\\n"
        """,
    )
    assert case.marked_findings == [
        ("pkg/a.py", 2, "DET101"),
        ("pkg/a.py", 2, "DET203"),
        ("detlint.toml", 1, "DET902"),
    ]


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ('expect = "stable"\nfiles."main.py" = ""\nknwon = "x"', "unknown key 'knwon'"),
        ('expect = "stable"', "lacks the key 'files'"),
        ('expect = "sets"\nfiles."main.py" = ""', "unknown kind 'sets'"),
        ('expect = "stable"\nfiles."lib.py" = ""', "needs a main.py"),
        ('run = false\nfiles."lib.py" = ""', "needs `expect`"),
    ],
)
def test_a_malformed_case_is_refused(tmp_path, keys, complaint):
    with pytest.raises(ValueError, match=complaint):
        load(tmp_path, f'[[case]]\nname = "bad"\n{keys}\n')


def test_names_are_unique(tmp_path):
    with pytest.raises(ValueError, match="named twin"):
        load(tmp_path, '[[case]]\nname = "twin"\nexpect = "stable"\nfiles."main.py" = ""\n' * 2)


@pytest.mark.parametrize(
    ("expect", "codes", "agrees"),
    [
        ("stable", [], True),
        ("stable", ["DET101"], False),
        ("set-order", [], False),
        ("set-order", ["DET104"], True),
        ("set-order", ["DET102"], False),
        ("set-order", ["DET101", "DET201"], True),
        ("set-order", ["DET101", "DET201", "DET203"], False),
        ("set-order", ["DET101", "DET905"], False),
    ],
)
def test_findings_are_judged_by_their_codes(expect, codes, agrees):
    findings = [SimpleNamespace(code=code, path="main.py") for code in codes]
    assert agrees_with_label(program("", expect), findings) is agrees


@pytest.mark.parametrize("text", ["1 / 0", "print(", "import not_installed_anywhere"])
def test_a_crashing_program_does_not_pass_for_stable(tmp_path, text):
    with pytest.raises(RuntimeError, match="did not run"):
        first_difference(program(text), tmp_path / "program", 2)
