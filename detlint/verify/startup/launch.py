# mypy: allow-untyped-defs, allow-untyped-calls
"""Reads the command line of a Python process."""

_TAKE_A_VALUE = b"WX"
_END_THE_OPTIONS = b"cm"


def is_python(path):
    """Whether the file name, in bytes, is one that interpreters go by."""
    return path.rpartition(b"/")[2].lower().rstrip(b"0123456789.dmt") in (b"python", b"pypy")


def switches(arguments):
    """Yields (letter, word, place in the word) for each option of the interpreter itself."""
    is_value = False
    for index, word in enumerate(arguments):
        if index == 0 or is_value:
            is_value = False
        elif word in (b"-", b"--") or not word.startswith(b"-"):
            return
        elif word.startswith(b"--"):
            is_value = word == b"--check-hash-based-pycs"
        else:
            for place in range(1, len(word)):
                letter = word[place : place + 1]
                if letter in _END_THE_OPTIONS:
                    return
                if letter in _TAKE_A_VALUE:
                    is_value = place == len(word) - 1
                    break
                yield letter, index, place


def shutting_out(arguments):
    """The options among them under which PYTHONPATH brings no sitecustomize."""
    return {letter for letter, _, _ in switches(arguments) if letter in b"EIS"}
