"""However a file is saved, it gives the clean file's findings at its own lines and columns."""

import json
import os
import subprocess
import sys

import pytest

import detlint
from detlint.source import split_lines

CLEAN = """\
import os, time

def show(names):
    if names:
        print("é", list(set(names)))
    print(os.listdir("."))

show(["a", "b"]); print("ü", time.time())
"""
PLACES = {"DET101": "set(names)", "DET102": 'os.listdir(".")', "DET203": "time.time()"}


def inside(code):
    return CLEAN.replace("    if names:\n", code + "\n    if names:\n")


VARIANTS = {
    "clean": (CLEAN, "utf-8"),
    "byte-order-mark": (CLEAN, "utf-8-sig"),
    "cookie": ("# -*- coding: latin-1 -*-\n" + CLEAN, "latin-1"),
    "cookie-on-line-2": ("#!/bin/python\r# coding=cp850\r" + CLEAN, "cp850"),
    "crlf": (CLEAN.replace("\n", "\r\n"), "utf-8"),
    "cr": (CLEAN.replace("\n", "\r"), "utf-8"),
    "mixed-line-ends": (CLEAN.replace(":\n", ":\r\n").replace(")\n", ")\r"), "utf-8"),
    "tabs": (CLEAN.replace("    ", "\t"), "utf-8"),
    "form-feeds": ("\f" + CLEAN.replace("\n\n", "\n\f\n").replace("\n   ", "\n\f   "), "utf-8"),
    "no-final-newline": (CLEAN.rstrip(), "utf-8"),
    "non-ascii-names": (CLEAN.replace("show", "zeigen_größe_表"), "utf-8"),
    "astral-and-separators": (CLEAN.replace("é", "\U0001f600\u2028\x85\x0b"), "utf-8"),
    "newer-syntax": (
        "type Names[T = str] = list[T]\n"
        + inside("    label = f'{'#'}{1:{'>'}3}', t'{1}'").replace("def show", "def show[T]"),
        "utf-8",
    ),
    "refused-by-libcst": (inside("    (x): int = 1 if.5 else 2\n    \\\n  pass"), "utf-8"),
    "a-thousand-elifs": (inside("    if 0: pass" + "\n    elif names == 1: pass" * 1000), "utf-8"),
    "a-thousand-terms": (inside("    total = 0" + " + len(names)" * 1000), "utf-8"),
    "a-thousand-alternatives": (inside("    first = 0" + " or names" * 1000), "utf-8"),
    "nested-calls": (inside("    size = " + "abs(" * 190 + "1" + ")" * 190), "utf-8"),
    "chained-methods": (inside("    text = ''" + ".strip()" * 400), "utf-8"),
}


def expected_places(text):
    places = []
    for code, written in PLACES.items():
        before = split_lines(text[: text.index(written)])
        line, column = len(before), len(before[-1]) + 1
        places.append((code, line, column, line, column + len(written)))
    return places


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_gives_the_same_findings(variant, workspace):
    text, encoding = VARIANTS[variant]
    (workspace.root / "main.py").write_bytes(text.encode(encoding))
    findings = detlint.check(["main.py"])
    places = [(f.code, f.line, f.column, f.end_line, f.end_column) for f in findings]
    assert places == expected_places(text)
    assert all(PLACES[finding.code] in finding.message for finding in findings)


def test_accented_path_in_an_ascii_locale(tmp_path):
    folder = tmp_path / "mes données"
    folder.mkdir()
    (folder / "résumé 1.py").write_bytes(CLEAN.encode())
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-m", "detlint", "--no-cache", "--format", "json"],
        cwd=tmp_path,
        env=os.environ | ascii_only,
        capture_output=True,
    )
    findings = json.loads(done.stdout)["data"]["findings"]
    assert [(f["path"], f["code"], f["line"], f["column"]) for f in findings] == [
        ("mes données/résumé 1.py", *place[:3]) for place in expected_places(CLEAN)
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"print 'a'\n", "Python 2"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (bytes(range(256)), "binary"),
        (CLEAN.encode("latin-1"), "not valid UTF-8"),
        (b"x = " + b"[" * 100_000, "limit of 200"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_file_costs_only_itself(data, cause, workspace):
    (workspace.root / "bad.py").write_bytes(data)
    (workspace.root / "main.py").write_bytes(CLEAN.encode())
    refusal, *others = detlint.check(["."])
    assert (refusal.path, refusal.code) == ("bad.py", "DET901")
    assert cause in refusal.message
    assert [finding.code for finding in others] == list(PLACES)
