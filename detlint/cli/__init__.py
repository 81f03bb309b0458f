"""The command line: choosing a subcommand, and turning every failure into a message."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Final

from detlint.cli.streams import complain, use_utf8
from detlint.config.errors import UsageError

SUBCOMMANDS: Final = ("check", "allow", "explain", "verify", "lsp")
_INTERRUPTED: Final = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    name = arguments.pop(0) if arguments and arguments[0] in SUBCOMMANDS else "check"
    use_utf8()
    try:
        status: int = import_module(f"detlint.cli.{name}").main(arguments)
    except SystemExit as stop:  # from argparse
        return stop.code if isinstance(stop.code, int) else 0 if stop.code is None else 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except UsageError as error:
        complain(str(error))
    except OSError as error:
        reason = error.strerror or str(error)
        complain(reason if error.filename is None else f"{error.filename}: {reason}")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        complain(_internal_error(error))
    else:
        return status
    return 2


def _internal_error(error: Exception) -> str:
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return (
        f"internal error at {os.path.basename(frame.filename)}:{frame.lineno}: "
        f"{type(error).__name__}: {error} (PYTHONDEVMODE=1 shows the details)"
    )
