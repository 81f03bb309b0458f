# mypy: allow-untyped-defs, allow-untyped-calls
"""Gives directory listings a chosen order. walk, glob, pathlib and shutil build on these two."""

import os

ASCENDING, DESCENDING = 0, 1


def install(patches, arranged):
    """`arranged` takes the sorted names, and returns them in the order to give."""

    def wrap_listdir(listdir):
        def call(*args, **kwargs):
            patches.note_use()
            return arranged(sorted(listdir(*args, **kwargs)))

        return call

    def wrap_scandir(scandir):
        def call(*args, **kwargs):
            patches.note_use()
            entries = {entry.name: entry for entry in scandir(*args, **kwargs)}
            return ScandirIterator([entries[name] for name in arranged(sorted(entries))])

        return call

    patches.function(os, "listdir", wrap_listdir)
    patches.function(os, "scandir", wrap_scandir)


def arrange(items, order):
    """Both sorted orders come first, so that any two names are seen both ways round."""
    if order == DESCENDING:
        items.reverse()
    elif order != ASCENDING:
        state = order
        for last in range(len(items) - 1, 0, -1):
            # Fisher-Yates on a generator of our own: `random` belongs to the program.
            state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
            other = (state >> 33) % (last + 1)
            items[last], items[other] = items[other], items[last]
    return items


class ScandirIterator:
    def __init__(self, entries):
        self._entries = iter(entries)

    def __iter__(self):
        return self

    def __next__(self):
        return next(self._entries)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self._entries = iter(())
