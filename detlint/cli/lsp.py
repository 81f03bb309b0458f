"""`detlint lsp`."""

import argparse
from collections.abc import Sequence
from importlib import import_module

from detlint.config.errors import UsageError


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="detlint lsp", description="Run the language server on standard input and output."
    )
    # VS Code's client library adds this flag by itself.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    parser.parse_args(argv)
    try:
        for name in ("pygls", "pygls.lsp.server"):  # releases before 2 lack the second
            import_module(name)
    except ImportError:
        needs = "the language server needs the extra `lsp`, with pygls 2"
        raise UsageError(f"{needs}: pip install 'pygls>=2,<3'") from None
    from detlint.lsp import serve

    return serve()
