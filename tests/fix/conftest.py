import os
from typing import NamedTuple

import pytest

from detlint.config.settings import Overrides
from detlint.project.fixing import Fixer
from detlint.project.scope import find_projects
from detlint.project.session import Session


class Fixed(NamedTuple):
    files: dict
    withheld: int
    left: list


@pytest.fixture(scope="session")
def fix_files(tmp_path_factory):
    """What `--fix` makes of some files. One session serves all, as a new one starts a process."""
    root = tmp_path_factory.mktemp("fixed")
    (root / "detlint.toml").write_text('confidence = "low"\n')
    [project] = find_projects([str(root)], Overrides())
    session = Session(project, use_cache=False, resident=True)

    def fix(files, unsafe=False):
        paths = {name: str(root / name) for name in files}
        for name, path in paths.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            (root / name).write_text(files[name])
        try:
            session.discover()
            session.update()
            fixer = Fixer(write=True, unsafe=unsafe)
            fixer.revise(session)
            left = [item.finding.message for item in session.review().reported]
            return Fixed({name: (root / name).read_text() for name in files}, fixer.withheld, left)
        finally:
            for path in paths.values():
                session.set_overlay(path, None)
                os.remove(path)

    yield fix
    session.close()
