"""The command line: choosing a subcommand, and turning every failure into a message."""

# Whatever is imported here loads before Ctrl-C can be caught, so not even typing is.
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

SUBCOMMANDS = ("check", "allow", "explain", "verify", "lsp")
_INTERRUPTED = 130


def main(argv: "Sequence[str] | None" = None) -> int:
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return _INTERRUPTED


def _dispatch(arguments: list[str]) -> int:
    name = arguments.pop(0) if arguments and arguments[0] in SUBCOMMANDS else "check"
    try:
        return _load(name)(arguments)
    except SystemExit as stop:  # from argparse
        return stop.code if isinstance(stop.code, int) else 0 if stop.code is None else 2
    except Exception as error:
        from detlint.cli.streams import complain
        from detlint.config.errors import UsageError, describe

        if sys.flags.dev_mode and not isinstance(error, (UsageError, OSError)):
            raise
        complain(describe(error))
        return 2


def _load(name: str) -> "Callable[[list[str]], int]":
    """Ctrl-C ends the process at once meanwhile: an import may print and swallow the exception."""
    import signal
    import threading
    from importlib import import_module

    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_ours:
        signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    try:
        from detlint.cli.streams import use_utf8

        use_utf8()
        subcommand: Callable[[list[str]], int] = import_module(f"detlint.cli.{name}").main
        return subcommand
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
