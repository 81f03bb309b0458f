"""Turn a file's bytes into text as Python would, or say why that cannot be done."""

import codecs
import io
import re
from typing import Final, NamedTuple

MAX_SOURCE_BYTES: Final = 10_000_000

_COOKIE: Final = re.compile(rb"[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")
_BLANK_OR_COMMENT: Final = re.compile(rb"[ \t\f]*(?:#|$)")
_LINE_END: Final = re.compile(rb"\r\n|\r|\n")
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_WIDE_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)


class Source(NamedTuple):
    text: str  # with its original line ends and without a byte-order mark
    encoding: str  # writes the mark back, if there was one


class UnreadableSource(Exception):
    """A file that cannot be decoded or parsed, or is past a limit. Positions are 1-based."""

    def __init__(self, reason: str, line: int = 1, column: int = 1) -> None:
        super().__init__(reason, line, column)
        self.reason = reason
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return self.reason

    @classmethod
    def after(cls, reason: str, preceding: str) -> "UnreadableSource":
        """The error for the character that follows the text `preceding`."""
        lines = split_lines(preceding + "?")
        return cls(reason, len(lines), len(lines[-1]))


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only, keeping the ends. `str.splitlines` splits at far more."""
    return io.StringIO(text, newline="").readlines()


def check_size(size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise UnreadableSource(f"the file is larger than the limit of {MAX_SOURCE_BYTES:,} bytes")


def decode_source(data: bytes) -> Source:
    check_size(len(data))
    _refuse_wide_or_binary(data)
    encoding = _declared_encoding(data)
    try:
        return Source(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        name = encoding.removesuffix("-sig").upper()
        raise UnreadableSource.after(
            f"byte 0x{error.object[error.start]:02x} is not valid {name}; "
            "save the file as UTF-8 or declare its encoding",
            error.object[: error.start].decode(encoding, "replace"),
        ) from None
    except (LookupError, ValueError):
        raise UnreadableSource(f"the file cannot be decoded as {encoding!r}") from None


def _refuse_wide_or_binary(data: bytes) -> None:
    wide = next((name for mark, name in _WIDE_MARKS if data.startswith(mark)), None)
    if wide is None:
        if b"\0" not in data:
            return
        if not re.match(rb"(?:[\t-~]\0){4}|(?:\0[\t-~]){4}", data):
            raise UnreadableSource("the file is binary: it holds a null byte")
        wide = "UTF-16"
    raise UnreadableSource(f"the file is {wide}, which Python does not read; save it as UTF-8")


def _declared_encoding(data: bytes) -> str:
    """PEP 263. `tokenize.detect_encoding` refuses first lines that the interpreter accepts."""
    has_mark = data.startswith(codecs.BOM_UTF8)
    first_lines = _LINE_END.split(data.removeprefix(codecs.BOM_UTF8), maxsplit=2)[:2]
    for number, line in enumerate(first_lines, 1):
        if cookie := _COOKIE.match(line):
            encoding = _codec_name(cookie[1].decode("ascii"), number)
            if not has_mark:
                return encoding
            if encoding != "utf-8":
                reason = f"the file has a UTF-8 byte-order mark but declares {encoding!r}"
                raise UnreadableSource(reason, number)
            break
        if not _BLANK_OR_COMMENT.match(line):
            break
    return "utf-8-sig" if has_mark else "utf-8"


def _codec_name(declared: str, line: int) -> str:
    # Python allows these a suffix, as in Emacs's "utf-8-unix".
    spelling = declared.lower().replace("_", "-") + "-"
    if spelling.startswith("utf-8-"):
        return "utf-8"
    if spelling.startswith(("latin-1-", "iso-8859-1-", "iso-latin-1-")):
        return "iso8859-1"
    try:
        name = codecs.lookup(declared).name
    except LookupError:
        raise UnreadableSource(f"the declared encoding {declared!r} is unknown", line) from None
    if name.startswith(("utf-16", "utf-32")):
        raise UnreadableSource(f"the file declares {declared!r}, which Python does not read", line)
    return name
