"""Parse with libcst safely: within the limits, on a deep enough stack, with one kind of error."""

import gc
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Final, TypeVar

import libcst as cst

from detlint.lower.errors import explain
from detlint.lower.limits import MAX_NESTING, check_limits, is_plainly_shallow
from detlint.lower.repairs import repair_for_parser, repair_in_place
from detlint.source import UnreadableSource, check_size

_Result = TypeVar("_Result")

# Address space, of which only the part that a file needs is ever touched.
_STACK_BYTES: Final = 255 * 2**20
_RECURSION_LIMIT: Final = 12 * MAX_NESTING
_DEEP_RUN: Final = threading.Lock()  # both of those are settings of the whole process


def with_tree(text: str, use: Callable[[str, cst.Module], _Result]) -> _Result:
    """Call `use` with the text for a `Cursor` and its tree, where it can recurse over that tree."""
    check_size(len(text))
    if "\0" in text:
        raise UnreadableSource("the file is binary: it holds a null byte")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not is_plainly_shallow(text):
        check_limits(text)
    elif threading.current_thread() is threading.main_thread():  # others may have tiny stacks
        try:
            return _parse_and_use(text, use)
        except RecursionError:
            pass
    return _on_deep_stack(lambda: _parse_and_use(text, use))


def _parse_and_use(text: str, use: Callable[[str, cst.Module], _Result]) -> _Result:
    # A tree is many objects and no cycles: collecting while it grows is wasted time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return use(*_parse_or_repair(text))
    finally:
        if was_collecting:
            gc.enable()


def _parse_or_repair(text: str) -> tuple[str, cst.Module]:
    try:
        return text, _parse(text)
    except UnreadableSource:
        followed = repair_in_place(text)
        parsed = repair_for_parser(followed)
        if parsed == text:
            raise
    return followed, _parse(parsed)


def _parse(text: str) -> cst.Module:
    try:
        return cst.parse_module(text)
    except (KeyboardInterrupt, SystemExit, RecursionError):
        raise
    except BaseException as error:  # libcst raises many classes, and a Rust panic is no Exception
        raise explain(text, error) from None


def _on_deep_stack(work: Callable[[], _Result]) -> _Result:
    outcome: Future[_Result] = Future()

    def run() -> None:
        with _DEEP_RUN:
            usual_limit = sys.getrecursionlimit()
            sys.setrecursionlimit(max(usual_limit, _RECURSION_LIMIT))
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                if sys.getrecursionlimit() == _RECURSION_LIMIT:
                    sys.setrecursionlimit(usual_limit)

    thread = threading.Thread(target=run, name="detlint-parser", daemon=True)
    with _DEEP_RUN:
        usual_size = threading.stack_size(_STACK_BYTES)
        try:
            thread.start()
        except RuntimeError:
            raise UnreadableSource("there is not enough memory to parse the file") from None
        finally:
            threading.stack_size(usual_size)
    thread.join()
    return outcome.result()
