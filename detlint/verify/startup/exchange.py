# mypy: allow-untyped-defs, allow-untyped-calls
"""The files through which this process and `detlint verify` talk.

Files, because variables would make a command that prints its environment vary.
"""

import marshal
import os

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

# Held now, as the command's own tests may mock them.
_open, _close, _read, _write, _seek = os.open, os.close, os.read, os.write, os.lseek
_dumps = marshal.dumps


def report(event, data=b""):
    """Events last for one run."""
    append("events/" + event, data)


def send(event, row):
    """Version 2 is one that every Python reads and writes."""
    report(event, _dumps(row, 2))


def orders():
    """What this run asks for; None if the process has outlived `detlint verify` and its folder."""
    data = read("orders")
    return marshal.loads(data) if data else None


def claim_number(name):
    """0 for the first process of this run that asks under the name, 1 for the second, and so on."""
    token = (str(os.getpid()) + "\n").encode()
    report("claim-" + name, token)
    return read("events/claim-" + name).rpartition(token)[0].count(b"\n")


def append(name, data):
    try:
        file = _open(FOLDER + "/" + name, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)
        try:
            _write(file, data)
        finally:
            _close(file)
    except OSError:
        pass  # This process has outlived `detlint verify`, or may no longer write.


def read(name, offset=0):
    try:
        file = _open(FOLDER + "/" + name, os.O_RDONLY)
        try:
            _seek(file, offset, 0)
            return b"".join(iter(lambda: _read(file, 1 << 16), b""))
        finally:
            _close(file)
    except OSError:
        return b""
