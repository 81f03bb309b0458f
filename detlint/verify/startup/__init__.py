# mypy: allow-untyped-defs, allow-untyped-calls
# ruff: noqa: SIM105, UP024, UP036
"""Runs at the start of every Python process of a verified command.

This package is copied to a temporary folder on PYTHONPATH, so it must work in Python 2.7 and in
every Python 3, without detlint: no annotations, no f-strings. It imports only modules that are
built in or already loaded, since any other could hide a module of the user's with the same name.
"""

import os
import sys

from . import clock, filetimes, listings, patching

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def start():
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    try:
        _apply(_read_conditions())
    except (IOError, OSError):
        pass  # This process has outlived `detlint verify` and its folder.
    _run_users_sitecustomize()


def _read_conditions():
    # A file, because variables would make a command that prints its environment vary.
    with open(os.path.join(FOLDER, "conditions"), "rb") as lines:
        return {name.decode(): int(value) for name, value in map(bytes.split, lines)}


def _apply(conditions):
    began = os.stat(os.path.join(FOLDER, "sitecustomize.py")).st_ctime
    _report("python")
    if os.environ.get("PYTHONHASHSEED") == str(conditions.get("hash_seed")):
        _report("hash-seed")
    if "listing" in conditions:
        patches = patching.Patches(lambda: _report("directory-order-used"))
        listings.install(patches, conditions["listing"])
        patches.reach_loaded_modules()
        _report("directory-order")
    if "shift" in conditions:
        patches = patching.Patches(lambda: _report("clock-used"))
        shift, tick = conditions["shift"], conditions.get("tick")
        clock.install(patches, shift, tick, began)
        filetimes.install(patches, shift, tick is not None, began)
        patches.reach_loaded_modules()
        _report("clock")
        if sys.version_info[0] > 2:
            sys.meta_path.insert(0, _YieldToTimeMachine(patches))


def _report(event):
    try:
        _close(_open(os.path.join(FOLDER, "events", event), os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError:
        pass  # The factor then goes unclaimed.


# Held now, as the command's own tests may mock them.
_open, _close = os.open, os.close


class _YieldToTimeMachine:
    """time-machine writes into the C structs of the clock functions, and would crash on ours."""

    def __init__(self, patches):
        self._patches = patches

    def find_spec(self, name, path=None, target=None):
        if name == "_time_machine":
            self._patches.undo()
            _report("clock-given-up")


def _run_users_sitecustomize():
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if str(error).replace("'", "") != "No module named sitecustomize":
            raise
    finally:
        # The import that is running us expects to find a module under this name.
        sys.modules.setdefault("sitecustomize", ours)
