"""Writing to standard output and error, whatever they are connected to."""

import io
import os
import sys
from typing import TextIO

from detlint.report.escaping import printable


def use_utf8() -> None:
    """The same findings are the same bytes in every locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour(stream: TextIO | None) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR")


def write(stream: TextIO | None, content: str | bytes) -> None:
    """A reader that has had enough, as in `detlint | head`, is no error."""
    if stream is None:
        return
    try:
        if isinstance(content, bytes):
            stream.buffer.write(content)
        else:
            stream.write(content)
        stream.flush()
    except OSError as error:
        # Python would flush what is left, and fail again, as it exits.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def tell(message: str) -> None:
    write(sys.stderr, printable(message) + "\n")


def complain(message: str) -> None:
    tell(f"detlint: {message}")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
