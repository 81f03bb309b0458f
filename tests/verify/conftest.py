import json
import sys

import pytest

from detlint.cli import verify as cli
from detlint.verify.suspects import Suspects


class Verifier:
    """Calls `detlint verify` in this process, in an empty working folder."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *arguments):
        status = cli.main(arguments)
        return (status, *self._capsys.readouterr())

    def text(self, source, *options):
        return self.run(*options, "--", sys.executable, "-c", source)

    def json(self, source, *options, python=sys.executable):
        _, out, err = self.run("--format", "json", *options, "--", python, "-c", source)
        assert out, err
        return json.loads(out)

    def data(self, *arguments):
        _, out, err = self.run("--format", "json", *arguments)
        assert out, err
        return json.loads(out)["data"]

    def causes(self, source, *options, python=sys.executable):
        data = self.json(source, "--times", "3", *options, python=python)["data"]
        assert data["verdict"] == "VARYING"
        return data["causes"]

    def assert_stable(self, source, *options, python=sys.executable):
        """The program succeeds and gives one output, with all three Python factors at work."""
        document = self.json(source, "--times", "3", *options, python=python)
        assert document["meta"]["difference"] is None
        assert document["data"]["notes"] == []
        assert document["data"]["varied"][:3] == ["hash-seed", "directory-order", "clock"]


@pytest.fixture
def verifier(tmp_path, monkeypatch, capsys):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "detlint.toml").touch()
    monkeypatch.chdir(tmp_path / "work")
    return Verifier(capsys)


@pytest.fixture
def no_suspects(monkeypatch):
    """Saves the static check's time in tests that are not about it."""
    monkeypatch.setattr(cli, "find_suspects", lambda *arguments: Suspects())
