"""Paths as settings and findings spell them: relative, with slashes, alike in every locale."""

import os
import posixpath


def is_within(path: str, folder: str) -> bool:
    """Whether one absolute path is another, or lies under it."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative(path: str, folder: str) -> str:
    """Spell an absolute path from `folder`, which is itself the empty string."""
    if is_within(path, folder):
        path = path[len(folder) :].lstrip(os.sep)
    elif os.path.splitdrive(path)[0] == os.path.splitdrive(folder)[0]:
        path = os.path.relpath(path, folder)
    path = path if path.isascii() else os.fsencode(path).decode("utf-8", "surrogateescape")
    return path.replace(os.sep, "/")


def absolute(path: str, folder: str) -> str:
    """The inverse of `relative`."""
    native = path if path.isascii() else os.fsdecode(path.encode("utf-8", "surrogateescape"))
    return os.path.normpath(os.path.join(folder, native))


def from_working_folder(given: str) -> str:
    """Make a path absolute. The working folder is known by its real name, so a path that reaches
    it through a link, as /tmp does on macOS, is respelt to match."""
    path, working = os.path.abspath(given), os.getcwd()
    if is_within(path, working) or not is_within(os.path.realpath(path), working):
        return path
    return os.path.realpath(path)


def rebase(path: str, old_folder: str, new_folder: str) -> str:
    return path if old_folder == new_folder else relative(absolute(path, old_folder), new_folder)


def normalise(path: str) -> str:
    return "" if (normal := posixpath.normpath(path)) == "." else normal
