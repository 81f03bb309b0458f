"""Asking git about a repository. Nothing here writes to it, or runs a program that it names."""

import os
import subprocess
from typing import Final

from detlint.config.errors import UsageError
from detlint.config.files import find_repository

# git sets these for a hook. They describe the repository of the working folder, and no other.
_OF_ONE_REPOSITORY: Final = (
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
)


class GitError(UsageError):
    """The message is git's own, or says that there is no git."""


def repository_of(folder: str) -> str | None:
    """The home folder counts only for a run on that very folder."""
    own = folder if os.path.exists(os.path.join(folder, ".git")) else None
    return own or find_repository(folder)


def git(top: str, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    environment = {**os.environ, "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"}
    # A `.git` that is no repository must not make git answer for one further up.
    environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(os.path.realpath(top))
    if repository_of(os.getcwd()) != top:
        for name in _OF_ONE_REPOSITORY:
            environment.pop(name, None)
    command = ["git", "-C", top, "-c", "core.fsmonitor=", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, env=environment, input=stdin, capture_output=True)
    except OSError as error:
        raise GitError(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        raise GitError(" ".join(os.fsdecode(done.stderr).split()).removeprefix("fatal: "))
    return done
