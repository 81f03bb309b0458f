"""A scratch project, and ways to run detlint in it."""

import json
import os
import subprocess
import sys
from textwrap import dedent
from typing import NamedTuple

from detlint.cli import main

UNSTABLE = 'names = ["ash", "elm"]\nprint(list(set(names)))\n'
BROKEN = "def broken(:\n"


class Run(NamedTuple):
    status: int
    out: str
    err: str


class Workspace:
    """The working folder of a test, in a home folder of its own so that nothing above counts."""

    def __init__(self, root, capture):
        self.root = root
        self._capture = capture

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def run(self, *arguments):
        self._capture.readouterr()
        status = main(arguments)
        return Run(status, *self._capture.readouterr())

    def findings(self, *arguments):
        run = self.run("--format", "json", *arguments)
        assert run.status in (0, 1), run.err
        return json.loads(run.out)["data"]["findings"]

    def places(self, *arguments):
        return [f"{f['path']}:{f['line']} {f['code']}" for f in self.findings(*arguments)]

    def git(self, *arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        done = subprocess.run(["git", *identity, *arguments], capture_output=True, check=True)
        return done.stdout.decode()

    def commit(self, files=()):
        """Write the files, and commit all there is."""
        self.write(dict(files))
        if not os.path.exists(".git"):
            self.git("init", "--initial-branch=main", "--template=")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=A change")

    def python(self, *arguments, env=None, **options):
        command = [sys.executable, *arguments]
        environment = {**os.environ, **(env or {})}
        return subprocess.run(command, env=environment, capture_output=True, **options)

    def spawn(self, *arguments, **options):
        return self.python("-m", "detlint", *arguments, **options)
