"""Running the analysis with room for nested calls and expressions."""

import gc
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Final, TypeVar

Result = TypeVar("Result")
_STACK_BYTES: Final = (
    48 * 1024 * 1024
)  # Python 3.10 takes C stack for each call; the solver bounds them
_FRAME_SLOTS: Final = 1 << 19
_RECURSION_LIMIT: Final = 40_000
_THREAD_NAME: Final = "detlint-analysis"
_turn: Final = threading.Lock()


def run_deep(work: Callable[[], Result]) -> Result:
    """One at a time, since they share the interned values; but one may start another."""
    with nullcontext() if threading.current_thread().name == _THREAD_NAME else _turn:
        return _in_own_thread(work)


def _in_own_thread(work: Callable[[], Result]) -> Result:
    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    # CPython keeps frames in 16 KB blocks, and maps and unmaps one each time that a call crosses
    # a boundary. One huge frame, never touched, makes the block big enough for all that follow.
    run.__code__ = run.__code__.replace(co_stacksize=_FRAME_SLOTS)
    limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    stack_size = threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()  # nearly all that is allocated here lives on, so collecting only costs time
    try:
        thread = threading.Thread(target=run, name=_THREAD_NAME, daemon=True)
        thread.start()
        threading.stack_size(stack_size)
        thread.join()
        sys.setrecursionlimit(limit)
    finally:
        if was_collecting:
            gc.enable()
    if errors:
        raise errors[0]
    return results[0]
