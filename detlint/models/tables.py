"""Looking a name up in the model files. A file is read when one of its packages is first named."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Final, Generic, TypeVar

import tomli

from detlint.models.entries import READERS, expand

Entry = TypeVar("Entry")
Tables = dict[str, dict[str, Any]]

FOLDER: Final = Path(__file__).parent
INDEX: Final = FOLDER / "libraries" / "index.toml"


class Table(Generic[Entry]):
    """One table of all the files. An answer never depends on which files have been read so far."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._answers: dict[str, Entry | None] = {}

    def declare(self, name: str, entry: Entry) -> None:
        self._answers[name] = entry

    def get(self, name: str, default: Any = None) -> Entry | None:
        try:
            entry = self._answers[name]
        except KeyError:
            entry = _tables_for(name.partition(".")[0])[self._title].get(name)
            self._answers[name] = entry
        return default if entry is None else entry

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def __getitem__(self, name: str) -> Entry:
        entry = self.get(name)
        if entry is None:
            raise KeyError(name)
        return entry


def _tables_for(package: str) -> Tables:
    topic = topics().get(package)
    return core() if topic is None else library(topic)


@cache
def topics() -> dict[str, str]:
    """The file under libraries/ that holds each third-party package."""
    index = tomli.loads(INDEX.read_text("utf-8"))
    return {package: topic for topic, packages in index.items() for package in packages.split()}


@cache
def core() -> Tables:
    return _read(sorted(FOLDER.glob("*.toml")))


@cache
def library(topic: str) -> Tables:
    return _read([INDEX.with_stem(topic)])


def _read(files: Iterable[Path]) -> Tables:
    tables: Tables = {title: {} for title in READERS}
    for file in files:
        for title, entries in tomli.loads(file.read_text("utf-8")).items():
            for pattern, entry in entries.items():
                tables[title].update(dict.fromkeys(expand(pattern), READERS[title](entry)))
    return tables
