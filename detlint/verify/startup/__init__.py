# mypy: allow-untyped-defs, allow-untyped-calls
# ruff: noqa: UP036
"""Runs at the start of every Python process of a verified command.

This package is copied to a temporary folder on PYTHONPATH, so it must work in Python 2.7 and in
every Python 3, without detlint: no annotations, no f-strings. It imports only modules that are
built in or already loaded, since any other could hide a module of the user's with the same name.
"""

import os
import sys

from . import children, clock, exchange, filetimes, imports, listings, patching, pytest_plugin, ran
from .exchange import FOLDER, report


def prepare():
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    hash_seed = os.environ.get("PYTHONHASHSEED")
    children.take_over()
    orders = exchange.orders()
    if orders:
        report("python", (str(os.getpid()) + "\n").encode())
        has_our_seed = hash_seed == str(orders["hash_seed"])
        report("hash-seed" if has_our_seed else "own-hash-seed")
        if orders["pins"] and not has_our_seed and hash_seed not in (None, "", "random"):
            orders["pins"]["seed_varies"] = False
        _apply(orders)


def _apply(orders):
    general = patching.Patches(None)
    listing = patching.Patches(lambda: report("directory-order-used"))
    timing = patching.Patches(lambda: report("clock-used"))
    began = os.stat(os.path.join(FOLDER, "sitecustomize.py")).st_ctime
    children.install(general, orders["hash_seed"])
    pytest_plugin.install(orders["tests"])
    if orders["listing"] is not None:
        listings.install(listing, lambda names: listings.arrange(names, orders["listing"]))
        report("directory-order")
    plan = orders["pins"]
    if not (plan and "clock" in plan["pinned"]):
        _move_clock(timing, orders["shift"], orders["tick"], began)
    if plan and not _pin(plan, general, timing, began):
        report("cannot-pin")
    imports.before("_time_machine", timing.undo)
    imports.after("_time_machine", lambda module: _yield_to_time_machine(module, timing))
    patching.reach_loaded_modules([general, listing, timing])
    if orders["traced"]:
        ran.install(general, orders["traced"])


def _move_clock(patches, seconds, tick, began):
    shift = (seconds or 0) * clock.BILLION
    read = true_time = clock.real_clock()
    if tick is not None:
        origin, advance = int(began) * clock.BILLION, clock.script(patches, tick, int)
        read = lambda: origin + advance()  # noqa: E731
    if seconds is not None:
        clock.install(patches, lambda: read() + shift)
        report("clock")
    times = filetimes.FileTimes([shift], lambda: shift, tick is not None, began, true_time)
    filetimes.install(patches, times, seconds is not None)


def _pin(plan, general, timing, began):
    if sys.version_info < (3, 10):
        return False
    from . import pins

    return pins.install(plan, general, timing, began)


def _yield_to_time_machine(module, patches):
    """time-machine writes into the C structs of the clock functions, and would crash on ours.

    pytest imports it wherever it is installed, so we step aside while it loads and takes note of
    the functions, and go for good only when it is about to travel.
    """

    def give_up():
        patches.undo()
        report("clock-given-up")

    name = next((name for name in ("patch", "patch_if_needed") if hasattr(module, name)), None)
    if name is None:
        return give_up()
    patch = getattr(module, name)
    patches.redo()

    def patch_after_giving_up():
        setattr(module, name, patch)
        give_up()
        return patch()

    setattr(module, name, patch_after_giving_up)


def run_users_sitecustomize():
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if str(error).replace("'", "") != "No module named sitecustomize":
            raise
    finally:
        # The import that is running us expects to find a module under this name.
        sys.modules.setdefault("sitecustomize", ours)
