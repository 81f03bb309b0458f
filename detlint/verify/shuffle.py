"""Reorders the lines of standard input, and changes nothing else about it."""

import codecs
import random


def shuffle_lines(data: bytes, seed: int) -> bytes:
    """Another order whenever there is one. A BOM stays first, a missing last line end missing."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    body = data[len(bom) :]
    line_end = b"\r\n" if body.count(b"\n") == body.count(b"\r\n") > 0 else b"\n"
    last_end = line_end if body.endswith(line_end) else b""
    lines = body.removesuffix(line_end).split(line_end)
    order = lines.copy()
    random.Random(seed).shuffle(order)
    for _ in lines:
        # An empty last line without a line end would vanish.
        if order != lines and (last_end or order[-1]):
            return bom + line_end.join(order) + last_end
        order.insert(0, order.pop())
    return data
