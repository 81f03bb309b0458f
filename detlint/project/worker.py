"""The worker process, which lowers one file after another, and the messages that it exchanges."""

import gc
import marshal
import os
import signal
import sys
from typing import IO, Any

# Why a file has no module: reason, line, column, and whether another attempt would end alike.
Refusal = tuple[str, int, int, bool]
Lowered = bytes | Refusal


def send(stream: IO[bytes], message: Any) -> None:
    payload = marshal.dumps(message)
    stream.write(len(payload).to_bytes(8, "big") + payload)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """Raises EOFError once the other side has gone."""
    return marshal.loads(stream.read(int.from_bytes(stream.read(8), "big")))


GREETING = b"detlint worker\n"
_MUCH_LEFT = 50_000  # objects, most of them in the cycles of a lowering's scopes


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when workers end
    # Trees are freed by reference counts; the collector would only scan them while they grow.
    gc.disable()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    replies.write(GREETING)
    try:
        from detlint.lower import quick_nodes

        quick_nodes.install()
    except Exception as error:
        send(replies, f"{type(error).__name__}: {error}")
        return
    send(replies, None)
    gc.freeze()
    while True:
        try:
            content = receive(sys.stdin.buffer)
        except EOFError:
            return
        send(replies, _lower(content))
        if gc.get_count()[0] > _MUCH_LEFT:
            gc.collect()


def _lower(content: bytes | str) -> Lowered:
    from detlint.ir.module import encode_module
    from detlint.lower import lower_source
    from detlint.source import UnreadableSource, decode_source

    try:
        text = content if isinstance(content, str) else decode_source(content).text
        return encode_module(lower_source(text))
    except UnreadableSource as error:
        return error.reason, error.line, error.column, True
    except Exception as error:
        return f"detlint failed on this file ({type(error).__name__}: {error})", 1, 1, False
