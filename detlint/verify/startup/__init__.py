# mypy: allow-untyped-defs, allow-untyped-calls
# ruff: noqa: UP036
"""Runs at the start of every Python process of a verified command.

This package is copied to a temporary folder on PYTHONPATH, so it must work in Python 2.7 and in
every Python 3, without detlint: no annotations, no f-strings. It imports only modules that are
built in or already loaded, since any other could hide a module of the user's with the same name.
"""

import os
import sys

from . import children, clock, filetimes, listings, patching
from .exchange import FOLDER, read, report


def start():
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    hash_seed = os.environ.get("PYTHONHASHSEED")
    children.take_over()
    rows = map(bytes.split, read("conditions").splitlines())
    conditions = {name.decode(): int(value) for name, value in rows}
    if conditions:  # Else this process has outlived `detlint verify` and its folder.
        report("python", (str(os.getpid()) + "\n").encode())
        report("hash-seed" if hash_seed == str(conditions["hash_seed"]) else "own-hash-seed")
        _apply(conditions)
    _run_users_sitecustomize()


def _apply(conditions):
    patches = patching.Patches(None)
    children.install(patches, conditions["hash_seed"])
    everything = [patches]
    if "listing" in conditions:
        patches = patching.Patches(lambda: report("directory-order-used"))
        listings.install(patches, conditions["listing"])
        everything.append(patches)
        report("directory-order")
    patches = patching.Patches(lambda: report("clock-used"))
    shift, tick = conditions.get("shift"), conditions.get("tick")
    began = os.stat(os.path.join(FOLDER, "sitecustomize.py")).st_ctime
    if shift is not None:
        clock.install(patches, shift, tick, began)
        report("clock")
        if sys.version_info[0] > 2:
            sys.meta_path.insert(0, _YieldToTimeMachine(patches))
    filetimes.install(patches, shift, tick is not None, began)
    patching.reach_loaded_modules(everything + [patches])  # noqa: RUF005


class _YieldToTimeMachine:
    """time-machine writes into the C structs of the clock functions, and would crash on ours."""

    def __init__(self, patches):
        self._patches = patches

    def find_spec(self, name, path=None, target=None):
        if name == "_time_machine":
            self._patches.undo()
            report("clock-given-up")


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
