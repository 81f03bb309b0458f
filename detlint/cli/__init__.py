"""The command line: choosing a subcommand, and turning every failure into a message."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Final

from detlint.cli.streams import complain, use_utf8
from detlint.config.errors import UsageError, describe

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
    except Exception as error:
        if sys.flags.dev_mode and not isinstance(error, (UsageError, OSError)):
            raise
        complain(describe(error))
        return 2
    return status
