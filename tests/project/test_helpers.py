"""A cold analysis that other processes share. tests/solve/test_team.py has how they take turns."""

import os
import tempfile
import time

import pytest
from workspaces import UNSTABLE

from detlint.analysis.problem import Program
from detlint.project import leader
from detlint.project.journal import Journal, new_file
from detlint.solve.team import Team

FILES = {
    "detlint.toml": "",
    "app/__init__.py": "",
    "app/index.py": """
        class Index:
            def fill(self, text):
                self.words = list(set(text.split()))

            def flat(self, words):
                return [*words[:1], *self.flat(words[1:])] if words else []
        """,
    "main.py": """
        import kit
        from jinja2 import Environment, FileSystemLoader
        from app.index import Index

        def show(index: Index):
            print(index.flat(index.words))

        index = Index()
        index.fill(input())
        show(index)
        print(list(kit.names()))
        page = Environment(loader=FileSystemLoader("templates")).get_template("page.html")
        print(page.render(tags=set(input().split())))
        """,
    "templates/page.html": "{% for tag in tags %}{{ tag }}{% endfor %}\n",
    ".venv/pyvenv.cfg": "",
    ".venv/bin/python": "not a program",
    ".venv/lib/python3.12/site-packages/kit.py": "def names():\n    return {'a', 'b'}\n",
    ".venv/lib/python3.12/site-packages/kit-1.0.dist-info/RECORD": "kit.py,sha256=a,1\n",
}
FOUND = ["app/index.py:4 DET101", "main.py:12 DET101", "templates/page.html:1 DET101"]


@pytest.fixture
def project(workspace, monkeypatch, tmp_path):
    monkeypatch.setenv("DETLINT_STRICT", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(leader, "_FUNCTIONS_PER_PROCESS", 1)
    workspace.write(FILES)
    return workspace


@pytest.fixture
def started(monkeypatch):
    processes, start = [], leader.start

    def noted(*arguments):
        processes.append(start(*arguments))
        return processes[-1]

    monkeypatch.setattr(leader, "start", noted)
    return processes


@pytest.fixture
def evaluated_here(monkeypatch):
    """The leader sits out each round, as it would be done before a helper has started."""
    tasks, begin, evaluate = [], Team.begin, Program.evaluate

    def after_the_others(self, index, roots):
        ordered = begin(self, index, roots)
        heard_at = time.monotonic()
        while not self._offers[index + 1] and time.monotonic() < heard_at + 60:
            self._listen()
            if all(each.poll() is not None for each in self._post._channel._processes):
                break
            time.sleep(0.001)
        return ordered

    def noted(self, task):
        if "package.py" not in task[0]:  # which is how an installed package is read
            tasks.append(task)
        return evaluate(self, task)

    monkeypatch.setattr(Team, "begin", after_the_others)
    monkeypatch.setattr(Program, "evaluate", noted)
    return tasks


@pytest.mark.parametrize("jobs", [2, 3])
def test_helpers_find_what_one_process_finds(project, started, evaluated_here, jobs):
    together = project.findings("--jobs", str(jobs), "--no-cache")
    assert (len(started), evaluated_here) == (jobs - 1, [])
    assert [f"{each['path']}:{each['line']} {each['code']}" for each in together] == FOUND
    assert together == project.findings("--jobs", "1", "--no-cache")
    assert len(started) == jobs - 1


def test_what_helpers_found_is_saved_and_revised_like_any_analysis(project, evaluated_here):
    assert project.places("--jobs", "2") == FOUND
    project.write({"templates/page.html": "{{ tags | sort }}\n", "other.py": UNSTABLE})
    warm = project.findings("--jobs", "2")
    assert evaluated_here
    assert not any(name.startswith("app/") for name, _ in evaluated_here)
    project.write({"app/index.py": FILES["app/index.py"].replace("list(", "sorted(")})
    assert project.places() == ["main.py:12 DET101", "other.py:2 DET101"]
    project.write({"app/index.py": FILES["app/index.py"]})
    assert warm == project.findings() == project.findings("--jobs", "1", "--no-cache")


def test_a_small_project_gets_no_helper(workspace, started):
    workspace.write({"a.py": UNSTABLE})
    assert (workspace.places("--jobs", "4"), started) == (["a.py:2 DET101"], [])


@pytest.mark.parametrize(
    ("functions", "jobs", "gigabytes", "expected"),
    [
        (13_000, 4, 8, 4),
        (13_000, 64, 8, 8),
        (1_000, 64, 8, 2),
        (90_000, 8, 8, 3),
        (90_000, 8, 4, 1),
    ],
)
def test_size_and_memory_limit_the_processes(functions, jobs, gigabytes, expected, monkeypatch):
    machine = {"SC_PAGE_SIZE": 4096, "SC_PHYS_PAGES": gigabytes << 18}
    monkeypatch.setattr(os, "sysconf", machine.get)
    assert leader._processes_for(functions, jobs) == expected


def test_no_helper_outlives_the_analysis(project, started, monkeypatch):
    monkeypatch.setattr(leader, "_SERVE", "import time; time.sleep(600)")
    assert project.places("--jobs", "2") == FOUND
    assert [each.poll() is None for each in started] == [False]


def test_a_helper_that_crashes_costs_only_time(project, evaluated_here, monkeypatch):
    monkeypatch.setattr(leader, "_SERVE", "import os; os._exit(139)")
    assert project.places("--jobs", "2") == FOUND


def test_without_a_temporary_folder_one_process_does_it_all(project, started, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(project.root / "missing"))
    assert (project.places("--jobs", "2"), started) == (FOUND, [])


@pytest.mark.parametrize("room", [8, 1000, 8000, 40_000])
def test_a_disk_that_fills_up_costs_only_time(workspace, room):
    steps = "".join(f"def step{n}(rows):\n    return [*rows, {n}]\n" for n in range(80))
    workspace.write({"a.py": UNSTABLE + steps})
    script = (
        "import resource, sys; from detlint.project import leader; from detlint.cli import main;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}));"
        "leader._FUNCTIONS_PER_PROCESS = 1; sys.exit(main(['--jobs', '2', '--no-cache', '-q']))"
    )
    done = workspace.python("-c", script, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (done.returncode, done.stderr) == (1, b"")
    assert done.stdout.decode() == workspace.run("--no-cache", "-q").out


def test_one_process_starts_again_if_some_facts_are_lost(project, started, monkeypatch):
    monkeypatch.setattr(leader.Leader, "details", lambda self: iter([]))
    assert (project.places("--jobs", "2"), len(started)) == (FOUND, 1)


def test_a_message_is_not_read_until_it_is_whole():
    with new_file(0) as scratch, new_file(0) as file:
        Journal(scratch, 1).write("hello")
        whole = os.pread(scratch.fileno(), 100, 0)
        reader = Journal(file, 0)
        reader.write("its own")
        os.write(file.fileno(), whole[:-1])
        assert list(reader.read()) == []
        os.write(file.fileno(), whole[-1:])
        assert list(reader.read()) == [(1, "hello")]
