import os
from contextlib import closing

import pytest
from workspaces import Workspace

from detlint.project import worker
from detlint.project.pool import Pool


def pytest_addoption(parser):
    parser.addoption(
        "--run-all", action="store_true", help="also run the fixtures in fixtures/verified.txt"
    )


@pytest.fixture(scope="session", autouse=True)
def no_environment(tmp_path_factory):
    """Neither the developer's active environment nor their cache plays a part."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VIRTUAL_ENV", raising=False)
        patch.delenv("CONDA_PREFIX", raising=False)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def workspace(tmp_path, monkeypatch, capsys):
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_CONFIG"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(root)
    return Workspace(root, capsys)


@pytest.fixture(scope="session")
def lower_in_shared_worker():
    with closing(Pool(1)) as pool:
        yield pool.lower


@pytest.fixture(autouse=True)
def shared_worker(lower_in_shared_worker, monkeypatch):
    """One worker serves all tests. A test of the workers themselves overrides this fixture."""
    monkeypatch.setattr(Pool, "warm_up", lambda self: None)
    monkeypatch.setattr(Pool, "lower", lambda self, files: lower_in_shared_worker(files))


@pytest.fixture
def no_workers(monkeypatch):
    """Parse in the test's own process. Starting a worker takes longer than most tests do."""
    monkeypatch.setattr(Pool, "warm_up", lambda self: None)
    monkeypatch.setattr(
        Pool, "lower", lambda self, files: [(key, worker._lower(files[key])) for key in files]
    )
