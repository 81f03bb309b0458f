"""Blanks the words that differ even under the same conditions, so that other causes show."""

import json
import re
from collections.abc import Sequence
from typing import Final

from detlint.verify.documents import read_document
from detlint.verify.request import Request
from detlint.verify.runner import Observation, Stream, compared_part

Words = dict[Stream, list[bytes]]

# A larger output counts as one word.
_MAX_BYTES: Final = 1 << 18
_WORD: Final = re.compile(rb"([\w.+-]+)")


def take_words(request: Request, run: Observation) -> Words:
    """Uses up the run's copies."""
    words = {stream: [digest.encode()] for stream, digest in run.digests.items()}
    for stream, copy in run.copies.items():
        if copy.stat().st_size > _MAX_BYTES:
            continue
        if stream in run.documents:
            part = compared_part(request, read_document(copy))
            words[stream] = _WORD.split(json.dumps(part).encode())
        else:
            words[stream] = _WORD.split(copy.read_bytes())
    run.discard_copies()
    return words


class Noise:
    def __init__(self, samples: Sequence[Words]) -> None:
        self._positions: dict[Stream, set[int]] = {}
        for stream in samples[0]:
            versions = [sample.get(stream, []) for sample in samples]
            if len({len(words) for words in versions}) == 1:
                columns = enumerate(zip(*versions, strict=True))
                self._positions[stream] = {at for at, words in columns if len(set(words)) > 1}

    def remove(self, words: Words) -> Words:
        """An output whose very length is noise is left out."""
        return {
            stream: [word for at, word in enumerate(words.get(stream, [])) if at not in noisy]
            for stream, noisy in self._positions.items()
        }
