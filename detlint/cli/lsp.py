"""`detlint lsp`."""

import argparse
from collections.abc import Sequence
from importlib.util import find_spec

from detlint.config.errors import UsageError


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="detlint lsp", description="Run the language server on standard input and output."
    )
    # VS Code's client library adds this flag by itself.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    parser.parse_args(argv)
    if find_spec("pygls") is None:
        raise UsageError("the language server needs the extra `lsp`: pip install 'pygls>=2,<3'")
    from detlint.lsp import serve

    return serve()
