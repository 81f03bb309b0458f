"""What git leaves out of a folder: by its own word, or else by the ignore files."""

import os
import re
import sys
from typing import Final, NamedTuple
from unicodedata import normalize

from detlint.config.files import folders_upwards
from detlint.config.paths import is_within, relative
from detlint.config.patterns import IgnoreRules
from detlint.project.git import git, repository_of

_UNREADABLE: Final = re.compile(rb"^warning: could not open directory '(.*)/': ", re.MULTILINE)
_FOLDS_CASE: Final = sys.platform in ("darwin", "win32")


class IgnoreFiles(NamedTuple):
    """For where git cannot be asked."""

    files: tuple[tuple[str, IgnoreRules], ...] = ()  # with their folders, innermost first

    def entering(self, folder: str, name: str = ".gitignore") -> "IgnoreFiles":
        try:
            with open(os.path.join(folder, name), "rb") as stream:
                lines = re.split(r"\r?\n", stream.read().decode("utf-8-sig", "surrogateescape"))
        except OSError:
            return self
        return IgnoreFiles(((folder, IgnoreRules(lines)), *self.files))

    def hides(self, path: str, is_folder: bool) -> bool:
        for folder, rules in self.files:
            if (verdict := rules.verdict(relative(path, folder), is_folder)) is not None:
                return verdict
        return False

    def tracks(self, path: str) -> bool:
        return False

    def only_tracked(self) -> "IgnoreFiles":
        return self

    def beyond(self, link: str) -> "IgnoreFiles":
        return self


class Listed(NamedTuple):
    """The paths that git lists, and the folders that hold them."""

    top: str
    tracked: set[str]
    untracked: set[str]

    def entering(self, folder: str) -> "Listed":
        return self

    def hides(self, path: str, is_folder: bool) -> bool:
        key = _key(relative(path, self.top))
        return key not in self.tracked and key not in self.untracked

    def tracks(self, path: str) -> bool:
        return _key(relative(path, self.top)) in self.tracked

    def only_tracked(self) -> "Listed":
        return self._replace(untracked=set())

    def beyond(self, link: str) -> IgnoreFiles:
        """git lists a link to a folder, but not what lies behind it."""
        return ignore_files_above(link, self.top)


Ignores = IgnoreFiles | Listed


def listed_by_git(start: str) -> Ignores | None:
    """None outside a repository. Raises GitError.

    A folder that is asked for by name is checked even if git lists nothing in it.
    """
    if not (top := repository_of(start)):
        return None
    place = relative(start, top)
    done = git(top, "ls-files", "-ztco", "--exclude-standard", "--", place or ".")
    listed = Listed(top, set(), set())
    # A folder that git could not read is entered, to be reported.
    unreadable = [b"? " + name for name in _UNREADABLE.findall(done.stderr)]
    for record in (*filter(None, done.stdout.split(b"\0")), *unreadable):
        keys = listed.untracked if record.startswith(b"?") else listed.tracked
        key = _key(record[2:].decode("utf-8", "surrogateescape").rstrip("/"))
        while key and key != _key(place) and key not in keys:
            keys.add(key)
            key = key.rpartition("/")[0]
    if listed.tracked or listed.untracked or not place:
        return listed
    above = ignore_files_above(start, top)
    return above if os.path.realpath(start) != _under_real(start, top) else IgnoreFiles()


def ignore_files_above(start: str, root: str) -> IgnoreFiles:
    """Those from the top of the repository, or else of the project, down to above `start`."""
    top = repository_of(start) or root
    ignores = IgnoreFiles()
    if is_within(start, top):
        ignores = ignores.entering(top, os.path.join(".git", "info", "exclude"))
    chain = list(folders_upwards(start))
    for folder in reversed(chain[: chain.index(top) + 1] if top in chain else chain):
        if ignores.hides(folder, is_folder=True):
            return IgnoreFiles()
        if folder != start:
            ignores = ignores.entering(folder)
    return ignores


def _under_real(path: str, top: str) -> str:
    return os.path.join(os.path.realpath(top), os.path.relpath(path, top))


def _key(name: str) -> str:
    """git's index and the disk may differ in how an accent is composed, and in case."""
    name = name if name.isascii() else normalize("NFC", name)
    return name.lower() if _FOLDS_CASE else name
