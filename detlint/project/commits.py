"""The files of a commit, read from git's objects and never checked out."""

import hashlib
import os
from collections.abc import Sequence
from typing import Final, NamedTuple

from detlint.config.errors import UsageError
from detlint.config.files import OWN_FILE, PYPROJECT, Disk
from detlint.config.paths import absolute, is_within, relative
from detlint.project.git import GitError, git

_SUBMODULE: Final = "160000"
_UNSHALLOW: Final = (
    "this clone is shallow, so fetch its history: `git fetch --unshallow`, "
    "`fetch-depth: 0` for actions/checkout, or `GIT_DEPTH: 0` in GitLab"
)


class Entry(NamedTuple):
    mode: str
    object_id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_executable(self) -> bool:
        return self.mode == "100755"

    def holds(self, content: bytes) -> bool:
        algorithm = "sha1" if len(self.object_id) == 40 else "sha256"
        data = b"blob %d\0%s" % (len(content), content)
        return hashlib.new(algorithm, data, usedforsecurity=False).hexdigest() == self.object_id


class Commit(Disk):
    """Paths are absolute, as if it were checked out at `top`. With no id, it is empty."""

    def __init__(self, top: str, object_id: str | None) -> None:
        self.top = top
        self.entries: dict[str, Entry] = {}
        listing = git(top, "ls-tree", "-rz", object_id).stdout if object_id else b""
        for record in listing.split(b"\0")[:-1]:
            details, _, name = record.decode("utf-8", "surrogateescape").partition("\t")
            mode, _, entry_id = details.split()
            self.entries[absolute(name, top)] = Entry(mode, entry_id)
        self._roots: dict[str, str] = {top: top}

    def is_file(self, path: str) -> bool:
        if not is_within(path, self.top):
            return super().is_file(path)
        return self.behind_links(path) in self.entries

    def exists(self, path: str) -> bool:
        return True  # what the settings of the day name and git lacks is merely empty

    def read(self, path: str) -> bytes:
        if not is_within(path, self.top):
            return super().read(path)
        return self.read_all([self.behind_links(path)])[0]

    def read_all(self, paths: Sequence[str]) -> list[bytes]:
        if not paths:
            return []
        wanted = "".join(self.entries[path].object_id + "\n" for path in paths)
        stream = git(self.top, "cat-file", "--batch", stdin=wanted.encode()).stdout
        contents, start = [], 0
        for path in paths:
            body = stream.index(b"\n", start) + 1
            if not (size := stream[start:body].split()[-1]).isdigit():
                raise UsageError(f"--since: git lacks the old {relative(path, self.top)}; fetch it")
            contents.append(stream[body : body + int(size)])
            start = body + int(size) + 1
        return contents

    def behind_links(self, path: str) -> str:
        """Where the links of the work tree lead, spelt from `top` if that lies inside it."""
        if path in self.entries and self.entries[path].is_file:
            return path
        real, real_top = os.path.realpath(path), os.path.realpath(self.top)
        return absolute(relative(real, real_top), self.top) if is_within(real, real_top) else real

    def project_root(self, folder: str) -> str:
        if folder not in self._roots:
            names = (os.path.join(folder, name) for name in (OWN_FILE, PYPROJECT))
            is_root = any(name in self.entries for name in names)
            self._roots[folder] = folder if is_root else self.project_root(os.path.dirname(folder))
        return self._roots[folder]

    def submodule(self, top: str) -> "Commit":
        """What this commit has for a repository inside it."""
        entry = self.entries.get(top)
        if not (entry and entry.mode == _SUBMODULE):
            return Commit(top, None)
        if not _resolve(top, entry.object_id):
            name = relative(top, os.getcwd())
            raise UsageError(f"--since: the submodule {name} lacks its old commit; fetch it there")
        return Commit(top, entry.object_id)


def merge_base(top: str, ref: str) -> Commit:
    try:
        is_shallow = git(top, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true"
    except GitError as error:
        raise UsageError(f"--since: {error}") from None
    head, other = _resolve(top, "HEAD"), _resolve(top, ref)
    if ref == "HEAD":
        return Commit(top, head)  # which is empty before the first commit
    if not other:
        raise UsageError(f"--since: git knows no commit {ref!r}; {_remedy(top, ref, is_shallow)}")
    try:
        return Commit(top, git(top, "merge-base", "HEAD", other).stdout.decode().strip())
    except GitError:
        remedy = _UNSHALLOW if is_shallow else "name a branch that this one was started from"
        raise UsageError(f"--since: HEAD and {ref!r} have no commit in common; {remedy}") from None


def _resolve(top: str, ref: str) -> str | None:
    try:
        found = git(top, "rev-parse", "--verify", "--end-of-options", ref + "^{commit}")
    except GitError:
        return None
    return found.stdout.decode().split()[-1]


def _remedy(top: str, ref: str, is_shallow: bool) -> str:
    from difflib import get_close_matches

    names = os.fsdecode(git(top, "for-each-ref", "--format=%(refname:short)").stdout).split()
    remote, _, branch = ref.partition("/")
    if f"origin/{ref}" in names:
        remedy = f"write origin/{ref}"
    elif branch and remote in os.fsdecode(git(top, "remote").stdout).split():
        remedy = f"fetch it with `git fetch {remote} {branch}:refs/remotes/{ref}`"
    else:
        remedy = "name a branch, tag or commit, after `git fetch` if it is not here yet"
    if f"origin/{ref}" not in names and (nearest := get_close_matches(ref, names, 1)):
        remedy += f" (the nearest is {nearest[0]!r})"
    return f"{remedy}; {_UNSHALLOW}" if is_shallow else remedy
