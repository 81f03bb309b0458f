"""Finding the folder of a project and reading its settings file."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from detlint.config.errors import UsageError
from detlint.config.paths import absolute, is_within, relative
from detlint.config.settings import Ledger, Overrides, Settings

OWN_FILE: Final = "detlint.toml"
PYPROJECT: Final = "pyproject.toml"
PROJECT_MARKERS: Final = (OWN_FILE, PYPROJECT, ".git")


class Disk:
    """Where settings are read from. A commit can stand in for it."""

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def read(self, path: str) -> bytes:
        with open(path, "rb") as stream:
            return stream.read()


DISK: Final = Disk()


def is_home(folder: str) -> bool:
    home = os.path.expanduser("~")
    return folder in (os.path.abspath(home), os.path.realpath(home))


def folders_upwards(folder: str) -> Iterator[str]:
    """The folder and those above it, short of the home folder."""
    while not is_home(folder):
        yield folder
        if (parent := os.path.dirname(folder)) == folder:
            return
        folder = parent


def find_project_root(folder: str) -> str | None:
    for candidate in folders_upwards(folder):
        if any(os.path.exists(os.path.join(candidate, name)) for name in PROJECT_MARKERS):
            return candidate
    return None


def find_repository(folder: str) -> str | None:
    above = folders_upwards(folder)
    return next((top for top in above if os.path.exists(os.path.join(top, ".git"))), None)


def settings_for(root: str, overrides: Overrides, disk: Disk = DISK) -> Settings:
    """The settings of the project in `root`: its own, or else the nearest ones above."""
    if overrides.config is not None:
        file = os.path.abspath(overrides.config)
        owner = find_project_root(os.path.dirname(file)) or os.path.dirname(file)
        base = owner if is_within(root, owner) else root
        source = disk if disk.is_file(file) else DISK  # git may not have it, or it is a pipe
        settings = read_settings(file, base, source) or Settings(base, file)
    elif overrides.isolated:
        settings = Settings(root)
    else:
        settings = _nearest_settings(root, disk) or Settings(root)
    return overrides.applied_to(settings)


def _nearest_settings(root: str, disk: Disk) -> Settings | None:
    # The home folder is nobody's project, but a run on that very folder can still be set up.
    for folder in list(folders_upwards(root)) or [root]:
        for name in (OWN_FILE, PYPROJECT):
            file = os.path.join(folder, name)
            if disk.is_file(file) and (settings := read_settings(file, folder, disk)):
                return settings
    return None


def read_settings(file: str, base: str, disk: Disk = DISK) -> Settings | None:
    """None for a pyproject.toml that has no table for detlint."""
    with _errors_naming(file):
        data = disk.read(file)
        # Another tool's pyproject.toml, a template perhaps, need not be valid for detlint's sake.
        if os.path.basename(file) == PYPROJECT and b"detlint" not in data.replace(b"\0", b""):
            return None
        settings = _parse(_decode(data), file, base, disk)
    return settings and _with_allowlist(settings, disk)


def read_text(file: str) -> str:
    """With its line ends and any byte-order mark."""
    with _errors_naming(file):
        return _decode(DISK.read(file))


@contextmanager
def _errors_naming(file: str) -> Iterator[None]:
    try:
        yield
    except (OSError, UsageError) as error:
        problem = (
            f"cannot read the settings: {error.strerror}" if isinstance(error, OSError) else error
        )
        raise UsageError(f"{relative(file, os.getcwd())}: {problem}") from None


def _with_allowlist(settings: Settings, disk: Disk) -> Settings:
    """A file that does not exist yet is an empty allowlist."""
    from detlint.config.validate import allowlist_entries

    if not settings.allowlist:
        return settings
    file = settings.allowlist.file
    with _errors_naming(file):
        if file == settings.file or os.path.basename(file) in (OWN_FILE, PYPROJECT):
            raise UsageError("this holds settings; the allowlist needs a file of its own")
        if os.path.isdir(file):
            raise UsageError("the allowlist must be a file, not a folder")
        text = _decode(disk.read(file)) if disk.is_file(file) else ""
        entries = allowlist_entries(_document(text))
    allowlist = Ledger(file, text, len(entries))
    return settings._replace(allow=settings.allow + entries, allowlist=allowlist)


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UsageError("the file is UTF-16; save it as UTF-8, as TOML requires")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"line {line} is not UTF-8; save it as UTF-8, as TOML requires") from None


def is_under_tool(file: str, document: dict[str, Any]) -> bool:
    """Whether the keys are under [tool.detlint] rather than at the top."""
    name = os.path.basename(file)
    return name == PYPROJECT or (name != OWN_FILE and "tool" in document)


def _quoted_line(text: str, error: str) -> str:
    """The line at fault, spelt so that a no-break space or a stray CR can be seen."""
    found = re.search(r"\(at line (\d+),", error)
    return ": " + repr(text.split("\n")[int(found[1]) - 1].removesuffix("\r")[:80]) if found else ""


def _document(text: str) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(text.removeprefix("\ufeff"))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"not valid TOML: {error}{_quoted_line(text, str(error))}") from None


def _parse(text: str, file: str, base: str, disk: Disk) -> Settings | None:
    from detlint.config.validate import settings_from

    table = _document(text)
    if is_under_tool(file, table):
        if not isinstance(tools := table.get("tool"), dict) or "detlint" not in tools:
            return None
        table = tools["detlint"]
    elif "tool" in table:
        raise UsageError("unknown key 'tool'; in this file the keys go at the top, under no header")
    settings = settings_from(table, base)._replace(file=file, text=text)
    for entry in settings.src:
        if not is_within(absolute(entry, base), base):
            raise UsageError(f"src: {entry!r} lies outside the project")
        if not disk.exists(absolute(entry, base)):
            raise UsageError(f"src: {entry!r} does not exist")
    return settings
