"""The record spares a run only if that very text passed it, on this Python."""

from pathlib import Path

import pytest
from program_cases import Case
from run_record import Claim, due, read_record, refresh


def claim(text, varies, name="example"):
    return Claim(Case(name, Path("cases.toml"), {"main.py": text}), varies)


STEADY = claim("print(1)", False, "steady")
VARYING = claim("print(hash('a'))", True, "varying")


@pytest.fixture
def record(tmp_path):
    (tmp_path / "verified.txt").touch()
    return tmp_path / "verified.txt"


def test_another_text_label_or_python_is_due():
    others = [claim("print(2)", False, "steady"), claim("print(1)", True, "steady")]

    assert due([STEADY, *others], {STEADY.entry}) == others
    assert due([STEADY], {STEADY.entry._replace(python="CPython-2.7")}) == [STEADY]


def test_only_what_passed_is_recorded(record):
    wrong = [claim("print(hash('a'))", False, "mislabelled"), claim("1 / 0", False, "crashing")]

    failures = refresh([VARYING, *wrong], record)

    assert [failure.split()[0] for failure in failures] == ["mislabelled", "crashing"]
    assert read_record(record) == {VARYING.entry}


def test_other_pythons_are_kept_and_vanished_texts_dropped(record):
    elsewhere = VARYING.entry._replace(python="CPython-2.7")
    record.write_text("".join(f"{' '.join(e)}\n" for e in (STEADY.entry, elsewhere, VARYING.entry)))

    assert refresh([VARYING], record) == []
    assert read_record(record) == {elsewhere, VARYING.entry}


def test_a_recorded_claim_that_fails_again_is_dropped(record):
    wrong = claim("print(hash('a'))", False)
    record.write_text(" ".join(wrong.entry))

    assert refresh([wrong], record) == []
    assert refresh([wrong], record, everything=True) != []
    assert read_record(record) == set()
