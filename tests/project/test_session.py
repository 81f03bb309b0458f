"""What an editor needs of a session that stays open."""

from contextlib import closing

import pytest
from workspaces import BROKEN

from detlint.config.settings import Overrides
from detlint.project.allowing import allow_findings
from detlint.project.scope import find_projects
from detlint.project.session import Session

LIB = "def unique(names):\n    return set(names)\n"
MAIN = 'from lib import unique\nprint(list(unique(["a", "b"])))\n'


@pytest.fixture
def session(workspace):
    workspace.write({"detlint.toml": "", "lib.py": LIB, "main.py": MAIN, "idle.py": ""})
    [project] = find_projects(["."], Overrides())
    with closing(Session(project, resident=True)) as session:
        session.discover()
        session.update()
        yield session


def places(session, *shown):
    findings = [item.finding for item in session.review(shown or None).reported]
    return [f"{finding.path}:{finding.line} {finding.code}" for finding in findings]


def test_unsaved_text_changes_the_findings_of_other_files(workspace, session):
    lib = str(workspace.root / "lib.py")
    session.set_overlay(lib, LIB.replace("set", "sorted"))
    session.update()
    assert places(session) == []
    session.set_overlay(lib, None)
    session.update()
    assert places(session) == ["main.py:2 DET101"]


def test_only_files_said_to_have_changed_are_read_again(workspace, session):
    workspace.write({"main.py": "\n" + MAIN, "new.py": BROKEN})
    session.update()
    assert places(session) == ["main.py:2 DET101"]
    session.update([str(workspace.root / "main.py")])
    assert places(session) == ["main.py:3 DET101"]
    session.discover()
    session.update()
    assert places(session) == ["main.py:3 DET101", "new.py:1 DET901"]


def test_a_file_that_stops_parsing_keeps_its_last_good_form(workspace, session):
    main = str(workspace.root / "main.py")
    [before] = session.review().reported
    session.set_overlay(main, BROKEN)
    session.update()
    assert places(session) == ["main.py:1 DET901", "main.py:2 DET101"]
    assert session.review().reported[1].finding == before.finding
    assert session.content(main) is None
    session.save_cache()
    workspace.write({"main.py": BROKEN})
    assert workspace.places() == ["main.py:1 DET901"]


def test_findings_are_built_for_the_shown_files_only(workspace, session):
    assert places(session, str(workspace.root / "idle.py")) == []
    assert places(session, str(workspace.root / "main.py")) == ["main.py:2 DET101"]


def test_allowing_a_finding_gives_new_settings_text(workspace, session):
    [edit] = allow_findings(session.review().reported, "Nobody compares it.")
    assert workspace.read("detlint.toml") == edit.before
    workspace.write({"detlint.toml": edit.after})
    assert workspace.places() == []
